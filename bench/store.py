"""Times the store's lists on a small and a large SQLite store, and its writes.

Usage: python3 bench/store.py target/release/subwatch

subwatch makes each store and one row of each kind. SQL then copies those rows, since a million
durable writes would take an hour. The two sizes are asked in turn, so that other load hits both alike.
"""

import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

ROUNDS = 300
WRITERS = 8
WRITES_EACH = 200
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
ENTRY = {"account_id": "acme", "body": "Sent the reminder. " * 10, "subject": "first", "tags": ["first"]}
TURN = {"input_tokens": 900, "output_tokens": 40, "latency_ms": 600}
LOOP = {"trace": [{"tool": "query", "args": {}, "status": "ok"}] * 5, "turns": [TURN] * 5, "total_tokens": 940, **TURN}
SESSION = {"prompt": "Which orders are late?", "model_id": "claude-sonnet-4-6", "loop_result": LOOP}

# Each subject has 10 entries and the tag `rare` 50, spread over the whole journal; `common` has every other one.
COPY_ENTRY = """
    WITH RECURSIVE copy(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copy WHERE n <= :count)
    INSERT INTO journal SELECT n, user, account, created_at + n, printf('00000000-0000-7000-8000-%012d', n),
        'task:' || (n % (:count / 10)),
        json_array(iif(n % (:count / 50) = 0, 'rare', iif(n % 2, 'common', 'other'))), body
    FROM copy, (SELECT * FROM journal WHERE number = 1)"""
COPY_TAGS = """
    INSERT INTO journal_tags SELECT user, account, value, created_at, number
    FROM journal, json_each(tags) WHERE number > 1"""
COPY_SESSION = """
    WITH RECURSIVE copy(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copy WHERE n < :count)
    INSERT INTO recorded_sessions SELECT n, id || n, user, timestamp - n * 60,
        json_set(summary, '$.id', id || n, '$.timestamp', timestamp - n * 60)
    FROM copy, (SELECT * FROM recorded_sessions WHERE number = 1)"""
COPY_DETAILS = """
    INSERT INTO recorded_details SELECT number, (SELECT session FROM recorded_details WHERE number = 1)
    FROM recorded_sessions WHERE number > 1"""


class Server:
    """`subwatch mcp` with a home folder of its own, and so with no logs."""

    def __init__(self, home: Path, store: str) -> None:
        self.file = home / store
        folders = {"HOME": home, "CLAUDE_CONFIG_DIR": home / "claude", "CODEX_HOME": home / "codex"}
        self.process = subprocess.Popen(
            [Path(sys.argv[1]).resolve(), "mcp", "--db", self.file],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=folders,
        )

    def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        assert self.process.stdin and self.process.stdout
        params = {"name": tool, "arguments": arguments, "_meta": META}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        result = json.loads(self.process.stdout.readline())["result"]
        assert not result.get("isError"), result
        return result["structuredContent"]

    def milliseconds(self, tool: str, arguments: dict[str, Any]) -> float:
        began = time.perf_counter()
        self.call(tool, arguments)
        return (time.perf_counter() - began) * 1000

    def fill(self, entries: int, sessions: int) -> None:
        self.call("agent_log_write", ENTRY)
        self.call("record_session", SESSION)
        with closing(sqlite3.connect(self.file)) as db, db:
            db.execute(COPY_ENTRY, {"count": entries})
            db.execute(COPY_TAGS)
            db.execute(COPY_SESSION, {"count": sessions})
            db.execute(COPY_DETAILS)

    def close(self) -> None:
        self.process.communicate()


def compare(servers: list[Server], title: str, tool: str, arguments: dict[str, Any], rounds: int = ROUNDS) -> None:
    times = [[server.milliseconds(tool, arguments) for server in servers] for _ in range(rounds)]
    small, large = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"| {title} | {small:.2f} | {large:.2f} | {large / small:.2f} |")


def lists(small: Server, large: Server) -> None:
    small.fill(entries=10_000, sessions=1_000)
    large.fill(entries=1_000_000, sessions=100_000)
    print("| Call | Small, ms | Large, ms | Ratio |\n|---|--:|--:|--:|")
    cases: list[tuple[str, str, dict[str, Any], int]] = [
        ("Journal by subject, 10 entries", "agent_log_list", {"account_id": "acme", "subject": "task:7"}, 10),
        ("Journal by a rare tag, 50 entries", "agent_log_list", {"account_id": "acme", "tags": ["rare"]}, 50),
        ("Journal by two tags, 50 entries", "agent_log_list", {"account_id": "acme", "tags": ["rare", "common"]}, 50),
        ("The 10 newest sessions", "get_recent_sessions", {}, 10),
    ]
    for title, tool, arguments, rows in cases:
        for reply in (server.call(tool, arguments) for server in (small, large)):
            assert len(reply.get("entries") or reply["result"]) == rows, reply
        compare([small, large], title, tool, arguments)
    compare([small, large], "Cost of the last hour", "get_cost_estimate", {"period_seconds": 3600})
    compare([small, large], "Cost of all sessions", "get_cost_estimate", {}, rounds=5)
    compare([small, large], "One journal write", "agent_log_write", ENTRY)


def racing_writes(servers: list[Server]) -> None:
    def write(server: Server) -> float:
        return max(server.milliseconds("agent_log_write", ENTRY) for _ in range(WRITES_EACH))

    for server in servers:
        server.call("get_recent_sessions", {})
    began, writes = time.perf_counter(), len(servers) * WRITES_EACH
    with ThreadPoolExecutor(len(servers)) as pool:
        slowest = max(pool.map(write, servers))
    rate = writes / (time.perf_counter() - began)
    assert len(servers[0].call("agent_log_list", {"account_id": "acme", "limit": writes + 1})["entries"]) == writes
    print(
        f"\n{len(servers)} processes at once: {rate:.0f} writes a second, the slowest in {slowest:.0f} ms, none lost."
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Server(Path(folder), "small.db"), Server(Path(folder), "large.db")
        lists(small, large)
        writers = [Server(Path(folder), "shared.db") for _ in range(WRITERS)]
        racing_writes(writers)
        for server in (small, large, *writers):
            server.close()


if __name__ == "__main__":
    main()
