"""How a host comes by an environment's image. The first to need it builds it, and the others get that one."""

from __future__ import annotations

import base64
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .....module_utils._host.container import images
from .....module_utils._host.lib import layout
from ...._artifacts.cache import CachedFile, digest
from ...._artifacts.lock import Lock, LockRequest
from ...._config.container import is_registry
from ...._core.findings import Code, Finding, GpulabError, InputError
from ...._remote.calls import Remote
from ...generations.builder import GROWTH, Builder
from ..choice import Container

# Where NVIDIA's images keep CUDA and cuDNN.
LIBRARY_DIRS = ("/usr/local/cuda/lib64", "/usr/lib/x86_64-linux-gnu")
# An image may have no Python, so gpulab's installer brings one.
_TOOLS = ("micromamba", "uv", "python=3.12")
# Docker holds the packages twice and the environment three times while it builds.
_ROOM = 2 + 3 * GROWTH
_PIECE = 6 << 20  # of an image, in one answer of a host


def pull_name(base: str, registry: str | None) -> str:
    """Only Docker Hub's images come from the mirror."""
    name = base.removeprefix("docker.io/")
    if not registry or ("/" in name and is_registry(name.split("/")[0])):
        return base
    return f"{registry}/{name if '/' in name else 'library/' + name}"


