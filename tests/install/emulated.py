"""The Arm binary under qemu, and the Windows one under Wine, answer as the x86-64 Linux one does.

The arguments are the folder of `make dist`, and the stand-in for a DLL that Wine 8 lacks.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from new_home import REPO, new_home, unpack

DIST, STAND_IN = map(Path, sys.argv[1:])
AGENT = "a5d0c0de5d0c0de01"
MAX_BINARY_BYTES = 25_000_000

ON_EACH_SESSION = (
    "agents brief read status tools problems files metrics tokens trace context doctor"
)
COMMANDS = [
    "now --since-seconds 1e10",
    "search limit",
    "search (?i)rate.?limit --regex",
    "cost",
    "tool-metrics",
    f"brief {AGENT}",
    f"line {AGENT} 1",
    "status nobody",
    f"status {REPO}/fixtures/stream-json/count-routes.jsonl",
    "journal write orchard done",
    "journal list orchard",
]


def comparable(value):
    """Without what depends on the moment of the call, or on the drive that Wine puts in a path."""
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if isinstance(value, dict):
        passing = {name for name in value if "seconds" in name}
        if "created_at" in value:
            passing |= {"id", "created_at"}
        return {name: comparable(field) for name, field in value.items() if name not in passing}
    return value.replace("Z:/", "/") if isinstance(value, str) else value


def answers(subwatch, variables, logs):
    with new_home() as home:
        home.environment |= {"TZ": "UTC"} | variables
        home.ask_main_job(*subwatch)
        home.check_command(*subwatch)

        def ask(command):
            words = [*command.split(), "--root", logs, "--root", logs / "opencode.db", "--json"]
            status, output, errors = home.run(*subwatch, *words)
            return comparable([status, json.loads(output or "null"), errors])

        sessions = ask("sessions -n 100")
        ids = [session["session_id"] for session in sessions[1]["result"]]
        each = [f"{command} {id_}" for id_ in ids for command in ON_EACH_SESSION.split()]
        return {"sessions": sessions} | {command: ask(command) for command in COMMANDS + each}


def folder_of(rust_target):
    (archive,) = DIST.glob(f"subwatch-*-{rust_target}.*")
    folder = unpack(archive, work / rust_target)
    largest = max(file.stat().st_size for file in folder.iterdir())
    assert largest < MAX_BINARY_BYTES, f"the binary for {rust_target} has {largest} bytes"
    return folder


with tempfile.TemporaryDirectory() as name:
    work = Path(name)
    logs = Path(shutil.copytree(REPO / "fixtures", work / "logs"))
    with closing(sqlite3.connect(logs / "opencode.db")) as database:
        for script in ["opencode.sql", "opencode-session.sql"]:
            database.executescript((logs / script).read_text())

    native = [folder_of("x86_64-unknown-linux-gnu") / "subwatch"]
    arm = ["qemu-aarch64-static", "-L", "/usr/aarch64-linux-gnu"]
    arm.append(folder_of("aarch64-unknown-linux-gnu") / "subwatch")
    windows = ["wine", folder_of("x86_64-pc-windows-gnu") / "subwatch.exe"]
    shutil.copy(STAND_IN, windows[1].parent)
    # Wine keeps the user's profile, and so the store and the compile cache, in its prefix.
    wine_variables = {"WINEPREFIX": str(work / "wine"), "WINEDEBUG": "-all"}

    expected = answers(native, {}, logs)
    refused = [command for command, (status, _, _) in expected.items() if status != 0]
    assert refused == ["status nobody"], refused
    for system, subwatch, variables in [
        ("Windows under Wine", windows, wine_variables),
        ("Arm Linux under qemu", arm, {}),
    ]:
        actual = answers(subwatch, variables, logs)
        for command, answer in expected.items():
            assert actual[command] == answer, f"{system}, {command}:\n{actual[command]}\n{answer}"
        print(f"{system}: {len(expected)} answers equal those of x86-64 Linux", flush=True)
