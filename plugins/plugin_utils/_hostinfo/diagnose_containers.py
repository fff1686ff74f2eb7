"""Findings about what gives containers their GPUs."""

from __future__ import annotations

from collections.abc import Iterator
from shlex import quote

from .._core.findings import About, Code, Finding, Subject
from .host import Host


def container_findings(host: Host) -> Iterator[Finding]:
    # While the driver does not answer, that is the fault, and no specification can be generated.
    for spec in host.containers.cdi_in_force if host.driver.works else ():
        if spec.gone:
            yield Finding(
                Code.CONTAINER_RUNTIME_MISSING,
                "warning",
                f"{spec.path} names {spec.gone[0]}, which is gone, so containers that ask for nvidia.com/gpu fail.",
                f"Write `gpulab_docker: true`, or run: sudo nvidia-ctk cdi generate --output={quote(spec.path)}",
                "the CDI specifications",
                Subject(About.SERVICE, spec.path),
            )
