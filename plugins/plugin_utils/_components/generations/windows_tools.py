"""gpulab's own Python on a Windows host, which every step there runs on."""

from __future__ import annotations

from ..._remote.calls import Remote
from ..._systems.windows import tools_archive
from ..step import ROLES, Closure, Step
from ..toolkit.windows.installers import need_admin
from . import windows_paths
from .builder import Builder


def plan_tools(builder: Builder, steps: list[Step]) -> list[Step]:
    """The step that must come before these, if any."""
    host, roles = builder.host, [role for role in ROLES if any(step.role == role for step in steps)]
    assert host.windows is not None
    if roles and builder.root:
        need_admin(host, "`gpulab_scope: system`", "write `gpulab_scope: user`")
    if not roles:
        return []
    if builder.writes or not host.windows.tools:
        windows_paths.refuse_prefix(host)
    lock = builder.lock(tools_archive.REQUEST, "conda" in builder.config.upgrade)
    again = "conda" in builder.config.rebuild and builder.running in (None, "miniconda")
    if lock and lock.id == host.windows.tools and not again:
        return []

    def run(remote: Remote) -> None:
        from ..._remote.windows import WindowsTransport

        assert lock is not None and isinstance(remote, WindowsTransport)
        file = tools_archive.archive(lock, remote.artifacts)
        remote.say(f"sending gpulab's own Python ({file.size >> 20} MB)")
        remote.unpack_tools(file, lock.id)
        builder.lock_store.confirm(lock.name, lock.id)

    before = f"lock {host.windows.tools}" if host.windows.tools else "absent"
    role = builder.running if builder.running in roles else roles[0]
    return [
        Step(
            role,
            "install Python, micromamba and uv",
            before,
            f"lock {lock.id}" if lock else "a new lock",
            Closure(run),
            lock=lock,
        )
    ]
