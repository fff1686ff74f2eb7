"""The CDI specification, by which Podman and a recent Docker find the GPUs.

It names the driver's files by version and its devices by number, so it is generated at each boot and whenever the
driver's steps load a module. It goes where NVIDIA's own service puts it, which toolkits before 1.18 lack.
"""

from __future__ import annotations

from ....module_utils._host.container import docker_cdi
from ....module_utils._host.container.docker_cdi import SPECIFICATION
from ..._core.versions import numbers
from .setup import DockerSetup

_NEW_SCHEMA = "0.7"


def wanted(setup: DockerSetup) -> bool:
    """Tell whether an engine would read it. A host with none may have a driver that is too old for the generator."""
    versions = setup.versions()
    others = [
        spec for spec in setup.host.containers.cdi if spec.path != SPECIFICATION and not spec.path.startswith("/etc/")
    ]
    if others or not setup.toolkit_has_cdi(versions["toolkit"]):  # a second one beside it would make both invalid
        return False
    return bool(versions["podman"]) or not setup.host.docker or setup.has("docker", "cdi", versions["docker"])


def outdated(setup: DockerSetup) -> str | None:
    """Return what is wrong with the specification, if it must be generated again."""
    spec = next((spec for spec in setup.host.containers.cdi if spec.path == SPECIFICATION), None)
    if spec is None:
        return "none"
    if spec.gone:
        return f"it names {spec.gone[0]}, which is gone"
    if (reader := _old_reader(setup)) and numbers(spec.version) >= numbers(_NEW_SCHEMA):
        return f"of version {spec.version}, which {reader} cannot read"
    if not any(path in setup.host.files for path in docker_cdi.files(old_schema=False)):
        return None  # it works, and is someone else's or that of NVIDIA's service
    written = all(setup.host.files.get(path) == text for path, text in files(setup).items())
    return None if written else "not kept up to date by gpulab"


def _old_reader(setup: DockerSetup) -> str | None:
    """Name an engine that reads CDI, but not its newest schema."""
    for engine in ("podman", "docker"):
        version = setup.versions()[engine]
        if version and setup.has(engine, "cdi", version) and not setup.has(engine, f"cdi-{_NEW_SCHEMA}", version):
            return f"{engine.capitalize()} {version}"
    return None


def files(setup: DockerSetup) -> dict[str, str]:
    """Return the files that keep it up to date, without those that someone else has written or edited."""
    wanted = docker_cdi.files(old_schema=bool(_old_reader(setup)))
    return {path: text for path, text in wanted.items() if not docker_cdi.is_someones(path, setup.host.files.get(path))}
