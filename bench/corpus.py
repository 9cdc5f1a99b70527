"""Seeded logs to measure on, with the shapes and the proportions of Claude Code's.

The proportions are those of the logs that claude-code-log and claude-code-viewer publish as test
data. Of their bytes, 59% are results, 23% the model's lines and 15% pasted images. Two files in
three are tiny, and there is one response in 11 KB.
"""

import base64
import json
import math
import random
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

WORDS = (
    "the self return value file error test import def class None for in if data path result "
    "line index user name "
    'config assert = == ( ) { } [ ] : , . "quoted" -> && string list await const let été'
).split()
SOURCE = random.Random(0)
TEXT = "\n".join(
    "    " + " ".join(SOURCE.choices(WORDS, k=SOURCE.randint(2, 12))) for _ in range(40_000)
)

TOOL_SHARES = {"Bash": 33, "Read": 21, "Edit": 20, "TodoWrite": 13, "Write": 5, "Grep": 8}
CALLS_IN_A_SESSION = 31

Fields = dict[str, Any]


class Log:
    """One agent's lines: a prompt, then turns of thinking, text, a call and its result."""

    def __init__(
        self, seed: int, session: str, agent: str | None = None, scale: float = 1.0
    ) -> None:
        self.random, self.session, self.agent, self.scale = (
            random.Random(seed),
            session,
            agent,
            scale,
        )
        self.clock = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=seed % 400_000)
        self.parent: str | None = None

    def id(self, prefix: str) -> str:
        return f"{prefix}_{self.random.getrandbits(96):024x}"

    def text(self, median: int) -> str:
        size = min(int(self.random.lognormvariate(0, 1.3) * median * self.scale), 500_000)
        start = self.random.randrange(len(TEXT) - size)
        return TEXT[start : start + size]

    def line(self, kind: str, **fields: Any) -> bytes:
        own, self.clock = (
            str(uuid.UUID(int=self.random.getrandbits(128))),
            self.clock + timedelta(seconds=2),
        )
        record = {
            "parentUuid": self.parent,
            "isSidechain": bool(self.agent),
            "userType": "external",
        }
        record |= {
            "cwd": "/home/dev/workspace/app",
            "sessionId": self.session,
            "version": "2.1.114",
            "gitBranch": "main",
        }
        record |= {"agentId": self.agent} if self.agent else {}
        record |= {
            **fields,
            "type": kind,
            "uuid": own,
            "timestamp": f"{self.clock:%Y-%m-%dT%H:%M:%S}.000Z",
        }
        self.parent = own
        return json.dumps(record, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"

    def call(self) -> tuple[str, Fields, str, Fields]:
        """A tool's name, its input, its result, and the structured copy that goes with that."""
        (tool,) = self.random.choices(list(TOOL_SHARES), list(TOOL_SHARES.values()))
        path = f"/home/dev/workspace/app/src/module_{self.random.randrange(40)}.py"
        if tool == "Bash":
            output = self.text(500)
            command = f"cd src && grep -rn '{self.text(40)}' . | head -50"
            arguments = {"command": command, "description": "Look for it in the source"}
            return tool, arguments, output, {"stdout": output, "stderr": "", "interrupted": False}
        if tool == "Read":
            content = self.text(2000)
            numbered = (f"{number:6}→{line}" for number, line in enumerate(content.split("\n"), 1))
            file = {"filePath": path, "content": content, "startLine": 1}
            return tool, {"file_path": path}, "\n".join(numbered), {"type": "text", "file": file}
        if tool == "Edit":
            old, new = self.text(200), self.text(300)
            patch = [{"oldStart": 1, "newStart": 1, "lines": (old + new).split("\n")}]
            copy = {"filePath": path, "oldString": old, "newString": new}
            copy_of_file = {"originalFile": self.text(3800), "structuredPatch": patch}
            arguments = {"file_path": path, "old_string": old, "new_string": new}
            return tool, arguments, f"The file {path} has been updated.\n{new}", copy | copy_of_file
        if tool == "TodoWrite":
            todos = [{"content": self.text(35), "status": "pending", "id": n} for n in "12345"]
            return tool, {"todos": todos}, "Todos changed.", {"oldTodos": todos, "newTodos": todos}
        if tool == "Write":
            written = {"file_path": path, "content": self.text(1000)}
            return tool, written, f"File created at: {path}", {"type": "create", **written}
        found = self.text(400)
        return tool, {"pattern": self.text(15), "path": path}, found, {"content": found}

    def response(self, blocks: list[Fields], stop_reason: str) -> bytes:
        """Each block has a line of its own, which repeats the usage."""
        usage = {
            "input_tokens": 4,
            "cache_creation_input_tokens": 900,
            "cache_read_input_tokens": 60_000,
            "cache_creation": {"ephemeral_5m_input_tokens": 900, "ephemeral_1h_input_tokens": 0},
            "output_tokens": 200,
            "service_tier": "standard",
        }
        start = {"model": "claude-sonnet-4-6", "id": self.id("msg"), "type": "message"}
        end = {"stop_reason": stop_reason, "stop_sequence": None, "usage": usage}
        request = self.id("req")
        messages = (start | {"role": "assistant", "content": [block]} | end for block in blocks)
        return b"".join(self.line("assistant", message=it, requestId=request) for it in messages)

    def prompt(self, content: str | list[Fields]) -> bytes:
        return self.line("user", message={"role": "user", "content": content})

    def turn(self) -> bytes:
        call = self.id("toolu")
        tool, arguments, output, copy = self.call()
        blocks: list[Fields] = []
        if self.random.random() < 0.15:
            blocks.append({"type": "thinking", "thinking": self.text(350), "signature": "A" * 400})
        if self.random.random() < 0.55:
            blocks.append({"type": "text", "text": self.text(130)})
        blocks.append({"type": "tool_use", "id": call, "name": tool, "input": arguments})
        result = {
            "tool_use_id": call,
            "type": "tool_result",
            "content": output,
            "is_error": self.random.random() < 0.07,
        }
        lines = self.response(blocks, "tool_use")
        message = {"role": "user", "content": [result]}
        return lines + self.line("user", message=message, toolUseResult=copy)

    def interjection(self) -> bytes:
        """Now and then a person says something, and rarely pastes an image."""
        chance = self.random.random()
        if chance < 0.0027 * min(self.scale, 1):
            data = base64.b64encode(self.random.randbytes(440_000)).decode()
            source = {"type": "base64", "media_type": "image/png", "data": data}
            return self.prompt([{"type": "image", "source": source}])
        return self.prompt(self.text(150)) if chance < 0.15 else b""

    def turns(self) -> Iterator[bytes]:
        yield self.prompt(self.text(200))
        while True:
            yield self.interjection() + self.turn()

    def write(self, path: Path, *, size: int = 1 << 62, calls: int | None = None) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for turn in islice(self.turns(), None if calls is None else calls + 1):
                if file.tell() >= size:
                    break
                file.write(turn)
        return path


def session_id(number: int) -> str:
    return str(uuid.UUID(int=random.Random(number).getrandbits(128), version=4))


def write_session(
    project: Path, number: int, *, subagents: int, calls: int, scale: float = 1.0
) -> Path:
    session = session_id(number)
    for index in range(subagents):
        agent = f"a{number:08x}{index:08x}"
        log = Log(number * 10_000 + index + 1, session, agent, scale)
        log.write(project / session / f"subagents/agent-{agent}.jsonl", calls=max(calls // 4, 1))
    return Log(number * 10_000, session, None, scale).write(
        project / f"{session}.jsonl", calls=calls
    )


def write_small_logs(project: Path, number: int) -> None:
    """What the client leaves beside a session: helpers that it warmed up, or a bare summary."""
    for index in range(1 + number % 2):
        agent = f"{number:06x}{index:02x}"
        log = Log(number * 10_000 + 9000 + index, session_id(number), agent)
        answer = log.response([{"type": "text", "text": log.text(150)}], "end_turn")
        (project / f"agent-{agent}.jsonl").write_bytes(log.prompt("Warmup") + answer)
    if number % 2 == 0:
        summary = {"type": "summary", "summary": "Tidy the tests", "leafUuid": session_id(number)}
        (project / f"{session_id(number + 10**9)}.jsonl").write_text(json.dumps(summary) + "\n")


def write_tree(projects: Path, files: int, scale: float = 1.0) -> None:
    """About so many files. Four sessions share a project, and one in ten has subagents."""
    lengths = random.Random(files)
    for number in range(files * 10 // 33):
        project = projects / f"-home-dev-project-{number // 4}"
        calls = math.ceil(lengths.lognormvariate(-0.5, 1) * CALLS_IN_A_SESSION * scale)
        write_session(project, number, subagents=3 if number % 10 == 0 else 0, calls=calls)
        write_small_logs(project, number)


def write_usual(folder: Path) -> None:
    write_tree(folder / "projects", 4000)
    for name, size in {"10mb": 10**7, "1gb": 10**9}.items():
        Log(size, session_id(size)).write(folder / f"one/{name}.jsonl", size=size)
