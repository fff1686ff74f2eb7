"""The step that makes toolkits known: the default one's link, CUDA_HOME and PATH, and the loader's cache."""

from __future__ import annotations

from collections.abc import Sequence
from shlex import quote

from ....module_utils._host.probe.toolkit_survey import LOADER_CONF, SYSTEM_SCRIPT, user_script
from ....module_utils._host.toolkit import toolkit
from ....module_utils._host.toolkit.toolkit_settings import (
    HEAD,
    ON_PATH,
    RUN_PATH,
    added_lines,
    loader_homes,
    loader_text,
)
from ..._core.findings import Code, Finding
from ..._remote.calls import Remote
from ..step import Closure, Part, Step
from .site import Kit, Site


def plan_default(site: Site, kits: Sequence[Kit], gone: Sequence[str], part: Part, *, again: bool) -> bool:
    """Add the step, and say so, if something differs. With `again` it is due anyway."""
    link = f"{site.root}/cuda"
    script = SYSTEM_SCRIPT if site.system else user_script(site.host.prefix.path)
    now = site.survey.links.get(link)
    files: dict[str, str | None] = {}
    added = added_lines(site.survey.files.get(script, ""))
    target = None
    if kits:
        target = kits[0].home
        if link in site.survey.folders and now is None:
            target = None
            if kits[0].home != link:
                message = f"{link} is a folder, so it cannot point at CUDA {kits[0].name}."
                part.findings.append(
                    Finding(Code.CUDA_MISMATCH, "warning", message, "Rename it after its release.", link)
                )
        files[script] = _script(link if target else kits[0].home, site.system) + added
        reading = ("; login shells read " if site.system else "; source ") + script
        own = site.survey.files.get(script, HEAD).startswith(HEAD)
        part.summary.append(f"default CUDA: {kits[0].name}" + (reading if own else ""))
    elif now and now in (site.survey.folder(home).real for home in gone):
        files[script] = HEAD + added if added else None
    if site.system:
        files[LOADER_CONF] = _loader(site, kits, gone)
    for path in [path for path in files if not site.survey.files.get(path, HEAD).startswith(HEAD)]:
        if files.pop(path) and kits:
            message = f"{path} stays as it is, because gpulab did not make it. It may lead to another CUDA."
            part.findings.append(Finding(Code.DRIFT, "warning", message, "Move it away, and run again.", path))
    files = {path: text for path, text in files.items() if site.survey.files.get(path) != text}
    moves = target is not None and now != site.survey.folder(target).real
    if not (files or moves or again):
        return False

    def run(remote: Remote) -> None:
        remote.as_root(site.system).call(
            toolkit.publish, state=site.state, link=link, target=target, files=files, system=site.system
        )

    def show(leads_to: str | None, texts: dict[str, str | None]) -> str:
        head = f"{link} -> {leads_to}\n" if leads_to else ""
        return head + "".join(f"{path}:\n{text}" for path, text in texts.items() if text)

    title = f"make CUDA {kits[0].name} the default" if kits else "drop the settings of the removed CUDA"
    title += f", in place of {now}" if moves and now and not site.survey.folder(now).ours else ""
    title += "".join(f"; delete {path}" for path, text in files.items() if text is None)
    before = show(now, {path: site.survey.files.get(path) for path in files})
    part.steps.append(
        Step(
            "cuda_toolkit",
            title,
            before,
            show(target or (None if script in files else now), files),
            Closure(run),
            changes="cuda" if moves else None,
        )
    )
    return True


def _script(home: str, system: bool) -> str:
    # The loader's cache needs root. Without it, the linker records the folder in what it builds.
    return f"{HEAD}export CUDA_HOME={quote(home)}\n{ON_PATH}{'' if system else RUN_PATH}"


def _loader(site: Site, kits: Sequence[Kit], gone: Sequence[str]) -> str | None:
    """A toolkit that is no longer named stays installed, and so keeps its lines."""
    before = site.survey.files.get(LOADER_CONF, "")
    homes = [kit.home for kit in kits] + [home for home in loader_homes(before) if home not in gone]
    return loader_text(list(dict.fromkeys(homes)), before) or None
