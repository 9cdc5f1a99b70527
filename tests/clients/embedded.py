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
COMPONENT = REPO / "target/subwatch.wasm"
sys.path.insert(0, str(EXAMPLES))
import agents as example_in_python  # noqa: E402

AGENT, SESSION, CODEX, NOW = "a5d0c0de5d0c0de01", "5d0c0de5", "019c0de5", time.time()
PRICES = json.dumps({"models": {"claude-sonnet-4-6": {"input": 700, "output": 900}}})

# The records of the typed exports cannot gain these.
UNTYPED_FIELDS = {"lower_bound", "reason", "attention", "descriptions", "resume"}
UNTYPED_FIELDS |= {"part", "result_part", "first_line", "last_line", "session_turn_n"}
# Nor can the rows of these lists, although other records have fields with such names.
UNTYPED_IN_ROWS = {"agents": {"context_pct", "cost"}, "matches": {"timestamp"}}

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


def by_name(tool, /, context=None, **arguments):
    return ["call-tool", tool, json.dumps(arguments), NOW, context and json.dumps(context)]


# The same for `call-tool`, whose reply is the host's own JSON.
TOOL_PAIRS = {
    f"status {AGENT}": by_name("get_last_status", path=AGENT),
    f"tools {CODEX} -n 9": by_name("get_last_tools", path=CODEX, count=9),
    f"line {AGENT} 1": by_name("read_line", path=AGENT, line=1),
    f"agents {SESSION}": by_name("get_agent_states", session_id=SESSION),
    "now --since-seconds 1e10": by_name("get_live_sessions", since_seconds=1e10),
    f"brief {AGENT}": by_name("get_agent_brief", session_id=AGENT),
    f"read {AGENT} -n 4": by_name("read_log", path=AGENT, count=4),
    f"problems {SESSION}": by_name("get_problems", session_id=SESSION),
    f"files {SESSION}": by_name("get_changed_files", session_id=SESSION),
    "search limit --kinds text": by_name("search_logs", query="limit", kinds=["text"]),
    "sessions -n 2": by_name("get_recent_sessions", limit=2),
    f"metrics {SESSION}": by_name("get_session_metrics", session_id=SESSION),
    f"tokens {CODEX}": by_name("get_token_breakdown", session_id=CODEX),
    "tool-metrics": by_name("get_tool_metrics"),
    f"trace {SESSION} --tool Bash": by_name("get_agent_trace", session_id=SESSION, tool="Bash"),
    "cost": by_name("get_cost_estimate"),
    "cost --prices prices.json": by_name("get_cost_estimate", context={"prices": PRICES}),
    f"context {SESSION}": by_name("get_context_timeline", session_id=SESSION),
    f"doctor {AGENT}": by_name("examine_log", path=AGENT),
    "status nobody": by_name("get_last_status", path="nobody"),
}


def run(*command, stdin=None):
    environment = dict.fromkeys(["HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"], home) | {"TZ": "UTC"}
    return subprocess.run(
        command, input=stdin, cwd=home, capture_output=True, text=True, env=environment, check=False
    )


def hosted(command):
    ran = run(REPO / "target/release/subwatch", *command.split(), "--root", root, "--json")
    return json.loads(ran.stdout) if ran.returncode == 0 else ran.stderr.split(":")[0]


def plain(value, within=None):
    """Each host's own spelling of a reply as the tools' JSON.

    What depends on the second of the call is left out, and so is what only `call-tool` gives.
    """
    if isinstance(value, list):
        return [plain(item, within) for item in value]
    if not isinstance(value, Record | dict):
        return value
    fields = value.items() if isinstance(value, dict) else vars(value).items()
    fields = {re.sub("-|(?=[A-Z])", "_", name).lower(): field for name, field in fields}
    if "raw_json" in fields:
        return plain(json.loads(fields["raw_json"]))
    untyped = UNTYPED_FIELDS | UNTYPED_IN_ROWS.get(within, set())
    return {
        name: plain(field, name)
        for name, field in fields.items()
        if field not in (None, []) and "seconds" not in name and name not in untyped
    }


def without_ages(value):
    if isinstance(value, list):
        return [without_ages(item) for item in value]
    if isinstance(value, dict):
        return {name: without_ages(field) for name, field in value.items() if "seconds" not in name}
    return value


def in_python(calls):
    call = example_in_python.open_logs(COMPONENT, root)
    for arguments in calls:
        try:
            yield call(*arguments)
        except RuntimeError as error:
            yield {"error": str(error)}


def in_node(calls):
    script = REPO / "tests/clients/jco_calls.js"
    ran = run(NODE, script, COMPONENT, root, stdin=json.dumps(list(calls)))
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def times_written(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


def compare(what, pairs, read_reply, comparable):
    expected = {command: comparable(hosted(command)) for command in pairs}
    refused = [command for command, reply in expected.items() if not isinstance(reply, dict)]
    assert refused == ["status nobody"], refused
    for host, call_each in {"wasmtime-py": in_python, "jco": in_node}.items():
        for command, reply in zip(pairs, call_each(pairs.values()), strict=True):
            if isinstance(reply, dict) and "error" in reply:
                reply = reply["error"].split(":")[0]
            else:
                reply = comparable(read_reply(reply))
            assert reply == expected[command], f"{host}, {command}:\n{reply}\n{expected[command]}"
        print(f"{host}: {len(pairs)} replies of {what} equal the host's")


with tempfile.TemporaryDirectory() as home:
    root, NODE = REPO / "fixtures", shutil.which("node")
    example_in_python.CACHE = Path(home, "cache-of-this-test")
    Path(home, "prices.json").write_text(PRICES)
    assert hosted("cost --prices prices.json")["result"] > hosted("cost")["result"]
    compare("the typed exports", PAIRS, lambda reply: reply, plain)
    compare("call-tool", TOOL_PAIRS, json.loads, without_ages)

    agents = hosted(f"agents {SESSION}")["agents"]
    lines = [f"{agent['agent_id']} is {agent['state']}: {agent['evidence']}" for agent in agents]
    assert len(lines) == 5
    for example, keeps_in in [
        ([REPO / "target/release/examples/agents"], Path(home, ".cache/subwatch-example")),
        ([sys.executable, EXAMPLES / "agents.py"], Path(home, ".cache/subwatch-example")),
        ([NODE, EXAMPLES / "agents.js"], EXAMPLES / "generated"),
    ]:
        shutil.rmtree(keeps_in, ignore_errors=True)
        first = run(*example, COMPONENT, root, SESSION)
        kept = times_written(keeps_in)
        second = run(*example, COMPONENT, root, SESSION)
        assert first.stdout.splitlines() == second.stdout.splitlines() == lines, (first, second)
        assert kept and times_written(keeps_in) == kept, "the second run compiled again"
        assert " is " in run(*example, COMPONENT, root).stdout, "without a session"
        print(f"{example[-1].name} prints the host's states, and compiles once")
