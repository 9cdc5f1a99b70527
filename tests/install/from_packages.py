"""The files of `make dist` work on this system, outside the checkout and without Rust.

The arguments are the folder that holds them, and this system's Rust target.
"""

import os
import signal
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from new_home import REPO, check_installed, new_home, unpack
from npm_registry import manifest_of, npm_registry

sys.path.insert(0, str(REPO / "packaging"))
from platforms import PLATFORMS  # noqa: E402

DIST = Path(sys.argv[1]).resolve()
(PLATFORM,) = (platform for platform in PLATFORMS if platform.rust_target == sys.argv[2])
PACKAGES = {manifest_of(file)["name"]: file for file in DIST.glob("*.tgz")}
LAUNCHER, WITH_BINARY = PACKAGES["subwatch"], PACKAGES[PLATFORM.npm_name]

# uv is installed beside the Python that runs this.
UV_FOLDER = Path(sys.executable).parent

PROMISED_SECONDS = 10


def answer_first_time(way, subwatch, variables):
    """The time runs from the start of the install, with every cache empty, to the answer."""
    with new_home(UV_FOLDER) as home:
        home.environment |= variables
        began = time.monotonic()
        home.ask_main_job(*subwatch)
        seconds = time.monotonic() - began
        home.check_command(*subwatch)
    print(f"{way}: it answers {seconds:.1f} s after the install began", flush=True)
    return seconds


def check_first_answer(way, subwatch, variables):
    """A busy machine can hold up one try, so only three slow ones count against the package."""
    tries = (answer_first_time(way, subwatch, variables) for _ in range(3))
    assert any(seconds <= PROMISED_SECONDS for seconds in tries), f"{way} is too slow"


def check_archive():
    (archive,) = DIST.glob(f"subwatch-*-{PLATFORM.rust_target}.*")
    with tempfile.TemporaryDirectory() as work:
        folder = unpack(archive, Path(work))
        parts = (
            "subwatch.wasm wit/world.wit completions/_subwatch completions/subwatch.bash LICENSE"
        )
        for part in parts.split():
            assert (folder / part).stat().st_size > 500, part
        assert "\nwasmtime v" in (folder / "THIRD-PARTY-LICENSES").read_text(encoding="utf-8")
        check_installed("the archive", folder)


def check_wheel():
    uvx = ["uvx", "--quiet", "--no-index", "--find-links", DIST, "subwatch"]
    check_first_answer("uvx", uvx, {"UV_PYTHON": sys.executable})


def check_npm_through_a_registry():
    for package in PACKAGES.values():
        assert "scripts" not in manifest_of(package), package
    with npm_registry(DIST) as (url, fetched):
        variables = {"npm_config_registry": url, "npm_config_audit": "false"}
        check_first_answer("npx", ["npx", "--yes", "subwatch"], variables)
    assert set(fetched) == {LAUNCHER.name, WITH_BINARY.name}, fetched


@contextmanager
def installed_with_npm(*packages):
    """As docs/installing.md says, but into the home folder."""
    with new_home() as home:
        prefix = home.path / "npm"
        commands = prefix if PLATFORM.is_windows else prefix / "bin"
        home.environment["PATH"] = f"{commands}{os.pathsep}{home.environment['PATH']}"
        outcome = home.run("npm", "install", "--global", "--offline", "--prefix", prefix, *packages)
        assert outcome[0] == 0, outcome
        yield home


def check_npm_from_files():
    with installed_with_npm(LAUNCHER, WITH_BINARY) as home:
        home.ask_main_job("subwatch")
        if not PLATFORM.is_windows:
            check_signal_is_passed_on(home)
    with installed_with_npm(LAUNCHER) as home:
        status, _, errors = home.run("subwatch", "--version")
        assert status == 1 and f"{PLATFORM.npm_name}, which holds the program" in errors, errors
    print("npm, from files: it answers, and the launcher alone says what is missing", flush=True)


def check_signal_is_passed_on(home):
    """The server ends with 0 only if it got the signal, and its output closes only if it ended."""
    with home.start("subwatch", "serve", "--port", "0") as launcher:
        greeting = launcher.stdout.readline()
        launcher.send_signal(signal.SIGTERM)
        launcher.communicate(timeout=60)
    assert "is serving" in greeting and launcher.returncode == 0, (greeting, launcher.returncode)


check_archive()
check_wheel()
check_npm_through_a_registry()
check_npm_from_files()
