"""Seeded logs to measure on, with the shapes and the mix of line sizes that Claude Code writes."""

import json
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


class Log:
    """One agent's lines: a prompt, then turns of text, a call, progress and a result."""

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

    def turn(self) -> bytes:
        call, request, output = self.id("toolu"), self.id("req"), self.text(900)
        usage = {
            "input_tokens": 4,
            "cache_creation_input_tokens": 900,
            "cache_read_input_tokens": 60_000,
        }
        message = {
            "model": "claude-sonnet-4-6",
            "id": self.id("msg"),
            "type": "message",
            "role": "assistant",
        }
        tail = {
            "stop_reason": "tool_use",
            "usage": usage | {"output_tokens": 200, "service_tier": "standard"},
        }
        blocks = [
            {"type": "text", "text": self.text(100)},
            {
                "type": "tool_use",
                "id": call,
                "name": "Bash",
                "input": {"command": f"grep -r '{self.text(40)}' src"},
            },
        ]
        result = {
            "tool_use_id": call,
            "type": "tool_result",
            "content": output,
            "is_error": self.random.random() < 0.07,
        }
        lines = [
            self.line("assistant", message=message | {"content": [b]} | tail, requestId=request)
            for b in blocks
        ]
        lines.append(
            self.line(
                "progress",
                data={"type": "hook_progress", "hookEvent": "PreToolUse"},
                toolUseID=call,
            )
        )
        copy = {"stdout": output, "stderr": "", "interrupted": False}
        lines.append(
            self.line("user", message={"role": "user", "content": [result]}, toolUseResult=copy)
        )
        return b"".join(lines)

    def turns(self) -> Iterator[bytes]:
        yield self.line("user", message={"role": "user", "content": self.text(200)})
        while True:
            yield self.turn()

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


def write_tree(projects: Path, files: int, calls: int = 36) -> None:
    """Sessions of one main log and three subagents each, three to a project."""
    for number in range(files // 4):
        write_session(
            projects / f"-home-dev-project-{number // 3}", number, subagents=3, calls=calls
        )


def write_usual(folder: Path) -> None:
    write_tree(folder / "projects", 4000)
    for name, size in {"10mb": 10**7, "1gb": 10**9}.items():
        Log(size, session_id(size)).write(folder / f"one/{name}.jsonl", size=size)
