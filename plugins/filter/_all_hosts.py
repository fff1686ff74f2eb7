"""The playbooks' host pattern. It is evaluated before any task, and also when Ansible has found no host."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence

from ansible import context
from ansible.errors import AnsibleError

from ..plugin_utils._config.inventory.files import refuse_misread
from ..plugin_utils._config.requirements import require_libraries
from ..plugin_utils._core.findings import InputError

DOCUMENTATION = """
name: _all_hosts
short_description: Private to the collection's playbooks
description:
  - Gives the pattern C(all).
  - It fails if the controller lacks a library, if Ansible would misread an inventory file, or if it found no host.
options:
  _input: {description: The inventory's sources., type: list, required: true}
  groups: {description: The variable of that name., type: dict}
"""
_RUNS_NO_TASK = ("syntax", "listhosts", "listtasks", "listtags")  # these options need no library


def all_hosts(sources: Iterable[str], groups: Mapping[str, Sequence[str]] | None = None) -> str:
    sources = list(map(str, sources))
    try:
        if not any(map(context.CLIARGS.get, _RUNS_NO_TASK)):
            require_libraries()
        refuse_misread(sources, map(str, [*groups, *groups["all"]]) if groups else ())
    except InputError as error:
        raise AnsibleError(str(error)) from None
    if groups is not None and not groups.get("all") and (found := list(filter(os.path.exists, sources))):
        # No task would run that could name a file, and the playbook would succeed.
        raise AnsibleError(f"Ansible found no host in {', '.join(found)}.\nFix: Correct what it warns about.")
    return "all"


class FilterModule:
    def filters(self) -> dict[str, Callable[..., str]]:
        return {"_all_hosts": all_hosts}
