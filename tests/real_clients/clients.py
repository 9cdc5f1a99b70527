"""Starting the installed Claude Code and Codex, pointed at the scripted API."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from model_script import PATIENCE_SECONDS, ScenarioError, prompt_for
from namespace import require_isolation
from workspace import Workspace

DUMMY_KEY = "not-a-key"

# The native programs: the packages' launchers need Node, or an install script.
CLAUDE_PROGRAM = "node_modules/@anthropic-ai/claude-code-linux-*/claude"
CODEX_PROGRAM = "node_modules/@openai/codex-linux-*/vendor/*/bin/codex"
PACKAGES = ["@anthropic-ai/claude-code", "@openai/codex"]

CODEX_CONFIGURATION = """\
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
"""


def find_program(installation: Path, pattern: str) -> Path:
    # Where npm installed builds for both C libraries, the shorter name is glibc's.
    found = sorted(installation.glob(pattern), key=lambda path: len(str(path)))
    if not found:
        sys.exit(f"{installation} has no {pattern}. `make test-clients` installs the clients.")
    return found[0]


def installed_versions(installation: Path) -> list[str]:
    for pattern in (CLAUDE_PROGRAM, CODEX_PROGRAM):
        find_program(installation, pattern)
    manifests = {name: installation / "node_modules" / name / "package.json" for name in PACKAGES}
    return [f"{name} {json.loads(path.read_text())['version']}" for name, path in manifests.items()]


@dataclass
class Run:
    """A client's process."""

    process: subprocess.Popen[bytes]
    messages: Path
    capture: Path | None

    def wait(self, exit_status: int = 0) -> "Run":
        try:
            ending = f"exited with {self.process.wait(PATIENCE_SECONDS)}"
        except subprocess.TimeoutExpired:
            ending = "is still running"
        if self.process.returncode != exit_status:
            raise ScenarioError(f"the client should exit with {exit_status}, but {ending}")
        return self

    def last_messages(self) -> str:
        return self.messages.read_text(errors="replace")[-2000:]

    def reported_cost(self) -> float:
        """Claude Code's own figure, in dollars, for the session so far."""
        lines = map(json.loads, self.capture.read_text().splitlines())
        return [line["total_cost_usd"] for line in lines if line["type"] == "result"][-1]


class Clients:
    def __init__(self, installation: Path, workspace: Workspace, api_url: str) -> None:
        self.installation = installation
        self.workspace = workspace
        self.api_url = api_url
        self.runs: list[Run] = []

    def claude_print(self, *options: str, captured: bool = True) -> Run:
        command = [find_program(self.installation, CLAUDE_PROGRAM), "-p", prompt_for("main")]
        command += ["--permission-mode", "acceptEdits", "--allowedTools", "Bash", *options]
        environment = {
            "ANTHROPIC_BASE_URL": self.api_url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_TMPDIR": self.workspace.environment["TMPDIR"],
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        if not captured:
            return self._start(command, environment)
        # In a folder of its own, which can be a root that holds nothing else.
        capture = self.workspace.captures / f"run-{len(self.runs) + 1}" / "capture.jsonl"
        capture.parent.mkdir(parents=True)
        command += ["--output-format", "stream-json", "--verbose"]
        return self._start(command, environment, capture)

    def codex_exec(self, *options: str) -> Run:
        configuration = CODEX_CONFIGURATION.format(url=self.api_url)
        (self.workspace.codex_home / "config.toml").write_text(configuration)
        command = [find_program(self.installation, CODEX_PROGRAM), "exec", "--skip-git-repo-check"]
        # The commands are the scenario's own, and not every host lets Codex nest its sandbox here.
        command += ["--sandbox", "danger-full-access", *options, prompt_for("main")]
        return self._start(command, {"SCRIPTED_API_KEY": DUMMY_KEY})

    def _start(
        self, command: list[Path | str], environment: dict[str, str], capture: Path | None = None
    ) -> Run:
        require_isolation(expected_interfaces=["lo"])
        messages = self.workspace.folder / f"messages-{len(self.runs) + 1}.txt"
        with messages.open("a") as errors, (capture or messages).open("a") as output:
            process = subprocess.Popen(
                command,
                cwd=self.workspace.project,
                env=self.workspace.environment | environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
        self.runs.append(Run(process, messages, capture))
        return self.runs[-1]
