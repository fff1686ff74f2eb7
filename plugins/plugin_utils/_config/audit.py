"""What the inventory says about audits."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .declarations import Variables
from .values import Values


@dataclass(frozen=True)
class AuditConfig:
    paths: tuple[str, ...] = ()  # where to look for environments; empty for the usual places


def read_audit(values: Values) -> AuditConfig:
    # One text may give several, but a folder's name may have a comma or a space too.
    apart = r"(?:\s*[,;]\s*|\s+)(?=/|~/|[A-Za-z]:[\\/])"
    paths = tuple(path for text in Variables.audit_paths.read(values) for path in re.split(apart, text))
    for path in paths:
        if not re.match(r"[/~]|[A-Za-z]:[\\/]", path):
            fix = "Write absolute paths on the host, as in `gpulab_audit_paths: [/home/*, /data/envs]`."
            raise Variables.audit_paths.error(values, f"has {path!r}", fix)
    return AuditConfig(paths)
