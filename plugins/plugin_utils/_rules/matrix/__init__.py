"""The compatibility matrix: one HTML file that needs no server and no network."""

from __future__ import annotations

from pathlib import Path

from ..._core.page import render
from ..._facts import Facts
from .table import table


def page(facts: Facts) -> str:
    return render(Path(__file__).parent, table=table(facts))
