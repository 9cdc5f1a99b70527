"""Times the store's lists on a small and a large SQLite store, and its writes.

subwatch makes each store and one row of each kind. SQL then copies those rows, since a million
durable writes would take an hour. The two sizes are asked in turn, so that other load hits
both alike.
"""

import sqlite3
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from measure import SUBWATCH, Server, heading, row, seconds, side_by_side

ROUNDS = 300
WRITERS = 8
WRITES_EACH = 200
ENTRY = {
    "account_id": "acme",
    "body": "Sent the reminder. " * 10,
    "subject": "first",
    "tags": ["first"],
}
TURN = {"input_tokens": 900, "output_tokens": 40, "latency_ms": 600}
LOOP = {
    "trace": [{"tool": "query", "args": {}, "status": "ok"}] * 5,
    "turns": [TURN] * 5,
    "total_tokens": 940,
    **TURN,
}
SESSION = {"prompt": "Which orders are late?", "model_id": "claude-sonnet-4-6", "loop_result": LOOP}

# Each subject has 10 entries and the tag `rare` 50, spread over the whole journal; `common` has
# every other one.
COPY_ENTRY = """
    WITH RECURSIVE copy(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copy WHERE n <= :count)
    INSERT INTO journal SELECT n, user, account, created_at + n,
        printf('00000000-0000-7000-8000-%012d', n),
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
    INSERT INTO recorded_details
    SELECT number, (SELECT session FROM recorded_details WHERE number = 1)
    FROM recorded_sessions WHERE number > 1"""


def fill(server: Server, store: Path, entries: int, sessions: int) -> None:
    server.call("agent_log_write", **ENTRY)
    server.call("record_session", **SESSION)
    with closing(sqlite3.connect(store)) as db, db:
        db.execute(COPY_ENTRY, {"count": entries})
        db.execute(COPY_TAGS)
        db.execute(COPY_SESSION, {"count": sessions})
        db.execute(COPY_DETAILS)


def timer(server: Server, tool: str, arguments: dict[str, Any]) -> Callable[[], float]:
    return lambda: 1000 * seconds(lambda: server.call(tool, **arguments))


def lists(servers: list[Server]) -> None:
    def compare(title: str, tool: str, arguments: dict[str, Any], rounds: int = ROUNDS) -> None:
        small, large = side_by_side(
            *(timer(server, tool, arguments) for server in servers), rounds=rounds
        )
        row(title, f"{small:.2f}", f"{large:.2f}", f"{large / small:.2f}")

    heading("Call", "Small, ms", "Large, ms", "Ratio")
    cases: list[tuple[str, str, dict[str, Any], int]] = [
        (
            "Journal by subject, 10 entries",
            "agent_log_list",
            {"account_id": "acme", "subject": "task:7"},
            10,
        ),
        (
            "Journal by a rare tag, 50 entries",
            "agent_log_list",
            {"account_id": "acme", "tags": ["rare"]},
            50,
        ),
        (
            "Journal by two tags, 50 entries",
            "agent_log_list",
            {"account_id": "acme", "tags": ["rare", "common"]},
            50,
        ),
        ("The 10 newest sessions", "get_recent_sessions", {}, 10),
    ]
    for title, tool, arguments, rows in cases:
        for reply in (server.call(tool, **arguments) for server in servers):
            assert len(reply.get("entries") or reply["result"]) == rows, reply
        compare(title, tool, arguments)
    compare("Cost of the last hour", "get_cost_estimate", {"period_seconds": 3600})
    compare("Cost of all sessions", "get_cost_estimate", {}, rounds=5)
    compare("One journal write", "agent_log_write", ENTRY)


def racing_writes(servers: list[Server]) -> None:
    def write(server: Server) -> float:
        return max(timer(server, "agent_log_write", ENTRY)() for _ in range(WRITES_EACH))

    for server in servers:
        server.call("get_recent_sessions")
    began, writes = time.perf_counter(), len(servers) * WRITES_EACH
    with ThreadPoolExecutor(len(servers)) as pool:
        slowest = max(pool.map(write, servers))
    rate = writes / (time.perf_counter() - began)
    assert (
        len(servers[0].call("agent_log_list", account_id="acme", limit=writes + 1)["entries"])
        == writes
    )
    print(
        f"\n{len(servers)} at once: {rate:.0f} writes a second, "
        f"the slowest in {slowest:.0f} ms, none lost."
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:

        def server_of(store: str) -> Server:
            return running.enter_context(Server([SUBWATCH, "mcp", "--db", Path(folder, store)]))

        small, large = server_of("small.db"), server_of("large.db")
        fill(small, Path(folder, "small.db"), entries=10_000, sessions=1_000)
        fill(large, Path(folder, "large.db"), entries=1_000_000, sessions=100_000)
        lists([small, large])
        racing_writes([server_of("shared.db") for _ in range(WRITERS)])


if __name__ == "__main__":
    main()
