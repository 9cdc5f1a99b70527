"""Scenarios for `codex exec`. The trace, the tokens and the record types are checked after each."""

import json

from checks import changed, state
from comparison import Containing
from model_script import ApiError, Call, Pause, Reply, prompt_for, wait_until
from scenario import Rig

DONE = Reply("All done.")
FINISHED = state("finished", last_text="All done.")

# The default model calls tools from scripts. This one is listed, and calls them directly.
DIRECT_MODEL = "gpt-5.5"


def script(*statements: str, status: str = "ok") -> Call:
    return Call("exec", "\n".join(statements), status)


def command(text: str) -> str:
    """JavaScript that runs a command. On a busy machine the default wait would not be enough."""
    return f"await tools.exec_command({json.dumps({'cmd': text, 'yield_time_ms': 30_000})})"


def direct_command(text: str, status: str = "ok", wait_ms: int = 30_000) -> Call:
    return Call("exec_command", {"cmd": text, "yield_time_ms": wait_ms}, status)


def adding(name: str) -> str:
    return f"*** Begin Patch\n*** Add File: {name}\n+red\n*** End Patch"


def updating(name: str) -> str:
    return f"*** Begin Patch\n*** Update File: {name}\n@@\n-red\n+blue\n*** End Patch"


def applying(patch: str) -> str:
    return f"await tools.apply_patch({json.dumps(patch)})"


def collaboration(tool: str, status: str = "ok", **arguments: object) -> Call:
    return Call(tool, arguments, status, namespace="collaboration")


def spawn(agent: str, **more: object) -> Call:
    return collaboration("spawn_agent", task_name=agent, message=prompt_for(agent), **more)


def codex_scripts(rig: Rig) -> None:
    """Scripts whose source and output both mislead: only their items say what they did."""
    computed_patches = (
        f'for (const name of ["one", "two"]) await tools.apply_patch(`{adding("${name}.txt")}`);'
    )
    rig.api.play(
        main=[
            Reply("First the files.", script(computed_patches)),
            Reply(script(applying(updating("one.txt")), command("echo 3 > three.txt"))),
            Reply(script(f"if (Date.now() < 0) {applying(adding('never.txt'))}")),
            Reply(script(command("true"), command("cat absent.txt"), status="error")),
            Reply(script(applying(updating("missing.txt")), status="error")),
            DONE,
        ]
    )
    rig.clients.codex_exec().wait()
    rig.check.states(main=FINISHED)
    rig.check.problems(
        failures=[
            {"error": Containing("absent.txt: No such file"), "count": 1},
            {"error": Containing("missing.txt"), "count": 1},
        ]
    )
    rig.check.files(
        {
            "one.txt": changed("main", edits=2),
            "two.txt": changed("main"),
            "three.txt": changed("main", certain=False),
        }
    )


def codex_script_loop(rig: Rig) -> None:
    """One script four times. What it prints has a new chunk id and duration each time."""
    repeated = Pause()
    attempt = Reply(script(f"text({command('cat absent.txt')})", status="error"))
    rig.api.play(main=[*[attempt] * 4, Reply("All done.", pause=repeated)])
    run = rig.clients.codex_exec()
    with repeated:
        rig.check.states_now("after four tries", main=state("looping", "repeats", attention=True))
    run.wait()
    rig.check.states(main=FINISHED)
    row = {"summary": Containing("cat absent.txt"), "count": 4}
    rig.check.problems(failures=[row], loops=[row])
    rig.check.files({})


def codex_direct_tools(rig: Rig) -> None:
    """Patches and commands as calls of their own. One command fails after its call has returned."""
    signal = rig.project.parent / "go-on"
    long_command = f"until [ -e {signal} ]; do sleep 0.1; done; echo too late; exit 4"
    returned = Pause()
    rig.api.play(
        main=[
            Reply(Call("apply_patch", adding("one.txt"))),
            Reply(Call("apply_patch", updating("missing.txt"), status="error")),
            Reply(direct_command("cat absent.txt", status="error")),
            Reply(direct_command(long_command, status="error", wait_ms=250)),
            # Nobody polls the long command. This gives the client time to see its end.
            Reply(direct_command("sleep 2"), pause=returned),
            DONE,
        ]
    )
    run = rig.clients.codex_exec("--model", DIRECT_MODEL)
    with returned:
        rig.check.states_now("while it runs", main=state("working", calls=4, errors=2))
        signal.touch()
    run.wait()
    rig.check.states(main=FINISHED)
    rig.check.problems(
        failures=[
            {"tool": "apply_patch", "error": Containing("missing.txt"), "count": 1},
            {"summary": "cat absent.txt", "error": Containing("No such file"), "count": 1},
            {"summary": Containing("until"), "error": Containing("too late"), "count": 1},
        ]
    )
    rig.check.files({"one.txt": changed("main")})


