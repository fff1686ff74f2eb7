"""Docker on Windows, which gpulab leaves to WSL2."""

from __future__ import annotations

from ..._core.findings import Code, Finding
from ..step import Part
from .system import DockerPlan, DockerSystem


class WindowsDocker(DockerSystem):
    supported = False

    def plan(self) -> DockerPlan:
        message = "gpulab does not install Docker on Windows itself."
        fix = "For Windows' GPUs in containers, add the machine's WSL2 distribution to the inventory."
        return DockerPlan(Part(findings=[Finding(Code.OS_UNSUPPORTED, "warning", message, fix, "the probe")]))
