"""Prints each agent of a session with its state, through wasmtime-py.

pip install wasmtime
python examples/embed/agents.py fixtures 5d0c0de5
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wasmtime import Engine, Store, WasiConfig
from wasmtime.component import Component, Linker, Variant

COMPONENT = Path(__file__).resolve().parents[2] / "target/subwatch.wasm"


def open_logs(folder: Path) -> Callable[..., Any]:
    """Gives a function that calls an export of `wit/world.wit` by name, over `folder`'s logs."""
    engine, wasi, root = Engine(), WasiConfig(), str(folder.resolve())
    wasi.preopen_dir(root, root, fs_mutable=False)
    store, linker = Store(engine), Linker(engine)
    store.set_wasi(wasi)
    linker.add_wasip2()
    instance = linker.instantiate(store, Component.from_file(engine, str(COMPONENT)))

    def call(name: str, *arguments: Any) -> Any:
        function = instance.get_func(store, name)
        assert function, f"there is no export {name}"
        reply = function(store, *arguments)
        if isinstance(reply, Variant):  # only an error is one
            raise RuntimeError(f"{reply.tag}: {reply.payload}")
        return reply

    return call


if __name__ == "__main__":
    folder, session = Path(sys.argv[1]), next(iter(sys.argv[2:]), None)
    for agent in open_logs(folder)("get-agent-states", session, time.time(), None).agents:
        print(f"{getattr(agent, 'agent-id')} is {agent.state}: {agent.evidence}")
