"""The official Python client over Streamable HTTP, in both protocol generations.

The example agent loop is run too.
"""

import asyncio
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

REPOSITORY = Path(__file__).resolve().parents[2]
TOKEN = "token-for-the-python-client"


@contextmanager
def serving():
    with tempfile.TemporaryDirectory() as home:
        command = [
            REPOSITORY / "target/release/subwatch",
            "serve",
            "--port",
            "0",
            "--root",
            REPOSITORY / "fixtures",
        ]
        environment = {
            "HOME": home,
            "CLAUDE_CONFIG_DIR": home,
            "CODEX_HOME": home,
            "MCP_AUTH_TOKEN": TOKEN,
        }
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                yield next(
                    found[1]
                    for line in server.stdout
                    if (found := re.search(r"(http://\S+)/mcp", line))
                )
            finally:
                server.terminate()
        assert server.returncode == 0


def run_example(url):
    """Returns the id of the session that it recorded.

    `-I -S` leaves it nothing but the standard library.
    """
    command = [sys.executable, "-I", "-S", REPOSITORY / "examples/agent-loop/agent.py", url]
    printed = subprocess.run(
        command, env={"MCP_AUTH_TOKEN": TOKEN}, check=True, stdout=subprocess.PIPE, text=True
    )
    answer, link = printed.stdout.splitlines()
    assert answer == "We picked 153 crates of pears."
    return link.rpartition("/")[2]


async def converse(url, mode, version, recorded):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):

        async def call(tool, **arguments):
            # The client holds each reply against the tool's output schema.
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
            return result.structured_content

        assert client.protocol_version == version
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert {
            "get_agent_states",
            "get_context_timeline",
            "record_session",
            "agent_log_list",
        } <= names

        status = await call("get_last_status", path="a5d0c0de5d0c0de01", count=1)
        assert status["entries"][0]["texts"][0].startswith("The limiter is in src/limiter.py")

        trace = await call("get_agent_trace", session_id=recorded)
        assert [step["status"] for step in trace["result"]] == ["error", "ok", "ok"]
        timeline = await call("get_context_timeline", session_id=recorded)
        assert [block["category"] for block in timeline["result"] if block["visible"]] == [
            "user",
            "answer",
        ]

        written = await call("agent_log_write", account_id=mode, body="Counted the pears.")
        assert (await call("agent_log_list", account_id=mode))["entries"] == [written["entry"]]

        refusal = await client.call_tool(
            "get_last_status", {"path": "/nowhere/a.jsonl", "count": 1}
        )
        assert refusal.is_error and refusal.content[0].text.startswith("outside-roots: ")

        messages = []

        async def on_progress(_progress, _total, message):
            messages.append(message)

        waiting = {"session_id": "5d0c0de5", "wait_seconds": 3}
        assert not (
            await client.call_tool("get_agent_states", waiting, progress_callback=on_progress)
        ).is_error
        assert any("2 subagents active" in message for message in messages), messages
    print(f"The Python client works over HTTP with MCP {version}.")


def main():
    with serving() as url:
        recorded = run_example(url)
        for mode, version in [("legacy", "2025-11-25"), ("2026-07-28", "2026-07-28")]:
            asyncio.run(converse(url, mode, version, recorded))


if __name__ == "__main__":
    main()
