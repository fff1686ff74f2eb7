"""Turns a project's wheel into one that imports the project's code from its folder.

No build backend is asked for this, so it also serves old Pythons, and compiled modules stay out of the folder.
"""

from __future__ import annotations

import csv
import io
import re
import zipfile
from pathlib import Path

from .build import scratch
from .cache import Cache, CachedFile
from .old_metadata import record_digest
from .trees import packed_files

_ROOTS = ("", "src", "python", "lib")
_MODULE = re.compile(r"((?:\w+/)+\w+?)(?:/__init__)?(?:\.py|(?:\.[\w-]+)?\.(?:so|pyd))")
_FINDER = """# Made by gpulab. It finds the modules that the project's build has made, which are not in its folder.
import os, sys
MODULES = {modules!r}
class Finder(object):
    def find_spec(self, name, path=None, target=None):
        if name in MODULES:
            from importlib.util import spec_from_file_location
            return spec_from_file_location(name, os.path.join(os.path.dirname(__file__), MODULES[name]))
    def find_module(self, name, path=None):
        return None
sys.meta_path.insert(0, Finder())
"""


def editable_wheel(cache: Cache, wheel: CachedFile, folder: Path, digest: str) -> CachedFile:
    """`digest` is that of the folder when the wheel was built from it."""
    packed = {Path(name) for name in packed_files(cache, digest)}

    def is_in(root: str, name: str) -> bool:
        return Path(root, name) in packed or (folder / root / name).is_file()

    with zipfile.ZipFile(wheel.path) as built, scratch(cache) as work:
        members = {each.filename: each for each in built.infolist() if not each.is_dir()}
        info = next(name for name in members if name.endswith(".dist-info/RECORD")).partition("/")[0]
        code = [name for name in members if not name.partition("/")[0].endswith((".dist-info", ".data"))]
        python = [name for name in code if name.endswith(".py")]
        roots = [each for each in _ROOTS if any(is_in(each, name) for name in python)] or [""]
        own = {name for name in code if _is_source(name) and any(is_in(root, name) for root in roots)}
        tops = {name.partition("/")[0] for name in own}
        made = {
            found[1].replace("/", "."): name
            for name in code
            if name not in own and name.partition("/")[0] in tops and (found := _MODULE.fullmatch(name))
        }
        stem, lines = re.sub(r"\W", "_", info.partition("-")[0]), [str(folder / root) for root in roots]
        files = {name: built.read(name) for name in members if name not in own and name != f"{info}/RECORD"}
        if made:
            files[f"_gpulab_built_{stem}.py"] = _FINDER.format(modules=made).encode()
            lines.append(f"import _gpulab_built_{stem}")
        files[f"gpulab-editable-{stem}.pth"] = "".join(f"{line}\n" for line in lines).encode()
        files[f"{info}/gpulab-editable.txt"] = "".join(f"{name}\n" for name in sorted(own)).encode()
        record = io.StringIO()
        rows = [(name, record_digest(data), len(data)) for name, data in files.items()]
        csv.writer(record, lineterminator="\n").writerows([*rows, (f"{info}/RECORD", "", "")])
        with zipfile.ZipFile(work / wheel.name, "w") as archive:
            for name, data in {**files, f"{info}/RECORD": record.getvalue().encode()}.items():
                archive.writestr(members.get(name) or _member(name), data)
        return cache.take(work / wheel.name, wheel.name)


def _is_source(name: str) -> bool:
    """A binary in the folder is from some other build, and may not fit this framework."""
    return not name.endswith((".so", ".pyd"))


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)
    member.external_attr = 0o100644 << 16
    return member
