"""A model API on loopback that plays scripts, and remembers what it sent to whom."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from event_streams import Tokens, messages_events, responses_events
from model_script import MARKER, ApiError, Json, Reply, Step

EVENTS_BY_PATH = {"/v1/messages": messages_events, "/v1/responses": responses_events}


@dataclass(frozen=True)
class Exchange:
    """One request, and its answer."""

    number: int
    agent: str
    model: str
    step: Step
    # All that the model was sent, as JSON.
    request: str

    @property
    def tokens(self) -> Tokens:
        """No two counts are equal, so that a response counted twice cannot hide a lost one."""
        return Tokens(
            input_tokens=self.step.input_tokens or 1000 + 13 * self.number,
            output_tokens=50 + 7 * self.number,
            cache_read_input_tokens=4000 + 101 * self.number,
            cache_write_input_tokens=300 + 11 * self.number,
        )


class ScriptedApi(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts: dict[str, list[Step]] = {}
        # The scripts of each session, under the name of its own agent's.
        self.sessions: dict[str, list[str]] = {}
        self.exchanges: list[Exchange] = []
        # What the clients call their agents in request headers, which owes nothing to the logs.
        self.agent_ids: dict[str, str] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, **scripts: list[Step]) -> None:
        """Takes a script for each agent of one session, with the session's own first.

        A script's last step repeats: clients retry errors, and each notice starts a turn.
        """
        self.scripts |= scripts
        self.sessions[next(iter(scripts))] = list(scripts)

    def exchanges_of(self, *agents: str) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.agent in agents]

    def unplayed_steps(self) -> dict[str, int]:
        left = {
            agent: len(steps) - self._requests_of(agent) for agent, steps in self.scripts.items()
        }
        return {agent: count for agent, count in left.items() if count > 0}

    def next_exchange(self, request: Json, agent_id: str) -> Exchange:
        agent = agent_asking(request)
        with self._lock:
            steps = self.scripts.get(agent, [ApiError("this request belongs to no script")])
            step = steps[min(self._requests_of(agent), len(steps) - 1)]
            number = len(self.exchanges) + 1
            exchange = Exchange(number, agent, request["model"], step, json.dumps(request))
            self.exchanges.append(exchange)
            self.agent_ids.setdefault(agent, agent_id)
        return exchange

    def _requests_of(self, agent: str) -> int:
        return len(self.exchanges_of(agent))


def agent_asking(request: Json) -> str:
    """The last marker in what the agent was told, since a child may inherit its parent's."""
    agent = ""
    for item in request.get("messages") or request["input"]:
        if item.get("role") == "user" or item.get("type") == "agent_message":
            for name in MARKER.findall(json.dumps(item["content"])):
                agent = name
    return agent


class RequestHandler(BaseHTTPRequestHandler):
    server: ScriptedApi

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        events = EVENTS_BY_PATH.get(self.path.partition("?")[0])
        if events is None:
            self.send_error(404)
            return
        agent_id = self.headers["x-claude-code-agent-id"] or self.headers["thread-id"]
        agent_id = agent_id or self.headers["x-claude-code-session-id"]
        exchange = self.server.next_exchange(json.loads(body), agent_id)
        step = exchange.step
        if isinstance(step, Reply):
            if step.pause:
                step.pause.hold()
            stream = events(exchange.number, exchange.model, step, exchange.tokens)
            text = "".join(
                f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in stream
            )
            self.answer(200, "text/event-stream", text, exchange)
        else:
            error = {"type": "invalid_request_error", "message": step.message}
            text = json.dumps({"type": "error", "error": error})
            self.answer(400, "application/json", text, exchange)

    def answer(self, status: int, content_type: str, text: str, exchange: Exchange) -> None:
        # A client that was stopped has hung up.
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", content_type)
            self.send_header("request-id", f"req_{exchange.number}")
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *arguments: object) -> None:
        """Keeps requests out of the test's output."""
