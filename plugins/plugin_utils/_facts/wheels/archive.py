"""Opens a wheel that is not trusted. Members are never unpacked under their own names."""

from __future__ import annotations

import re
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ..._core.findings import InputError

GIB = 1 << 30
MAX_WHEEL = 8 * GIB
MAX_UNPACKED = 32 * GIB
MAX_MEMBERS = 200_000
MAX_TEXT = 4 << 20
# Real binaries shrink by a factor of 3 to 15; a run of zeros shrinks by 1000.
MAX_RATIO = 100
_RATIO_APPLIES_ABOVE = 64 << 20
_MAX_LISTING = 64 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, NotImplementedError, ValueError)


def damaged(name: str, why: object) -> InputError:
    return InputError(
        f"{name} is damaged: {why}.", "Download or build it again, and compare its checksum with the publisher's."
    )


def _too_large(name: str, why: str) -> InputError:
    return InputError(f"{name} is too large to read: {why}.", "Check that this is the wheel that you meant.")


@contextmanager
def opened(file: IO[bytes], name: str) -> Iterator[zipfile.ZipFile]:
    """Open a wheel within the size limits. Any damage that is found while it is open becomes an InputError."""
    size = file.seek(0, 2)
    if size > MAX_WHEEL:
        raise _too_large(name, f"it has {size / GIB:.1f} GiB, and the limit is {MAX_WHEEL // GIB} GiB")
    try:
        _check_listing(file, name, size)
        with zipfile.ZipFile(file) as archive:
            _check_members(archive.infolist(), name, size)
            yield archive
    except _DAMAGE as error:
        raise damaged(name, error or "it ends too early") from error


def _check_listing(file: IO[bytes], name: str, size: int) -> None:
    """Refuse a very long list of files, which zipfile would load whole before it could be measured."""
    file.seek(max(size - (1 << 16) - 128, 0))
    tail = file.read()
    if b"PK\x05\x06" not in tail:
        raise damaged(name, "it is not a zip archive, or its download broke off")
    for signature, layout in ((b"PK\x06\x06", "<40xQ"), (b"PK\x05\x06", "<12xI")):
        if (at := tail.rfind(signature)) >= 0:
            if _MAX_LISTING < struct.unpack_from(layout, tail, at)[0] <= size:
                raise _too_large(name, f"its list of files is longer than {_MAX_LISTING >> 20} MiB")
            return


def _check_members(members: list[zipfile.ZipInfo], name: str, size: int) -> None:
    if len(members) > MAX_MEMBERS:
        raise _too_large(name, f"it holds {len(members)} files, and the limit is {MAX_MEMBERS}")
    unpacked = sum(member.file_size for member in members)
    if unpacked > MAX_UNPACKED:
        raise _too_large(name, f"it unpacks to {unpacked / GIB:.0f} GiB, and the limit is {MAX_UNPACKED // GIB} GiB")
    if unpacked > max(_RATIO_APPLIES_ABOVE, MAX_RATIO * size):
        raise _too_large(name, f"it unpacks to {unpacked // size} times its size, and the limit is {MAX_RATIO}")
    for member in members:
        if member.flag_bits & 1:
            raise damaged(name, f"{member.filename!r} is encrypted")
        # zipfile puts no bound on what one block of the other methods expands to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged(name, f"{member.filename!r} is not compressed with deflate")
        if not 0 <= member.header_offset <= size - member.compress_size:
            raise damaged(name, f"a part of {member.filename!r} is missing")


def text_of(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> str:
    with archive.open(member) as stream:
        return stream.read(MAX_TEXT).decode(errors="replace")


def is_binary(member: zipfile.ZipInfo) -> bool:
    return re.search(r"\.(so(\.\d+)*|dll|pyd|cubin)$", member.filename, re.IGNORECASE) is not None


@contextmanager
def unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    """Unpack a member into a temporary file, since parsers seek and a deflate stream cannot."""
    with archive.open(member) as stream, tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy, 4 << 20)  # of a wheel on a server, each piece is one request
        copy.seek(0)
        yield copy
