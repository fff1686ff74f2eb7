"""Each job of a rollout, by the name that its playbook gives."""

from .jobs import Apply, Gather, Job, MakeLocks, Rollback
from .prune import Prune
from .uninstall import Uninstall

JOBS: dict[str, type[Job]] = {
    "apply": Apply,
    "lock": MakeLocks,
    "rollback": Rollback,
    "prune": Prune,
    "bundle": Gather,
    "uninstall": Uninstall,
}
