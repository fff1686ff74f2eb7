"""The toolkits and libraries that must stay, because an environment or a running program loads them."""

import ast
import contextlib
import os
import re
from typing import Sequence

from ..lib import layout
from ..lib.base import read_text
from ..lib.paths import below
from ..lib.systems import system
from .sweep import Needs


def of_environment(where: layout.Layout, name: str) -> Needs:
    """Return what an environment loads. Its start-up hook names the libraries, and its activation the toolkit."""
    paths = []
    for root in (where.generation(name, number) for number in where.numbers(name)):
        for hook in (path for site in system.site_packages(root) for path in below(site, "*gpulab.pth")):
            for literal in re.findall(r"""\bb(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")""", read_text(hook) or ""):
                with contextlib.suppress(ValueError, SyntaxError):
                    paths.append(os.fsdecode(ast.literal_eval(literal)))
        homes = re.findall(r'(?m)^setenv CUDA_HOME "(.*)"$', read_text(os.path.join(root, "modulefile")) or "")
        paths += [re.sub(r"\\(.)", r"\1", home) for home in homes]
    why = "the environment {} needs it".format(where.link(name))
    return {os.path.realpath(path): why for path in paths if os.path.isabs(path) and "\0" not in path}


def of_programs() -> Needs:
    """Return what running programs have loaded. Only root sees the programs of other users."""
    found = {}  # type: Needs
    for process in below("/proc", "[0-9]*"):
        name = (read_text(process + "/comm") or "?").strip()
        why = "{} (process {}) is using it".format(name, os.path.basename(process))
        for path in re.findall(r"(?m) (/.*)$", read_text(process + "/maps") or ""):
            found.setdefault(path, why)
    return found


def of_windows_programs(homes: Sequence[str]) -> Needs:
    """Return the libraries that are loaded. Windows lets nobody write to those."""
    found = {}  # type: Needs
    for path in (path for home in homes for path in below(home, "bin", "*.dll") + below(home, "bin", "x64", "*.dll")):
        try:
            open(path, "r+b").close()
        except PermissionError:
            if os.access(path, os.W_OK):  # it is not merely marked as read-only
                found[os.path.realpath(path)] = "a program is using it, or this user may not change it"
    return found
