"""What the processes of one run share. Ansible forks for each task, and would copy variables into every fork."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils._host.lib.base import write_text


@dataclass(frozen=True)
class RunState:
    """JSON values by key. A key may be any text, also one that a host gave."""

    folder: Path  # shared by the processes of one run, and by no other

    def read(self, key: str) -> Any:
        """Return the value, or None if there is none."""
        try:
            return json.loads(self.path(key).read_bytes())
        except FileNotFoundError:
            return None

    def write(self, key: str, value: object) -> None:
        write_text(str(self.path(key)), json.dumps(value), 0o600)

    def remove(self, key: str) -> None:
        self.path(key).unlink(missing_ok=True)

    def only_one(self, key: str) -> AbstractContextManager[object]:
        """Let one process at a time into a block."""
        from filelock import FileLock

        return FileLock(self.path(key).with_suffix(".mutex"))

    def once(self, key: str, make: Callable[[], Any]) -> Any:
        """Return the value that the first process to ask has made."""
        with self.only_one(key):
            if (value := self.read(key)) is None:
                self.write(key, value := make())
            return value

    def path(self, key: str) -> Path:
        return self.folder / f"gpulab-{hashlib.sha256(key.encode(errors='surrogatepass')).hexdigest()[:32]}"
