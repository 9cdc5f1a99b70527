"""Scenarios for `claude -p`. The trace, the tokens and the record types are checked after each."""

import json

from checks import changed, state
from clients import PLUGIN
from comparison import Containing
from model_script import ApiError, Call, Pause, Reply, prompt_for, wait_until
from namespace import SYSTEM_PATH
from scenario import Rig

DONE = Reply("All done.")
FINISHED = state("finished", last_text="All done.")


def bash(command: str, status: str = "ok", **more: object) -> Call:
    return Call("Bash", {"command": command, "description": "Run a command", **more}, status)


def write(rig: Rig, name: str) -> Call:
    return Call("Write", {"file_path": str(rig.project / name), "content": "red\n"})


def edit(rig: Rig, name: str, old: str, status: str = "ok") -> Call:
    arguments = {"file_path": str(rig.project / name), "old_string": old, "new_string": "blue"}
    return Call("Edit", arguments, status)


def launch(agent: str, background: bool, kind: str = "general-purpose", status: str = "ok") -> Call:
    arguments = {"description": f"Act as {agent}", "prompt": prompt_for(agent)}
    arguments |= {"subagent_type": kind, "run_in_background": background}
    return Call("Agent", arguments, status)


def claude_edits(rig: Rig) -> None:
    """Edits, one of which fails, and a command that fails until its file is there."""
    rig.api.play(
        main=[
            Reply("First the colours.", write(rig, "colour.txt"), write(rig, "shade.txt")),
            Reply(edit(rig, "colour.txt", old="red")),
            Reply(edit(rig, "shade.txt", old="green", status="error")),
            Reply(bash("cat size.txt", status="error")),
            Reply(bash("echo large > size.txt")),
            Reply(bash("cat size.txt")),
            DONE,
        ]
    )
    run = rig.clients.claude_print().wait()
    rig.check.states(main=FINISHED)
    rig.check.problems(
        failures=[
            {"tool": "Edit", "summary": Containing("shade.txt"), "count": 1, "resolved": None},
            {"summary": "cat size.txt", "error": Containing("No such file"), "resolved": True},
        ]
    )
    rig.check.files(
        {
            "colour.txt": changed("main", edits=2),
            "shade.txt": changed("main"),
            "size.txt": changed("main", certain=False),
        }
    )
    rig.check.cost(run.reported_cost())
    rig.check.capture(run.capture, rig.api.exchanges, FINISHED)


def claude_loop(rig: Rig) -> None:
    """One failing command four times, under new descriptions. Polling is no loop."""
    polled, repeated = Pause(), Pause()
    tries = [bash("cat absent.txt", "error", description=f"Try {number}") for number in range(4)]
    rig.api.play(
        main=[
            *[Reply(bash("sleep 0.1"))] * 3,
            Reply(tries[0], pause=polled),
            *map(Reply, tries[1:]),
            Reply("All done.", pause=repeated),
        ]
    )
    run = rig.clients.claude_print(captured=False)
    with polled:
        rig.check.states_now("after three sleeps", main=state("working", calls=3))
    with repeated:
        rig.check.states_now("after four tries", main=state("looping", "repeats", attention=True))
    run.wait()
    rig.check.states(main=FINISHED)
    row = {"tool": "Bash", "summary": "cat absent.txt", "count": 4}
    rig.check.problems(failures=[row], loops=[row])
    rig.check.files({})


def claude_subagents(rig: Rig) -> None:
    """A subagent in the foreground, and then one in the background that outlasts the turn."""
    in_foreground, in_background = Pause(), Pause()
    rig.api.play(
        main=[
            Reply(launch("painter", background=False)),
            Reply(launch("checker", background=True)),
            Reply("The checker is at work."),
            DONE,
        ],
        painter=[Reply(write(rig, "wall.txt")), Reply("Painted.", pause=in_foreground)],
        checker=[
            Reply(bash("cat absent.txt", status="error")),
            Reply(write(rig, "report.txt")),
            Reply("Checked.", pause=in_background),
        ],
    )
    run = rig.clients.claude_print()
    painted = state("finished", parent="main", description="Act as painter", last_text="Painted.")
    with in_foreground:
        waiting = state("waiting", "subagents")
        rig.check.states_now("in the foreground", main=waiting, painter=state("working"))
    with in_background:
        waiting = state("waiting", "subagents", last_text="The checker is at work.")
        working = state("working")
        rig.check.states_now("in the background", main=waiting, painter=painted, checker=working)
    run.wait()
    checked = state("finished", parent="main", description="Act as checker", last_text="Checked.")
    rig.check.states(main=FINISHED, painter=painted, checker=checked)
    rig.check.problems(failures=[{"agent": "checker", "summary": "cat absent.txt"}])
    rig.check.files({"wall.txt": changed("painter"), "report.txt": changed("checker")})
    rig.check.cost(run.reported_cost())
    rig.check.capture(run.capture, rig.api.exchanges, FINISHED)


