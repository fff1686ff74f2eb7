"""The step that removes a toolkit which the inventory declares absent."""

from __future__ import annotations

from ....module_utils._host.toolkit import toolkit
from ..._core.findings import Code, Finding
from ..._remote.calls import Remote
from ..._systems.debian.repositories import driver_patterns
from ..._systems.debian.session import Apt
from ..._systems.packages import Change, matches
from ..step import Closure, Part, Step
from .install import belongs
from .site import Site, kept_findings

# They depend on the newest release, and hold no files.
METAPACKAGES = ("cuda", "cuda-toolkit", "cuda-toolkit-[0-9][0-9]")


def plan_removal(site: Site, name: str, part: Part) -> list[str]:
    """Add the step, if there is anything to remove. Return the folders that go."""
    home = f"{site.root}/cuda-{name}"
    homes = [kit.path for kit in site.host.toolkits if kit.release == name and site.may_change(kit.path)]
    homes += [home] if home in site.survey.folders and home not in homes else []
    homes += [
        path
        for path, folder in site.survey.folders.items()
        if folder.ours and folder.cuda == name and site.may_change(path)
    ]
    present = [each.name for each in site.host.packages if each.installed or each.half_installed]
    packages = tuple(each for each in present if belongs(each, name)) if site.system else ()
    for kit in site.host.toolkits:
        if kit.release == name and kit.path not in homes:
            fix = "Remove it by hand." if site.system else "Set `gpulab_scope: system`, or remove it by hand."
            message = f"CUDA {name} in {kit.path} stays: it is not under {site.root}."
            part.findings.append(Finding(Code.CUDA_MISMATCH, "warning", message, fix, kit.path))
    if not homes and not packages:
        return []
    drivers = [each for each in present if matches(each, driver_patterns(site.facts))]

    def run(remote: Remote) -> list[Finding]:
        if packages:
            remote.as_root().call(toolkit.let_go, home=home, keep=drivers)
            Apt(remote).change(Change(f"CUDA {name}", remove=packages, may_remove=METAPACKAGES, purge=True))
        return kept_findings(
            remote.as_root(site.system).call(toolkit.remove, state=site.state, homes=homes, system=site.system)
        )

    title = "; ".join([f"remove CUDA {name}", *_effects(site, homes, packages)])
    part.steps.append(Step("cuda_toolkit", title, "\n".join([*homes, *packages]), "", Closure(run)))
    return homes


def _effects(site: Site, homes: list[str], packages: tuple[str, ...]) -> list[str]:
    folders = {home: site.survey.folder(home) for home in homes}
    deleted = [home for home, folder in folders.items() if folder.ours or folder.packaged]
    moved = [home for home in homes if home not in deleted]
    kept = f"{site.host.prefix.path}/kept"
    return [
        *([f"purge {', '.join(packages)}"] if packages else []),
        *([f"delete {', '.join(deleted)}, but move people's files in there to {kept}"] if deleted else []),
        *([f"move {', '.join(moved)}, which gpulab did not make, to {kept}"] if moved else []),
    ]
