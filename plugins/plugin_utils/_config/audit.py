"""What the inventory says about audits."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .values import Values

# The role hands these to its last task, since they concern the run and not a host.
_OF_THE_RUN = ("html", "csv", "json", "save", "driver")


@dataclass(frozen=True)
class AuditConfig:
    paths: tuple[str, ...] = ()  # where to look for environments; empty for the usual places


def read_audit(values: Values) -> AuditConfig:
    for name in _OF_THE_RUN:
        values.raw(f"gpulab_audit_{name}")
    # One text may give several, but a folder's name may have a comma or a space too.
    apart = r"(?:\s*[,;]\s*|\s+)(?=/|~/|[A-Za-z]:[\\/])"
    paths = tuple(path for text in values.texts("gpulab_audit_paths") for path in re.split(apart, text))
    for path in paths:
        if not re.match(r"[/~]|[A-Za-z]:[\\/]", path):
            fix = "Write absolute paths on the host, as in `gpulab_audit_paths: [/home/*, /data/envs]`."
            raise values.error("gpulab_audit_paths", f"has {path!r}", fix)
    return AuditConfig(paths)
