"""What Docker's steps do when they run."""

from __future__ import annotations

from dataclasses import dataclass

from ....module_utils._host.container import docker, docker_bridges, docker_proof, docker_settings
from ....module_utils._host.probe import probe
from ... import _hostinfo
from ..._core.findings import Code, Finding, GpulabError
from ..._facts import ContainerFeature, ContainerPackaging, Facts
from ..._hostinfo.host import Host
from ..._hostinfo.parse_system import version_key
from ..._remote.calls import Remote
from ..._systems.debian.repositories import driver_patterns, repository
from ..._systems.debian.session import Apt
from ..._systems.packages import Change, Repository, matches, upstream_version

# Unlike --gpus, these work as soon as the daemon has been reloaded, and on any release of Docker.
RUNTIME_ARGS = (
    "--runtime=nvidia",
    "--env=NVIDIA_VISIBLE_DEVICES=all",
    "--env=NVIDIA_DRIVER_CAPABILITIES=compute,utility",
)
# Upgrading one of these restarts a daemon that containers depend on.
_ENGINES = ("docker*", "containerd*", "moby-*")


def late_flag(may_restart: bool) -> Finding:
    return Finding(
        Code.CONTAINER_RUNTIME_MISSING,
        "warning",
        "`docker run --gpus` works only from Docker's next start. `--runtime=nvidia` and `nvidia-docker` work now.",
        "Run again when no container is running."
        if may_restart
        else "Write `gpulab_docker_restart: true`, which restarts Docker when no container is running.",
        "dockerd looks for NVIDIA's hook only when it starts",
    )


@dataclass
class Work:
    host: Host
    facts: Facts
    driver: str | None  # the version that the host will have
    gpus: bool  # whether containers are to get any

    @property
    def lacks_toolkit(self) -> bool:
        return self.gpus and not (self.host.containers.runtime and self.host.containers.hook)

    def has(self, program: str, feature: str, version: str | None) -> bool:
        rows = self.facts.rows(ContainerFeature)
        since = next(row.since for row in rows if (row.program, row.feature) == (program, feature))
        return version is not None and version_key(version) >= version_key(since)

    def has_flag(self) -> bool:
        return self.has("docker", "gpus", self.versions()["docker"])

    def versions(self) -> dict[str, str | None]:
        """What a proof holds for. Podman counts only where it can be given a GPU."""
        host = self.host
        package = host.package("nvidia-container-toolkit")
        toolkit = upstream_version(package.version) if package else None
        cdi = self.has("podman", "cdi", host.containers.podman) and self.toolkit_has_cdi(toolkit)
        return {
            "driver": self.driver,
            "docker": host.docker.version if host.docker else None,
            "toolkit": toolkit,
            "podman": host.containers.podman if cdi else None,
        }

    def toolkit_has_cdi(self, toolkit: str | None) -> bool:
        return self.lacks_toolkit or self.has("toolkit", "cdi", toolkit)

    def sources(self) -> tuple[ContainerPackaging, Repository | None] | None:
        """None where what is missing cannot be had."""
        for row in self.facts.rows(ContainerPackaging):
            if matches(self.host.os.name.removeprefix("wsl2-"), row.systems):
                nvidia = repository(row.repository, self.host, self.facts) if self.lacks_toolkit else None
                return (row, nvidia) if nvidia or not self.lacks_toolkit else None
        return None

    def packages(self) -> tuple[str, ...]:
        sources = self.sources()
        assert sources
        return (() if self.host.docker else sources[0].docker) + (sources[0].toolkit if self.lacks_toolkit else ())

    def brings_wrapper(self) -> bool:
        return "nvidia-docker2" in self.packages()

    def require_driver(self) -> None:
        """The plan counted on the driver's steps, which have not run if this role runs alone."""
        driver = self.host.driver
        if self.gpus and not (driver.works or driver.barred or self.host.reboot_reason):
            fix = "Run the role nvidia_driver first, with `gpulab_driver: auto`."
            finding = Finding(Code.DRIVER_NOT_LOADED, "error", "The driver does not answer.", fix, "nvidia-smi")
            raise GpulabError("Docker was left alone.", "", [finding])

    def install(self, remote: Remote) -> None:
        """In one transaction, so that a new daemon finds NVIDIA's hook when it first starts."""
        sources, host, apt = self.sources(), self.host, Apt(remote)
        assert sources
        row, nvidia = sources
        if nvidia:
            apt.add(nvidia)
        if not host.docker and row.components and not apt.offers(row.docker[0]):
            apt.enable(host.os.id.title(), row.components)
        running = [each.name for each in host.packages if each.installed and matches(each.name, _ENGINES)]
        change = Change("containers with GPUs", self.packages(), forbid=(*driver_patterns(self.facts), *running))
        transaction, kept = apt.resolve(change), None
        try:
            with apt.applying(transaction):
                kept = remote.as_root().call(docker_settings.back_up)
                if not host.docker:  # its package starts it
                    remote.as_root().call(docker_bridges.spare)
                apt.commit(transaction)
        except GpulabError:
            if kept:
                remote.as_root().call(docker_settings.put_back, owner=kept[0], group=kept[1], mode=kept[2])
            raise
        # The later steps go by the versions that have arrived.
        self.host = _hostinfo.read(remote.call(probe.collect, prefix=host.prefix.path, scope="user"))

    def start(self, remote: Remote) -> None:
        remote.as_root().call(docker.start)

    def admit(self, remote: Remote, users: list[str]) -> None:
        remote.as_root().call(docker.admit, users=users)

    def configure(self, remote: Remote) -> None:
        remote.as_root().call(docker.configure)

    def write_wrapper(self, remote: Remote) -> None:
        remote.as_root().call(docker.write_wrapper)

    def restart(self, remote: Remote) -> list[Finding]:
        return [] if remote.as_root().call(docker.restart) else [late_flag(may_restart=True)]

    def prove(self, remote: Remote) -> list[Finding]:
        self.configure(remote)  # the file may name the runtime to a daemon that has not read it yet
        versions = self.versions() | {"driver": self.host.driver.loaded_version}
        answer = remote.as_root().call(
            docker_proof.prove, gpu_args=list(RUNTIME_ARGS), flag=self.has_flag(), versions=versions
        )
        remote.say(f"a container sees {answer['gpus']} GPU{'s' if answer['gpus'] != 1 else ''}")
        if not answer["podman"]:
            return []
        message = f"Docker's containers see the GPUs, but Podman's do not:\n{answer['podman']}"
        fix = "Mend what Podman names; the next run tries it again."
        return [Finding(Code.CONTAINER_RUNTIME_MISSING, "warning", message, fix, "podman run")]
