"""Runs the real Claude Code and Codex against a scripted API, and checks what subwatch makes of it.

`make test-clients` installs the clients and calls this. The variable SUBWATCH names the program
under test, which is target/release/subwatch by default.
"""

import argparse
import fnmatch
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import claude_scenarios
import codex_scenarios
import namespace
from clients import REPOSITORY, installed_versions
from scenario import play
from workspace import Workspace

SCENARIOS = {
    scenario.__name__.replace("_", "-"): scenario
    for scenario in [*claude_scenarios.SCENARIOS, *codex_scenarios.SCENARIOS]
}
SCENARIO_TIMEOUT_SECONDS = 300


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="scenarios:\n" + "\n".join(f"  {name}" for name in SCENARIOS),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("patterns", nargs="*", default=["*"], help="scenarios, by name or glob")
    parser.add_argument("--clients", type=Path, required=True, help="where npm installed them")
    parser.add_argument("--keep-logs", type=Path, metavar="DIR", help="copy logs to DIR/SCENARIO")
    parser.add_argument("--jobs", type=int, default=2, help="scenarios at a time (default 2)")
    # How this program calls itself in a scenario's namespaces.
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    return parser.parse_args()


def run_inside(name: str, clients: Path, folder: Path) -> None:
    namespace.start_loopback()
    mismatches = play(SCENARIOS[name], Workspace(folder / name), clients)
    for mismatch in mismatches:
        print(mismatch)
    sys.exit(1 if mismatches else 0)


def run_scenario(name: str, arguments: argparse.Namespace, folder: Path) -> bool:
    started = time.monotonic()
    command = [sys.executable, "-B", __file__, name, "--clients", str(arguments.clients.resolve())]
    command += ["--inside", str(folder)]
    try:
        done = namespace.run_isolated(command, SCENARIO_TIMEOUT_SECONDS)
        passed, output = done.returncode == 0, done.stdout
    except subprocess.TimeoutExpired:
        passed, output = False, f"stopped after {SCENARIO_TIMEOUT_SECONDS} s"
    if arguments.keep_logs:
        Workspace(folder / name).copy_logs(arguments.keep_logs / name)
    heading = f"{'ok' if passed else 'FAILED':6} {name} ({time.monotonic() - started:.0f} s)"
    print(f"{heading}\n{textwrap.indent(output, '    ')}".rstrip(), flush=True)
    return passed


def install(subwatch: Path, folder: Path) -> None:
    (folder / "bin").mkdir()
    (folder / "bin/subwatch").symlink_to(subwatch)
    # Or each of the first scenarios would compile the component, with its client kept waiting.
    environment = Workspace(folder / "first-start").environment
    subprocess.run(["subwatch", "sessions"], env=environment, stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    arguments = parse_arguments()
    if arguments.inside:
        run_inside(arguments.patterns[0], arguments.clients, arguments.inside)

    names: dict[str, None] = {}
    for pattern in arguments.patterns:
        matches = fnmatch.filter(SCENARIOS, pattern)
        if not matches:
            sys.exit(f"No scenario is called {pattern}. --help lists them.")
        names |= dict.fromkeys(matches)
    subwatch = Path(os.environ.get("SUBWATCH") or REPOSITORY / "target/release/subwatch").resolve()
    if not subwatch.is_file():
        sys.exit(f"There is no {subwatch}. Run `make build`, or set SUBWATCH.")
    namespace.require_support()
    print(", ".join(installed_versions(arguments.clients)), flush=True)

    with tempfile.TemporaryDirectory(prefix="real-clients-") as temporary:
        folder = Path(temporary).resolve()
        install(subwatch, folder)
        with ThreadPoolExecutor(arguments.jobs) as pool:
            jobs = [pool.submit(run_scenario, name, arguments, folder) for name in names]
            passed = sum(job.result() for job in jobs)
    print(f"{passed} of {len(names)} scenarios passed")
    sys.exit(0 if passed == len(names) else 1)


if __name__ == "__main__":
    main()
