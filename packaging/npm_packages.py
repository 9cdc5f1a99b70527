"""The npm packages: a launcher, and for each platform one that holds the binary.

npm installs only the optional package that fits the system, so none needs an install script.
"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from platforms import PLATFORMS, Platform

LAUNCHER = Path("packaging/npm/subwatch.js")


def pack_launcher(version: str, description: str, out: Path) -> None:
    manifest: dict[str, object] = {
        "name": "subwatch",
        "version": version,
        "description": description,
        "bin": {"subwatch": LAUNCHER.name},
        "engines": {"node": ">=18"},
        "optionalDependencies": {platform.npm_name: version for platform in PLATFORMS},
    }
    pack(manifest, [LAUNCHER, Path("README.md")], out)


def pack_binary(platform: Platform, version: str, files: list[Path], out: Path) -> None:
    manifest: dict[str, object] = {
        "name": platform.npm_name,
        "version": version,
        "description": f"The binary of subwatch for {platform.rust_target}",
        "os": [platform.system],
        "cpu": ["x64", "arm64"] if platform.is_windows else [platform.processor],
        # Yarn would otherwise leave it in a zip file, from which it cannot be started.
        "preferUnplugged": True,
    }
    if platform.system == "linux":
        manifest["libc"] = ["glibc"]
    pack(manifest, files, out)


def pack(manifest: dict[str, object], files: list[Path], out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for file in [*files, Path("LICENSE")]:
            shutil.copy(file, folder)
        text = json.dumps(manifest | {"license": "MIT"}, indent=2)
        Path(folder, "package.json").write_text(text + "\n")
        command = ["npm", "pack", "--silent", "--pack-destination", str(out.resolve())]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
