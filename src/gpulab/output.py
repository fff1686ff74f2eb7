"""What every command of Typer prints, and its exit status.

A command ends with `finish`, which prints for people or as JSON. It raises InputError
for bad input and GpulabError for any other failure; `cli.main` turns those into output.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import Finding, Verdict, printable

from .printing import EXIT_STATUS, console, print_json, report, show_findings, show_verdict

__all__ = [
    "EXIT_STATUS",
    "FactsOption",
    "JsonOption",
    "console",
    "finish",
    "print_json",
    "printable",
    "show_findings",
    "show_verdict",
]

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
FactsOption = Annotated[
    Path | None, typer.Option("--facts", metavar="FILE", help="A lab's own facts; by default those in GPULAB_FACTS.")
]


def finish(
    verdict: Verdict,
    findings: Iterable[Finding],
    *,
    as_json: bool,
    more: Mapping[str, Any] | None = None,
    show: Callable[[], None] | None = None,
) -> NoReturn:
    raise typer.Exit(report(verdict, findings, as_json=as_json, more=more, show=show))
