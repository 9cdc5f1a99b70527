"""What one session's states cost in a small and in a large database of OpenCode.

Both have the same session. The large one has a hundred times as many others, written in turns so
that no session's rows lie together.
"""

import json
import sqlite3
from pathlib import Path

from measure import REPO, Server, first_answer, heading, pair, seconds, side_by_side, subwatch_mcp

FOLDER = REPO / "target/bench/opencode"
MESSAGES = 100
SESSIONS_IN_20_MB = 45
START = 1_790_000_000_000


def generate(path: Path, sessions: int) -> None:
    unfinished = path.with_suffix(".partial")
    unfinished.unlink(missing_ok=True)
    database = sqlite3.connect(unfinished)
    database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
    database.executescript((REPO / "fixtures/opencode.sql").read_text())
    ids = [f"ses_{number}" for number in range(sessions)]
    database.executemany(f"INSERT INTO session VALUES (?, NULL, '/app', '', 0, {START})", zip(ids))
    message = json.dumps({"role": "assistant", "modelID": "gpt-5", "tokens": {"input": 900}})
    for turn in range(MESSAGES):
        state = {"status": "completed", "input": {"command": f"cat {turn}"}, "output": "x" * 3800}
        part = json.dumps({"type": "tool", "tool": "bash", "callID": f"c{turn}", "state": state})
        time = START + turn * 1000
        for session in ids:
            own = f"msg_{turn:03}_{session}"
            database.execute(
                "INSERT INTO message VALUES (?,?,?,?,?)", (own, session, time, time, message)
            )
            database.execute("INSERT INTO part VALUES (?,?,?,?)", (own, own, time, part))
    database.commit()
    database.close()
    unfinished.rename(path)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    large, small = FOLDER / "large.db", FOLDER / "small.db"
    for path, sessions in [(large, 100 * SESSIONS_IN_20_MB), (small, SESSIONS_IN_20_MB)]:
        if not path.exists():
            generate(path, sessions)
    sizes = [f"{path.stat().st_size / 1e6:,.0f} MB" for path in (large, small)]
    heading("Work", sizes[0], "Beside", "Its time", "Ratio")

    tool, session = "get_agent_states", "ses_7"
    cold = [first_answer(subwatch_mcp(path), tool, session_id=session) for path in (large, small)]
    pair("Start to one session's states", sizes[1], *side_by_side(*cold, rounds=31))
    with Server.over(large) as of_large, Server.over(small) as of_small:
        again = side_by_side(
            lambda: seconds(lambda: of_large.call(tool, session_id=session)),
            lambda: seconds(lambda: of_small.call(tool, session_id=session)),
            rounds=500,
        )
        pair("The same, asked again", sizes[1], *again)
    lists = [first_answer(subwatch_mcp(path), "get_recent_sessions") for path in (large, small)]
    pair("Start to the 10 newest sessions", sizes[1], *side_by_side(*lists))


if __name__ == "__main__":
    main()
