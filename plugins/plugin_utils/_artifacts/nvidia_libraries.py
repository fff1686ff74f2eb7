"""NVIDIA's libraries, and the wheels and conda packages that provide them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from .._core.versions import admits, major, minor
from .._facts import Facts
from .._facts.wheels.libraries import dotted, is_nvidia
from .._rules.toolkit import sonames


@dataclass(frozen=True)
class Library:
    stem: str  # of its file names: cublas stands for libcublasLt.so.12 too
    wheel: str | None  # the project on PyPI, less its -cuNN
    conda: tuple[str, ...] = ()
    in_toolkit: bool = True
    releases: str = "=={number}.*"  # of the wheel that has a file with this number in its name


_WITH_NVTOOLSEXT = "<12.9"
# From the lists of files of the newest wheel for each of CUDA 11, 12 and 13, for Linux and Windows, and from
# conda-forge's index for linux-64, on 2026-12-31.
LIBRARIES = (
    Library("cudart", "nvidia-cuda-runtime", ("cuda-cudart",)),
    Library("nvrtc", "nvidia-cuda-nvrtc", ("cuda-nvrtc",)),
    Library("cupti", "nvidia-cuda-cupti", ("cuda-cupti",), releases="=={cuda}.*"),  # a DLL may bear a year
    Library("nvjitlink", "nvidia-nvjitlink", ("libnvjitlink",)),
    Library("nvtoolsext", "nvidia-nvtx", ("cuda-nvtx",), releases=_WITH_NVTOOLSEXT),
    Library("cufile", "nvidia-cufile", ("libcufile",), releases="==1.*"),
    *(
        Library(stem, f"nvidia-{stem}", (f"lib{stem}",))
        for stem in ("cublas", "cufft", "curand", "cusolver", "cusparse", "nvjpeg")
    ),
    Library("cudnn", "nvidia-cudnn", ("cudnn", "libcudnn"), in_toolkit=False),
    Library("nccl", "nvidia-nccl", ("nccl",), in_toolkit=False),
    Library("cusparselt", "nvidia-cusparselt", in_toolkit=False),
    Library("nvshmem", "nvidia-nvshmem", in_toolkit=False),
    Library("cutensor", None, ("cutensor",), in_toolkit=False),
    Library("nvinfer", None, in_toolkit=False),
)
FIRST_WITH_WHEELS = 11
_FIRST_WITHOUT_SUFFIX = 13  # from this CUDA on, the toolkit's wheels have no -cuNN in their names


def library_of(file: str) -> Library | None:
    """Return the library of a file name. It is None for the driver's, and for a copy with a hash in its name."""
    if not is_nvidia(file) or re.search(r"-[0-9a-f]{8}", file):
        return None
    name = file.lower().removeprefix("lib")
    return max((each for each in LIBRARIES if name.startswith(each.stem)), key=lambda x: len(x.stem), default=None)


def library_in(project: str) -> Library | None:
    """The library that one of NVIDIA's wheels holds."""
    return next((each for each in LIBRARIES if each.wheel == re.sub(r"-cu\d+$", "", project)), None)


def cuda_in(project: str) -> int | None:
    """The major CUDA release that a name such as nvidia-cudnn-cu12 states."""
    found = re.search(r"-cu(\d\d)$", project)
    return int(found[1]) if found else None


def major_of(file: str) -> int | None:
    found = re.search(r"\.so\.(\d+)|64_(\d+)", file)
    return major(found[1] or dotted(found[2])) if found else None


def wheel_for(file: str, cuda: str) -> str | None:
    """A requirement for the wheel of this CUDA that has the file."""
    library, number = library_of(file), major_of(file)
    if not library or not library.wheel or major(cuda) < FIRST_WITH_WHEELS:
        return None
    plain = library.in_toolkit and major(cuda) >= _FIRST_WITHOUT_SUFFIX
    name = library.wheel if plain else f"{library.wheel}-cu{major(cuda)}"
    return name if number is None else name + library.releases.format(number=number, cuda=major(cuda))


def toolkit_has(cuda: str, file: str, facts: Facts, os: str) -> bool:
    """Whether a whole toolkit of this release has the file. Names that the facts do not list follow the release."""
    library = library_of(file)
    if not library or not library.in_toolkit:
        return False
    if listed := sonames(cuda, (library.stem,), facts, os):
        return _endings([file]) <= _endings(listed)
    if library.stem == "nvtoolsext":
        return admits(_WITH_NVTOOLSEXT, minor(cuda))
    return library.stem not in ("nvrtc", "cupti", "nvjitlink", "nvjpeg") or major_of(file) == major(cuda)


def _endings(files: Iterable[str]) -> set[str]:
    return {re.sub(r"^\D+", "", file.lower()) for file in files}
