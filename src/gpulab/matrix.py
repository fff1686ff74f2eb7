"""`gpulab matrix`: the facts as a page with a GPU and driver picker."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from .output import FactsOption, JsonOption, console, finish, printable


def matrix(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The HTML file to write.")],
    facts: FactsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write one self-contained page that shows which builds work on which GPU and driver."""
    from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
    from ansible_collections.gpulab.stack.plugins.plugin_utils._core import files
    from ansible_collections.gpulab.stack.plugins.plugin_utils._rules import matrix as _matrix

    with files.replacing(output, files.PAGE) as stream:
        stream.write(_matrix.page(_facts.load(facts)))
    finish("ok", [], as_json=as_json, show=lambda: console().print(printable(f"Wrote {output}.")))
