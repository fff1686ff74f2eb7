"""What gpulab has done about toolkits and cuDNN on a host, read from the probe's survey."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._host.toolkit.toolkit_folders import FORMAT
from .._core.records import refuse_newer
from .raw import mapping, text


@dataclass(frozen=True)
class Folder:
    """A toolkit, a cuDNN or a compiler."""

    real: str = ""
    ours: bool = False  # gpulab made it
    version: str = ""  # as gpulab recorded it
    cuda: str = ""  # the release that a cuDNN is for
    packaged: bool = False  # a package owns its nvcc
    exposed: str = ""  # a path by which a user other than root could change its programs or libraries
    proven_with: str | None = None  # the g++ with which its nvcc has compiled a kernel
    libraries: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # readable ones, by folder
    # cuDNN's files in it, each with the folder that gpulab linked it from, or "" for someone else's file.
    cudnn: Mapping[str, str] = field(default_factory=dict)
    private: tuple[str, ...] = ()  # the names of those that not everyone may read

    def has(self, soname: str) -> bool:
        return any(soname in names for names in self.libraries.values())


@dataclass(frozen=True)
class ToolkitSurvey:
    folders: Mapping[str, Folder] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)  # to the default toolkit, and where each ends
    files: Mapping[str, str] = field(default_factory=dict)  # gpulab's settings
    left_aside: tuple[str, ...] = ()  # the folders whose earlier contents are still to be deleted
    loader_due: bool = False  # a run changed the libraries, and did not come to refresh the loader's cache

    def folder(self, path: str) -> Folder:
        return self.folders.get(path, Folder(path))

    def as_json(self) -> dict[str, Any]:
        return {path: folder.version for path, folder in sorted(self.folders.items()) if folder.ours}


def read_toolkit_survey(raw: object) -> ToolkitSurvey:
    parts = mapping(raw)
    return ToolkitSurvey(
        folders={path: _folder(path, mapping(item)) for path, item in mapping(parts.get("folders")).items()},
        links={link: text(target) for link, target in mapping(parts.get("links")).items()},
        files={path: text(item) for path, item in mapping(parts.get("files")).items() if item is not None},
        left_aside=tuple(map(text, parts["left_aside"])) if isinstance(parts.get("left_aside"), list) else (),
        loader_due=parts.get("loader_due") is True,
    )


def _folder(path: str, raw: dict[str, Any]) -> Folder:
    mark = mapping(raw.get("mark"))
    refuse_newer(mark, FORMAT, path)
    libraries = mapping(raw.get("libraries"))
    return Folder(
        real=text(raw.get("real")),
        ours=bool(mark),
        version=text(mark.get("version")),
        cuda=text(mark.get("cuda")),
        packaged=raw.get("packaged") is True,
        exposed=text(raw.get("exposed")),
        proven_with=text(raw.get("proven_with")) or None,
        libraries={place: tuple(map(text, names)) for place, names in libraries.items() if isinstance(names, list)},
        cudnn={name: text(source) for name, source in mapping(raw.get("cudnn")).items()},
        private=tuple(map(text, raw["private"])) if isinstance(raw.get("private"), list) else (),
    )
