"""The step that edits CUDA_PATH, PATH and their like in the registry of a Windows host."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...module_utils._host.windows import variables
from .._hostinfo.windows import Windows
from .._remote.calls import Remote
from .holds import CUDA
from .step import Action, Run, Step


@dataclass(frozen=True)
class EditVariables(Action):
    hive: str  # machine or user
    edit: variables.Edit

    def apply(self, run: Run) -> None:
        self.write(run.remote)

    def write(self, remote: Remote) -> None:
        remote.as_root(self.hive == "machine").call(variables.arrange, self.hive, self.edit)


def variables_step(
    role: str, windows: Windows, hive: str, edit: variables.Edit, after_installer: bool = False
) -> list[Step]:
    """Return the step, if the edit changes anything. An installer changes the variables too, so it is due after one."""
    stored = windows.variables[hive]
    changed = variables.changes(stored, windows.expansions, edit)
    if not (changed or after_installer):
        return []

    def shown(values: Mapping[str, str | None]) -> str:
        return "\n".join(f"{name}: {part}" for name in sorted(changed) for part in _entries(values.get(name)))

    record = {"hive": hive}
    for name, value in changed.items():
        if name.upper() in ("PATH", "CUDA_PATH"):
            record |= {f"old_{name.lower()}": stored.get(name, ""), f"new_{name.lower()}": value or ""}
    step = Step(
        role,
        f"set the {hive}'s variables",
        shown(stored),
        shown(changed),
        EditVariables(hive, edit),
        details=tuple(line for name in sorted(changed) for line in _describe(name, stored.get(name), changed[name])),
        changes=CUDA if "new_cuda_path" in record else None,
        record=tuple(record.items()),
    )
    return [step]


def _entries(value: str | None) -> list[str]:
    return [part for part in (value or "").split(";") if part]


def _describe(name: str, old: str | None, new: str | None) -> Iterator[str]:
    if name.upper() == "PATH":
        before, after = _entries(old), _entries(new)
        yield from (f"add {entry} to PATH" for entry in after if entry not in before)
        yield from (f"remove {entry} from PATH" for entry in before if entry not in after)
        if [entry for entry in before if entry in after] != [entry for entry in after if entry in before]:
            yield "change the order of PATH"
    elif new is None:
        yield f"delete {name}, which is {old}"
    else:
        yield f"set {name} to {new}" + (f", in place of {old}" if old else "")
