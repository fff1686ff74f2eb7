"""What gpulab has done for Docker: its engine, NVIDIA's runtime, the CDI units, and the group's members."""

import contextlib
import grp
import json
import os
import re
import shutil
from functools import partial
from typing import Any, Dict, List, Optional, Sequence

from ..container import docker, docker_bridges, docker_cdi, docker_settings, images
from ..lib.base import HostError, Ran, must, read_json, read_text, run
from ..lib.paths import below
from ..packages.apt_undo import ENVIRONMENT
from .packages import ENGINE, RUNTIME, Packages
from .sweep import Sweep, delete, drop_if_empty

_DATA = "/var/lib/docker"
_CONTAINERD = "/var/lib/containerd"
_TOOLKIT_BASE = "nvidia-container-toolkit-base"
_ENABLED = "/etc/systemd/system/multi-user.target.wants/" + docker_cdi.UNIT


class Containers:
    def __init__(self, packages: Packages, records: List[Dict[str, str]], going: Sequence[str]) -> None:
        """`records` are of the machine's journal, and `going` the images that go with the environments."""
        self.packages, self.records = packages, records
        self.own_engine = ENGINE[0] in packages.own
        self.runs = not _run("systemctl", "is-active", "--quiet", "docker.service").status
        self.data = self._data_folder()
        # A purge of Docker empties the usual folder, also after its data has been given another.
        folders = sorted({os.path.realpath(self.data), os.path.realpath(_DATA)})
        self.containers = [path for each in folders for path in below(each, "containers", "*", "hostconfig.json")]
        self.volumes = [path for each in folders for path in below(each, "volumes", "*", "_data")]
        self.images = self._images(going)
        self.in_use, self.gpus_in_use = self._why_in_use(), self._why_gpus_in_use()
        self.stays = False

    def sweep_settings(self, found: Sweep) -> None:
        """Remove the settings. That comes before the packages, so that nothing calls a program that is gone."""
        packages = self.packages
        if self.own_engine and self.in_use:
            found.keep("Docker", self.in_use, "When nobody needs that, remove it and run `gpulab uninstall` again.")
            packages.keep(ENGINE, "")
            self.stays = True
        own_files = [path for path, text in _own_files().items() if text]
        if not self.gpus_in_use:
            self._runtime(found)
            for path in own_files:
                found.remove("delete " + path, partial(_delete_setting, path))
        elif own_files or packages.came_for(RUNTIME) or self._without_runtime() is not None:
            found.keep("NVIDIA's runtime for containers, with its settings", self.gpus_in_use)
            packages.keep(RUNTIME, "")
            self.stays = True
        for path in (path for path, text in _own_files().items() if not text):
            found.keep(path, "someone has edited it", "Delete it yourself when nobody needs it.")
        self._members(found)

    def sweep_data(self, found: Sweep) -> None:
        """Remove what is left after the packages."""
        staying = self.packages.staying()
        if _TOOLKIT_BASE in self.packages.own and _TOOLKIT_BASE not in staying:
            # Its package enables these, and may leave them.
            links = below("/etc/systemd/system", "*.wants", "nvidia-cdi-refresh.*")
            if links:
                found.remove(
                    "disable nvidia-cdi-refresh", lambda: list(map(delete, [docker_cdi.SPECIFICATION] + links))
                )
        program = shutil.which("dockerd", path=ENVIRONMENT["PATH"])
        if ENGINE[0] in staying or (program and ENGINE[0] not in self.packages.going):
            if os.path.exists(docker_bridges.DROP_IN):
                fix = "Delete it when Docker is gone."
                found.keep(docker_bridges.DROP_IN, "without it, Docker would cut off this host's bridges", fix)
            return
        if (read_text(docker_bridges.DROP_IN) or "").startswith(docker_bridges.HEAD):
            found.remove("delete " + docker_bridges.DROP_IN, partial(_delete_setting, docker_bridges.DROP_IN))
        if self.own_engine and not self.in_use:
            own_containerd = "containerd" in self.packages.own and "containerd" not in staying
            for folder in [_DATA, _CONTAINERD] if own_containerd else [_DATA]:
                if os.path.isdir(folder) and os.listdir(folder):
                    found.remove("delete {}, which holds nobody's data".format(folder), partial(delete, folder))
            if not found.dry:
                drop_if_empty("/opt/containerd/bin", "/opt/containerd/lib", "/opt/containerd", "/etc/docker")

    def _data_folder(self) -> str:
        if self.runs:
            return must(docker.DOCKER + ["info", "--format={{.DockerRootDir}}"], "ask Docker", timeout=60).strip()
        return str(_settings().get("data-root") or _settings().get("graph") or _DATA)

    def _images(self, going: Sequence[str]) -> List[str]:
        if self.runs:
            shape = "--format={{.Repository}}:{{.Tag}} {{.ID}}"
            rows = must(docker.DOCKER + ["images", "--no-trunc", shape], "list the images", timeout=60).splitlines()
            pairs = (row.split(" ") for row in rows)
            return [key[:19] if "<none>" in name else name for name, key in pairs if not {name, key} & set(going)]
        listed = below(self.data, "image", "*", "imagedb", "content", "sha256", "*")
        listed += below(_CONTAINERD, "io.containerd.content.v1.content", "blobs", "sha256", "*")
        return ["sha256:" + os.path.basename(path)[:12] for path in listed]

    def _why_in_use(self) -> Optional[str]:
        counts = (("container", self.containers), ("volume", self.volumes))
        parts = ["{} {}{}".format(len(found), kind, "s" if found[1:] else "") for kind, found in counts if found]
        parts += ["the image{} {}".format("s" if self.images[1:] else "", _some(self.images))] if self.images else []
        parts += ["a swarm's state"] if below(self.data, "swarm", "*") else []
        spaces = set(_run("ctr", "namespaces", "list", "--quiet").out.split()) if self.own_engine else set()
        spaces = {name for name in spaces if not re.match(r"(plugins\.)?moby", name)}
        parts += ["a containerd that also serves " + _some(sorted(spaces))] if spaces else []
        return "it has " + ", ".join(parts) if parts else None

    def _why_gpus_in_use(self) -> Optional[str]:
        for path in self.containers:
            settings = read_json(path) or {}
            if settings.get("Runtime") == docker_settings.RUNTIME or settings.get("DeviceRequests"):
                name = (read_json(os.path.join(os.path.dirname(path), "config.v2.json")) or {}).get("Name", "")
                return "the container {} uses it".format(name.lstrip("/"))
        for home in ["/var/lib"] + below("/home", "*", ".local", "share"):
            for path in below(home, "containers", "storage", "*-containers", "*", "userdata", "config.json"):
                if os.path.isfile(path) and re.search(r"nvidia\.com/gpu|nvidia-c(di|tk)", read_text(path) or ""):
                    return "a container of Podman uses it ({})".format(os.path.dirname(os.path.dirname(path)))
        own = [name for name in self.images if name.startswith(images.REPOSITORY)]
        if own:
            return "an environment in the image {} uses it".format(own[0])
        if _settings().get("default-runtime") == docker_settings.RUNTIME:
            return "someone has made it Docker's default runtime"
        others = (
            ["/etc/containerd/config.toml"] + below("/etc/containerd", "conf.d", "*") + below("/etc/crio", "*", "*")
        )
        return next((path + " names it" for path in others if "nvidia-container" in (read_text(path) or "")), None)

    def _without_runtime(self) -> Optional[bytes]:
        """Return daemon.json without the runtime that gpulab added: empty for no file, and None if it added none."""
        settings, before = _settings(), docker_settings.content(docker_settings.BACKUP)
        if (settings.get("runtimes") or {}).get(docker_settings.RUNTIME) != docker_settings.ENTRY:
            return None
        earlier = _settings(docker_settings.BACKUP)
        lacked = before is not None and docker_settings.RUNTIME not in (earlier.get("runtimes") or {})
        if not lacked and not any("docker_runtime" in record for record in self.records):
            return None
        if lacked and json.loads((docker_settings.with_runtime(before, "") or b"").decode()) == settings:
            return before or b"{}\n"
        del settings["runtimes"][docker_settings.RUNTIME]
        if not settings["runtimes"]:
            del settings["runtimes"]
        return (json.dumps(settings, indent=4) + "\n").encode("ascii") if settings else b""

    def _runtime(self, found: Sweep) -> None:
        """Remove the runtime from daemon.json. Docker is not reloaded, so it lists the runtime until its next start."""
        text, path = self._without_runtime(), docker.settings_path()
        if text is not None:
            found.remove("take NVIDIA's runtime out of " + path, partial(docker_settings.replace, path, text or None))

    def _members(self, found: Sweep) -> None:
        admitted = {user for record in self.records for user in record.get("docker_users", "").split()}
        members = []  # type: List[str]
        with contextlib.suppress(KeyError):
            members = grp.getgrnam("docker").gr_mem
        for user in sorted(admitted & set(members)):
            if self.containers or self.volumes or self.stays:
                found.keep("{}'s place in the group docker".format(user), "Docker is in use")
                self.stays = True
            else:
                command = ["gpasswd", "--delete", user, "docker"]
                doing = "take {} out of the group docker".format(user)
                found.remove(doing, partial(must, command, doing, env=ENVIRONMENT))


