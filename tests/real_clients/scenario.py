"""What a scenario is given, and what is checked after every one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from checks import Checks
from clients import Clients
from model_script import ScenarioError
from scripted_api import ScriptedApi
from workspace import Workspace


@dataclass(frozen=True)
class Rig:
    project: Path
    api: ScriptedApi
    clients: Clients
    check: Checks


Scenario = Callable[[Rig], None]


def play(scenario: Scenario, workspace: Workspace, installation: Path) -> list[str]:
    """Returns all that was wrong."""
    api = ScriptedApi()
    clients = Clients(installation, workspace, api.url)
    check = Checks(workspace, api)
    try:
        scenario(Rig(workspace.project, api, clients, check))
        if unplayed := api.unplayed_steps():
            raise ScenarioError(f"the client never asked for some steps: {unplayed}")
        if any(exchange.agent not in api.scripts for exchange in api.exchanges):
            raise ScenarioError("the client made a request that belongs to no script")
        check.trace()
        check.tokens()
    except ScenarioError as error:
        said = clients.runs[-1].last_messages() if clients.runs else ""
        asked = [exchange.agent for exchange in api.exchanges]
        check.mismatches.append(f"off the script: {error}\nrequests came from {asked}\n{said}")
    check.record_types()
    return list(dict.fromkeys(check.mismatches))
