"""One server in a heavy user's home: what each query over all logs costs, and what stays.

It prints the table "A heavy home" in docs/performance.md.
"""

import argparse
import time
from functools import partial
from pathlib import Path
from typing import Any

import corpus
from measure import SUBWATCH, Server, command, heading, row, seconds, spoken

FILES = 40_000

# A little longer than the instances of a scan are kept.
IDLE_SECONDS = 135

QUERIES: list[tuple[str, str, dict[str, Any]]] = [
    ("Cost", "get_cost_estimate", {}),
    ("Cost by project", "get_cost_estimate", {"by": "project"}),
    ("Tool metrics", "get_tool_metrics", {}),
    ("The 10 newest sessions", "get_recent_sessions", {}),
    ("Search for an absent word", "search_logs", {"query": "wolpertinger"}),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--corpus", type=Path, required=True, help="holds projects/; generated if missing"
    )
    projects = parser.parse_args().corpus.resolve() / "projects"
    if not projects.exists():
        corpus.write_tree(projects, FILES)
    sizes = [len(log.read_bytes()) for log in projects.rglob("*.jsonl")]  # into the page cache
    print(f"{len(sizes):,} logs, {sum(sizes) / 1e9:.1f} GB")
    command(SUBWATCH, "sessions")()  # the very first start compiles the component
    heading("Query", "First", "Again", "Bytes read again", "Peak so far", "Memory after")
    with Server.over(projects) as server:
        for name, tool, arguments in QUERIES:
            ask = partial(server.call, tool, **arguments)
            first = seconds(ask)
            read_before = server.bytes_read()
            again = seconds(ask)
            share = (server.bytes_read() - read_before) / sum(sizes)
            memory = (f"{server.megabytes(figure):.0f} MB" for figure in ("VmHWM", "VmRSS"))
            row(name, spoken(first), spoken(again), f"{share:.2%}", *memory)
        time.sleep(IDLE_SECONDS)
        row(f"Idle for {IDLE_SECONDS} s", "", "", "", "", f"{server.megabytes('VmRSS'):.0f} MB")


main()
