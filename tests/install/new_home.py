"""A user's machine that has logs and has never seen subwatch, and the main job on it."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
SERVER = json.loads((REPO / "plugin/.mcp.json").read_text())["mcpServers"]["subwatch"]

# Programs on Windows do not start without these.
SYSTEM_VARIABLES = ["SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP"]


def folders_without_rust():
    folders = os.environ["PATH"].split(os.pathsep)
    return [folder for folder in folders if not shutil.which("cargo", path=folder)]


class Home:
    def __init__(self, path, first_on_path):
        self.path = path
        shutil.copytree(REPO / "fixtures/projects", path / ".claude/projects")
        folders = [*map(str, first_on_path), *folders_without_rust()]
        self.environment = {
            name: os.environ[name] for name in SYSTEM_VARIABLES if name in os.environ
        }
        self.environment |= {
            "PATH": os.pathsep.join(folders),
            "HOME": str(path),
            "USERPROFILE": str(path),
            "APPDATA": str(path / "AppData/Roaming"),
            "LOCALAPPDATA": str(path / "AppData/Local"),
            "CLAUDE_CONFIG_DIR": str(path / ".claude"),
            "CODEX_HOME": str(path / ".codex"),
        }

    def start(self, program, *arguments, **options):
        found = shutil.which(program, path=self.environment["PATH"])
        assert found, f"{program} is not on the PATH"
        options = {"stdout": subprocess.PIPE, "encoding": "utf-8"} | options
        return subprocess.Popen([found, *arguments], cwd=self.path, env=self.environment, **options)

    def run(self, *command):
        """Gives the exit status, the output and the errors."""
        with self.start(*command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            output, errors = process.communicate()
        return process.returncode, output, errors

    def ask_main_job(self, *subwatch):
        """As Claude Code would ask the plugin's server."""
        meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
        call = {
            "name": "get_last_status",
            "arguments": {"path": "a5d0c0de5d0c0de01", "count": 1},
            "_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()},
        }
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        with self.start(*subwatch, *SERVER["args"], stdin=subprocess.PIPE) as server:
            print(json.dumps(request), file=server.stdin, flush=True)
            reply = json.loads(server.stdout.readline())["result"]["structuredContent"]
        assert "All 6 tests pass" in reply["entries"][0]["texts"][0], reply
        assert server.returncode == 0, server.returncode

    def check_command(self, *subwatch):
        status, output, errors = self.run(*subwatch, "doctor", "--json")
        assert status == 0 and json.loads(output)["roots"][0]["logs"] == 5, (output, errors)
        status, _, errors = self.run(*subwatch, "status", "nobody")
        assert status == 1 and "not-found: " in errors, (status, errors)


@contextmanager
def new_home(*first_on_path):
    with tempfile.TemporaryDirectory() as name:
        yield Home(Path(name).resolve(), first_on_path)


def check_installed(way, folder):
    with new_home(folder) as home:
        home.ask_main_job(SERVER["command"])
        home.check_command(SERVER["command"])
    print(f"{way}: it answers", flush=True)


def unpack(archive, into):
    shutil.unpack_archive(archive, into, "zip" if archive.suffix == ".zip" else "gztar")
    (folder,) = into.iterdir()
    return folder
