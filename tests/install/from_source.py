"""`cargo install` works from the crate of `make package`, which is the argument, and from git."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from new_home import REPO, check_installed, unpack

CRATE = Path(sys.argv[1])


def cargo_install(root, built, *source):
    """A copy of the dependencies in the `built` folders spares minutes. subwatch is built anew."""
    target = root / "target"
    for folder in built:
        ours = shutil.ignore_patterns("*subwatch*")
        shutil.copytree(REPO / "target" / folder, target / folder, ignore=ours)
    command = ["cargo", "install", "--locked", "--root", root, "--target-dir", target, *source]
    # Optimising the host would take minutes, and show nothing more.
    command += ["--config", "profile.release.package.subwatch.opt-level=0"]
    subprocess.run(command, cwd=root, check=True)
    return root / "bin"


def commit_tracked_files(folder):
    """The tracked files as they are now, committed or not, in a repository of their own."""
    for name in subprocess.check_output(["git", "ls-files"], cwd=REPO, text=True).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPO / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ["init --quiet", "add .", "commit --quiet --no-gpg-sign --message=Everything"]:
        subprocess.run([*git, *words.split()], cwd=folder, check=True)
    return folder.as_uri()


def check_crate(work):
    assert CRATE.stat().st_size < 10_000_000, "crates.io would refuse it"
    source = unpack(CRATE, work / "source")
    check_installed("the crate", cargo_install(work, ["release"], "--path", source))
    assert not (work / "target/wasm32-wasip2").exists(), "the crate needs no wasm target"


def check_git(work):
    url, built = commit_tracked_files(work / "source"), ["release", "guest", "wasm32-wasip2"]
    check_installed("the git URL", cargo_install(work, built, "--git", url, "subwatch"))
    assert (work / "target/wasm32-wasip2/guest/subwatch_guest.wasm").exists(), "git has no guest"


for check in [check_crate, check_git]:
    with tempfile.TemporaryDirectory() as name:
        check(Path(name))
