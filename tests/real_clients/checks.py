"""Asking subwatch about a scenario's session, and noting each answer that is wrong."""

import json
import subprocess
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from comparison import Exactly, differences
from model_script import PATIENCE_SECONDS, Json, Reply, ScenarioError, prompt_for
from scripted_api import Exchange, ScriptedApi
from workspace import Workspace

# A running client writes its log a moment after it has sent its next request.
LOG_DELAY_SECONDS = 10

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


class Checks:
    """Agents go by the names of their scripts here, and files by their paths in the project."""

    def __init__(self, program: Path, cache: Path, workspace: Workspace, api: ScriptedApi) -> None:
        self.program = program
        self.workspace = workspace
        self.api = api
        self.environment = workspace.environment | {"XDG_CACHE_HOME": str(cache)}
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

    def states(self, **expected: Json) -> None:
        """The states once the client has exited."""
        for agent, row in expected.items():
            statuses = [call["status"] for call in self._scripted_calls(agent)]
            expected[agent] = row | {"calls": len(statuses), "errors": statuses.count("error")}
        rows = self._by_agent(self._ask("agents", self.session_id).get("agents", []))
        self._compare("agents", rows, Exactly(expected))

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

    def cost(self, reported: float) -> None:
        """The built-in prices give the figure that the client reports."""
        expected = {"result": float(reported), "unpriced_models": None}
        self._compare("cost", self._ask("cost", self.session_id), expected)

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
        rows = self._ask("trace", self.session_id).get("result", [])
        for agent in self.api.scripts:
            own = [row for row in rows if self._name(row["agent_id"]) == agent]
            self._compare(f"trace.{agent}", own, self._scripted_calls(agent))

    def tokens(self) -> None:
        """Exactly those that the API sent: in all, by agent, among the sessions, and priced."""
        totals = token_totals(self.api.exchanges)
        calls = sum(len(self._scripted_calls(agent)) for agent in self.api.scripts)
        metrics = self._ask("metrics", self.session_id)
        expected = totals | {"tool_call_count": calls, "prompt": prompt_for("main")}
        self._compare("metrics", metrics.get("prompt_metrics"), expected)
        if len(self.api.scripts) > 1:
            rows = self._by_agent(metrics.get("by_agent", []))
            for agent in self.api.scripts:
                own = self._tokens_of(agent)
                # An agent that got no response may have no row.
                if own["total_tokens"] or agent in rows:
                    self._compare(f"metrics.by_agent.{agent}", rows.get(agent), own)

        session = {"session_id": self.session_id, "total_tokens": totals["total_tokens"]}
        session["cwd"] = str(self.workspace.project)
        self._compare("sessions", self._ask("sessions").get("result"), [session])

        prices = self.workspace.folder / "prices.json"
        models = {exchange.model: RATES for exchange in self.api.exchanges}
        prices.write_text(json.dumps({"models": models}))
        dollars = sum(RATES[rate] * totals[kind] for rate, kind in RATED_TOKENS.items()) / 1e6
        answer = self._ask("cost", "--prices", prices)
        self._compare("cost at made-up prices", answer, {"result": dollars})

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

    def _ask(self, *arguments: str | Path) -> Json:
        done = subprocess.run(
            [self.program, *arguments, "--json"],
            env=self.environment,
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
        return token_totals([each for each in self.api.exchanges if each.agent == agent])

    def _scripted_calls(self, agent: str) -> list[Json]:
        steps = [exchange.step for exchange in self.api.exchanges if exchange.agent == agent]
        calls = [call for step in steps if isinstance(step, Reply) for call in step.calls]
        return [{"tool": call.tool, "status": call.status} for call in calls]
