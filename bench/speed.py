"""subwatch beside its peers, each pair in one run.

It prints the figures of the first table in docs/performance.md.
"""

import argparse
import json
import sys
import threading
import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import corpus
from measure import (
    REPO,
    SUBWATCH,
    Server,
    command,
    first_answer,
    heading,
    pair,
    row,
    seconds,
    side_by_side,
    spoken,
    subwatch_mcp,
)

ABSENT_WORD = "wolpertinger"
ABSENT_IN_CYRILLIC = "вольпертингер"
WHOLE_WORDS = r"\b(quokka|wombat)\b"


def tail(logs: Path, baseline: Path) -> None:
    big, small, mcp = logs / "1gb.jsonl", logs / "10mb.jsonl", subwatch_mcp(logs)
    with Server.over(logs) as server:
        lines = server.call("get_last_status", path=big, count=5)["last_line"]
        peak = server.megabytes()
        polls = side_by_side(
            lambda: seconds(lambda: server.call("get_last_status", path=big, count=1)),
            lambda: seconds(lambda: server.call("get_last_status", path=small, count=1)),
            rounds=2000,
        )
    counting, whole, near_end = side_by_side(
        command("wc", "-l", big),
        first_answer(mcp, "get_last_status", path=big, count=5),
        first_answer(mcp, "get_last_status", path=big, count=5, after_line=lines - 100),
    )
    pair(
        f"First tail query of 1 GB, every line validated (peak {peak:.0f} MB)",
        "`wc -l`",
        whole,
        counting,
    )
    pair("The same with `after_line` near the end", "`wc -l`", near_end, counting)
    pair("A repeated poll of 1 GB, over stdio", "the same of 10 MB", *polls)

    fixture = next((REPO / "fixtures/projects").glob("*/*.jsonl"))
    starts = side_by_side(
        first_answer(subwatch_mcp(fixture.parent), "get_last_status", path=fixture, count=5),
        first_answer([sys.executable, baseline], "get_last_status", path=fixture, count=5),
    )
    pair("Start to first answer, small log", "a plain Python server", *starts)


def tree(projects: Path, ccusage: Path, ripgrep: Path) -> None:
    mcp = subwatch_mcp(projects)
    with Server.over(projects) as server:
        server.call("get_cost_estimate")
        peak = server.megabytes()
        (again,) = side_by_side(lambda: seconds(lambda: server.call("get_cost_estimate")))
    cost, metrics, theirs = side_by_side(
        first_answer(mcp, "get_cost_estimate"),
        first_answer(mcp, "get_tool_metrics"),
        command(
            ccusage,
            "claude",
            "daily",
            "--offline",
            "--json",
            CLAUDE_CONFIG_DIR=str(projects.parent),
        ),
    )
    pair(f"Cost of the tree, cold (peak {peak:.0f} MB)", "ccusage", cost, theirs)
    pair("The same, asked again", "the cold query", again, cost)
    pair("Tool metrics of the tree, cold", "our cost", metrics, cost)
    search, theirs, whole_words = side_by_side(
        first_answer(mcp, "search_logs", query=ABSENT_WORD),
        command(ripgrep, "-i", "-c", ABSENT_WORD, projects),
        first_answer(mcp, "search_logs", query=WHOLE_WORDS, regex=True),
    )
    pair("Search of the tree for an absent word, cold", "`rg -i -c`", search, theirs)
    in_cyrillic = side_by_side(
        first_answer(mcp, "search_logs", query=ABSENT_IN_CYRILLIC),
        command(ripgrep, "-i", "-c", ABSENT_IN_CYRILLIC, projects),
    )
    pair("The same in Cyrillic", "`rg -i -c`", *in_cyrillic)
    pair("Search for either of two whole words", "our plain search", whole_words, search)

    busiest = max(
        sorted(projects.glob("*/*/subagents")), key=lambda folder: len(list(folder.iterdir()))
    ).parent.name
    states, newest = side_by_side(
        first_answer(mcp, "get_agent_states", session_id=busiest),
        first_answer(mcp, "get_recent_sessions"),
    )
    row("One session's states in the tree, cold", spoken(states), "", "", "")
    row("The 10 newest sessions of the tree, cold", spoken(newest), "", "", "")


def waiting() -> None:
    """The worst delay from a subagent's last line to the reply, and the CPU that waiting takes."""
    with TemporaryDirectory() as folder, Server.over(Path(folder)) as server:
        main = corpus.write_session(Path(folder) / "project", 1, subagents=5, calls=40)
        wait = {"session_id": main.stem, "stall_seconds": 1e10}
        server.call("get_agent_states", **wait)
        before = server.cpu_seconds()
        server.call("get_agent_states", **wait, wait_seconds=10)
        share = (server.cpu_seconds() - before) / 10

        def finish(log: Path, written: list[float]) -> None:
            message = {"content": "Done.", "stop_reason": "end_turn"}
            with log.open("a") as file:
                print(
                    json.dumps({"type": "assistant", "message": message, "timestamp": now}),
                    file=file,
                )
            written.append(time.perf_counter())

        delays, now = [], datetime.now(UTC).isoformat()
        for number, log in enumerate(sorted(main.with_suffix("").rglob("*.jsonl"))):
            written: list[float] = []
            threading.Timer(0.41 + number * 0.04, finish, [log, written]).start()
            server.call("get_agent_states", **wait, wait_seconds=10)
            delays.append(time.perf_counter() - written[0])
    row(
        f"A wait, from the change to the reply, at worst ({share:.1%} of a core)",
        spoken(max(delays)),
        "",
        "",
        "",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--corpus", type=Path, required=True, help="holds projects/ and one/; generated if missing"
    )
    parser.add_argument(
        "--baseline", type=Path, required=True, help="an MCP server in Python with get_last_status"
    )
    parser.add_argument("--ccusage", type=Path, required=True)
    parser.add_argument("--ripgrep", type=Path, required=True)
    arguments = parser.parse_args()
    folder = arguments.corpus.resolve()
    if not (folder / "one/1gb.jsonl").exists():
        corpus.write_usual(folder)
    command(SUBWATCH, "sessions")()  # the very first start compiles the component
    heading("Work", "subwatch", "Beside", "Its time", "Ratio")
    tail(folder / "one", arguments.baseline)
    tree(folder / "projects", arguments.ccusage, arguments.ripgrep)
    waiting()


main()
