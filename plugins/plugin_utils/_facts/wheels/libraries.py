"""How NVIDIA names its libraries, and which release a name implies."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

_STEMS = (
    r"(?:cuda|cudart|cublas(?:Lt)?|cudnn[a-z_]*|cufftw?|cufile|cupti|curand|cusolver(?:Mg)?|cusparse(?:Lt)?|cutensor"
    r"|nccl|nvJitLink|nvToolsExt|nvcuda|nvinfer(?:_plugin)?|nvjpeg|nvrtc(?:-builtins)?|nvshmem_host)"
)
# auditwheel and delvewheel put a hash into the name of a library that they copy into a wheel.
_NAME = re.compile(
    rf"lib(?P<so>{_STEMS})(?:-[0-9a-f]{{8}})*\.so(?:\.(?P<so_version>\d+(?:\.\d+)*))?"
    rf"|(?P<dll>{_STEMS})(?:64_(?P<dll_version>\d+)[_.\d]*)?(?:-[0-9a-f]{{32}})?\.dll",
    re.IGNORECASE,
)
# Names that a program hands to dlopen (False) or LoadLibrary (True). Each starts with a literal, which keeps it fast.
NAME_IN_DATA = {
    False: [re.compile(rf"(lib{_STEMS}\.so(?:\.\d{{1,3}}){{1,3}})\0".encode())],
    True: [
        re.compile(rf"({start}(?<=\0..)[a-zA-Z_]{{2,24}}(?:64_\d{{1,3}}(?:_0)?|(?<=nvcuda))\.dll)\0".encode())
        for start in ("cu", "nv")
    ],
}
# TensorFlow, XLA and JAX have a function such as DsoLoader::GetCusparseDsoHandle for each name that they put together.
OPENER = re.compile(rb"DsoLoader\d\dGet(CudaRuntime|Cublas(?:Lt)?|Cufft|Curand|Cusolver|Cusparse|Cudnn)DsoHandle")
# From this release on, a library's name holds only the major version (libcudart.so.11.0 serves all of 11).
_MAJOR_ONLY_SINCE = 11


def is_nvidia(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def dotted(digits: str) -> str:
    """A version as DLLs spell it: 80 is 8.0, 101 is 10.1, and 12 is 12."""
    return digits if len(digits) < 2 or 10 <= int(digits) < 20 else f"{digits[:-1]}.{digits[-1]}"


def _versions(names: Iterable[str], stem: str) -> set[str]:
    found = set()
    for match in filter(None, map(_NAME.fullmatch, names)):
        if (match["so"] or match["dll"]).lower() == stem and (match["so_version"] or match["dll_version"]):
            found.add(match["so_version"] or dotted(match["dll_version"]))
    return found


def cuda_of(names: Iterable[str]) -> str | None:
    """The one CUDA release that these libraries belong to. A wheel with a plugin for each of several has none."""
    names = list(names)
    for stem in ("cudart", "nvrtc", "cublas"):
        releases = set()
        for version in _versions(names, stem):
            parts = version.split(".")
            releases.add(parts[0] if int(parts[0]) >= _MAJOR_ONLY_SINCE else ".".join(parts[:2]))
        if releases:
            return releases.pop() if len(releases) == 1 else None
    return None


def cudnn_of(names: Iterable[str]) -> str | None:
    versions = _versions(names, "cudnn")
    return max(versions, key=len) if len({version.split(".")[0] for version in versions}) == 1 else None


def composed_names(stems: Iterable[str], versions: Mapping[str, str], os: str) -> set[str]:
    """The names that TensorFlow makes of OPENER's stems and the versions in its cuda_config.h."""
    # Windows builds export no such functions, and open every library that the header gives a version for.
    known = ("cudart", "cublas", "cufft", "curand", "cusolver", "cusparse", "cudnn") if os == "windows" else ()
    names = set()
    for stem in known or ("cudart" if each == "CudaRuntime" else each[0].lower() + each[1:] for each in stems):
        shared = "CUDA" if stem == "cudart" else "CUDA_LIB"
        if version := versions.get(stem.removesuffix("Lt").upper()) or versions.get(shared):
            names.add(f"{stem}{version}.dll" if os == "windows" else f"lib{stem}.so.{version}")
    return names


def cudnn_library(version: str, os: str) -> str:
    major = version.split(".")[0]
    return f"cudnn64_{major}.dll" if os == "windows" else f"libcudnn.so.{major}"
