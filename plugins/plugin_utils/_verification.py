"""The controller's side of a verification: what a result and a failure mean."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ._facts import Facts
from ._findings import GpulabError

Result = TypeVar("Result")

MEANING = {
    "gpu": "a training step came out right on the GPU",
    "cpu": "a training step came out right on the CPU",
    "linked": "a GPU build that finds its libraries and tools; it has not run on a GPU here",
    "pending": "it finds its libraries and tools; a later run tries the GPU",
}


def explained(action: Callable[[], Result], facts: Facts, subject: str) -> Result:
    """Run an action on a host. If it fails, what it printed goes through `gpulab explain`."""
    try:
        return action()
    except GpulabError as error:
        from ._explain import explain

        findings = error.findings or (explain(error.output, facts).findings if error.output else ())
        raise GpulabError(f"{subject}: {error.message}", error.fix, findings, error.output) from None
