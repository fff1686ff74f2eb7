"""What a host's Python is given for one call: the modules of `_host` that the operation uses, and its arguments."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

BOOTSTRAP = (
    "import json,sys,zlib;i=sys.stdin.buffer;s=json.loads(zlib.decompress(i.read(int(i.readline()))).decode());"
    "n={'__name__':'entry'};exec(s['entry.py'],n);n['main'](s)"
)
_FOLDER = Path(__file__).parents[2] / "module_utils" / "_host"
_ALWAYS = ("entry", "lib.base", "lib.layout")
# By pattern, since parsing would take as long as the call. A test compares it with the parser.
_IMPORT = re.compile(r"from (\.+)([\w.]*) import (\([^)]*\)|.*)")
_SOURCE_OF = re.compile(r'source_of\(\s*"([\w.]+)"')


def python_request(operation: str, arguments: Mapping[str, Any], environment: Mapping[str, str] | None = None) -> bytes:
    """Return what BOOTSTRAP reads from its standard input.

    The task's `environment` is part of it, so no shell quotes it, sudo cannot drop it and `ps` does not show it.
    """
    request = json.dumps({"operation": operation, "arguments": arguments, "environment": environment or {}})
    return _packed(operation.rpartition(".")[0]) + request.encode() + b"\n"


def sources(module: str) -> dict[str, str]:
    """Return the files of a module and of all that it imports, also inside a function or through `source_of`."""
    found: dict[str, str] = {}
    waiting = [*_ALWAYS, module]
    while waiting:
        name = waiting.pop()
        file = _files().get(name)
        if file and file not in found:
            found[file] = (_FOLDER / file).read_text("utf-8")
            waiting += [name.rpartition(".")[0], *_named_in(file, found[file])]
    return found


def _named_in(file: str, text: str) -> Iterator[str]:
    """List the names that a file imports. Not all of them are modules."""
    yield from _SOURCE_OF.findall(text)
    for dots, module, names in _IMPORT.findall(text):
        package = [*file.split("/")[: -len(dots)], *filter(None, [module])]
        yield ".".join(package)
        yield from (".".join([*package, name]) for name in re.findall(r"\w+", names))


@cache
def _files() -> dict[str, str]:
    paths = (path.relative_to(_FOLDER) for path in _FOLDER.rglob("*.py"))
    return {
        ".".join(path.with_suffix("").parts).removesuffix("__init__").rstrip("."): path.as_posix() for path in paths
    }


@cache
def _packed(module: str) -> bytes:
    packed = zlib.compress(json.dumps(sources(module)).encode(), 3)
    return b"%d\n%s" % (len(packed), packed)
