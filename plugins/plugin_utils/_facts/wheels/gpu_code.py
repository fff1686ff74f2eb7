"""Finds the GPU code in a binary: nvcc's fat binaries, and the bare cubins that TensorFlow and others embed.

A fat binary's headers name each entry's architecture in the clear, so no payload is decompressed.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from ..._core.versions import numbers

_FATBIN = b"\x50\xed\x55\xba\x01\x00\x10\x00"  # magic, version 1, a header of 16 bytes
_ELF64 = b"\x7fELF\x02\x01\x01"
_ENTRY = struct.Struct("<H2xIQ12xI8xQ")  # kind, header size, payload size, architecture, flags
_KINDS = {1: "ptx", 2: "sass"}
_SUFFIXES = {0x100000: "a", 0x200000: "f"}  # for one architecture only; for one family only
_EM_CUDA = 190
_NEWER_CUBIN_ABI = 0x41
# Headers follow one another closely, so a search starts with a small window and widens it.
_WINDOWS = (256, 1 << 20)


class CodeTarget(NamedTuple):
    kind: str  # sass or ptx
    capability: str  # 8.6, 9.0a


class Module(NamedTuple):
    """The GPU code of one source file."""

    targets: frozenset[CodeTarget]
    toolkit: str | None = None  # the CUDA release that compiled it, where its header is in the clear and says


_NOTHING = Module(frozenset())


def capability(number: int | str, suffix: str = "") -> str:
    return f"{int(number) // 10}.{int(number) % 10}{suffix}"


def in_order(capabilities: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(capabilities), key=lambda text: (numbers(text), text)))


def targets_named(text: str) -> set[CodeTarget]:
    """The targets in a list such as `sm_70 compute_80`."""
    return {
        CodeTarget("sass" if kind == "sm" else "ptx", capability(number, suffix))
        for kind, number, suffix in re.findall(r"\b(sm|compute)_(\d{2,3})([af]?)\b", text)
    }


def modules(file: IO[bytes], start: int, end: int) -> Iterator[Module]:
    """Each piece of GPU code between two offsets."""
    position, window = start, _WINDOWS[0]
    while position < end:
        file.seek(position)
        block = file.read(min(window, end - position) + len(_FATBIN))
        if len(block) < len(_FATBIN):
            return
        found = min((at for at in (block.find(_FATBIN), block.find(_ELF64)) if at >= 0), default=None)
        if found is None:
            position, window = position + window, min(window * 4, _WINDOWS[1])
            continue
        read = _fatbin if block.startswith(_FATBIN, found) else _cubin
        module, size = read(file, position + found, end)
        if module.targets:
            yield module
        position, window = position + found + size, _WINDOWS[0]


def _fatbin(file: IO[bytes], start: int, limit: int) -> tuple[Module, int]:
    """A fat binary and its length; nothing where the magic number was an accident."""
    file.seek(start + len(_FATBIN))
    position = start + 16
    end = position + int.from_bytes(file.read(8), "little")
    targets, toolkit = set(), None
    while position < end <= limit:
        file.seek(position)
        header = file.read(_ENTRY.size)
        if len(header) < _ENTRY.size:
            break
        kind, header_size, size, architecture, flags = _ENTRY.unpack(header)
        if header_size < _ENTRY.size:
            break
        if kind in _KINDS and 10 <= architecture < 1000:
            suffix = next((letter for bit, letter in _SUFFIXES.items() if flags & bit), "")
            targets.add(CodeTarget(_KINDS[kind], capability(architecture, suffix)))
            toolkit = toolkit or _cubin(file, position + header_size, end)[0].toolkit
        position += header_size + size
    return (Module(frozenset(targets), toolkit), end - start) if position == end else (_NOTHING, len(_FATBIN))


def _cubin(file: IO[bytes], start: int, limit: int) -> tuple[Module, int]:
    file.seek(start)
    header = file.read(min(64, max(limit - start, 0)))
    if len(header) < 64 or not header.startswith(_ELF64) or int.from_bytes(header[18:20], "little") != _EM_CUDA:
        return _NOTHING, len(_ELF64)
    architecture = header[49] if header[7] == _NEWER_CUBIN_ABI else header[48]
    if architecture < 10:
        return _NOTHING, len(_ELF64)
    # In the older ABI, the ELF version is the toolkit's: 101 for 10.1.
    toolkit = int.from_bytes(header[20:24], "little")
    targets = frozenset({CodeTarget("sass", capability(architecture))})
    return Module(targets, f"{toolkit // 10}.{toolkit % 10}" if 50 <= toolkit < 1000 else None), 64
