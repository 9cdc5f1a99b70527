"""Each way of installing gives a `subwatch` that does its main job outside the checkout.

The arguments are the archive of `make dist` and the crate of `make package`.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

REPO = Path(__file__).resolve().parents[1]
ARCHIVE, CRATE = map(Path, sys.argv[1:])


def unpack(archive):
    with tarfile.open(archive) as tar:
        tar.extractall(work / archive.name, filter="data")
    (folder,) = (work / archive.name).iterdir()
    return folder


def cargo_install(name, built, *source):
    """A copy of the dependencies in these `built` folders spares a quarter of an hour.

    subwatch is built anew.
    """
    target = work / name / "target"
    for folder in built:
        shutil.copytree(
            REPO / "target" / folder, target / folder, ignore=shutil.ignore_patterns("*subwatch*")
        )
    command = [
        "cargo",
        "install",
        "--locked",
        "--root",
        work / name,
        "--target-dir",
        target,
        *source,
    ]
    # Optimising the host would take minutes, and show nothing more.
    subprocess.run(
        [*command, "--config", "profile.release.package.subwatch.opt-level=0"], cwd=work, check=True
    )
    return work / name / "bin"


def repository():
    """The tracked files as they are now, committed or not, in a repository of their own."""
    folder, git = (
        work / "repository",
        ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"],
    )
    for name in subprocess.check_output(["git", "ls-files"], cwd=REPO, text=True).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPO / name, folder / name)
    for words in ["init --quiet", "add .", "commit --quiet --no-gpg-sign --message=Everything"]:
        subprocess.run([*git, *words.split()], cwd=folder, check=True)
    return folder


def check(way, folder):
    """As Claude Code would start the plugin's server, with logs in a new home's default folder."""
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(REPO / "fixtures/projects", Path(home, ".claude/projects"))
        environment = {"PATH": str(folder), "HOME": home}
        environment |= {"CLAUDE_CONFIG_DIR": f"{home}/.claude", "CODEX_HOME": f"{home}/.codex"}
        server = json.loads((REPO / "plugin/.mcp.json").read_text())["mcpServers"]["subwatch"]
        meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
        call = {
            "name": "get_last_status",
            "arguments": {"path": "a5d0c0de5d0c0de01", "count": 1},
            "_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()},
        }
        options = {"cwd": home, "env": environment, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            [server["command"], *server["args"]], stdin=subprocess.PIPE, **options
        ) as process:
            request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
            print(json.dumps(request), file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())["result"]["structuredContent"]
        assert "All 6 tests pass" in reply["entries"][0]["texts"][0], reply
        doctor = json.loads(
            subprocess.run(["subwatch", "doctor", "--json"], check=True, **options).stdout
        )
        assert doctor["roots"][0]["logs"] == 5, doctor
    print(f"{way}: it answers", flush=True)


with tempfile.TemporaryDirectory() as name:
    work = Path(name)
    dist = unpack(ARCHIVE)
    for part in [
        "subwatch.wasm",
        "wit/world.wit",
        "completions/_subwatch",
        "completions/subwatch.bash",
        "LICENSE",
    ]:
        assert (dist / part).stat().st_size > 500, part
    check("the archive", dist)

    assert CRATE.stat().st_size < 10_000_000, "crates.io would refuse it"
    check("the crate", cargo_install("crate", ["release"], "--path", unpack(CRATE)))
    assert not (work / "crate/target/wasm32-wasip2").exists(), "the crate needs no wasm target"

    built = ["release", "guest", "wasm32-wasip2"]
    check("the git URL", cargo_install("git", built, "--git", repository().as_uri(), "subwatch"))
    assert (work / "git/target/wasm32-wasip2/guest/subwatch_guest.wasm").exists(), (
        "git needs the guest built"
    )
