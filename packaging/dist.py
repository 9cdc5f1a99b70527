"""Makes a release's files: for each platform a wheel, an archive and an npm package.

`make dist` runs this in the repository's folder, after `make build`, with maturin and zig on the
PATH.
"""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

import npm_packages
from licenses import third_party_licenses
from platforms import PLATFORMS, Platform

NATIVE_BINARY = "target/release/subwatch"

# pyproject.toml names it, so it has to lie beside that while a wheel is built.
LICENSES = Path("THIRD-PARTY-LICENSES")

COMPLETIONS = {
    "bash": "subwatch.bash",
    "zsh": "_subwatch",
    "fish": "subwatch.fish",
    "powershell": "subwatch.ps1",
}

CARGO = tomllib.loads(Path("Cargo.toml").read_text())
VERSION: str = CARGO["workspace"]["package"]["version"]


def build_wheel(platform: Platform, is_trial: bool, work: Path) -> Path:
    if is_trial:
        options = ["--profile", "release"]
    else:
        # zig links for every system from any other, and on Linux against the old glibc 2.17.
        subprocess.run(["rustup", "target", "add", platform.rust_target], check=True)
        options = ["--zig", "--profile", "shipped", "--target", platform.rust_target]
        # These reach only main.rs and the link. The optimiser there then inlines less. Cargo drops
        # the profile's `strip` for a package that has settings of its own, as the host has.
        options += ["--", "-Copt-level=s", "-Cstrip=symbols"]
    subprocess.run(["maturin", "build", "--locked", "--out", str(work), *options], check=True)
    (wheel,) = work.glob("*.whl")
    return wheel


def binary_from(wheel: Path, platform: Platform, work: Path) -> Path:
    """Taking it from the wheel gives every kind of package the same bytes."""
    with zipfile.ZipFile(wheel) as files:
        (name,) = (name for name in files.namelist() if name.endswith(f"/{platform.binary_name}"))
        binary = Path(files.extract(name, work))
    binary.chmod(0o755)
    return binary


def pack_archive(platform: Platform, binary: Path, work: Path, out: Path) -> None:
    folder = work / f"subwatch-{VERSION}-{platform.rust_target}"
    for part in ["docs", "wit"]:
        shutil.copytree(part, folder / part)
    for file in [binary, LICENSES, Path("LICENSE"), Path("README.md")]:
        shutil.copy(file, folder)
    shutil.copy("target/subwatch.wasm", folder)
    (folder / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        script = subprocess.check_output([NATIVE_BINARY, "completions", shell])
        (folder / "completions" / name).write_bytes(script)
    kind = "zip" if platform.is_windows else "gztar"
    shutil.make_archive(str(out.resolve() / folder.name), kind, work, folder.name)


def pack_all_for(platform: Platform, is_trial: bool, work: Path, out: Path) -> None:
    LICENSES.write_text(third_party_licenses(platform.rust_target), encoding="utf-8")
    try:
        wheel = build_wheel(platform, is_trial, work)
        binary = binary_from(wheel, platform, work)
        print(f"{platform.rust_target}: the binary has {binary.stat().st_size / 1e6:.1f} MB")
        shutil.copy(wheel, out)
        pack_archive(platform, binary, work, out)
        npm_packages.pack_binary(platform, VERSION, [binary, LICENSES], out)
    finally:
        LICENSES.unlink()


def write_checksums(out: Path) -> None:
    lines = [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
        for file in sorted(out.iterdir())
    ]
    (out / "SHA256SUMS").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rust_targets", nargs="*", help="without any, all platforms are built")
    parser.add_argument(
        "--trial", action="store_true", help="pack the binary of `make build`, to test installing"
    )
    given = parser.parse_args()

    platforms = {platform.rust_target: platform for platform in PLATFORMS}
    rust_targets = given.rust_targets or list(platforms)
    for rust_target in rust_targets:
        if rust_target not in platforms:
            sys.exit(f"{rust_target} is not released. Choose from {', '.join(platforms)}.")

    out = Path("target/dist-trial" if given.trial else "target/dist")
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    for rust_target in rust_targets:
        with tempfile.TemporaryDirectory() as work:
            pack_all_for(platforms[rust_target], given.trial, Path(work), out)
    npm_packages.pack_launcher(VERSION, CARGO["package"]["description"], out)
    write_checksums(out)
    print(*sorted(out.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
