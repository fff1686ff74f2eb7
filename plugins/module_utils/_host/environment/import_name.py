"""The name by which an installed package is imported, which need not be its own. It runs on Python 2.7 too."""

import io
import json
import os
import re
from collections import Counter

MYPY = False
if MYPY:
    from typing import List, Optional, Sequence  # noqa: F401

_MODULE = re.compile(r"((?:[A-Za-z_]\w*/)*[A-Za-z_]\w*)(?:\.[\w-]+)?\.(?:py|so|pyd)$")
_EXTENSION = re.compile(r"((?:[A-Za-z_]\w*/)+[A-Za-z]\w*)\.(?:cp[\w-]+|abi3)\.(?:so|pyd)$")
# Some packages install these by mistake.
_STRAY = ("test", "tests", "testing", "doc", "docs", "example", "examples", "benchmarks", "scripts", "setup")


def of(sites, name):
    # type: (Sequence[str], str) -> Optional[str]
    """Return a package's module, or None: `paddle` for paddlepaddle, whose record may be paddlepaddle_gpu's."""
    name, files = _plain(name), []
    for folder in filter(os.path.isdir, sites):
        entries = os.listdir(folder)
        if name + ".py" in entries or os.path.isfile(os.path.join(folder, name, "__init__.py")):
            return name
        for entry in entries:
            if entry.endswith(".dist-info") and _plain(entry.split("-")[0]) in (name, name + "_gpu"):
                files += [line.rsplit(",", 2)[0] for line in _read(os.path.join(folder, entry, "RECORD")).splitlines()]
                editable = os.path.join(folder, entry, "gpulab-editable.txt")  # lists those in the project's folder
                files = _read(editable).splitlines() or files if os.path.exists(editable) else files
    return _main_module(files, name)


def of_conda(root, name):
    # type: (str, str) -> Optional[str]
    for record in os.listdir(os.path.join(root, "conda-meta")):
        if record.endswith(".json") and record.rsplit("-", 2)[0] == name:
            files = json.loads(_read(os.path.join(root, "conda-meta", record))).get("files", ())
            return _main_module(
                [each.replace("\\", "/").partition("site-packages/")[2] for each in files], _plain(name)
            )
    return None


def _main_module(files, name):
    # type: (Sequence[str], str) -> Optional[str]
    modules = {found.group(1) for found in map(_MODULE.match, files) if found}
    for dotted in sorted(re.sub("/__init__$", "", module).replace("/", ".") for module in modules):
        if _plain(dotted) == name and not _is_private(dotted):
            return str(dotted)
    counts = Counter()  # type: Counter[str]
    for parts in (module.split("/") for module in modules):
        # Importing a namespace, such as `google`, proves nothing: the first real package below it counts.
        depth = next((n for n in range(1, len(parts)) if "/".join(parts[:n] + ["__init__"]) in modules), len(parts))
        if parts[0] not in _STRAY and (depth < len(parts) or depth == 1):
            counts[".".join(parts[:depth])] += 1
    if not counts:  # an extension in a namespace; its tag tells it from a plain library
        counts.update(found.group(1).replace("/", ".") for found in map(_EXTENSION.match, files) if found)

    def merit(module):
        # type: (str) -> object
        return not _is_private(module), name.startswith(_plain(module)), counts[module]

    return str(max(sorted(counts), key=merit)) if counts else None  # type: ignore[arg-type]


def _is_private(module):
    # type: (str) -> bool
    return module.startswith("_") or "._" in module


def _plain(name):
    # type: (str) -> str
    return re.sub(r"[-_.]+", "_", name).lower()


def _read(path):
    # type: (str) -> str
    with io.open(path, encoding="utf-8", errors="replace") as stream:
        return stream.read()
