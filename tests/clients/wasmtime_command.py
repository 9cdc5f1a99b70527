"""The component runs without the host, under the wasmtime command.

That command's path is the one argument.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
COMPONENT = REPO / "target/subwatch.wasm"


def run(*command):
    environment = dict.fromkeys(["HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"], str(folder))
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def wasmtime(*arguments):
    return run(sys.argv[1], "run", "--dir", f"{folder}::/logs", *arguments)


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
    assert wasmtime(COMPONENT, "status").returncode == 2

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
    print("wasmtime run: the command and --invoke answer as the host does")
