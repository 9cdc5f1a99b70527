"""`subwatch serve` under load on loopback.

It measures errors, latency, memory, and how fast the server refuses past its limits. Memory is read
from /proc, so this runs on Linux. The exit status is 1 if any call failed, or memory kept growing.
"""

import argparse
import http.client
import itertools
import json
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import META, REPO, SUBWATCH

TOKEN = "token-for-the-benchmark"
SESSION = "5d0c0de5"
MAX_CALLS, MAX_CONNECTIONS = 128, 512
REFUSALS = 100
MAX_GROWTH = 1.15


@dataclass
class Request:
    path: str
    body: dict[str, Any] | None = None
    headers: dict[str, str] | None = None


def over_mcp(tool: str, **arguments: object) -> Request:
    params = {"name": tool, "arguments": arguments, "_meta": META}
    headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": tool}
    return Request(
        "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}, headers
    )


MIX = [
    over_mcp("get_agent_states", session_id=SESSION),
    over_mcp("get_last_status", path="a5d0c0de5d0c0de01", count=3),
    over_mcp("get_problems", session_id=SESSION),
    Request("/api/sessions?limit=10"),
    Request(f"/api/context-timeline/{SESSION}"),
    Request("/api/tools/search_logs", {"query": "limiter"}),
]


@dataclass
class Server:
    pid: int
    port: int

    def connect(self) -> closing[http.client.HTTPConnection]:
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60))

    def megabytes(self) -> float:
        return (
            int(Path(f"/proc/{self.pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024
        )


@contextmanager
def serving() -> Iterator[Server]:
    binary, fixtures = str(SUBWATCH), str(REPO / "fixtures")
    with tempfile.TemporaryDirectory() as home:
        environment = {
            "HOME": home,
            "CLAUDE_CONFIG_DIR": home,
            "CODEX_HOME": home,
            "MCP_AUTH_TOKEN": TOKEN,
        }
        # Fills the compile cache, so that the compiler's memory is not counted.
        subprocess.run(
            [binary, "sessions", "--root", fixtures],
            env=environment,
            check=True,
            capture_output=True,
        )
        command = [binary, "serve", "--port", "0", "--root", fixtures]
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                ports = (re.search(r":(\d+)/mcp", line) for line in process.stdout or [])
                yield Server(process.pid, int(next(filter(None, ports))[1]))
            finally:
                process.terminate()


def send(connection: http.client.HTTPConnection, request: Request) -> None:
    headers = {
        "Authorization": f"Bearer {TOKEN}",
        "Content-Type": "application/json",
        **(request.headers or {}),
    }
    headers["Accept"] = "application/json, text/event-stream"
    body = json.dumps(request.body).encode() if request.body else None
    connection.request("POST" if body else "GET", request.path, body, headers)


def timed(connection: http.client.HTTPConnection, request: Request) -> tuple[str, float]:
    """The outcome, which is `200` for a success, and the milliseconds that it took."""
    began = time.perf_counter()
    try:
        send(connection, request)
        response = connection.getresponse()
        is_answer = b'"structuredContent"' in response.read() or request.path != "/mcp"
        outcome = "MCP error" if response.status == 200 and not is_answer else str(response.status)
    except (OSError, http.client.HTTPException) as error:
        connection.close()
        outcome = type(error).__name__
    return outcome, (time.perf_counter() - began) * 1000


def report(title: str, calls: list[tuple[str, float]], expected: str) -> bool:
    outcomes = Counter(outcome for outcome, _ in calls)
    percentiles = statistics.quantiles(
        [milliseconds for _, milliseconds in calls], n=100, method="inclusive"
    )
    print(
        f"{title}: {dict(outcomes)}, median {percentiles[49]:.1f} ms, "
        f"99th percentile {percentiles[98]:.1f} ms"
    )
    return set(outcomes) == {expected}


def steady_load(server: Server, clients: int, seconds: int) -> bool:
    done = threading.Event()

    def client(number: int) -> list[tuple[str, float]]:
        requests = itertools.islice(itertools.cycle(MIX), number, number + 1_000_000)
        with server.connect() as connection:
            return [
                timed(connection, request)
                for request in itertools.takewhile(lambda _: not done.is_set(), requests)
            ]

    memory = []
    with ThreadPoolExecutor(clients) as pool:
        running = pool.map(client, range(clients))
        try:
            for _ in range(seconds * 2):
                time.sleep(0.5)
                memory.append(server.megabytes())
        finally:
            done.set()
        calls = [call for own in running for call in own]
    succeeded = report(
        f"{clients} clients for {seconds} s, {len(calls) / seconds:.0f} calls a second",
        calls,
        "200",
    )
    third = len(memory) // 3
    first, second, last = (
        statistics.median(memory[part * third : (part + 1) * third]) for part in range(3)
    )
    print(
        f"Resident memory, median of each third: {first:.1f}, {second:.1f}, {last:.1f} MB; "
        f"peak {max(memory):.1f} MB"
    )
    return succeeded and last <= second * MAX_GROWTH


def refusals(server: Server, title: str, status: str) -> bool:
    time.sleep(2)  # for the server to take in those that fill it
    calls = []
    for _ in range(REFUSALS):
        with server.connect() as connection:
            calls.append(timed(connection, Request("/api/sessions")))
    return report(title, calls, status)


def past_the_call_limit(server: Server) -> bool:
    waiting = Request("/api/tools/get_agent_states", {"session_id": SESSION, "wait_seconds": 60})
    with ExitStack() as held:
        for _ in range(MAX_CALLS):
            send(held.enter_context(server.connect()), waiting)
        return refusals(server, f"Past {MAX_CALLS} running calls", "429")


def past_the_connection_limit(server: Server) -> bool:
    time.sleep(1)  # for earlier connections to close
    with ExitStack() as held:
        for _ in range(MAX_CONNECTIONS):
            held.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=10))
        return refusals(server, f"Past {MAX_CONNECTIONS} connections", "503")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()
    if options.clients < 1 or options.seconds < 3:
        parser.error("it takes at least one client and three seconds")
    with serving() as server:
        passed = [steady_load(server, options.clients, options.seconds)]
        passed += [past_the_call_limit(server), past_the_connection_limit(server)]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