def claude_subagent_turn_limit(rig: Rig) -> None:
    """Two subagents are cut off, and their parent is told that they completed."""
    hasty = {"description": "Stops early", "prompt": "Be quick.", "maxTurns": 2}
    steps = [Reply(bash("echo one")), Reply(bash("echo two"))]
    rig.api.play(
        main=[
            Reply(launch("near", background=False, kind="hasty")),
            Reply(launch("far", background=True, kind="hasty")),
            DONE,
        ],
        near=steps,
        far=steps,
    )
    run = rig.clients.claude_print("--agents", json.dumps({"hasty": hasty})).wait()
    # They need no attention, because their parent has been told.
    cut_off = state("interrupted", "turn_limit", evidence=Containing("limit"))
    rig.check.states(main=FINISHED, near=cut_off, far=cut_off)
    rig.check.problems()
    rig.check.cost(run.reported_cost())


def claude_session_turn_limit(rig: Rig) -> None:
    rig.api.play(main=[Reply(bash("echo one")), Reply(bash("echo two"))])
    run = rig.clients.claude_print("--max-turns", "2").wait(exit_status=1)
    cut_off = state("interrupted", "turn_limit", attention=True, evidence=Containing("limit"))
    rig.check.states(main=cut_off)
    rig.check.problems()
    rig.check.capture(run.capture, rig.api.exchanges, cut_off)


def claude_background_command(rig: Rig) -> None:
    """The call succeeds at once. Only a notice in mid-turn says that the command failed."""
    rig.api.play(
        main=[
            Reply(bash("sleep 0.5; exit 3", status="error", run_in_background=True)),
            Reply(bash("sleep 3")),
            DONE,
        ]
    )
    run = rig.clients.claude_print().wait()
    rig.check.states(main=FINISHED)
    rig.check.problems(failures=[{"tool": "Bash", "summary": "sleep 0.5; exit 3", "count": 1}])
    rig.check.cost(run.reported_cost())


def claude_parked_subagent(rig: Rig) -> None:
    """A subagent ends its turn while its command runs, and is woken when that fails."""
    signal = rig.project.parent / "go-on"
    command = f"until [ -e {signal} ]; do sleep 0.1; done; exit 7"
    started, told, woken = Pause(), Pause(), Pause()
    rig.api.play(
        main=[
            Reply(launch("builder", background=True)),
            Reply("The builder is at work."),
            Reply("The builder is waiting.", pause=told),
            DONE,
        ],
        builder=[
            Reply(bash(command, status="error", run_in_background=True)),
            Reply("The build is running.", pause=started),
            Reply("The build failed.", pause=woken),
        ],
    )
    run = rig.clients.claude_print()
    working = state("working")
    with started:
        waiting = state("waiting", "subagents", last_text="The builder is at work.")
        rig.check.states_now("in mid-turn", main=waiting, builder=working)
    # The parent is kept in its turn: five seconds after that ends, `claude -p` kills the command.
    with told:
        parked = state("waiting", "background", last_text="The build is running.")
        rig.check.states_now("parked", main=working, builder=parked)
        signal.touch()
        with woken:
            rig.check.states_now("woken", main=working, builder=working)
    run.wait()
    rig.check.states(main=FINISHED, builder=state("finished", last_text="The build failed."))
    rig.check.problems(failures=[{"agent": "builder", "summary": Containing("until"), "count": 1}])
    rig.check.cost(run.reported_cost())


def claude_api_error(rig: Rig) -> None:
    """The API refuses a subagent, and then the session."""
    rig.api.play(
        main=[Reply(launch("helper", False, status="error")), ApiError("Not for the session")],
        helper=[Reply(bash("echo one")), ApiError("Not for the helper")],
    )
    run = rig.clients.claude_print().wait(exit_status=1)
    failed = state("failed", "error", attention=True, evidence=Containing("Not for the session"))
    helper = state("failed", "error", evidence=Containing("Not for the helper"))
    rig.check.states(main=failed, helper=helper)
    rig.check.problems(failures=[{"tool": "Agent", "error": Containing("Not for the helper")}])
    rig.check.cost(run.reported_cost())
    rig.check.capture(run.capture, rig.api.exchanges, failed)


def claude_resumed(rig: Rig) -> None:
    """Three runs of one session. Each capture's totals go on from the run before."""
    names = ["first.txt", "second.txt", "third.txt"]
    rig.api.play(main=[step for name in names for step in (Reply(write(rig, name)), DONE)])
    for _ in names:
        earlier = len(rig.api.exchanges)
        options = ["--resume", rig.check.session_id] if earlier else []
        run = rig.clients.claude_print(*options).wait()
        rig.check.capture(run.capture, rig.api.exchanges[earlier:], FINISHED)
    rig.check.states(main=FINISHED)
    rig.check.problems()
    rig.check.files(dict.fromkeys(names, changed("main")))
    rig.check.cost(run.reported_cost())
    rig.check.captures_together(run.reported_cost())


