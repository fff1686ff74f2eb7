"""Which DLL is missing, and who wants it. Windows itself says only "the specified module could not be found"."""

import json
import mmap
import os
import struct
import tempfile
from typing import Dict, Iterator, List, Sequence, Tuple

from ...lib.base import HostError, run
from ...lib.paths import listdir
from ...lib.systems import system

DRIVER = "nvcuda.dll"
_WHERE = "import json, os, sys; print(json.dumps([sys.prefix] + os.environ['PATH'].split(';')))"


def imports(path: str) -> List[str]:
    """The names in a 64-bit PE file's import table; none for any other file."""
    try:
        with open(path, "rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return list(_import_table(data))
    except (OSError, ValueError, StopIteration, RuntimeError, struct.error):
        return []


def _import_table(data: mmap.mmap) -> Iterator[str]:
    (header,) = struct.unpack_from("<I", data, 0x3C)
    signature, count, size, magic = struct.unpack_from("<4s2xH12xH2xH", data, header)
    if (signature, magic) != (b"PE\0\0", 0x20B):
        return
    sections = [struct.unpack_from("<8x4I", data, header + 24 + size + 40 * at) for at in range(count)]

    def offset(address: int) -> int:
        return next(int(raw + address - start) for _, start, length, raw in sections if 0 <= address - start < length)

    (table,) = struct.unpack_from("<I", data, header + 24 + 120)
    while table:
        (name,) = struct.unpack_from("<I", data, offset(table) + 12)
        if not name:
            return
        yield data[offset(name) : offset(name) + 260].split(b"\0")[0].decode("ascii")
        table += 20


def missing(python: str, module: str, libraries: Sequence[str]) -> Tuple[Dict[str, str], List[str]]:
    """Each DLL that the framework cannot find, with who wants it; and the folders that are searched."""
    environment = system.bare_environment(tempfile.gettempdir())
    try:
        folders = json.loads(run([python, "-B", "-c", _WHERE], timeout=300, env=environment, isolated=True).out)
    except ValueError:
        return {}, []
    known = {}  # type: Dict[str, str]
    waiting = [(name, module) for name in libraries]
    for site in system.site_packages(folders[0]):
        for folder, _, names in os.walk(os.path.join(site, module)):
            known.update(
                (name.lower(), os.path.join(folder, name)) for name in names if name.endswith((".dll", ".pyd"))
            )
            waiting += [(name, module) for name in names if name.endswith(".pyd")]
    for folder in folders:
        for name in listdir(folder):
            known.setdefault(name.lower(), os.path.join(folder, name))
    lacking, seen = {}, set()
    while waiting:
        name, wanter = waiting.pop()
        path = known.get(name.lower())
        if name.lower() in seen or name.lower().startswith(("api-ms-", "ext-ms-")):
            continue
        seen.add(name.lower())
        if path is None:
            lacking[name] = wanter
        elif not path.lower().startswith(os.environ["SYSTEMROOT"].lower()):
            waiting += [(each, path) for each in imports(path)]
    return lacking, list(dict.fromkeys(filter(None, folders)))


def failure(lacking: Dict[str, str], folders: List[str], output: str) -> HostError:
    wants = "; ".join("{}, which {} wants".format(name, wanter) for name, wanter in sorted(lacking.items())[:6])
    if list(lacking) == [DRIVER]:
        fix = "It comes with NVIDIA's driver, in System32. Set `gpulab_driver: auto`."
        return HostError("Missing: {}.".format(wants), fix, "driver-not-loaded", output)
    fix = "Put it in one of the folders that this Python searches: {}.".format(", ".join(folders))
    return HostError("Missing: {}.".format(wants), fix, "library-not-on-path", output)
