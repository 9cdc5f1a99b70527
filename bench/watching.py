"""What it costs to be told: `now`, `watch` and `hook`, on a large tree with ten live sessions.

The corpus's files keep their content, but are dated back. The live sessions lie in a folder among
its projects until the run ends.
"""

import argparse
import json
import os
import pty
import select
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import corpus
from measure import (
    HOME,
    SUBWATCH,
    Command,
    command,
    cpu_seconds,
    environment,
    heading,
    pair,
    process_figure,
    row,
    side_by_side,
    spoken,
)

SESSIONS = 10
SUBAGENTS = 3
CALLS = 100
IDLE_SECONDS = 60
PATIENCE_SECONDS = 30
DAY_SECONDS = 24 * 3600

FAILING_INPUT = {"command": "cat absent.txt"}
FAILURE = "Exit code 1\ncat: absent.txt: No such file or directory"


@dataclass
class Agent:
    log: corpus.Log
    path: Path

    def append(self, lines: bytes) -> None:
        with self.path.open("ab") as file:
            file.write(lines)

    def line(self, kind: str, content: object) -> bytes:
        # A log's clock moves on by two seconds before each line.
        self.log.clock = datetime.now(UTC) - timedelta(seconds=2)
        return self.log.line(kind, message={"role": kind, "content": content})

    def fail(self, times: int) -> None:
        for _ in range(times):
            call = {"type": "tool_use", "id": self.log.id("toolu"), "name": "Bash"}
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": FAILURE}
            self.append(
                self.line("assistant", [call | {"input": FAILING_INPUT}])
                + self.line("user", [result | {"is_error": True}])
            )


def date_back(projects: Path) -> None:
    """Makes a tree that was just generated a month old, and keeps its files' order."""
    yesterday = time.time() - DAY_SECONDS
    for path in projects.rglob("*"):
        if (modified := path.stat().st_mtime) > yesterday:
            os.utime(path, (modified - 30 * DAY_SECONDS,) * 2)


def working_agent(project: Path, seed: int, session: str, agent: str | None = None) -> Agent:
    log = corpus.Log(seed, session, agent)
    # A call takes under three lines of two seconds each, so the last ends just before now.
    log.clock = datetime.now(UTC) - timedelta(seconds=2 * 3 * CALLS + 30)
    name = f"{session}/subagents/agent-{agent}.jsonl" if agent else f"{session}.jsonl"
    return Agent(log, log.write(project / name, calls=CALLS))


@contextmanager
def running(
    words: Command, config: Path, output: int = subprocess.PIPE
) -> Iterator[subprocess.Popen[bytes]]:
    variables = environment(CLAUDE_CONFIG_DIR=str(config), TERM="xterm")
    with subprocess.Popen(words, stdout=output, env=variables, bufsize=0) as process:
        try:
            yield process
        finally:
            process.kill()


def write_record(config: Path, pid: int, session: str) -> None:
    """What Claude Code keeps of each of its processes."""
    machine_file = Path("/etc/machine-id")
    machine = machine_file.read_text().strip() if machine_file.exists() else ""
    now = int(time.time() * 1000)
    record = {
        "pid": pid,
        "procStart": str(process_figure(pid, 22)),
        "pidDomain": f"linux:{machine}:{os.readlink('/proc/self/ns/pid')}",
        "sessionId": session,
        "startedAt": now,
        "status": "busy",
        "statusUpdatedAt": now,
    }
    (config / f"sessions/{pid}.json").write_text(json.dumps(record))


def require_board(config: Path, state: str) -> None:
    with running([SUBWATCH, "now", "--json"], config) as process:
        states = [session["state"] for session in json.loads(process.communicate()[0])["sessions"]]
    if states != [state] * SESSIONS:
        raise RuntimeError(f"the board should have {SESSIONS} sessions that are {state}: {states}")


@contextmanager
def live_sessions(projects: Path) -> Iterator[tuple[Path, list[Agent]]]:
    """Claude Code's folder, and the subagents of its live sessions. `sleep` plays each client."""
    with TemporaryDirectory() as home, TemporaryDirectory(prefix="-live-", dir=projects) as project:
        config, subagents = Path(home), []
        (config / "projects").symlink_to(projects)
        (config / "sessions").mkdir()
        with ExitStack() as clients:
            for number in range(SESSIONS):
                # Far from the seeds of the corpus, so that no id is met twice.
                seed = 10**12 + 100 * number
                session = corpus.session_id(seed)
                client = clients.enter_context(running(["sleep", "3600"], config))
                write_record(config, client.pid, session)
                working_agent(Path(project), seed, session)
                for own in range(seed + 1, seed + 1 + SUBAGENTS):
                    subagents.append(working_agent(Path(project), own, session, f"a{own:016x}"))
            require_board(config, "working")
            yield config, subagents
        # So the records did count.
        require_board(config, "interrupted")


def board(config: Path, projects: Path) -> None:
    find: Command = ["find", projects, "-name", "*.jsonl"]
    now, by_name, by_age = side_by_side(
        command(SUBWATCH, "now", CLAUDE_CONFIG_DIR=str(config)),
        command(*find),
        command(*find, "-mmin", "-60"),
    )
    logs = sum(1 for _ in projects.rglob("*.jsonl"))
    pair(f"`now`, {SESSIONS} live sessions, {logs:,} logs", "`find -name '*.jsonl'`", now, by_name)
    pair("The same", "that with `-mmin -60`", now, by_age)