def claude_permission_prompt(rig: Rig) -> None:
    """The host leaves one subagent's request open, while a sibling's later command runs."""
    started, signal = rig.project.parent / "started", rig.project.parent / "go-on"
    job = rig.project.parent / "job"
    job.write_text(f"touch {started}; until [ -e {signal} ]; do sleep 0.1; done")
    asked = Pause()
    rig.api.play(
        main=[
            Reply(launch("asker", background=True), launch("runner", background=True)),
            DONE,
        ],
        asker=[Reply(bash("touch allowed.txt")), Reply("Allowed.")],
        runner=[Reply(bash(f"sh {job}"), pause=asked), Reply("Ran.")],
    )
    run = rig.clients.claude_hosted("--allowedTools", "Bash(sh:*)")
    run.send(prompt_for("main"))
    waiting, working = state("waiting", "subagents"), state("working", calls=1)
    at_prompt = state("waiting", "approval", attention=True, evidence=Containing("Bash"))
    with asked:
        request = run.await_permission_request()
    wait_until(started.exists, "the runner's command starts")
    rig.check.states_stay("at the prompt", main=waiting, asker=at_prompt, runner=working)
    run.allow(request)
    allowed = state("finished", last_text="Allowed.")
    rig.check.states_now("once allowed", main=waiting, asker=allowed, runner=working)
    signal.touch()
    ran = state("finished", last_text="Ran.")
    rig.check.states_now("between prompts", main=FINISHED, asker=allowed, runner=ran)
    run.hang_up()
    rig.check.states(main=FINISHED, asker=allowed, runner=ran)
    rig.check.problems()


def claude_killed(rig: Rig) -> None:
    """SIGKILL, while the session awaits a subagent whose command then lives on."""
    started = rig.project.parent / "started"
    rig.api.play(
        main=[Reply(launch("sleeper", background=True)), Reply("The sleeper is at work.")],
        sleeper=[Reply(bash(f"touch {started}; sleep 600", status="pending"))],
    )
    run = rig.clients.claude_print()
    wait_until(started.exists, "the command starts")
    waiting = state("waiting", "subagents", last_text="The sleeper is at work.")
    rig.check.states_now("alive", main=waiting, sleeper=state("working", calls=1))
    killed = state("interrupted", "killed", attention=True)
    with rig.check.wait_ends_with(3):
        run.kill()
        rig.check.states(main=killed, sleeper=killed)


def claude_told_of_loop(rig: Rig) -> None:
    """With the plugin, a subagent hears of its loop at the third try, and a watch does once."""
    two_tries, three_tries, five_tries = Pause(), Pause(), Pause()
    attempt = bash("cat absent.txt", status="error")
    pauses = [None, None, two_tries, three_tries, None]
    rig.api.play(
        main=[Reply(launch("looper", background=False)), DONE],
        looper=[*(Reply(attempt, pause=it) for it in pauses), Reply("Stuck.", pause=five_tries)],
    )
    run = rig.clients.claude_print("--plugin-dir", str(PLUGIN))
    looping = ("looper", "looping (repeats)")
    with two_tries:
        rig.check.start_watch()
        rig.check.alerts("after two tries")
    with three_tries:
        rig.check.alerts("after three tries", looping)
    with five_tries:
        rig.check.alerts("after five tries", looping)
    run.wait()
    rig.check.alerts("at the end", looping)
    rig.check.told("looper", after_call=3)
    rig.check.states(main=FINISHED, looper=state("finished", last_text="Stuck."))


def claude_plugin_alone(rig: Rig) -> None:
    """With the plugin and no subwatch on the PATH, the person is told, and no hook fails."""
    rig.api.play(main=[Reply(bash("echo one")), DONE])
    rig.clients.path = SYSTEM_PATH
    run = rig.clients.claude_print("--plugin-dir", str(PLUGIN)).wait()
    rig.check.states(main=FINISHED)
    rig.check.hook_results("hook_system_message", Containing("no subwatch on the PATH"))
    rig.check.hook_results("hook_non_blocking_error")
    rig.check.cost(run.reported_cost())


def claude_cleared(rig: Rig) -> None:
    """One process, and two sessions. The client's own totals start again with the second."""
    rig.api.play(main=[Reply(bash("echo one")), DONE])
    rig.api.play(cleared=[Reply(bash("echo two")), DONE])
    run = rig.clients.claude_hosted("--allowedTools", "Bash")
    for prompt in (prompt_for("main"), "/clear", prompt_for("cleared")):
        run.converse(prompt)
    rig.check.states_now("after /clear", main=FINISHED)
    run.hang_up()
    rig.check.states(main=FINISHED)
    rig.check.cost(run.reported_cost(), session="cleared")
    first_cost = run.printed("result")[0]["total_cost_usd"]
    rig.check.cost(first_cost)
    rig.check.captures_together(first_cost + run.reported_cost())


SCENARIOS = [
    claude_edits,
    claude_loop,
    claude_subagents,
    claude_subagent_turn_limit,
    claude_session_turn_limit,
    claude_background_command,
    claude_parked_subagent,
    claude_api_error,
    claude_resumed,
    claude_cleared,
    claude_permission_prompt,
    claude_killed,
    claude_told_of_loop,
    claude_plugin_alone,
]
