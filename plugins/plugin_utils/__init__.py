"""The controller's code. docs/architecture.md describes its layers."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, ModuleSpec, SourceFileLoader

_PRIVATE = (f"{__name__}.", f"{__name__.rpartition('.')[0]}.module_utils._host.")


class _WithBytecode:
    """Lets Python load this collection's private packages in its usual way.

    Ansible's loader keeps no bytecode. It would compile some hundred files in every run, and some again in each fork.
    """

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not (path and name.startswith(_PRIVATE)):
            return None
        return FileFinder(next(iter(path)), (SourceFileLoader, SOURCE_SUFFIXES)).find_spec(name)


sys.meta_path.insert(0, _WithBytecode())
