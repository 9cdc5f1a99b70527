"""The systems that a release has a binary for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Platform:
    rust_target: str
    # The others are Node's names.
    system: str
    processor: str

    @property
    def is_windows(self) -> bool:
        return self.system == "win32"

    @property
    def binary_name(self) -> str:
        return "subwatch.exe" if self.is_windows else "subwatch"

    @property
    def npm_name(self) -> str:
        return f"@subwatch/{self.system}-{self.processor}"


PLATFORMS = [
    Platform("x86_64-unknown-linux-gnu", "linux", "x64"),
    Platform("aarch64-unknown-linux-gnu", "linux", "arm64"),
    Platform("x86_64-apple-darwin", "darwin", "x64"),
    Platform("aarch64-apple-darwin", "darwin", "arm64"),
    Platform("x86_64-pc-windows-gnu", "win32", "x64"),
]
