"""A project's date: when its dependency files were last changed in git."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

_NAME_IT = "so today's versions are taken. Give the date with --as-of."


def last_change(files: Sequence[Path]) -> tuple[date | None, str]:
    """Return the day, and a sentence that says where it comes from."""
    if not shutil.which("git"):
        return None, f"git is not installed, {_NAME_IT}"
    paths = [str(path.resolve()) for path in files]
    # Plumbing commands, with no transport allowed: a repository's own settings cannot make these run a program.
    commit = ask_git(files[0].parent, "rev-list", "--max-count=1", "--format=%ct %P", "HEAD", "--", *paths).split()
    if len(commit) < 3:
        return None, f"git gives no date for the file, {_NAME_IT}"
    day = datetime.fromtimestamp(min(int(commit[2]), 1 << 33), UTC).date()
    if len(commit) == 3 and ask_git(files[0].parent, "rev-parse", "--is-shallow-repository") == "true":
        said = "This clone has no older history; `git fetch --unshallow` may show an earlier day."
        return day, f"The date is {day}, the day of the oldest commit here. {said}"
    return day, f"The date is {day}, when commit {commit[1][:8]} last changed the dependencies."


def exported_date(files: Sequence[Path]) -> tuple[date, str]:
    """As `last_change`, for a checkout in which each dependency file has the time of its last commit."""
    day = datetime.fromtimestamp(max(path.stat().st_mtime for path in files), UTC).date()
    return day, f"The date is {day}, when a commit last changed the dependencies."


def ask_git(folder: Path, *arguments: str) -> str:
    """Return the output of a command that only reads. It is empty if the command fails."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_ALLOW_PROTOCOL": "none", "GIT_LITERAL_PATHSPECS": "1"}
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=30,
            check=False,
        )
    except (subprocess.TimeoutExpired, FileNotFoundError):
        return ""
    return done.stdout.strip()
