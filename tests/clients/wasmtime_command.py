"""The component runs without the host, under the wasmtime command.

That command's path is the one argument.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
COMPONENT = REPO / "target/subwatch.wasm"
FIXTURES = REPO / "fixtures"
AGENT, SESSION, CODEX = "a5d0c0de5d0c0de01", "5d0c0de5", "019c0de5"

# Every command, and between them every kind of flag and each short or other spelling.
COMMAND_LINES = [
    f"agents {SESSION}",
    f"agents {SESSION} --stall-seconds inf --offset 1 -n 2",
    "now --since-seconds 1e10",
    f"brief {AGENT}",
    f"read {SESSION} --around 4 -n 3 --kinds prompt,tool_call",
    f"status {AGENT}",
    f"tools {CODEX} --limit 2 --after-line=3",
    f"line {AGENT} 1 --max-chars 20",
    f"problems {SESSION} --slow-seconds 0.5",
    f"files {SESSION}",
    f"search -e -s Retry.After --kinds text,tool_call --session {SESSION}",
    "search -- -q",
    "sessions -n 2",
    f"metrics {SESSION}",
    f"tokens {CODEX}",
    "tool-metrics",
    f"trace {SESSION} --tool Bash --status error",
    "cost",
    f"cost {SESSION} --period-seconds 1e10",
    f"context {SESSION} --agent {AGENT} --context-window 50000",
    f"doctor {AGENT}",
]


def run(*command):
    environment = dict.fromkeys(["HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"], str(folder))
    environment["TZ"] = "UTC"
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def wasmtime(*arguments):
    return run(sys.argv[1], "run", "--dir", f"{folder}::/logs", *arguments)


def without_ages(printed):
    """The reply, but for what depends on the second of the call."""
    return json.loads(re.sub(r'"(idle_seconds|seconds)":\d+', r'"\1":0', printed))


def check_every_command():
    listed = re.findall(r"^  (\S+)", wasmtime(COMPONENT, "--help").stdout, re.MULTILINE)
    assert set(listed) == {line.split()[0] for line in COMMAND_LINES} | {"alerts", "hook"}, listed
    for line in COMMAND_LINES:
        alone = run(sys.argv[1], "run", "--dir", FIXTURES, COMPONENT, *line.split())
        hosted = run(REPO / "target/release/subwatch", "--json", "--root", FIXTURES, *line.split())
        assert (alone.returncode, hosted.returncode) == (0, 0), (alone, hosted)
        assert without_ages(alone.stdout) == without_ages(hosted.stdout), (alone, hosted)


def check_alerts_and_hook():
    """The host has no commands that print just these replies."""
    lines = [{"type": "user", "message": {"role": "user", "content": "Go"}}]
    for call in ["c1", "c2", "c3"]:
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "make"}}
        result = {"type": "tool_result", "tool_use_id": call, "content": "No", "is_error": True}
        lines.append({"type": "assistant", "message": {"role": "assistant", "content": [use]}})
        lines.append({"type": "user", "message": {"role": "user", "content": [result]}})
    session = "00000000-0000-4000-8000-000000000001"
    log = folder / f"{session}.jsonl"
    log.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    alerts = wasmtime(COMPONENT, "alerts", session)
    assert [alert["state"] for alert in json.loads(alerts.stdout)["alerts"]] == ["looping"], alerts
    payload = {
        "session_id": session,
        "transcript_path": f"/logs/{log.name}",
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
        "tool_use_id": "c3",
        "error": "No",
    }
    told = wasmtime(COMPONENT, "hook", json.dumps(payload))
    assert '"additionalContext":"subwatch: ' in told.stdout, told
    log.unlink()


def check_help_and_mistakes():
    usage = wasmtime(COMPONENT, "trace", "--help")
    assert usage.returncode == 0 and "--status TEXT" in usage.stdout, usage
    for line, status, words in [
        ("", 2, "usage: "),
        ("serve", 2, "there is no command serve"),
        ("status", 2, "PATH is missing"),
        ("sessions extra", 2, "unexpected operand extra"),
        ("sessions --follow", 2, "unknown option --follow"),
        ("sessions -n many", 2, "-n needs a whole number"),
        ("agents --wait 5", 1, "invalid-argument: "),
        ("status nobody", 1, "not-found: "),
    ]:
        failed = wasmtime(COMPONENT, *line.split())
        assert (failed.returncode, failed.stdout) == (status, "") and words in failed.stderr, failed


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    # Longer than one write to stdout may be, and with all that needs escaping.
    blocks = [
        {"type": "text", "text": 'say "é"\n\x1b' * 2000},
        {"type": "tool_use", "name": "T", "input": {"b": None, "a": ["\ud83d", 1.5]}},
    ]
    extra = json.dumps({"type": "assistant", "message": {"content": blocks}})
    fixture = next((REPO / "fixtures/projects").rglob("agent-*01.jsonl")).read_text()
    (folder / "a.jsonl").write_text(f"{fixture}damaged\n{extra}\n")

    for command, flags in [
        ("status", "--skip-malformed"),
        ("tools", "--skip-malformed --max-chars 4 --after-line 4"),
    ]:
        arguments = ["-n", "3", *flags.split()]
        alone = wasmtime(COMPONENT, command, "/logs/a.jsonl", *arguments)
        hosted = run(
            REPO / "target/release/subwatch", command, folder / "a.jsonl", "--json", *arguments
        )
        assert json.loads(alone.stdout) == json.loads(hosted.stdout), (alone, hosted)
        assert len(json.loads(alone.stdout)["entries"]) == 3

    failed = wasmtime(COMPONENT, "status", "/logs/a.jsonl")
    assert (failed.returncode, failed.stdout, failed.stderr.split(":")[0]) == (
        1,
        "",
        "malformed-line",
    ), failed
    check_every_command()
    check_alerts_and_hook()
    check_help_and_mistakes()

    (folder / "a.jsonl").write_text(fixture)
    invoked = wasmtime("--invoke", 'get-last-status("/logs/a.jsonl", 3, 0, none)', COMPONENT)
    assert (
        invoked.stdout.startswith("ok({entries: [{line: 3, ")
        and "All 6 tests pass" in invoked.stdout
    ), invoked
    # The host adds up two shares of the logs, and has to come to what one instance does.
    whole = wasmtime("--invoke", "get-cost-estimate(none, none, 0, none)", COMPONENT)
    hosted = run(REPO / "target/release/subwatch", "cost", "--root", folder, "--json")
    assert whole.stdout.startswith(f"ok({{result: {json.loads(hosted.stdout)['result']}, "), (
        whole,
        hosted,
    )
    print("wasmtime run: the commands and --invoke answer as the host does")
