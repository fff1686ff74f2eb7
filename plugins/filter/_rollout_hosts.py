"""Hands the hosts from one play of playbooks/rollout.yml to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ansible import constants

from ..plugin_utils._core.run_state import RunState

DOCUMENTATION = """
name: _rollout_hosts
short_description: Private to the collection's playbooks
description: Gives what the earlier plays of this run have found.
options:
  _input: {description: The names of all hosts., type: list, required: true}
  what:
    description: The hosts that were planned, those of the waves in their order, or the size of each wave.
    type: str
    choices: [planned, waves, sizes]
    required: true
"""


def rollout_hosts(names: Iterable[str], what: str) -> list[Any]:
    state = RunState(Path(constants.DEFAULT_LOCAL_TMP))
    if what == "planned":
        return [name for name in names if state.read(f"planned {name}")] or ["!all"]
    waves = state.read("waves") or [["!all"]]
    return [name for wave in waves for name in wave] if what == "waves" else list(map(len, waves))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., list[Any]]]:
        return {"_rollout_hosts": rollout_hosts}
