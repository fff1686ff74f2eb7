"""Failures of a call to a host that a caller may want to tell from others."""

from __future__ import annotations

from .._core.findings import GpulabError


class NeedsRoot(GpulabError):
    """The call needs root, or an administrator on Windows, and could not get it. Nothing has run."""


class DamagedFile(GpulabError):
    """A file arrived on the host with the wrong checksum."""

    sha256 = ""  # the checksum that it should have had
