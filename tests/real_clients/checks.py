"""Asking subwatch about a scenario's session, and noting each answer that is wrong."""

import json
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from comparison import Containing, Exactly, differences
from model_script import PATIENCE_SECONDS, Json, Reply, ScenarioError, prompt_for
from scripted_api import Exchange, ScriptedApi
from workspace import Workspace

# A running client writes its log a moment after it has sent its next request.
LOG_DELAY_SECONDS = 10

# What a client's process shows is promised to count within this time.
LIVE_DELAY_SECONDS = 2

# By this time `watch` has seen a change, and would have spoken of it.
WATCH_DELAY_SECONDS = 1

HOOK_WORDS = "subwatch: this call has given the same result 3 times"

# Made-up dollars per million tokens, so that an exact cost needs no second reader of price files.
RATES = {"input": 7, "output": 31, "cache_read": 2, "cache_write_5m": 11}
RATED_TOKENS = {
    "input": "input_tokens",
    "output": "output_tokens",
    "cache_read": "cache_read_input_tokens",
    "cache_write_5m": "cache_write_input_tokens",
}


def state(name: str, reason: str | None = None, attention: bool = False, **more: object) -> Json:
    """A row of `subwatch agents`."""
    return {"state": name, "reason": reason, "attention": attention or None, **more}


def changed(*agents: str, edits: int = 1, certain: bool = True) -> Json:
    """A row of `subwatch files`."""
    return {"agents": sorted(agents), "edits": edits, "certain": certain}


def token_totals(exchanges: list[Exchange]) -> Json:
    totals: Counter[str] = Counter(dict.fromkeys(RATED_TOKENS.values(), 0))
    for exchange in exchanges:
        if isinstance(exchange.step, Reply):
            totals.update(asdict(exchange.tokens))
    return {**totals, "total_tokens": totals.total()}


def made_up_cost(exchanges: list[Exchange]) -> float:
    totals = token_totals(exchanges)
    return sum(RATES[rate] * totals[kind] for rate, kind in RATED_TOKENS.items()) / 1e6


