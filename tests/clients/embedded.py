"""The component answers in wasmtime-py and in jco as it does in its own host.

So do the three examples.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from wasmtime.component import Record

REPO = Path(__file__).resolve().parents[2]
EXAMPLES = REPO / "examples/embed"
sys.path.insert(0, str(EXAMPLES))
from agents import open_logs  # noqa: E402

AGENT, SESSION, CODEX, NOW = "a5d0c0de5d0c0de01", "5d0c0de5", "019c0de5", time.time()

# A command of the host, and the call of the component that it makes.
PAIRS = {
    f"status {AGENT} -n 2": ["get-last-status", AGENT, 2, 0, None],
    f"tools {CODEX} -n 9 --after-line 3": ["get-last-tools", CODEX, 9, 3, None],
    f"line {AGENT} 1": ["read-line", AGENT, 1, None],
    f"agents {SESSION}": ["get-agent-states", SESSION, NOW, None],
    f"problems {SESSION}": ["get-problems", SESSION, NOW, None],
    f"files {SESSION}": ["get-changed-files", SESSION, NOW, None],
    "search limit": ["search-logs", "limit", NOW, None],
    "sessions": ["get-recent-sessions", NOW, None],
    f"metrics {SESSION}": ["get-session-metrics", SESSION, NOW, None],
    f"tokens {CODEX}": ["get-token-breakdown", CODEX, NOW, None],
    "tool-metrics": ["get-tool-metrics", None, NOW, None],
    f"trace {SESSION}": ["get-agent-trace", SESSION, NOW, None, None],
    "cost": ["get-cost-estimate", None, None, NOW, None],
    f"context {SESSION}": ["get-context-timeline", SESSION, NOW, None, None],
    "status nobody": ["get-last-status", "nobody", 5, 0, None],
}


def run(*command, stdin=None):
    environment = dict.fromkeys(["HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"], home) | {"TZ": "UTC"}
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, env=environment, check=False
    )


def hosted(command):
    ran = run(REPO / "target/release/subwatch", *command.split(), "--root", root, "--json")
    return json.loads(ran.stdout) if ran.returncode == 0 else ran.stderr.split(":")[0]


def plain(value):
    """Each host's own spelling of a reply as the tools' JSON.

    What depends on the second of the call is left out.
    """
    if isinstance(value, list):
        return [plain(item) for item in value]
    if not isinstance(value, Record | dict):
        return value
    fields = value.items() if isinstance(value, dict) else vars(value).items()
    fields = {re.sub("-|(?=[A-Z])", "_", name).lower(): field for name, field in fields}
    if "raw_json" in fields:
        return plain(json.loads(fields["raw_json"]))
    return {
        name: plain(field)
        for name, field in fields.items()
        if field not in (None, []) and "seconds" not in name
    }


def in_python():
    call = open_logs(root)
    for arguments in PAIRS.values():
        try:
            yield call(*arguments)
        except RuntimeError as error:
            yield str(error)


def in_node():
    ran = run(
        NODE, REPO / "tests/clients/jco_calls.js", root, stdin=json.dumps(list(PAIRS.values()))
    )
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


with tempfile.TemporaryDirectory() as home:
    root, NODE = REPO / "fixtures", shutil.which("node")
    expected = {command: plain(hosted(command)) for command in PAIRS}
    assert [command for command, reply in expected.items() if not isinstance(reply, dict)] == [
        "status nobody"
    ]
    for host, replies in {"wasmtime-py": in_python(), "jco": in_node()}.items():
        for command, reply in zip(PAIRS, replies, strict=True):
            reply = reply.split(":")[0] if isinstance(reply, str) else plain(reply)
            assert reply == expected[command], f"{host}, {command}:\n{reply}\n{expected[command]}"
        print(f"{host}: {len(PAIRS)} replies equal the host's")

    agents = hosted(f"agents {SESSION}")["agents"]
    lines = [f"{agent['agent_id']} is {agent['state']}: {agent['evidence']}" for agent in agents]
    assert len(lines) == 5
    for example in [
        [REPO / "target/release/examples/agents"],
        [sys.executable, EXAMPLES / "agents.py"],
        [NODE, EXAMPLES / "agents.js"],
    ]:
        ran = run(*example, root, SESSION)
        assert ran.stdout.splitlines() == lines, ran
        print(f"{example[-1].name} prints the host's states")
