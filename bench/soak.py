"""An hour's worth of polling, five times a second, of a session that keeps growing.

Memory and handles stay flat.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import corpus
from measure import Server, heading, row

POLLS = 5 * 3600

with TemporaryDirectory() as folder, Server.over(Path(folder)) as server:
    main = corpus.write_session(Path(folder) / "project", 1, subagents=5, calls=40)
    growing = corpus.Log(2, main.stem)
    heading("Polls", "Resident memory", "Open files")
    for poll in range(1, POLLS + 1):
        if poll % 25 == 0:
            with main.open("ab") as log:
                log.write(growing.turn())
        server.call("get_agent_states", session_id=main.stem)
        server.call("get_last_status", path=main, count=3)
        if poll % (POLLS // 4) == 0 or poll == 100:
            row(
                f"{poll:,}",
                f"{server.megabytes('VmRSS'):.1f} MB",
                len(os.listdir(f"/proc/{server.process.pid}/fd")),
            )
