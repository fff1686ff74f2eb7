"""The probe's view of gpulab's own prefix, and of the shell and conda settings that lead to it."""

import os
import re
import socket
from typing import Any, Dict, Optional

from ..container import container, inside_launcher
from ..environment import activation, gpus, kernels
from ..lib import disk, journal_files, layout
from ..lib.base import WINDOWS, login_variable, read_json, read_text
from ..lib.paths import existing, listdir
from ..lib.settings import CONDA_PROGRAM, SYSTEM_RC_FILES, read_block
from ..lib.systems import system

DEFAULT_PREFIX = {"user": "~/.local/share/gpulab", "system": "/opt/gpulab"}


def collect(prefix: Optional[str], scope: str) -> Dict[str, Any]:
    where = layout.Layout(layout.expand(prefix or DEFAULT_PREFIX[scope]))
    nearest = existing(where.prefix)
    writable = os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)
    guest = scope == "user" and not writable
    names = set(listdir(where.generations)) | set(listdir(os.path.join(where.prefix, "envs")))
    builds = {name: _build(where, name, guest, scope == "system") for name in names | {layout.CONDA, layout.TOOLS}}
    contained = any(each["image"] for build in builds.values() for each in build["generations"].values())
    return {
        "path": where.prefix,
        "free_bytes": disk.free_bytes(nearest),
        "writable": writable,
        "open_to_others": None if where.windows else layout.open_to_others(os.path.realpath(where.prefix)),
        "noexec": system.noexec_mount(where.generations),
        "shell": os.path.basename(system.login_shell()),
        "python_home": bool(login_variable("PYTHONHOME")),
        "builds": builds,
        "images": container.present() if contained else None,
        "docker_is_snap": os.path.exists("/snap/bin/docker") and not os.path.exists("/usr/bin/docker"),
        "may_use_docker": not WINDOWS and inside_launcher.may_use_docker(),
        "settings": _settings(where.prefix),
        "kept": {name: listdir(os.path.join(where.kept, name)) for name in listdir(where.kept)},
        "foreign_modulefiles": activation.foreign_modulefiles(where),
        "notes": journal_files.notes(where.prefix),
    }


def conda_at(path: str) -> Optional[str]:
    """Return the root of the conda at a path, which may also name its `conda` program."""
    root = re.sub(r"/(conda)?bin/conda$", "", layout.expand(path))
    return root if os.path.isfile(os.path.join(root, "etc", "profile.d", "conda.sh")) else None


def _build(where: layout.Layout, name: str, guest: bool, everyone: bool) -> Dict[str, Any]:
    current = where.current(name)
    generations = {number: _generation(where, name, number) for number in where.numbers(name)}
    finished = [where.generation(name, number) for number, each in generations.items() if each["record"]]
    return {
        "foreign": current is None and os.path.lexists(where.link(name)),
        "current": current,
        "unprotected": not all(
            os.path.exists(os.path.join(root, layout.MANIFEST)) for root in filter(os.path.isdir, finished)
        ),
        "unpublished": kernels.is_due(where, name, everyone)
        or (not guest and activation.lacks_modulefile(where, name)),
        "generations": {str(number): each for number, each in generations.items()},
        "verification": gpus.with_retry(read_json(where.verification(name, guest))),
        "sharers": sorted(set(where.verifications(name)) - {socket.gethostname()}),
    }


def _generation(where: layout.Layout, name: str, number: int) -> Dict[str, Any]:
    root = where.generation(name, number)
    record = where.record(name, number)
    return {
        "record": record,
        "image": layout.container_of(root).get("image"),
        "packages": layout.packages(root),
        "in_use": layout.in_use(root) if where.current(name) else _is_needed(root),
        "whole": all(os.path.exists(os.path.join(root, path)) for path in (record or {}).get("vital", ())),
    }


def _is_needed(root: str) -> bool:
    from ..environment import usage  # most probes have no removed environment to look at

    return usage.is_needed(root)


def _settings(prefix: str) -> Dict[str, Any]:
    """Return gpulab's block in each settings file that exists, and what else matters. Never return its text."""
    paths = [os.path.join(system.home(), name) for name in (".bashrc", ".bash_aliases", ".zshrc")]
    for folder in (os.path.join(system.home(), ".conda"), "/etc/conda"):
        paths.append(os.path.join(folder, "condarc.d", layout.condarc_name(prefix)))
    paths += ["/etc/profile.d/gpulab-conda.sh", *SYSTEM_RC_FILES, CONDA_PROGRAM]
    found = {}
    for path in paths:
        text = read_text(path) or ""
        if os.path.lexists(path) if path == CONDA_PROGRAM else os.path.exists(path):
            found[path] = {
                "block": read_block(text, prefix),
                "reads_aliases": ".bash_aliases" in text,
                "starts_conda": ">>> conda initialize >>>" in text,
            }
    return {"home": system.home(), "files": found}