def _own_files() -> Dict[str, bool]:
    """Return gpulab's files that exist, and whether each is still as gpulab wrote it."""
    texts = {path: read_text(path) for path in docker_cdi.files(old_schema=False)}
    found = {path: not docker_cdi.is_someones(path, text) for path, text in texts.items() if text is not None}
    if (read_text(docker.WRAPPER) or "").startswith("#!/bin/sh\n# Written by gpulab."):
        found[docker.WRAPPER] = read_text(docker.WRAPPER) == docker.WRAPPER_TEXT
    return found


def _delete_setting(path: str) -> None:
    if os.path.basename(path) == docker_cdi.UNIT:
        delete(_ENABLED)
        if not below("/etc/systemd/system", "*.wants", "nvidia-cdi-refresh.*"):
            delete(docker_cdi.SPECIFICATION)
    delete(path)
    if path.endswith(".conf"):
        drop_if_empty(os.path.dirname(path))


def _settings(path: str = "") -> Dict[str, Any]:
    path = path or docker.settings_path()
    try:
        return docker_settings.parse(docker_settings.content(path), path)
    except HostError:
        return {}


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (" and {} more".format(len(names) - 3) if names[3:] else "")


def _run(*command: str) -> Ran:
    return run(command, timeout=60, env=ENVIRONMENT)
