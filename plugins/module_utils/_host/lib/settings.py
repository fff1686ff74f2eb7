"""A marked block of gpulab's in a text file. The rest of the file is kept byte for byte."""

import os
import re
from typing import Optional, Pattern, Sequence

from .base import HostError, write_text
from .layout import open_to_others
from .systems import system

# What interactive shells read, also those that are not login shells. gpulab edits them only when it is asked to.
SYSTEM_RC_FILES = ("/etc/bash.bashrc", "/etc/zsh/zshrc")
CONDA_PROGRAM = "/usr/local/bin/conda"  # for all other shells

_BEGIN = "# >>> gpulab {} >>>\n"
_END = "# <<< gpulab {} <<<\n"


def _pattern(label: str) -> Pattern[str]:
    return re.compile(re.escape(_BEGIN.format(label)) + "(.*?)" + re.escape(_END.format(label)), re.DOTALL)


def read_block(text: str, label: str) -> Optional[str]:
    found = _pattern(label).search(text)
    return found.group(1) if found else None


def set_block(path: str, label: str, block: Optional[str], runs: Sequence[str] = ()) -> None:
    """Write the block, or with None take it out, along with a file that held nothing else. It `runs` these."""
    shared = system.is_root() and open_to_others(*runs)
    if shared:
        message = "Root's shells would run {}, but another user can change {}.".format(runs[0], shared)
        raise HostError(message, "Name a conda that only root can write, or take gpulab_conda out.")
    linked = os.path.islink(path)
    empty, mode = ("#!/bin/sh\n", 0o755) if path == CONDA_PROGRAM else ("", 0o644)
    path, text = os.path.realpath(path), empty
    if os.path.exists(path):
        mode = os.stat(path).st_mode & 0o7777
        with open(path, "rb") as stream:
            text = stream.read().decode("utf-8", "surrogateescape")
    marked = "" if block is None else _BEGIN.format(label) + block + _END.format(label)
    text, replaced = _pattern(label).subn(lambda _: marked, text)
    if not replaced and marked:
        text += ("\n" if text and not text.endswith("\n") else "") + marked
    if text != empty or linked:
        write_text(path, text, mode)
    elif replaced:
        os.unlink(path)
