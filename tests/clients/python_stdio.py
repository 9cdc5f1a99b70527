"""The official Python client lists and calls every log tool over stdio.

It does so in both generations of the protocol.
"""

import asyncio
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

REPO = Path(__file__).resolve().parents[2]
AGENT, SESSION = "a5d0c0de5d0c0de01", {"session_id": "5d0c0de5"}

# The client checks each reply against the tool's output schema.
CALLS = {
    "get_last_status": ({"path": AGENT, "count": 1}, "All 6 tests pass"),
    "get_last_tools": ({"path": AGENT, "count": 9, "max_chars": 9}, "truncated"),
    "read_line": ({"path": AGENT, "line": 1}, "Write the limiter"),
    "get_agent_states": (SESSION, "psql orchard"),
    "get_live_sessions": ({"since_seconds": 1e9}, "orchard"),
    "get_problems": (SESSION, "test_burst"),
    "get_changed_files": (SESSION, "limiter.py"),
    "search_logs": ({"query": "token bucket"}, AGENT),
    "get_recent_sessions": ({}, "stream-json"),
    "get_session_metrics": (SESSION, "by_agent"),
    "get_token_breakdown": (SESSION, "claude-sonnet-4-6"),
    "get_tool_metrics": ({}, "apply_patch"),
    "get_agent_trace": (SESSION, "Retry-After"),
    "get_cost_estimate": ({}, "by_day"),
    "get_context_timeline": (SESSION, "router.py"),
}


async def check(mode, version, home):
    server = StdioServerParameters(
        command=str(REPO / "target/release/subwatch"),
        args=["mcp", "--root", str(REPO / "fixtures")],
        env=dict.fromkeys(["HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"], home),
    )
    async with Client(stdio_client(server), mode=mode) as client:
        assert client.protocol_version == version, client.protocol_version
        assert set(CALLS) <= {tool.name for tool in (await client.list_tools()).tools}
        for tool, (arguments, expected) in CALLS.items():
            result = await client.call_tool(tool, arguments)
            assert not result.is_error and expected in str(result.structured_content), (
                tool,
                result,
            )
        refused = await client.call_tool(
            "get_last_status", {"path": "/elsewhere/a.jsonl", "count": 1}
        )
        assert refused.is_error and refused.content[0].text.startswith("outside-roots: "), refused
    print(f"MCP {version}: {len(CALLS)} tools answered")


with tempfile.TemporaryDirectory() as home:
    asyncio.run(check("legacy", "2025-11-25", home))
    asyncio.run(check("2026-07-28", "2026-07-28", home))
