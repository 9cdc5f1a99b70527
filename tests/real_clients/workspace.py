"""The folders and the environment of one scenario. Nothing of the real user's is in them."""

import shutil
from pathlib import Path

from namespace import SYSTEM_PATH

# Relative to a workspace. The rest of a client's folder is settings and caches.
LOG_FOLDERS = ["claude/projects", "codex/sessions", "codex/archived_sessions", "captures"]


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.project = folder / "project"
        self.captures = folder / "captures"
        self.transcripts = folder / "claude/projects"
        self.codex_home = folder / "codex"
        variables = {
            "HOME": folder / "home",
            "TMPDIR": folder / "tmp",
            "XDG_RUNTIME_DIR": folder / "run",
            "CLAUDE_CONFIG_DIR": folder / "claude",
            "CODEX_HOME": self.codex_home,
        }
        for path in [self.project, *variables.values()]:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.environment = {name: str(path) for name, path in variables.items()}
        self.environment |= {"SHELL": "/bin/bash", "LANG": "C.UTF-8"}
        # A client's hooks find subwatch here. All scenarios share that and its compiled component.
        self.environment["PATH"] = f"{folder.parent / 'bin'}:{SYSTEM_PATH}"
        self.environment["XDG_CACHE_HOME"] = str(folder.parent / "cache")

    def logs(self) -> list[Path]:
        return sorted(log for name in LOG_FOLDERS for log in (self.folder / name).rglob("*.jsonl"))

    def copy_logs(self, destination: Path) -> None:
        """Replaces the logs of an earlier run, and nothing else that is there."""
        for name in LOG_FOLDERS:
            shutil.rmtree(destination / name, ignore_errors=True)
            if (self.folder / name).exists():
                shutil.copytree(self.folder / name, destination / name, symlinks=True)
