"""An agent loop that records its session in subwatch, with the standard library alone.

    MCP_AUTH_TOKEN=... python3 agent.py [http://127.0.0.1:8787]

The model is a script, so that this runs without a key. Put a call to yours in `ask_model`.
"""

import json
import os
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

MODEL = "claude-sonnet-4-6"
SYSTEM_PROMPT = (
    "You answer questions about an orchard's harvest. Look figures up; never guess them."
)
PROMPT = "How many crates of pears did we pick?"
HARVEST = {"apple": [120, 95, 143], "pear": [40, 62, 51]}
MAX_TURNS = 10


def list_fruit() -> list[str]:
    """The kinds of fruit that the orchard grows."""
    return sorted(HARVEST)


def count_crates(fruit: str) -> int:
    """How many crates of one kind of fruit were picked."""
    return sum(HARVEST[fruit])


TOOLS: dict[str, Callable[..., object]] = {"list_fruit": list_fruit, "count_crates": count_crates}


@dataclass
class Response:
    text: str
    tool: str | None
    args: dict[str, Any]
    input_tokens: int
    output_tokens: int


def estimate_tokens(text: str) -> int:
    return (len(text) + 3) // 4


def ask_model(context: list[str], turn: int) -> Response:
    script: list[tuple[str, str | None, dict[str, Any]]] = [
        ("I will look the pears up.", "count_crates", {"fruit": "pears"}),
        ("That name is unknown, so I will list the names.", "list_fruit", {}),
        ("It is the singular.", "count_crates", {"fruit": "pear"}),
        (f"We picked {context[-1]} crates of pears.", None, {}),
    ]
    text, tool, args = script[turn]
    return Response(
        text,
        tool,
        args,
        sum(map(estimate_tokens, context)),
        estimate_tokens(text + json.dumps(args)),
    )


@dataclass
class Recording:
    """What `record_session` takes as `loop_result`, gathered as the loop runs."""

    context: list[str] = field(default_factory=list)
    blocks: list[dict[str, Any]] = field(default_factory=list)
    turns: list[dict[str, float]] = field(default_factory=list)
    trace: list[dict[str, Any]] = field(default_factory=list)
    began: float = field(default_factory=time.perf_counter)

    def enter(
        self, category: str, label: str, text: str, turn: int | None, status: str | None = None
    ) -> None:
        """Adds a block to the context window. Only its label and size are sent to subwatch."""
        self.context.append(text)
        size = {"char_count": len(text), "token_estimate": estimate_tokens(text)}
        self.blocks.append(
            {"category": category, "label": label, "turn_n": turn, "status": status, **size}
        )

    def loop_result(self) -> dict[str, Any]:
        totals = {
            kind: sum(turn[kind] for turn in self.turns)
            for kind in ("input_tokens", "output_tokens")
        }
        return {
            **totals,
            "total_tokens": sum(totals.values()),
            "latency_ms": milliseconds_since(self.began),
            "turns": self.turns,
            "trace": self.trace,
            "context_blocks": self.blocks,
        }


def milliseconds_since(began: float) -> float:
    return (time.perf_counter() - began) * 1000


def run_tool(tool: str, args: dict[str, Any]) -> tuple[str, str]:
    try:
        return json.dumps(TOOLS[tool](**args)), "ok"
    except (KeyError, TypeError) as error:
        return repr(error), "error"


def run_agent(prompt: str) -> Recording:
    recording = Recording()
    recording.enter("system", "System prompt", SYSTEM_PROMPT, None)
    recording.enter(
        "tools",
        "Tool definitions",
        json.dumps({name: tool.__doc__ for name, tool in TOOLS.items()}),
        None,
    )
    recording.enter("user", prompt, prompt, 0)
    for turn in range(MAX_TURNS):
        began = time.perf_counter()
        response = ask_model(recording.context, turn)
        usage = {"input_tokens": response.input_tokens, "output_tokens": response.output_tokens}
        recording.turns.append({**usage, "latency_ms": milliseconds_since(began)})
        if response.tool is None:
            recording.enter("answer", "Final answer", response.text, turn)
            break
        call = f"{response.tool} {json.dumps(response.args)}"
        result, status = run_tool(response.tool, response.args)
        recording.enter("reasoning", response.text, response.text, turn)
        recording.enter("tool_call", call, call, turn)
        recording.enter("tool_result", call, result, turn, status)
        recording.trace.append({"tool": response.tool, "args": response.args, "status": status})
    return recording


def record_session(server: str, token: str, prompt: str, recording: Recording) -> str:
    body = {"prompt": prompt, "model_id": MODEL, "loop_result": recording.loop_result()}
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    request = urllib.request.Request(f"{server}/api/sessions", json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=30) as response:
        return str(json.load(response)["result"])


def main() -> None:
    server = sys.argv[1].rstrip("/") if len(sys.argv) > 1 else "http://127.0.0.1:8787"
    token = os.environ.get("MCP_AUTH_TOKEN") or sys.exit(
        "Set MCP_AUTH_TOKEN to a token of `subwatch serve`."
    )
    recording = run_agent(PROMPT)
    print(recording.context[-1])
    try:
        session_id = record_session(server, token, PROMPT, recording)
    except urllib.error.HTTPError as refusal:
        sys.exit(f"The session was not recorded ({refusal.code}): {refusal.read().decode()}")
    except OSError as error:
        sys.exit(f"{server} does not answer: {error}. Start `subwatch serve`.")
    print(f"{server}/#/session/{session_id}")


if __name__ == "__main__":
    main()