@dataclass
class Image:
    """Made while planning, which orders the lock of its tools."""

    builder: Builder
    name: str
    container: Container

    def __post_init__(self) -> None:
        config = self.builder.config
        request = LockRequest(layout.IMAGE, {"packages": list(_TOOLS)}, conda_specs=_TOOLS)
        self._tools = self.builder.lock(request, "conda" in config.upgrade)
        if (path := self._local_archive()) and not path.is_file():
            fix = "Give its path on the controller, absolute or from the inventory's folder."
            raise InputError(f"gpulab_container_archive names {path}, which is not a file.", fix)

    def install(
        self,
        remote: Remote,
        lock: Lock,
        identity: str,
        given: Sequence[str],
        finish: Callable[[Mapping[str, Any]], Any],
    ) -> list[Finding]:
        """`finish` makes the generation from a recipe, and verifies it."""
        assert self._tools is not None
        builder, config, artifacts = self.builder, self.builder.config, remote.artifacts
        store, afresh = builder.host.prefix.store, self.name in config.rebuild
        # All downloads come before the first call, which is how a bundle finds them.
        artifacts.gather(self._tools)
        files = artifacts.gather(lock, wish={**lock.wish, "given": given}, base_dir=config.base_dir)
        archive = self._archive(remote)
        current = builder.host.prefix.build(self.name).current
        restore = bool(current and current.lacks_only_image and not afresh)
        image: dict[str, Any] = {"id": identity, "dockerfile": self._dockerfile(lock, identity), "restore": restore}
        here = not afresh and remote.as_root(builder.root).call(images.find, identity=identity)

        def make() -> None:
            if here:
                finish({"image": image})
                return
            remote.as_root(builder.root).call(images.need_room, size=_ROOM * sum(file.size for file in files))
            recipe = {**builder.send(remote, lock, given=given), "image": image | self._sources(remote, lock, archive)}
            remote.say(f"building the image of {self.name} on {self.container.base}, with no network")
            finish(recipe)

        saved = None
        if config.containers.share:
            # Another inventory may mean another image by the same name, and need not trust this one's hosts.
            key = f"image {identity} {config.base_dir} {config.containers.registry} {archive and archive.sha256}"
            made_in_this_run = builder.lock_store.run_dir / f"gpulab-image-{identity}"
            with artifacts.cache.only_one(key):
                saved = artifacts.cache.recall(key) if not afresh or made_in_this_run.exists() else None
                if saved is None:
                    make()
                    if not (findings := self._keep(remote, key, identity)):
                        made_in_this_run.touch()
                    return findings
        if here or saved is None:
            make()
            return []
        remote.say(f"taking the image of {self.name} that another host has built, {saved.size >> 20} MB")
        remote.as_root(builder.root).call(images.need_room, size=2 * GROWTH * saved.size)
        finish({"image": image | {"saved": remote.send([saved], store, root=builder.root)[0]}})
        return []

    def _sources(self, remote: Remote, lock: Lock, archive: CachedFile | None) -> dict[str, Any]:
        """What a build needs besides the environment's own packages."""
        assert self._tools is not None
        builder, base = self.builder, self.container.base
        return {
            "tools": builder.send(remote, self._tools, bootstrap=True),
            "installer": _installer(),
            "base": base,
            "pull": pull_name(base, builder.config.containers.registry),
            "pull_fix": self._pull_fix(),
            "archive": archive and remote.send([archive], builder.host.prefix.store, root=builder.root)[0],
            "glibc": lock.glibc or "0",
        }

    def _keep(self, remote: Remote, key: str, identity: str) -> list[Finding]:
        """Bring the verified image into the cache. The environment works even if that fails."""
        cache = remote.artifacts.cache
        call, prefix = remote.as_root(self.builder.root).call, self.builder.host.prefix.path
        remote.say(f"keeping the image of {self.name} for other hosts")
        draft = cache.slot("partial", key)
        try:
            told = call(images.export, prefix, name=self.name)
            try:
                with cache.explained(), draft.open("wb") as stream:
                    for offset in range(0, int(told["size"]), _PIECE):
                        stream.write(base64.b64decode(call(images.read, prefix, offset=offset, length=_PIECE)))
            finally:
                call(images.discard, prefix)
            with cache.explained():
                if (sha256 := digest(draft)) != told["sha256"]:
                    raise GpulabError("It arrived with the wrong checksum.", "")
                cache.remember(key, cache.take(draft, f"image-{identity}.tar.gz", sha256))
        except (GpulabError, ValueError) as error:
            message = f"The image of {self.name} was not kept, so the next host builds its own: {error}"
            fix = "Mend that, or write `gpulab_container_share: false`."
            return [Finding(Code.NOT_COVERED, "warning", message, fix, "the host")]
        finally:
            draft.unlink(missing_ok=True)
        return []

    def _local_archive(self) -> Path | None:
        archive = self.builder.config.containers.archive
        return self.builder.config.base_dir / os.path.expanduser(archive) if archive and "://" not in archive else None

    def _archive(self, remote: Remote) -> CachedFile | None:
        config, path = self.builder.config.containers, self._local_archive()
        if path is None:
            return remote.artifacts.download(config.archive, f"sha256:{config.checksum}") if config.archive else None
        file = remote.artifacts.add(path)
        if config.checksum not in (None, file.sha256):
            raise InputError(f"{path} has the checksum {file.sha256}.", "Check gpulab_container_archive.")
        return file

    def _pull_fix(self) -> str:
        ways = "Name a mirror in gpulab_container_registry, or what `docker save` wrote in gpulab_container_archive."
        if self.builder.config.containers.registry:
            ways = "Check that the mirror has it, and that Docker trusts the mirror's certificate."
        deleted = "NVIDIA has deleted this tag. Without `container_base`, gpulab takes plain Ubuntu where it can. "
        return (deleted if self.container.deleted else "") + ways

    def _dockerfile(self, lock: Lock, identity: str) -> str:
        from jinja2 import StrictUndefined, Template

        from .....module_utils._host.container.inside_launcher import ENVIRONMENT, HOME, TOOLS

        text = Path(__file__).with_name("Dockerfile.j2").read_text("utf-8")
        framework = " ".join(lock.stack.framework.split()) if lock.stack else self.name
        template = Template(text, undefined=StrictUndefined, keep_trailing_newline=True)
        places = {"home": HOME, "tools": TOOLS, "environment": ENVIRONMENT}
        return str(template.render(framework=framework, lock=lock.id, base=self.container.base, id=identity, **places))


def _installer() -> dict[str, str]:
    """The code that installs on a host does so in the image too."""
    folder = Path(layout.__file__).parents[1]
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.py")}
