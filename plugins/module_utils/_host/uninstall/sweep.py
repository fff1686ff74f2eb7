"""What an uninstallation removes and what it keeps, and the few tools that its parts share."""

import contextlib
import json
import os
from typing import Any, Callable, Dict, List, Optional, Sequence

from ..lib.base import HostError, remove_tree

Json = Dict[str, Any]
Needs = Dict[str, str]  # by the real path of a file or folder, why it must stay

IF_LAST = ", if no other host uses it by then"
AGAIN = "Run `gpulab uninstall` again once nothing needs it."


class Sweep:
    """With `agreed`, the titles that the plan showed, it removes those things. Without, it only lists them."""

    def __init__(self, agreed: Optional[Sequence[str]]) -> None:
        self.agreed = agreed
        self.steps = []  # type: List[str]
        self.unplanned = []  # type: List[str]
        self.kept = []  # type: List[Dict[str, str]]

    @property
    def dry(self) -> bool:
        return self.agreed is None

    def remove(self, title: str, action: Callable[[], Any]) -> bool:
        """Returns whether it goes."""
        if self.agreed is not None:
            if title not in self.agreed and title + IF_LAST not in self.agreed:
                self.unplanned.append(title)
                return False
            action()
        self.steps.append(title)
        return True

    def delete(self, path: str) -> None:
        """A file or folder that is gpulab's alone, if it is there."""
        if os.path.lexists(path):
            self.remove("delete " + path, lambda: delete(path))

    def keep(self, what: str, why: str, fix: str = AGAIN) -> None:
        self.kept.append({"what": what, "why": why, "fix": fix})

    def add(self, answer: Json) -> None:
        self.steps += answer["steps"]
        self.unplanned += answer["unplanned"]
        self.kept += answer["kept"]

    def answer(self, **more: Any) -> Json:
        return dict(more, steps=self.steps, unplanned=self.unplanned, kept=self.kept)


def delete(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        remove_tree(path)
        if os.path.isdir(path) and os.listdir(path):
            raise HostError(path + " could not be deleted.", "See who owns or uses its files, then run again.")
    elif os.path.lexists(path):
        os.unlink(path)


def drop_if_empty(*folders: str) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            os.rmdir(folder)


def why_needed(folder: str, needs: Needs) -> Optional[str]:
    inside = os.path.normcase(os.path.join(os.path.realpath(folder), ""))
    return next((needs[path] for path in sorted(needs) if os.path.normcase(path + os.sep).startswith(inside)), None)


def journal_steps(path: str, finished: bool = True) -> List[Dict[str, str]]:
    """The steps in a journal, oldest first. Unless they must be `finished`, also those that were only begun."""
    steps = []  # type: List[Dict[str, str]]
    with contextlib.suppress(OSError), open(path, "rb") as stream:
        for line in stream:
            with contextlib.suppress(ValueError, AttributeError, TypeError):
                entry = json.loads(line.decode("ascii"))
                if entry.get("job") != "uninstall" and not (finished and entry.get("outcome") == "started"):
                    steps += [
                        {key: str(step.get(key)) for key in ("title", "before", "after")} for step in entry["steps"]
                    ]
    return steps
