"""Real Linux hosts for tests: systemd, sshd and apt, with no route out. See tests/hosts/README.md."""

from .host import Host
from .lab import Lab
from .serve import serve
from .spec import HostSpec
from .system import LabError, missing_requirement

__all__ = ["Host", "HostSpec", "Lab", "LabError", "missing_requirement", "serve"]
