"""Turning the bytes of a file that a person saved or pasted into text."""

from __future__ import annotations

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# chardet takes a log with many colours or progress bars for binary data, so it is shown spaces in their place.
_TERMINAL_CODES = bytes.maketrans(b"\x07\x08\x1a\x1b", b"    ")
_INSIDE_A_CHARACTER = bytes(range(0x80, 0xC0))  # of UTF-8, where `tail -c` may have cut a log


def decode(data: bytes, code_pages: tuple[str, ...] = ("cp1252", "gb18030")) -> str:
    """Return the text, with U+FFFD for each byte that its encoding does not have.

    The default code pages are those in which Western and Chinese Windows save files.
    """
    import chardet  # slow to import

    sample, encodings = data.translate(_TERMINAL_CODES).lstrip(_INSIDE_A_CHARACTER), _UNICODE + code_pages
    found = chardet.detect(
        sample, max_bytes=len(data) + 1, include_encodings=encodings, no_match_encoding=code_pages[0]
    )
    return data.decode(found["encoding"] or "utf-8", "replace")
