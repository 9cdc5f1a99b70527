"""Timing a command or an MCP server, and printing the figures."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

REPO = Path(__file__).resolve().parent.parent
SUBWATCH = Path(os.environ.get("SUBWATCH") or REPO / "target/release/subwatch").resolve()
HOME = REPO / "target/bench/home"
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}

Command = Sequence[str | Path]


def environment(**more: str) -> dict[str, str]:
    HOME.mkdir(parents=True, exist_ok=True)
    return (
        {"PATH": os.environ["PATH"]}
        | dict.fromkeys(["HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"], str(HOME))
        | more
    )


def subwatch_mcp(root: Path) -> Command:
    return [SUBWATCH, "mcp", "--root", root, "--timeout", "600"]


class Server:
    """An MCP server on stdio."""

    def __init__(self, command: Command) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment()
        )

    @classmethod
    def over(cls, root: Path) -> "Server":
        return cls(subwatch_mcp(root))

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def call(self, tool: str, **arguments: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        params = {"name": tool, "arguments": arguments, "_meta": META}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        self.process.stdin.write(json.dumps(request, default=str).encode() + b"\n")
        self.process.stdin.flush()
        result = json.loads(self.process.stdout.readline())["result"]
        if result.get("isError"):
            raise RuntimeError(f"{tool}: {result['content'][0]['text']}")
        return result["structuredContent"]

    def megabytes(self, figure: str = "VmHWM") -> float:
        """The peak of its resident memory, or another figure of /proc's."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{figure}:")[1].split()[0]) * 1024 / 1e6

    def bytes_read(self) -> int:
        return int(Path(f"/proc/{self.process.pid}/io").read_text().split()[1])

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.process.pid)


def process_figure(pid: int, number: int) -> int:
    """A field of /proc/PID/stat, by its number in proc(5). The second may hold spaces."""
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[number - 3])


def cpu_seconds(pid: int) -> float:
    return (process_figure(pid, 14) + process_figure(pid, 15)) / os.sysconf("SC_CLK_TCK")


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command(*words: str | Path, **variables: str) -> Callable[[], float]:
    """Times a run. Exit status 1 is how rg says that it found nothing."""

    def run() -> None:
        status = subprocess.run(
            words, stdout=subprocess.DEVNULL, env=environment(**variables), check=False
        ).returncode
        if status > (Path(words[0]).name == "rg"):
            raise RuntimeError(f"{words} ended with {status}")

    return lambda: seconds(run)


def first_answer(server: Command, tool: str, **arguments: Any) -> Callable[[], float]:
    """Times a server from its start to its first answer."""

    def run() -> float:
        began = time.perf_counter()
        with Server(server) as started:
            started.call(tool, **arguments)
            return time.perf_counter() - began

    return run


def side_by_side(*timers: Callable[[], float], rounds: int = 9) -> list[float]:
    """The median of each.

    They take turns, so that noise hits all alike. A first round warms the caches.
    """
    times = [[timer() for timer in timers] for _ in range(rounds + 1)]
    return [median(own) for own in zip(*times[1:], strict=True)]


def spoken(time_in_seconds: float) -> str:
    return (
        f"{time_in_seconds:.2f} s" if time_in_seconds >= 1 else f"{time_in_seconds * 1000:.3g} ms"
    )


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def pair(work: str, peer: str, own: float, theirs: float) -> None:
    row(work, spoken(own), peer, spoken(theirs), f"{own / theirs:.3g}")


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")