class Checks:
    """Agents go by the names of their scripts here, and files by their paths in the project."""

    def __init__(self, workspace: Workspace, api: ScriptedApi) -> None:
        self.workspace = workspace
        self.api = api
        self.mismatches: list[str] = []

    def states_now(self, moment: str, **expected: Json) -> None:
        """The states while the client is held at a pause."""
        deadline = time.monotonic() + LOG_DELAY_SECONDS
        while True:
            is_last_try = time.monotonic() > deadline
            rows = self._by_agent(self._ask("agents", self.session_id).get("agents", []))
            wrong = list(differences(f"agents ({moment})", rows, Exactly(expected)))
            if is_last_try or not wrong:
                self.mismatches += wrong
                return
            time.sleep(0.2)

    def states_stay(self, moment: str, **expected: Json) -> None:
        """As `states_now`, and again once all that is known of the processes must have counted."""
        self.states_now(moment, **expected)
        time.sleep(LIVE_DELAY_SECONDS)
        rows = self._by_agent(self._ask("agents", self.session_id).get("agents", []))
        self._compare(f"agents (still {moment})", rows, Exactly(expected))

    def states(self, **expected: Json) -> None:
        """The states once the client has exited, at the first asking."""
        for agent, row in expected.items():
            statuses = [call["status"] for call in self._scripted_calls(agent)]
            expected[agent] = row | {"calls": len(statuses), "errors": statuses.count("error")}
        rows = self._by_agent(self._ask("agents", self.session_id).get("agents", []))
        self._compare("agents", rows, Exactly(expected))

    @contextmanager
    def wait_ends_with(self, exit_status: int) -> Iterator[None]:
        """Both a wait that began before the body, and one that begins after it."""
        arguments = ("wait", self.session_id, "--for", f"{LOG_DELAY_SECONDS}s")
        earlier = self._start(*arguments, output=subprocess.DEVNULL)
        time.sleep(WATCH_DELAY_SECONDS)
        self._compare("wait: exit status while all is well", earlier.poll(), None)
        yield
        later = self._start(*arguments, output=subprocess.DEVNULL)
        for name, process in {"earlier": earlier, "later": later}.items():
            self._compare(f"{name} wait: exit status", process.wait(PATIENCE_SECONDS), exit_status)

    def start_watch(self) -> None:
        """It ends with the scenario's namespace."""
        with self._alert_file.open("w") as output:
            self._start("watch", self.session_id, output=output.fileno())

    def alerts(self, moment: str, *expected: tuple[str, str]) -> None:
        """All that the watch has printed so far: for each line, an agent and what is said of it."""
        deadline = time.monotonic() + LOG_DELAY_SECONDS
        while self._alert_file.read_text().count("\n") < len(expected):
            if time.monotonic() > deadline:
                break
            time.sleep(0.05)
        time.sleep(WATCH_DELAY_SECONDS)
        lines = [Containing(f"{self.api.agent_ids[agent]} is {what}") for agent, what in expected]
        self._compare(f"watch ({moment})", self._alert_file.read_text().splitlines(), lines)

    def told(self, agent: str, after_call: int) -> None:
        """The hook spoke once, to that agent alone. Later requests have it in their history."""
        for name in self.api.scripts:
            counts = [each.request.count(HOOK_WORDS) for each in self.api.exchanges_of(name)]
            expected = [int(name == agent and calls >= after_call) for calls in range(len(counts))]
            self._compare(f"the hook's words in each request of {name}", counts, expected)

    def hook_results(self, kind: str, *expected: Containing) -> None:
        """What Claude Code noted of its hooks, and shows to the person."""
        logs = self.workspace.transcripts.rglob("*.jsonl")
        records = [json.loads(line) for log in logs for line in log.read_bytes().splitlines()]
        notes = [record.get("attachment", {}) for record in records]
        found = [json.dumps(note) for note in notes if note.get("type") == kind]
        self._compare(kind, found, list(expected))

    def problems(self, failures: Sequence[Json] = (), loops: Sequence[Json] = ()) -> None:
        """Rows are expected in the order of the agents' names, and then of their first lines."""
        answer = self._ask("problems", self.session_id)
        for kind, expected in {"failures": failures, "loops": loops}.items():
            rows = [row | {"agent": self._name(row["agent_id"])} for row in answer.get(kind, [])]
            rows.sort(key=lambda row: (row["agent"], row["lines"]))
            self._compare(f"problems.{kind}", rows, [{"agent": "main"} | row for row in expected])

    def files(self, expected: dict[str, Json]) -> None:
        project = self.workspace.project
        rows = {}
        for row in self._ask("files", self.session_id).get("files", []):
            agents = sorted(map(self._name, row["agents"]))
            rows[row["path"].removeprefix(f"{project}/")] = row | {"agents": agents}
        self._compare("files", rows, Exactly(expected))
        # The scenario is held to the disk, too: it proves nothing if the client refused an edit.
        written = [path.relative_to(project) for path in project.rglob("*") if path.is_file()]
        self._compare("the project's folder", sorted(map(str, written)), sorted(expected))

    def task_name(self, agent: str) -> None:
        """A Codex task name is accepted in place of an agent id."""
        answer = self._ask("metrics", agent).get("prompt_metrics")
        self._compare(f"metrics {agent}", answer, self._tokens_of(agent))

    def phases(self, count: int) -> None:
        self._compare("context", self._ask("context", self.session_id), {"phases": count})

    def cost(self, reported: float, session: str = "main") -> None:
        """The built-in prices give the figure that the client reports."""
        expected = {"result": float(reported), "unpriced_models": None}
        answer = self._ask("cost", self.api.agent_ids[session])
        self._compare(f"cost of {session}", answer, expected)

    def capture(self, log: Path, exchanges: list[Exchange], main: Json) -> None:
        """A capture by itself, with no transcript in the roots for it to yield to."""
        where, alone = f"capture {log.parent.name}", (log, "--root", log.parent)
        rows = self._by_agent(self._ask("agents", *alone).get("agents", []))
        self._compare(f"{where}: agents", rows, {"main": main})
        expected = {"prompt_metrics": token_totals(exchanges)}
        self._compare(f"{where}: metrics", self._ask("metrics", *alone), expected)

    def captures_together(self, reported_cost: float) -> None:
        """Captures of one session count each response once, with or without its transcript."""
        captures = ("--root", self.workspace.captures)
        expected = {"result": float(reported_cost)}
        self._compare("cost of the captures", self._ask("cost", *captures), expected)
        answer = self._ask("cost", *captures, "--root", self.workspace.transcripts)
        self._compare("cost of the captures and the transcript", answer, expected)

    def trace(self) -> None:
        for session, agents in self.api.sessions.items():
            rows = self._ask("trace", self.api.agent_ids[session]).get("result", [])
            for agent in agents:
                agent_id = "main" if agent == session else self.api.agent_ids[agent]
                own = [row for row in rows if row["agent_id"] == agent_id]
                self._compare(f"trace.{agent}", own, self._scripted_calls(agent))

    def tokens(self) -> None:
        """Exactly those that the API sent: in all, by agent, among the sessions, and priced."""
        prices = self.workspace.folder / "prices.json"
        models = {exchange.model: RATES for exchange in self.api.exchanges}
        prices.write_text(json.dumps({"models": models}))
        expected = {"result": made_up_cost(self.api.exchanges)}
        self._compare("cost at made-up prices", self._ask("cost", "--prices", prices), expected)

        newest_first = []
        for session, agents in reversed(self.api.sessions.items()):
            session_id, exchanges = self.api.agent_ids[session], self.api.exchanges_of(*agents)
            self._metrics(session, agents)
            answer = self._ask("cost", session_id, "--prices", prices)
            expected = {"result": made_up_cost(exchanges)}
            self._compare(f"cost of {session} at made-up prices", answer, expected)
            row = {"session_id": session_id, "cwd": str(self.workspace.project)}
            newest_first.append(row | {"total_tokens": token_totals(exchanges)["total_tokens"]})
        self._compare("sessions", self._ask("sessions").get("result"), newest_first)

    def record_types(self) -> None:
        logs = self.workspace.logs()
        if not logs:
            self.mismatches.append("the client wrote no log where subwatch looks for one")
        for log in logs:
            answer = self._ask("doctor", log)
            types = answer.get("record_types", [])
            where = f"doctor {log.relative_to(self.workspace.folder)}"
            if answer and not types:
                self.mismatches.append(f"{where}: no record types")
            elif unknown := [each["name"] for each in types if not each["known"]]:
                self.mismatches.append(f"{where}: unknown record types {', '.join(unknown)}")

    @property
    def session_id(self) -> str:
        if not self.api.agent_ids.get("main"):
            raise ScenarioError("no request of the client named its session")
        return self.api.agent_ids["main"]

    @property
    def _alert_file(self) -> Path:
        return self.workspace.folder / "alerts.txt"

    def _metrics(self, session: str, agents: list[str]) -> None:
        calls = sum(len(self._scripted_calls(agent)) for agent in agents)
        metrics = self._ask("metrics", self.api.agent_ids[session])
        expected = token_totals(self.api.exchanges_of(*agents))
        expected |= {"tool_call_count": calls, "prompt": prompt_for(session)}
        self._compare(f"metrics of {session}", metrics.get("prompt_metrics"), expected)
        if len(agents) > 1:
            rows = self._by_agent(metrics.get("by_agent", []))
            for agent in agents:
                own = self._tokens_of(agent)
                # An agent that got no response may have no row.
                if own["total_tokens"] or agent in rows:
                    self._compare(f"metrics.by_agent.{agent}", rows.get(agent), own)

    def _start(self, *arguments: str, output: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["subwatch", *arguments],
            env=self.workspace.environment,
            cwd=self.workspace.project,
            stdout=output,
        )

    def _ask(self, *arguments: str | Path) -> Json:
        done = subprocess.run(
            ["subwatch", *arguments, "--json"],
            env=self.workspace.environment,
            cwd=self.workspace.project,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        if done.returncode == 0:
            return json.loads(done.stdout)
        cause = (done.stderr or done.stdout).strip().partition("\n")[0]
        self.mismatches.append(f"{arguments[0]}: exit status {done.returncode}: {cause}")
        return {}

    def _compare(self, where: str, actual: object, expected: object) -> None:
        self.mismatches += differences(where, actual, expected)

    def _name(self, agent_id: str) -> str:
        names = {identifier: agent for agent, identifier in self.api.agent_ids.items()}
        return names.get(agent_id, agent_id)

    def _by_agent(self, rows: list[Json]) -> dict[str, Json]:
        return {self._name(row["agent_id"]): row for row in rows}

    def _tokens_of(self, agent: str) -> Json:
        return token_totals(self.api.exchanges_of(agent))

    def _scripted_calls(self, agent: str) -> list[Json]:
        steps = [exchange.step for exchange in self.api.exchanges_of(agent)]
        calls = [call for step in steps if isinstance(step, Reply) for call in step.calls]
        return [{"tool": call.tool, "status": call.status} for call in calls]
