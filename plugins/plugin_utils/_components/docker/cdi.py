"""The CDI specification, by which Podman and a recent Docker find the GPUs.

It names the driver's files by version and its devices by number, so it is generated at each boot and whenever the
driver's steps load a module. It goes where NVIDIA's own service puts it, which toolkits before 1.18 lack.
"""

from __future__ import annotations

from ....module_utils._host.container import docker, docker_cdi
from ....module_utils._host.container.docker_cdi import SPECIFICATION, UNIT
from ..._core.findings import Code, Finding
from ..._hostinfo.parse_system import version_key
from ..._remote.calls import Remote
from .work import Work

_NEW_SCHEMA = "0.7"


def wanted(work: Work) -> bool:
    """Only where an engine reads it: a host with none may have a driver that is too old for the generator."""
    versions = work.versions()
    others = [
        spec for spec in work.host.containers.cdi if spec.path != SPECIFICATION and not spec.path.startswith("/etc/")
    ]
    if others or not work.toolkit_has_cdi(versions["toolkit"]):  # a second one beside it would void both
        return False
    return bool(versions["podman"]) or not work.host.docker or work.has("docker", "cdi", versions["docker"])


def outdated(work: Work) -> str | None:
    spec = next((spec for spec in work.host.containers.cdi if spec.path == SPECIFICATION), None)
    if spec is None:
        return "none"
    if spec.gone:
        return f"it names {spec.gone[0]}, which is gone"
    if (reader := _old_reader(work)) and version_key(spec.version) >= version_key(_NEW_SCHEMA):
        return f"of version {spec.version}, which {reader} cannot read"
    if not any(path in work.host.files for path in docker_cdi.files(old_schema=False)):
        return None  # it works, and is someone else's or that of NVIDIA's service
    written = all(work.host.files.get(path) == text for path, text in _files(work).items())
    return None if written else "not kept in step by gpulab"


def generate(remote: Remote, work: Work) -> list[Finding]:
    """Docker's runtime does without it, so a failure keeps nothing else from being set up."""
    if not wanted(work):  # a Docker that this run installed has only now told its version
        return []
    said = remote.as_root().call(docker.write_cdi, files=[list(pair) for pair in _files(work).items()])
    if said is None:
        return []
    fix = "Run `sudo nvidia-ctk --debug cdi generate` on the host to see why. The next run tries again."
    message = f"The CDI specification could not be generated:\n{said}"
    return [Finding(Code.CONTAINER_RUNTIME_MISSING, "warning", message, fix, UNIT)]


def _old_reader(work: Work) -> str | None:
    """An engine that reads CDI, but not its newest schema."""
    for engine in ("podman", "docker"):
        version = work.versions()[engine]
        if version and work.has(engine, "cdi", version) and not work.has(engine, f"cdi-{_NEW_SCHEMA}", version):
            return f"{engine.capitalize()} {version}"
    return None


def _files(work: Work) -> dict[str, str]:
    """Without those that someone has written or edited, which stay as they are."""
    wanted = docker_cdi.files(old_schema=bool(_old_reader(work)))
    return {path: text for path, text in wanted.items() if not docker_cdi.is_someones(path, work.host.files.get(path))}