def codex_subagents(rig: Rig) -> None:
    """A child with a fresh history, and one that inherits its parent's and then fails."""
    painting, checking = Pause(), Pause()
    await_report = Reply(collaboration("wait_agent", timeout_ms=60_000))
    rig.api.play(
        main=[
            Reply("I will delegate.", script(applying(adding("plan.txt")))),
            Reply(spawn("painter", fork_turns="none")),
            await_report,
            Reply(collaboration("spawn_agent", "error", task_name="Not Valid", message="Go.")),
            Reply(spawn("checker")),
            await_report,
            DONE,
        ],
        painter=[Reply(script(applying(adding("wall.txt")))), Reply("Painted.", pause=painting)],
        checker=[
            Reply(script(command("cat absent.txt"), status="error"), pause=checking),
            ApiError("Not for the checker"),
        ],
    )
    run = rig.clients.codex_exec()
    painted = state("finished", parent="main", description=Containing("painter"))
    with painting:
        waiting = state("waiting", "subagents")
        rig.check.states_now("first child", main=waiting, painter=state("working"))
    with checking:
        working = state("working", calls=0, last_text=None)
        rig.check.states_now("second child", main=waiting, painter=painted, checker=working)
    run.wait()
    # It needs no attention, because its parent has been told. Its parent's words are not its own.
    failed = state("failed", "error", evidence=Containing("Not for the checker"), last_text=None)
    failed["description"] = Containing("checker")
    rig.check.states(main=FINISHED, painter=painted | {"last_text": "Painted."}, checker=failed)
    rig.check.problems(failures=[{"agent": "checker", "tool": "exec"}, {"tool": "spawn_agent"}])
    rig.check.files({"plan.txt": changed("main"), "wall.txt": changed("painter")})
    rig.check.task_name("painter")


def codex_compaction(rig: Rig) -> None:
    """The window fills in mid-turn. The summary looks like a final answer, and is none."""
    compacted = Pause()
    rig.api.play(
        main=[
            Reply(script(applying(adding("before.txt"))), input_tokens=60_000),
            Reply("A summary of the work so far."),
            Reply(script(applying(adding("after.txt"))), pause=compacted),
            DONE,
        ]
    )
    run = rig.clients.codex_exec("--config", "model_auto_compact_token_limit=50000")
    with compacted:
        rig.check.states_now("after the summary", main=state("working"))
    run.wait()
    rig.check.states(main=FINISHED)
    rig.check.problems()
    rig.check.files({"before.txt": changed("main"), "after.txt": changed("main")})
    rig.check.phases(2)


def codex_api_error(rig: Rig) -> None:
    rig.api.play(main=[Reply(script(command("echo one"))), ApiError("Not for the session")])
    rig.clients.codex_exec().wait(exit_status=1)
    evidence = Containing("Not for the session")
    rig.check.states(main=state("failed", "error", attention=True, evidence=evidence))
    rig.check.problems()


def codex_killed(rig: Rig) -> None:
    """SIGKILL, while the session awaits a child that is in a command."""
    started = rig.project.parent / "started"
    rig.api.play(
        main=[
            Reply(spawn("sleeper", fork_turns="none")),
            Reply(collaboration("wait_agent", "pending", timeout_ms=60_000)),
        ],
        sleeper=[Reply(script(command(f"touch {started}; sleep 600"), status="pending"))],
    )
    run = rig.clients.codex_exec()
    wait_until(started.exists, "the command starts")
    waiting = state("waiting", "subagents", calls=2)
    rig.check.states_now("alive", main=waiting, sleeper=state("working", calls=1))
    killed = state("interrupted", "killed", attention=True)
    with rig.check.wait_ends_with(3):
        run.kill()
        rig.check.states(main=killed, sleeper=killed)


def codex_told_of_loop(rig: Rig) -> None:
    """With the hook, a child hears of its loop at the third try, and a watch does once."""
    two_tries, three_tries, five_tries = Pause(), Pause(), Pause()
    attempt = script(f"text({command('cat absent.txt')})", status="error")
    pauses = [None, None, two_tries, three_tries, None]
    rig.api.play(
        main=[
            Reply(spawn("looper", fork_turns="none")),
            Reply(collaboration("wait_agent", timeout_ms=60_000)),
            DONE,
        ],
        looper=[*(Reply(attempt, pause=it) for it in pauses), Reply("Stuck.", pause=five_tries)],
    )
    run = rig.clients.codex_exec_with_hook()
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


SCENARIOS = [
    codex_scripts,
    codex_script_loop,
    codex_direct_tools,
    codex_subagents,
    codex_compaction,
    codex_api_error,
    codex_killed,
    codex_told_of_loop,
]
