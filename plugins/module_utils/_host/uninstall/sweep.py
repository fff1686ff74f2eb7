"""What an uninstallation removes and what it keeps, and the few tools that its parts share."""

import contextlib
import os
import re
from typing import Any, Callable, Dict, List, Optional, Sequence

from ..lib import journal_files
from ..lib.base import HostError, remove_tree
from ..lib.shapes import NotRequired, TypedDict

Staying = TypedDict("Staying", {"what": str, "why": str, "fix": str})
Swept = TypedDict(
    "Swept",
    {
        "steps": List[str],  # the titles of what goes
        "unplanned": List[str],  # of what the plan did not show, and so stays
        "kept": List[Staying],
    },
)
JournalStep = TypedDict(
    "JournalStep",
    {
        "title": str,
        "before": str,
        "after": str,
        "record": NotRequired[Dict[str, str]],  # release 0.2 writes none
    },
)
Needs = Dict[str, str]  # by the real path of a file or folder, why it must stay

IF_LAST = ", if no other host uses it by then"
AGAIN = "Run `gpulab uninstall` again once nothing needs it."


class Sweep:
    """With `agreed`, the titles that the plan showed, it removes those things. Without, it only lists them."""

    def __init__(self, agreed: Optional[Sequence[str]]) -> None:
        self.agreed = agreed
        self.steps = []  # type: List[str]
        self.unplanned = []  # type: List[str]
        self.kept = []  # type: List[Staying]

    @property
    def dry(self) -> bool:
        return self.agreed is None

    def remove(self, title: str, action: Callable[[], object]) -> bool:
        """Return whether it goes."""
        if self.agreed is not None:
            if title not in self.agreed and title + IF_LAST not in self.agreed:
                self.unplanned.append(title)
                return False
            action()
        self.steps.append(title)
        return True

    def delete(self, path: str) -> None:
        """Delete a file or folder that is gpulab's alone, if it is there."""
        if os.path.lexists(path):
            self.remove("delete " + path, lambda: delete(path))

    def keep(self, what: str, why: str, fix: str = AGAIN) -> None:
        self.kept.append({"what": what, "why": why, "fix": fix})

    def add(self, answer: Swept) -> None:
        self.steps += answer["steps"]
        self.unplanned += answer["unplanned"]
        self.kept += answer["kept"]

    def answer(self) -> Swept:
        return {"steps": self.steps, "unplanned": self.unplanned, "kept": self.kept}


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


def journal_steps(prefix: Optional[str], finished: bool = True) -> List[JournalStep]:
    """Return the steps in a journal, oldest first. Unless they must be `finished`, also those that were only begun."""
    steps = []
    for entry in journal_files.entries(prefix, limit=None):
        if entry.get("job") != "uninstall" and not (finished and entry.get("outcome") == "started"):
            with contextlib.suppress(AttributeError, KeyError, TypeError):  # a damaged entry
                steps += [_step(step) for step in entry["steps"]]
    return steps


def step_records(prefix: Optional[str], finished: bool = True) -> List[Dict[str, str]]:
    """Return what each of those steps has recorded of its change."""
    return [
        step["record"] if "record" in step else _record_from_words(step) for step in journal_steps(prefix, finished)
    ]


def _step(stored: Dict[str, Any]) -> JournalStep:
    step = JournalStep(title=str(stored.get("title")), before=str(stored.get("before")), after=str(stored.get("after")))
    if "record" in stored:
        step["record"] = {key: str(value) for key, value in stored["record"].items()}
    return step


def _record_from_words(step: JournalStep) -> Dict[str, str]:
    """Migrate a step of release 0.2, which has only a title and what --diff showed."""
    users = re.fullmatch(r"let (.*) use Docker", step["title"])
    if users:
        return {"docker_users": users.group(1).replace(", ", " ")}
    if step["title"].startswith("add NVIDIA's runtime"):
        return {"docker_runtime": "nvidia"}
    new = re.match(r"(/.*?/cuda) -> (.+)", step["after"])
    if new:
        old = re.match(re.escape(new.group(1)) + " -> (.*)", step["before"])
        return {"link": new.group(1), "old_default": old.group(1) if old else "", "new_default": new.group(2)}
    return {}
