"""`get_last_status` as one would write it in plain Python, as an MCP server.

It is what subwatch's start is set against.
"""

import json
from typing import Any

from mcp.server.mcpserver import MCPServer

server = MCPServer(name="plain-python")


@server.tool()
def get_last_status(path: str, count: int) -> dict[str, Any]:
    """The texts of the last assistant lines."""
    entries = []
    with open(path, encoding="utf-8") as log:
        for number, record in enumerate(map(json.loads, log), 1):
            blocks = record["message"]["content"] if record.get("type") == "assistant" else []
            if texts := [block["text"] for block in blocks if block["type"] == "text"]:
                entries.append({"line": number, "texts": texts})
    return {"entries": entries[-count:]}


server.run()
