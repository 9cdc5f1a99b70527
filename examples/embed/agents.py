"""Prints each agent of a session with its state, through wasmtime-py.

pip install wasmtime
python examples/embed/agents.py target/subwatch.wasm fixtures 5d0c0de5
"""

import argparse
import hashlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wasmtime import Engine, Store, WasiConfig, WasmtimeError
from wasmtime.component import Component, Linker, Variant

# Compiled code is trusted when it is loaded, so it is kept where only this user can write.
CACHE = Path.home() / ".cache/subwatch-example"


def compiled(engine: Engine, component: Path) -> Component:
    """Compiling takes seconds, and loading what was compiled takes milliseconds."""
    wasm = component.read_bytes()
    kept = CACHE / f"{hashlib.sha256(wasm).hexdigest()}.cwasm"
    try:
        return Component.deserialize_file(engine, str(kept))
    except WasmtimeError:
        pass  # It is not there yet, or another version of wasmtime made it.
    fresh = Component(engine, wasm)
    CACHE.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = kept.with_suffix(f".{os.getpid()}")
    draft.write_bytes(fresh.serialize())
    draft.replace(kept)
    return fresh


def open_logs(component: Path, folder: Path) -> Callable[..., Any]:
    """Gives a function that calls an export of `wit/world.wit` by name, over `folder`'s logs."""
    engine, wasi, root = Engine(), WasiConfig(), str(folder.resolve())
    wasi.preopen_dir(root, root, fs_mutable=False)
    store, linker = Store(engine), Linker(engine)
    store.set_wasi(wasi)
    linker.add_wasip2()
    instance = linker.instantiate(store, compiled(engine, component))

    def call(name: str, *arguments: Any) -> Any:
        function = instance.get_func(store, name)
        assert function, f"there is no export {name}"
        reply = function(store, *arguments)
        if isinstance(reply, Variant):  # Only an error is one.
            raise RuntimeError(f"{reply.tag}: {reply.payload}")
        return reply

    return call


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("component", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("session", nargs="?")
    given = parser.parse_args()

    call = open_logs(given.component, given.folder)
    arguments = json.dumps({"session_id": given.session})
    reply = json.loads(call("call-tool", "get_agent_states", arguments, time.time(), None))
    for agent in reply["agents"]:
        print(f"{agent['agent_id']} is {agent['state']}: {agent['evidence']}")


if __name__ == "__main__":
    main()
