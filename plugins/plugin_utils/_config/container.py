"""What the inventory says about environments in containers."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from .declarations import EnvironmentKeys, Variables
from .setting import Setting
from .values import Values

Use = Literal["auto", "true", "false"]
FLAVORS = ("runtime", "devel")

_REGISTRY = r"[A-Za-z0-9][A-Za-z0-9.-]*(:\d+)?"
_PATH = r"[a-z0-9]+([._-]+[a-z0-9]+)*"
_IMAGE = re.compile(rf"({_REGISTRY}/)?{_PATH}(/{_PATH})*(:\w[\w.-]{{0,127}})?(@sha256:[0-9a-f]{{64}})?", re.ASCII)


@dataclass(frozen=True)
class ContainerConfig:
    registry: str | None = None  # HOST[:PORT][/PATH], in place of Docker Hub
    archive: str | None = None  # what `docker save` wrote: a path on the controller, or a URL
    checksum: str | None = None
    share: bool = True


def read_containers(values: Values) -> ContainerConfig:
    registry = Variables.container_registry.read(values)
    registry = registry and re.sub(r"^https?://", "", registry).rstrip("/")
    if registry and not re.fullmatch(rf"{_REGISTRY}(/{_PATH})*", registry):  # not shown: it may hold a password
        fix = "Write HOST, HOST:PORT or HOST/PROJECT. If it needs a password, run `docker login` on the hosts."
        raise Variables.container_registry.error(values, "is not a registry's address", fix)
    if registry and not is_registry(registry.split("/")[0]):
        problem = f"is {registry!r}, which Docker would read as a user name on Docker Hub"
        raise Variables.container_registry.error(values, problem, "Add its domain, or its port, as in `mirror:443`.")
    archive, _, checksum = (Variables.container_archive.read(values) or "").partition("#sha256=")
    checksum = checksum.lower()
    if (checksum or "://" in archive) and not re.fullmatch(r"[0-9a-f]{64}", checksum):
        fix = "End it with `#sha256=HEX`, as `sha256sum` prints it."
        raise Variables.container_archive.error(values, "lacks its checksum", fix)
    return ContainerConfig(registry, archive or None, checksum or None, Variables.container_share.read(values))


def is_registry(word: str) -> bool:
    """Whether Docker reads this first part of an image's name as a registry."""
    return "." in word or ":" in word or word == "localhost"


def read_use(values: Values, key: Setting) -> Use:
    automatic = str(key.raw(values)).strip().lower() == "auto"
    return "auto" if automatic else "true" if values.flag(key.name) else "false"


def read_container_keys(values: Values) -> tuple[Use, str | None]:
    """Read an environment's `container` and `container_base`."""
    if re.search("[:/]", str(given := EnvironmentKeys.container.raw(values))):
        fix = "Write `container: true`, and name the image in `container_base`."
        raise values.error("container", f"is {given!r}", fix)
    use = read_use(values, EnvironmentKeys.container)
    base = EnvironmentKeys.container_base.read(values)
    if base and base.lower() in ("auto", *FLAVORS):
        base = base.lower()
    if base and use == "false":
        raise values.error("container_base", "has no effect with `container: false`", "Remove one of the two.")
    if base and not _IMAGE.fullmatch(base):
        fix = "Write `runtime`, `devel`, or an image's name, such as `ubuntu:22.04`."
        raise values.error("container_base", f"is {base!r}, which is not an image's name", fix)
    if base and base not in ("auto", *FLAVORS) and not re.search("[:@]", base.rpartition("/")[2]):
        fix = "Write `runtime`, `devel`, or a name with its tag, such as `ubuntu:22.04`."
        raise values.error("container_base", f"is {base!r}, which has no tag", fix)
    return use, None if base == "auto" else base
