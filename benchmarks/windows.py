"""A large file's way to a Windows host, which runs under Wine."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.windows import WindowsTransport
from tests.hosts import Lab
from tests.windows.session import Session

from .figures import Figure
from .stage import Stage

_MEGABYTES = 256


def transfer(stage: Stage) -> Iterator[Figure]:
    folder = stage.folder("windows")
    with Lab({"w": {"os": "windows-11"}}) as lab:
        Session(lab, folder).install_tools()

        def seconds(port: object) -> float:
            session = Session(lab, folder, gpulab_transfer_port=port, gpulab_cache=str(stage.folder("cache")))
            # Every call goes through PowerShell, as under WinRM.
            session.remote = WindowsTransport(session, session.artifacts, session.config, session.host.address)
            (folder / "large").write_bytes(os.urandom(_MEGABYTES * 10**6))
            file, store = session.artifacts.add(folder / "large"), session.probe().prefix.store
            began = time.monotonic()
            session.remote.send([file], store)
            return time.monotonic() - began

        what = f"{_MEGABYTES} MB to a Windows host"
        yield Figure(what, seconds("auto"), "through the connection", seconds(False), "s", 3, faster=True)
