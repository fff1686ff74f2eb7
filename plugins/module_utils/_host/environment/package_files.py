"""Which files belong to an installed package, by pip's and conda's own records."""

import base64
import csv
import io
import json
import os
import re
from typing import Any, Dict, Iterator, List, Set

from ..lib import layout
from ..lib.base import extended, read_text
from ..lib.systems import system

_LARGEST_RECORD = 1 << 28


class Package:
    """Paths are relative to the environment, with `/` between their parts."""

    def __init__(self, root: str, label: str) -> None:
        """`label` is one of layout.packages(root)."""
        self.root, self.label = root, label
        self.record = label.partition(layout.REPLACED)[0]
        self.is_conda = self.record.endswith(".json")
        self.name = layout.package_name(label)
        self.site = next(iter(system.site_packages(root)), root)
        self.place = os.path.join(os.path.join(root, "conda-meta") if self.is_conda else self.site, self.record)
        self._meta = _load(self.place) if self.is_conda else {}
        # Each file's SHA-256 as it was installed, and as it is in the package; "" where the record has none.
        self.files = {}  # type: Dict[str, str]
        self.as_published = {}  # type: Dict[str, str]
        self._read_conda() if self.is_conda else self._read_pip()

    @property
    def depends(self) -> List[str]:
        """Return the names of the conda packages that this conda package needs."""
        return [re.split(r"[ <>=!~\[]", spec)[0] for spec in self._meta.get("depends", ())]

    @property
    def is_editable(self) -> bool:
        origin = _load(os.path.join(self.place, "direct_url.json"))
        return self.record.endswith(".egg-link") or bool(origin.get("dir_info", {}).get("editable"))

    @property
    def serves_one_python(self) -> bool:
        """Whether it was compiled for one minor release of Python."""
        if self.is_conda:
            return "python" in self.depends and not self._meta.get("noarch")
        tags = re.findall(r"(?m)^Tag: *\S+?-(\S+?)-", read_text(os.path.join(self.place, "WHEEL")) or "")
        compiled = any(path.endswith((".so", ".pyd")) for path in self.files)
        return not {"none", "abi3"} & set(tags) if tags else compiled

    def _read_conda(self) -> None:
        self.files = dict.fromkeys((path.replace("\\", "/") for path in self._meta.get("files", ())), "")
        for row in self._meta.get("paths_data", {}).get("paths", ()):
            path = row.get("_path", "").replace("\\", "/")
            if path in self.files:
                self.files[path] = row.get("sha256_in_prefix") or row.get("sha256") or ""
                self.as_published[path] = row.get("sha256") or ""
        self.files["conda-meta/" + self.record] = ""

    def _read_pip(self) -> None:
        for row in csv.reader(io.StringIO(_text(os.path.join(self.place, "RECORD")))):
            if row:
                self._add(self.site, row[0], _hex("".join(row[1:2])))
        for line in _text(os.path.join(self.place, "installed-files.txt")).splitlines():
            self._add(self.place, line, "")
        for path in _below(self.place):
            self._add(self.site, path, "")
        self.as_published = self.files

    def _add(self, folder: str, path: str, digest: str) -> None:
        whole = os.path.normpath(os.path.join(folder, path))
        if whole.startswith(self.root + os.sep):
            self.files.setdefault(whole[len(self.root) + 1 :].replace(os.sep, "/"), digest)


def read(root: str, labels: Any) -> List[Package]:
    return [Package(root, label) for label in sorted(labels)]


def hashes(packages: List[Package], as_published: bool = False) -> Dict[str, Set[str]]:
    """Return the checksums of each path. It has several where packages have overwritten each other's file."""
    found = {}  # type: Dict[str, Set[str]]
    for package in packages:
        for path, digest in (package.as_published if as_published else package.files).items():
            found.setdefault(path, set()).update([digest] if digest else [])
    return found


def _below(path: str) -> Iterator[str]:
    if os.path.isfile(path):
        yield path
    for folder, _, names in os.walk(path):
        yield from (os.path.join(folder, name) for name in names)


def _hex(field: str) -> str:
    if not re.fullmatch(r"sha256=[\w-]{43}", field):
        return ""
    return base64.urlsafe_b64decode(field[7:] + "=").hex()


def _text(path: str) -> str:
    return read_text(extended(path), _LARGEST_RECORD) or ""


def _load(path: str) -> Dict[str, Any]:
    try:
        value = json.loads(_text(path))
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
