"""The licences of the crates within a binary, most of which ask to be passed on with it."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

LICENSE_FILE_NAMES = ("LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


def linked_crates(package: str, rust_target: str) -> set[str]:
    """Each as `name v1.2.3`."""
    listing = ["--edges", "normal,no-proc-macro", "--prefix", "none"]
    tree = cargo("tree", "--package", package, "--target", rust_target, *listing)
    return {" ".join(line.split()[:2]) for line in tree.splitlines()}


def third_party_licenses(rust_target: str) -> str:
    linked = linked_crates("subwatch", rust_target)
    linked |= linked_crates("subwatch-guest", "wasm32-wasip2")
    listed = []
    crates_by_text: defaultdict[str, list[str]] = defaultdict(list)
    for crate in json.loads(cargo("metadata", "--format-version", "1"))["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        is_ours = crate["source"] is None
        if is_ours or name not in linked:
            continue
        listed.append(f"{name}: {crate['license']} {crate['repository'] or ''}".strip())
        for file in sorted(Path(crate["manifest_path"]).parent.iterdir()):
            if file.is_file() and file.name.upper().startswith(LICENSE_FILE_NAMES):
                crates_by_text[file.read_text(encoding="utf-8").strip()].append(name)

    parts = ["subwatch contains these crates.\n\n" + "\n".join(listed)]
    parts += [f"From {', '.join(names)}:\n\n{text}" for text, names in crates_by_text.items()]
    return f"\n\n{'-' * 80}\n\n".join(parts) + "\n"
