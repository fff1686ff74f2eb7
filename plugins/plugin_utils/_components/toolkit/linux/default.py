"""Make a toolkit the default on Linux: the link `cuda`, CUDA_HOME and PATH, and the loader's cache."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from shlex import quote

from .....module_utils._host.probe.toolkit_survey import LOADER_CONF, SYSTEM_SCRIPT, user_script
from .....module_utils._host.toolkit import toolkit as host_toolkit
from .....module_utils._host.toolkit.toolkit_settings import (
    HEAD,
    ON_PATH,
    RUN_PATH,
    added_lines,
    loader_homes,
    loader_text,
)
from ...._core.findings import About, Code, Finding, Subject
from ...._hostinfo.toolkit_survey import ToolkitSurvey
from ...cuda import CudaContext, InstallArea, PlannedToolkit, concerns
from ...holds import CUDA
from ...step import Action, Part, Run, Step
from ..system import ROLE


@dataclass(frozen=True)
class SetDefault(Action):
    area: InstallArea
    link: str
    target: str | None  # None: the link stays, unless it leads nowhere
    files: Mapping[str, str | None]  # the new text of each; None deletes it

    def apply(self, run: Run) -> None:
        self.area.owner(run).call(
            host_toolkit.publish,
            state=self.area.state,
            link=self.link,
            target=self.target,
            files=dict(self.files),
            system=self.area.as_root,
        )


@dataclass(frozen=True)
class RefreshLoader(Action):
    area: InstallArea

    def apply(self, run: Run) -> None:
        self.area.owner(run).call(host_toolkit.refresh_loader, state=self.area.state)


def unfinished(context: CudaContext, survey: ToolkitSurvey) -> list[Step]:
    """Return the step that refreshes the loader's cache, if an earlier run did not come to that."""
    if not (survey.loader_due and context.system_scope):
        return []
    action = RefreshLoader(context.area)
    return [Step(ROLE, "refresh the loader's cache", "outdated", "up to date", action, independent=True)]


def plan_default(
    context: CudaContext,
    survey: ToolkitSurvey,
    named: Sequence[PlannedToolkit],
    removed: Sequence[str],
    found: Sequence[Finding],
    part: Part,
) -> list[Finding]:
    """Add the step if anything differs. Return the findings in `found` that it and the removals fix."""
    if not (named or removed):
        return []
    link, system = f"{context.area.folder}/cuda", context.system_scope
    target = _target(survey, link, named[0], part) if named else None
    files = _changed_files(context, survey, named, removed, link, target, part)
    moves = target is not None and survey.links.get(link) != survey.folder(target).real
    # A copy by hand leaves the loader's cache behind, and NVIDIA's packages move the link when they are installed.
    listed = [survey.folder(each.home).real for each in named if each.installed and system]
    fixed = [each for each in found if each.code == Code.LIBRARY_NOT_ON_PATH and concerns(each, listed)]
    broken = [each for each in found if each.code == Code.LIBRARY_LINK_BROKEN]
    if files or moves or fixed or not all(each.installed for each in named):
        part.steps.append(_step(survey, SetDefault(context.area, link, target, files), named, moves))
        fixed += [each for each in broken if named and each.subject == Subject(About.TOOLKIT, link)]
    return fixed + [each for each in broken if concerns(each, removed)]


def still_named(survey: ToolkitSurvey, home: str) -> list[str]:
    """Return the home if it is gone and gpulab's settings still lead to it, as after a removal that was cut off."""
    named = [*survey.links.values(), *loader_homes(survey.files.get(LOADER_CONF, ""))] if survey.files else []
    return [home] if home in named and home not in survey.folders else []


def _target(survey: ToolkitSurvey, link: str, default: PlannedToolkit, part: Part) -> str | None:
    if link not in survey.folders or link in survey.links:
        return default.home
    if default.home != link:
        message = f"{link} is a folder, so it cannot point at CUDA {default.release}."
        part.findings.append(Finding(Code.CUDA_MISMATCH, "warning", message, "Rename it after its release.", link))
    return None


def _changed_files(
    context: CudaContext,
    survey: ToolkitSurvey,
    named: Sequence[PlannedToolkit],
    removed: Sequence[str],
    link: str,
    target: str | None,
    part: Part,
) -> dict[str, str | None]:
    """Return the new text of the shell script and of the loader's settings, where it differs. People's lines stay."""
    system = context.system_scope
    script = SYSTEM_SCRIPT if system else user_script(context.host.prefix.path)
    added = added_lines(survey.files.get(script, ""))
    foreign = [path for path, text in survey.files.items() if not text.startswith(HEAD)]
    files: dict[str, str | None] = {}
    if named:
        files[script] = _script(link if target else named[0].home, system) + added
        reading = ("; login shells read " if system else "; source ") + script
        part.summary.append(f"default CUDA: {named[0].release}" + ("" if script in foreign else reading))
    elif survey.links.get(link) in [survey.folder(home).real for home in removed]:
        files[script] = HEAD + added if added else None
    if system:
        # A toolkit that is no longer named stays installed, and so keeps its lines.
        before = survey.files.get(LOADER_CONF, "")
        homes = [each.home for each in named] + [home for home in loader_homes(before) if home not in removed]
        files[LOADER_CONF] = loader_text(list(dict.fromkeys(homes)), before) or None
    for path in foreign:
        if files.pop(path, None) and named:
            message = f"{path} stays as it is, because gpulab did not make it. It may lead to another CUDA."
            subject = Subject(About.PEOPLES_WORK, path)
            part.findings.append(Finding(Code.DRIFT, "warning", message, "Move it away, and run again.", path, subject))
    return {path: text for path, text in files.items() if survey.files.get(path) != text}


def _script(home: str, system: bool) -> str:
    # The loader's cache needs root. Without it, the linker records the folder in what it builds.
    return f"{HEAD}export CUDA_HOME={quote(home)}\n{ON_PATH}{'' if system else RUN_PATH}"


def _step(survey: ToolkitSurvey, action: SetDefault, named: Sequence[PlannedToolkit], moves: bool) -> Step:
    def shown(leads_to: str | None, texts: Mapping[str, str | None]) -> str:
        head = f"{action.link} -> {leads_to}\n" if leads_to else ""
        return head + "".join(f"{path}:\n{text}" for path, text in texts.items() if text)

    old, files = survey.links.get(action.link), action.files
    title = f"make CUDA {named[0].release} the default" if named else "remove the settings of the removed CUDA"
    title += f", in place of {old}" if moves and old else ""
    title += "".join(f"; delete {path}" for path, text in files.items() if text is None)
    before = shown(old, {path: survey.files.get(path) for path in files})
    new = action.target or (None if files.keys() - {LOADER_CONF} else old)
    details = tuple(f"write {path}" for path, text in files.items() if text is not None)
    record = (("link", action.link), ("old_default", old or ""), ("new_default", new or ""))
    return Step(ROLE, title, before, shown(new, files), action, details, changes=CUDA if moves else None, record=record)
