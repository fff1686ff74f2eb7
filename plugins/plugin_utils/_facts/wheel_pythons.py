"""The record of the Pythons for which a common compiled package has wheels."""

from dataclasses import dataclass
from typing import Annotated

from .base import Record, Written

# For each Python, the first and the last release with a wheel. No last one: the newest release has a wheel too.
Spans = Annotated[
    tuple[str, ...], Written(r"^(\d\.\d+:\d+(\.\d+)*-(\d+(\.\d+)*)?( |$))*$", "3.8:1.17.3-1.24.4 3.12:1.26.0-")
]


@dataclass(frozen=True, kw_only=True)
class WheelPythons(Record):
    FILE, TABLE, KEY = "wheel_pythons", "wheel_pythons", ("name",)

    name: str
    spans: Spans

    def releases(self, python: str) -> str | None:
        """Return the range of releases that have a wheel for a Python, if any has."""
        for span in self.spans:
            if span.startswith(f"{python}:"):
                first, last = span.partition(":")[2].split("-")
                return f">={first}" + (f",<={last}" if last else "")
        return None
