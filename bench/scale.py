"""Every log tool at a large size and at ten times that.

It shows that time and memory grow no faster than the job. It needs about 13 GB of disk, and prints
the table "At ten times the size" in docs/performance.md.
"""

import argparse
import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import corpus
from measure import REPO, Server, heading, row, seconds, spoken

Calls = dict[str, dict[str, Any]]

SESSION_TOOLS = (
    "get_agent_states get_problems get_changed_files get_session_metrics get_token_breakdown "
    "get_tool_metrics get_agent_trace get_cost_estimate get_context_timeline"
).split()
SEARCH = {"query": "wolpertinger"}


def on_session(log: Path) -> Calls:
    return {tool: {"session_id": log} for tool in SESSION_TOOLS} | {
        "search_logs": SEARCH | {"session_id": log}
    }


def long_log(folder: Path, times: int) -> Calls:
    piece, log = (
        corpus.Log(1, corpus.session_id(1)).write(folder / "piece", size=10**8),
        folder / "long.jsonl",
    )
    with log.open("wb") as whole:
        for _ in range(10 * times):
            with piece.open("rb") as part:
                shutil.copyfileobj(part, whole)
    last_line = piece.read_bytes().count(b"\n") * 10 * times
    tail = {"path": log, "count": 5}
    return {
        "get_last_status": tail,
        "get_last_tools": tail,
        "read_line": {"path": log, "line": last_line},
    }


def long_session(folder: Path, times: int) -> Calls:
    session = corpus.session_id(1)
    return on_session(
        corpus.Log(1, session, scale=5).write(folder / f"p/{session}.jsonl", size=10**8 * times)
    )


def many_calls(folder: Path, times: int) -> Calls:
    return on_session(
        corpus.write_session(folder / "p", 1, subagents=0, calls=10_000 * times, scale=0.1)
    )


def many_subagents(folder: Path, times: int) -> Calls:
    return on_session(corpus.write_session(folder / "p", 1, subagents=100 * times, calls=80))


def many_files(folder: Path, times: int) -> Calls:
    corpus.write_tree(folder, 4000 * times, scale=0.3)
    whole_tree: Calls = {
        tool: {} for tool in ("get_recent_sessions", "get_cost_estimate", "get_tool_metrics")
    }
    return whole_tree | {"search_logs": SEARCH, "get_agent_states": {}}


def many_small_subagents(folder: Path, times: int) -> Calls:
    log = corpus.write_session(folder / "p", 1, subagents=1000 * times, calls=4, scale=0.1)
    return on_session(log) | {"get_agent_states": {"session_id": log, "limit": 1000 * times + 1}}


def many_queued_notices(folder: Path, times: int) -> Calls:
    session = corpus.session_id(1)
    log = corpus.Log(1, session)
    path = log.write(folder / f"p/{session}.jsonl", calls=1)
    notices = [
        f"<task-notification>\n<task-id>a{number}</task-id>\n<status>completed</status>\n"
        "</task-notification>"
        for number in range(10_000 * times)
    ]
    with path.open("ab") as file:
        file.writelines(
            log.line("queue-operation", operation="enqueue", content=notice) for notice in notices
        )
        file.writelines(map(log.prompt, reversed(notices)))
    return on_session(path)


def many_forks_without_parent(folder: Path, times: int) -> Calls:
    """Codex threads, each of which was forked from one that has been deleted."""
    for number in range(2000 * times):
        thread = corpus.session_id(number)
        tokens = {"input_tokens": 1000 + number, "output_tokens": 10}
        usage = {"total_token_usage": tokens, "last_token_usage": tokens}
        payloads = {
            "session_meta": {"id": thread, "forked_from_id": corpus.session_id(number + 10**9)},
            "turn_context": {"cwd": "/home/dev/app", "model": "gpt-5"},
            "event_msg": {"type": "token_count", "info": usage},
        }
        day = f"{1 + number % 28:02}"
        path = folder / f"2026/01/{day}/rollout-2026-01-{day}T07-00-00-{thread}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (
            {"timestamp": f"2026-01-{day}T07:00:00Z", "type": kind, "payload": payload}
            for kind, payload in payloads.items()
        )
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return {tool: {} for tool in ("get_recent_sessions", "get_cost_estimate", "get_tool_metrics")}


JOBS = {
    "A log of 10 GB": long_log,
    "A session of 1 GB": long_session,
    "100,000 calls in a session": many_calls,
    "1,000 subagents": many_subagents,
    "10,000 small subagents": many_small_subagents,
    "100,000 queued notices": many_queued_notices,
    "20,000 forks whose parent is gone": many_forks_without_parent,
    "40,000 files": many_files,
}


def measure(make: Callable[[Path, int], Calls], times: int) -> dict[str, tuple[float, float]]:
    """Seconds and peak megabytes of each tool.

    Each runs in a new process, with the files in the page cache.
    """
    figures = {}
    with TemporaryDirectory(dir=REPO / "target") as name:
        folder = Path(name).resolve()
        for tool, arguments in make(folder, times).items():
            runs = []
            for _ in range(2):
                with Server.over(folder) as server:
                    runs.append(
                        (seconds(partial(server.call, tool, **arguments)), server.megabytes())
                    )
            figures[tool] = min(runs)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="runs only the jobs with one of these in the name")
    words = parser.parse_args().words
    heading(
        "Job",
        "Slowest tool",
        "Its time",
        "Growth of time, at most",
        "Peak memory",
        "Growth of memory, at most",
    )
    for job, make in JOBS.items():
        if words and not any(word in job for word in words):
            continue
        small, large = measure(make, 1), measure(make, 10)
        slowest = max(large, key=lambda tool: large[tool][0])
        time, memory = (
            max(large[tool][figure] / small[tool][figure] for tool in large) for figure in (0, 1)
        )
        peak = max(megabytes for _, megabytes in large.values())
        row(
            job,
            f"`{slowest}`",
            spoken(large[slowest][0]),
            f"{time:.1f}×",
            f"{peak:.0f} MB",
            f"{memory:.1f}×",
        )


main()
