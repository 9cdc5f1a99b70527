"""Starting the installed Claude Code and Codex, pointed at the scripted API."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from model_script import PATIENCE_SECONDS, Json, ScenarioError, prompt_for, wait_until
from namespace import require_isolation
from workspace import Workspace

REPOSITORY = Path(__file__).resolve().parents[2]
PLUGIN = REPOSITORY / "plugin"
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

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def send(self, prompt: str) -> None:
        self._write({"type": "user", "message": {"role": "user", "content": prompt}})

    def converse(self, prompt: str) -> None:
        """Sends a prompt, and waits for the end of its turn."""
        turns = len(self.printed("result"))
        self.send(prompt)
        wait_until(lambda: len(self.printed("result")) > turns, f"the turn of {prompt!r} ends")

    def await_permission_request(self) -> Json:
        wait_until(lambda: self.printed("control_request"), "the client asks for permission")
        return self.printed("control_request")[0]

    def allow(self, asked: Json) -> None:
        decision = {"behavior": "allow", "updatedInput": asked["request"]["input"]}
        answer = {"subtype": "success", "request_id": asked["request_id"], "response": decision}
        self._write({"type": "control_response", "response": answer})

    def hang_up(self) -> "Run":
        self.process.stdin.close()
        return self.wait()

    def printed(self, kind: str) -> list[Json]:
        whole_lines = self.capture.read_bytes().split(b"\n")[:-1]
        return [line for line in map(json.loads, whole_lines) if line["type"] == kind]

    def last_messages(self) -> str:
        return self.messages.read_text(errors="replace")[-2000:]

    def reported_cost(self) -> float:
        """Claude Code's own figure, in dollars, for the session so far."""
        return self.printed("result")[-1]["total_cost_usd"]

    def _write(self, message: Json) -> None:
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()


class Clients:
    def __init__(self, installation: Path, workspace: Workspace, api_url: str) -> None:
        self.installation = installation
        self.workspace = workspace
        self.api_url = api_url
        self.runs: list[Run] = []
        self.path = workspace.environment["PATH"]

    def claude_print(self, *options: str, captured: bool = True) -> Run:
        permissions = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
        return self._claude([prompt_for("main"), *permissions, *options], captured)

    def claude_hosted(self, *options: str) -> Run:
        """As under an editor: the scenario sends the prompts, and is asked for permissions."""
        hosting = ["--input-format", "stream-json", "--permission-prompt-tool", "stdio"]
        options = [*hosting, "--permission-mode", "manual", *options]
        return self._claude(options, captured=True, stdin=subprocess.PIPE)

    def _claude(self, options: list[str], captured: bool, stdin: int = subprocess.DEVNULL) -> Run:
        command = [find_program(self.installation, CLAUDE_PROGRAM), "-p", *options]
        environment = {
            "ANTHROPIC_BASE_URL": self.api_url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_TMPDIR": self.workspace.environment["TMPDIR"],
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        if not captured:
            return self._start(command, environment, stdin=stdin)
        # In a folder of its own, which can be a root that holds nothing else.
        capture = self.workspace.captures / f"run-{len(self.runs) + 1}" / "capture.jsonl"
        capture.parent.mkdir(parents=True)
        command += ["--output-format", "stream-json", "--verbose"]
        return self._start(command, environment, capture, stdin)

    def codex_exec(self, *options: str) -> Run:
        configuration = CODEX_CONFIGURATION.format(url=self.api_url)
        (self.workspace.codex_home / "config.toml").write_text(configuration)
        command = [find_program(self.installation, CODEX_PROGRAM), "exec", "--skip-git-repo-check"]
        # The commands are the scenario's own, and not every host lets Codex nest its sandbox here.
        command += ["--sandbox", "danger-full-access", *options, prompt_for("main")]
        return self._start(command, {"SCRIPTED_API_KEY": DUMMY_KEY})

    def codex_exec_with_hook(self) -> Run:
        hook = {"type": "command", "command": "subwatch hook"}
        hooks = {"hooks": {"PostToolUse": [{"hooks": [hook]}]}}
        (self.workspace.codex_home / "hooks.json").write_text(json.dumps(hooks))
        # A person would trust the hook in a terminal. This home holds no other.
        return self.codex_exec("--dangerously-bypass-hook-trust")

    def _start(
        self,
        command: list[Path | str],
        environment: dict[str, str],
        capture: Path | None = None,
        stdin: int = subprocess.DEVNULL,
    ) -> Run:
        require_isolation(expected_interfaces=["lo"])
        messages = self.workspace.folder / f"messages-{len(self.runs) + 1}.txt"
        with messages.open("a") as errors, (capture or messages).open("a") as output:
            process = subprocess.Popen(
                command,
                cwd=self.workspace.project,
                env=self.workspace.environment | environment | {"PATH": self.path},
                stdin=stdin,
                stdout=output,
                stderr=errors,
            )
        self.runs.append(Run(process, messages, capture))
        return self.runs[-1]
