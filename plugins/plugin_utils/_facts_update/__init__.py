"""Compares the facts with the wheels that the package index publishes, and brings them up to date."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import date

from packaging.specifiers import SpecifierSet

from .._core.findings import InputError
from .._facts import Facts, Framework, Python, files
from .._facts.wheel_pythons import WheelPythons
from .._rules.requirement import read_framework
from .compare import Survey, survey
from .index import Index
from .update import update
from .wheel_pythons import refresh

__all__ = ["Index", "Survey", "run"]


def run(wanted: Sequence[str], index: Index, say: Callable[[str], None], *, write: bool) -> Survey:
    """Compare the built-in facts with the index. A lab's own facts are left out, so that they are never written in."""
    facts = Facts()
    selected = [_select(text, facts) for text in wanted] or [(framework, None) for framework in facts.frameworks]
    whole = Survey()
    for framework, versions in selected:
        for name in framework.names:
            part = survey(facts, index, name, versions, say)
            if write and part.changes:
                update(files.DATA / f"{framework.file}.yml", part.changes, date.today())
            whole.changes += part.changes
            whole.unread += part.unread
            whole.read += part.read
    if write and not wanted:
        say("Reading for which Pythons the common compiled packages have wheels")
        pythons = [each.version for each in facts.rows(Python)]
        refresh(files.DATA / f"{WheelPythons.FILE}.yml", index, pythons, date.today())
    return whole


def _select(text: str, facts: Facts) -> tuple[Framework, SpecifierSet | None]:
    spec = read_framework(text, facts)
    if spec.framework is None:
        known = ", ".join(framework.family for framework in facts.frameworks)
        raise InputError(f"The facts have no {spec.name}.", f"Name one of {known}; or enter its first build by hand.")
    return spec.framework, SpecifierSet(spec.specifier) if spec.specifier else None
