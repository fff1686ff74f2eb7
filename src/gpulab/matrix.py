"""`gpulab matrix`: the facts as a page with a GPU and driver picker."""

from __future__ import annotations

from pathlib import Path

from .options import Parser
from .printing import report, say


def matrix(parser: Parser) -> int:
    """Write one self-contained page that shows which builds work on which GPU and driver."""
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="The HTML file to write.")
    parser.add_shared("--facts", "--json")
    given = parser.read()
    from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
    from ansible_collections.gpulab.stack.plugins.plugin_utils._core import files
    from ansible_collections.gpulab.stack.plugins.plugin_utils._rules import matrix as _matrix

    with files.replacing(given.output, files.PAGE) as stream:
        stream.write(_matrix.page(_facts.load(given.facts)))
    return report("ok", [], as_json=given.json, show=lambda: say(f"Wrote {given.output}."))
