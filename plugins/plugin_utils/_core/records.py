"""Checking the format number of what gpulab has stored: locks, bundles, audits, facts, and its records on hosts.

`what` names the record inside a sentence, as in "the lock train.lock.txt".
"""

from __future__ import annotations

from collections.abc import Mapping

from .findings import GpulabError


def format_of(record: object) -> int | None:
    """Return the record's format number, or None if it has none."""
    found = record.get("format") if isinstance(record, Mapping) else None
    return found if isinstance(found, int) and not isinstance(found, bool) else None


def refuse_newer(record: object, newest: int, what: str, error: type[GpulabError] = GpulabError) -> None:
    """Raise if a newer gpulab wrote the record. Use it alone where a missing or damaged record is written again."""
    if (found := format_of(record) or 0) > newest:
        raise error(
            f"A newer gpulab has written {what}: it has format {found}, and this gpulab reads formats up to {newest}.",
            "Upgrade gpulab on the controller.",
        )


def check_format(
    record: object, newest: int, what: str, fix: str, error: type[GpulabError] = GpulabError, *, oldest: int = 1
) -> None:
    """Raise unless this gpulab reads the record's format. `fix` says what to do about a damaged record."""
    refuse_newer(record, newest, what, error)
    found = format_of(record)
    if found is None:
        raise damaged(what, "it has no format number", fix, error)
    if found < oldest:
        raise damaged(what, f"it has format {found}, which no release of gpulab writes", fix, error)


def damaged(what: str, problem: str, fix: str, error: type[GpulabError] = GpulabError) -> GpulabError:
    return error(f"{what[:1].upper()}{what[1:]} is damaged: {problem}.", fix)
