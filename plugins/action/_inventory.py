"""Asks Ansible what it made of the inventory, so that `left_out` can name what it skipped."""

from __future__ import annotations

import os
from typing import Any

from ansible import constants
from ansible.inventory.manager import IGNORED
from ansible.utils.display import Display
from ansible.utils.path import unfrackpath

from ..plugin_utils._core.findings import printable
from ..plugin_utils._core.run_state import RunState


def examine_once(state: RunState, hostvars: Any, growing: bool) -> None:
    """Raise InputError if a part of the inventory is left out. After one success, the run's other tasks skip this."""
    # No variable tells which files were parsed, so this takes the inventory that Ansible keeps behind `hostvars`.
    if not state.read("inventory examined") and (inventory := getattr(hostvars, "_inventory", None)):
        for warning in examine(inventory, growing):
            Display().warning(printable(warning))
        state.write("inventory examined", True)


def examine(inventory: Any, growing: bool = False) -> list[str]:
    from ..plugin_utils._config.inventory.left_out import Parsed, refuse_left_out

    given = [str(source) for source in inventory._sources if source and "," not in source]
    parsed = Parsed(
        sources=[
            unfrackpath(each, follow=False) for each in given if each != "/etc/ansible/hosts" or os.path.exists(each)
        ],
        files=set(filter(None, inventory._inventory.processed_sources)),
        groups=set(inventory.groups),
        hosts=set(inventory.hosts),
        ignores=lambda name: bool(IGNORED.search(os.fsencode(name))),
        extensions=constants.YAML_FILENAME_EXTENSIONS,
    )
    return refuse_left_out(parsed, growing)
