"""Reading and writing files of facts."""

from __future__ import annotations

import marshal
import os
import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

from .base import Document, Entry

FORMAT = "1"
DATA = Path(__file__).parent / "data"


def read(path: Path) -> Document:
    from .notation import parse  # PyYAML is slow to import, and `remembered` seldom needs it

    return parse(path.read_bytes())


def remembered(path: Path) -> Document:
    """Read a file, and cache the result where Python keeps bytecode. The cache is trusted as bytecode is.

    The copy holds the text that it was made from, so it cannot go stale.
    """
    text, copy = path.read_bytes(), Path(cache_from_source(str(path))).with_suffix(".facts")
    with suppress(OSError, EOFError, ValueError, TypeError):
        origin, kept = marshal.loads(copy.read_bytes())
        if origin == text:
            return dict(kept)
    from .notation import parse

    document = parse(text)
    if not sys.dont_write_bytecode:
        with suppress(OSError):
            copy.parent.mkdir(parents=True, exist_ok=True)
            draft = copy.with_suffix(f".{os.getpid()}")
            draft.write_bytes(marshal.dumps((text, document)))
            draft.replace(copy)
    return document


def dump(document: Document) -> str:
    """Write a document with one entry on each line, for small diffs. `dump(read(path))` is the file itself."""
    from .notation import inline

    lines = ["---"]
    for key, value in document.items():
        if isinstance(value, list):
            lines += [f"{key}:", *(f"  - {inline(entry)}" for entry in value)]
        elif isinstance(value, dict):
            lines += [f"{key}:", *(f"  {name}: {inline(entry)}" for name, entry in value.items())]
        else:
            lines.append(inline({key: value})[1:-1])
    return "\n".join(lines) + "\n"


def cite(document: Document, citation: str, checked: str) -> str:
    """Return the id of a source in this document, and add the source if it is new."""
    sources = document.setdefault("sources", {})
    source = {"cite": citation, "checked": checked}
    for name, known in sources.items():
        if known == source:
            return str(name)
    name = next(f"s{number}" for number in range(1, len(sources) + 2) if f"s{number}" not in sources)
    sources[name] = source
    return name


def entries(document: Document, table: str) -> list[Entry]:
    """Return a table's entries, with each source id replaced by its citation."""
    sources = document.get("sources") or {}
    resolved: dict[str, Entry] = {}
    for ids in {entry.get("source", "") for entry in document.get(table) or ()}:
        cited = [sources[name] for name in ids.split() if name in sources]
        if cited and len(cited) == len(ids.split()):
            resolved[ids] = {
                "source": "; ".join(source["cite"] for source in cited),
                "checked": max(source["checked"] for source in cited),
            }
    return [entry | resolved.get(entry.get("source", ""), {}) for entry in document.get(table) or ()]