def idle(config: Path, session: str) -> None:
    """All three at once, on a terminal. Each is charged its own CPU time, but for its start."""
    commands = {
        "watch SESSION": ["watch", session],
        "watch --all": ["watch", "--all"],
        "now --follow": ["now", "--follow"],
    }
    screen, terminal = pty.openpty()

    def show_for(duration: float) -> None:
        end = time.monotonic() + duration
        while (left := end - time.monotonic()) > 0:
            if select.select([screen], [], [], left)[0]:
                os.read(screen, 1 << 16)

    with ExitStack() as stack:
        stack.callback(os.close, screen)
        stack.callback(os.close, terminal)
        processes = {
            name: stack.enter_context(running([SUBWATCH, *words], config, terminal))
            for name, words in commands.items()
        }
        show_for(5)
        before = {name: cpu_seconds(process.pid) for name, process in processes.items()}
        show_for(IDLE_SECONDS)
        for name, process in processes.items():
            if process.poll() is not None:
                raise RuntimeError(f"`{name}` ended with {process.returncode}")
            share = (cpu_seconds(process.pid) - before[name]) / IDLE_SECONDS
            row(f"An idle `{name}`, over {IDLE_SECONDS} s", f"{share:.2%} of a core", "", "", "")


def alerts(config: Path, label: str, target: str, agents: list[Agent]) -> None:
    delays = []
    with running([SUBWATCH, "watch", target], config) as watch:
        assert watch.stdout
        for number in range(13):
            agent = agents[number % len(agents)]
            # A prompt ends the agent's last loop. The pauses differ, to meet each phase of a poll.
            agent.append(agent.line("user", "Try again."))
            agent.fail(times=2)
            time.sleep(1 + number * 0.083)
            agent.fail(times=1)
            written = time.perf_counter()
            if not select.select([watch.stdout], [], [], PATIENCE_SECONDS)[0]:
                raise RuntimeError(f"`watch {label}` said nothing of a loop")
            delays.append(time.perf_counter() - written)
            if f"{agent.log.agent} is looping" not in (alert := watch.stdout.readline().decode()):
                raise RuntimeError(f"`watch {label}` said {alert!r}")
            agent.append(agent.line("user", "Stop that."))
    # The first may have included the start.
    worst, usual = spoken(max(delays[1:])), spoken(median(delays[1:]))
    row(f"`watch {label}`, from a line to its alert, at worst (median {usual})", worst, "", "", "")


def hook_call(config: Path, agent: Agent, *, speaks: bool) -> Callable[[], float]:
    """Times the hook for the agent's third try, or for another call."""
    payload = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": agent.log.session,
        "transcript_path": str(agent.path),
        "tool_name": "Bash",
        "tool_input": FAILING_INPUT if speaks else {"command": "cat ./absent.txt"},
        "tool_use_id": agent.log.id("toolu"),
        "error": FAILURE,
    }

    def run() -> float:
        began = time.perf_counter()
        done = subprocess.run(
            [SUBWATCH, "hook"],
            input=json.dumps(payload).encode(),
            capture_output=True,
            env=environment(CLAUDE_CONFIG_DIR=str(config)),
            check=True,
        )
        if bool(done.stdout) != speaks or done.stderr:
            raise RuntimeError(f"the hook said {done.stdout + done.stderr!r} of {agent.path}")
        return time.perf_counter() - began

    return run


def hook(big_log: Path) -> None:
    # Not in /tmp, which may be too small for the copy.
    with TemporaryDirectory(dir=HOME.parent) as home:
        config = Path(home)
        small, big = (
            working_agent(config / "projects/app", seed, corpus.session_id(seed)) for seed in (1, 2)
        )
        shutil.copyfile(big_log, big.path)
        for agent in (small, big):
            agent.append(agent.line("user", "Go on."))
            agent.fail(times=2)
        peer = f"the same on {small.path.stat().st_size / 1e6:.1f} MB"
        for case, speaks in {"speaks": True, "is silent": False}.items():
            timers = [hook_call(config, agent, speaks=speaks) for agent in (big, small)]
            pair(f"`hook` on 1 GB, where it {case}", peer, *side_by_side(*timers, rounds=49))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--corpus", type=Path, required=True, help="holds projects/ and one/; generated if missing"
    )
    folder = parser.parse_args().corpus.resolve()
    if not (folder / "one/1gb.jsonl").exists():
        corpus.write_usual(folder)
    command(SUBWATCH, "sessions")()  # the very first start compiles the component
    date_back(folder / "projects")
    heading("Work", "subwatch", "Beside", "Its time", "Ratio")
    with live_sessions(folder / "projects") as (config, subagents):
        session = subagents[0].log.session
        board(config, folder / "projects")
        idle(config, session)
        alerts(config, "SESSION", session, subagents[:SUBAGENTS])
        alerts(config, "--all", "--all", subagents[::SUBAGENTS])
    hook(folder / "one/1gb.jsonl")


main()
