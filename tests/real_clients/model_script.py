"""What a scenario tells the model to do: for each agent, a list of replies."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

# Far more than anything here needs on an idle machine, so that a busy one does not fail a test.
PATIENCE_SECONDS = 90
MARKER = re.compile(r"<script (\w+)>")


class ScenarioError(Exception):
    """The client did not do what the script expects, so subwatch cannot be judged by it."""


def prompt_for(agent: str) -> str:
    """A prompt by which the API tells whose script to play."""
    return f"Do the work of <script {agent}>"


def wait_until(has_happened: Callable[[], object], event: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not has_happened():
        if time.monotonic() > deadline:
            raise ScenarioError(f"waited in vain until {event}")
        time.sleep(0.05)


@dataclass(frozen=True)
class Call:
    tool: str
    # Text is the input of one of Codex's free-form tools: a script or a patch.
    arguments: Json | str
    # What subwatch should say of the call once the session is over.
    status: str = "ok"
    namespace: str | None = None


class Pause:
    """Holds a reply back. The body of `with pause:` runs while the client waits for that reply."""

    def __init__(self) -> None:
        self._reached = threading.Event()
        self._over = threading.Event()

    def hold(self) -> None:
        self._reached.set()
        self._over.wait()

    def __enter__(self) -> None:
        if not self._reached.wait(PATIENCE_SECONDS):
            raise ScenarioError("the client never asked for a reply that has a pause")

    def __exit__(self, *exception: object) -> None:
        self._over.set()


class Reply:
    """One model response, made of texts and calls."""

    def __init__(
        self, *blocks: str | Call, pause: Pause | None = None, input_tokens: int | None = None
    ) -> None:
        self.blocks = blocks
        self.pause = pause
        self.input_tokens = input_tokens

    @property
    def calls(self) -> list[Call]:
        return [block for block in self.blocks if isinstance(block, Call)]


@dataclass(frozen=True)
class ApiError:
    """A status 400 in place of a response."""

    message: str


Step = Reply | ApiError
