"""What the self-contained HTML pages share: escaping, and one look."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import jinja2


def render(folder: Path, **values: Any) -> str:
    """The folder's page.html.j2."""
    loader = jinja2.FileSystemLoader([folder, Path(__file__).parent])
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html.j2").render(**values)
