"""Reading and writing the files of locks. A lock that is replaced stays in the folder, under another name."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .._core.files import keep_aside, replace_at_once
from .._core.findings import GpulabError, InputError
from .lock import Lock

# Ansible reads every file of an inventory folder, except those with a few endings such as .txt.
ENDING, EARLIER = ".lock.txt", ".earlier.txt"


def read_lock(path: Path) -> Lock:
    return Lock.loads(path.read_text("utf-8-sig", "replace"), path)


def earlier_path(folder: Path, name: str, identity: str) -> Path:
    return folder / f"{name}.{identity}{EARLIER}"


def replace_lock(path: Path, text: str) -> None:
    with _explained(path), suppress(FileNotFoundError):
        try:
            old = read_lock(path)
            if old.id != Lock.loads(text, path).id:
                earlier = earlier_path(path.parent, path.name.rsplit(".", 3)[0], old.id)
                save(earlier, path.read_text("utf-8", "surrogateescape"), like=path)
        except InputError:
            keep_aside(path)
    save(path, text)


def save(path: Path, text: str, like: Path | None = None) -> None:
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replace_at_once(path, like=like) as stream:
            stream.write(text.encode("utf-8", "surrogateescape"))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = "Make the inventory's folder writable and free some space there, or name another in gpulab_locks."
        raise GpulabError(f"Could not write the lock {path}: {error.strerror}.", fix) from None
