"""What gpulab has put on a Linux host outside its prefix. This needs root."""

import glob
import os
import re
from typing import List, Optional

from ..container import docker_proof, docker_settings
from ..driver import gpu_settings, gpu_settings_files
from ..lib import journal_files, layout
from ..lib.family import is_enterprise
from ..lib.paths import below, listdir
from ..lib.shapes import TypedDict
from ..packages import installed_packages
from ..probe import survey, toolkit_survey
from ..toolkit import loader_cache
from . import driver, enterprise, needs, sources, toolkits
from .containers import Containers
from .packages import ENGINE, RUNTIME, TOOLKITS, Packages
from .sweep import Needs, Sweep, Swept, delete, drop_if_empty, step_records

RECORDS = "/var/lib/gpulab"

Traces = TypedDict(
    "Traces",
    {
        "any": bool,
        "records": bool,
        "system": bool,  # of the scope `system`
        "prefixes": List[str],  # the others, which stay
    },
)
MachineSwept = TypedDict("MachineSwept", {"swept": Swept, "toolkits_stay": bool})


def look(prefix: str) -> Traces:
    """Return what gpulab has left outside this prefix. It needs no root."""
    marks = below(toolkit_survey.SYSTEM_ROOT, "*", ".gpulab.json") + below("/etc/apt", "*", "*gpulab*")
    marks += below("/etc/yum.repos.d", "gpulab-*") + below("/etc/dnf", "gpulab-*")
    marks += filter(os.path.exists, (RECORDS, layout.SYSTEM_STORE, toolkit_survey.SYSTEM_SCRIPT))
    usual = map(layout.expand, survey.DEFAULT_PREFIX.values())
    others = [path for path in usual if os.path.isdir(layout.Layout(path).private)]
    return {
        "any": bool(marks),
        "records": os.path.isdir(RECORDS),
        "system": os.path.exists(toolkit_survey.SYSTEM_SCRIPT) or bool(below("/usr/local", "*", ".gpulab.json")),
        "prefixes": sorted(path for path in others if os.path.realpath(path) != os.path.realpath(prefix)),
    }


def sweep(
    system_prefix: Optional[str],
    agreed: Optional[List[str]],
    needed: Needs,
    images: List[str],
    driver_version: Optional[str],
    driver_patterns: List[str],
) -> MachineSwept:
    """List what goes from the machine, or remove what was `agreed`.

    Toolkits are touched only under scope `system`, which gives its prefix. `images` go with the environments.
    """
    found, packages = Sweep(agreed), Packages(driver_patterns)
    records = driver.sweep(found, packages, driver_version, driver_patterns)
    if os.path.lexists(gpu_settings_files.UNIT_FILE):
        found.remove(
            "delete {}; the GPUs keep their settings until a reboot".format(gpu_settings_files.UNIT),
            gpu_settings.forget,
        )
    candidates, toolkits_stay = packages.came_for(ENGINE + RUNTIME), False
    if system_prefix:
        where = layout.Layout(system_prefix)
        needed = dict(needs.of_programs(), **dict(_other_prefixes(where), **needed))
        toolkits_stay = _toolkits(found, where, needed, packages)
        packages.keep_needed(needed)
        candidates |= packages.came_for(TOOLKITS)
    log = journal_files.own_file(None, ".jsonl")
    containers = Containers(packages, step_records(None), images) if candidates or os.path.exists(log) else None
    if containers:
        containers.sweep_settings(found)
    packages.choose(candidates)
    packages.sweep(found)
    if containers:
        containers.sweep_data(found)
    records += sources.sweep(found, packages, driver_patterns + ["cuda-*", "libcudnn*", "*nvidia-container*"])
    if is_enterprise():
        records += enterprise.sweep(found, packages, driver_patterns, step_records(None))
    found.delete(layout.SYSTEM_STORE)
    _drafts(found)
    # The prefix goes last, so it is still there if an earlier uninstall was cut off at this point.
    if system_prefix and not found.dry and (found.steps or os.path.isdir(layout.Layout(system_prefix).private)):
        loader_cache.refresh()

    if set(packages.own) & set(packages.staying()) and not is_enterprise():
        records.append(installed_packages.RECORD)
    if (containers and containers.stays) or found.unplanned:
        records += [journal_files.SYSTEM, docker_proof.RECORD, docker_settings.BACKUP]
    _records(found, records)
    return {"swept": found.answer(), "toolkits_stay": toolkits_stay}


def _toolkits(found: Sweep, where: layout.Layout, needed: Needs, packages: Packages) -> bool:
    root, records = toolkit_survey.SYSTEM_ROOT, step_records(where.prefix, finished=False)
    toolkits.add_needs(root, needed)
    releases = re.findall(r"(?m)^cuda-toolkit-(\d+)-(\d+)$", "\n".join(packages.own))
    packaged = ["{}/cuda-{}.{}".format(root, *release) for release in releases]
    toolkits.sweep_settings(found, toolkit_survey.SYSTEM_SCRIPT, root + "/cuda", records, needed, packaged)
    toolkits.sweep_loader(found, toolkit_survey.LOADER_CONF, needed)
    return toolkits.sweep_folders(found, root, where.private, needed) or toolkits.is_needed(root + "/cuda", needed)


def _drafts(found: Sweep) -> None:
    """Delete the settings that a run had written and not yet renamed when it was cut off."""
    for folder in ("/etc", "/etc/*", "/etc/*/*", "/etc/systemd/system/*", "/usr/local/bin"):
        for path in sorted(glob.glob(folder + "/.gpulab-*")):
            is_file = os.path.isfile(path) and re.fullmatch(r"\.gpulab-[a-z0-9_]{8}", os.path.basename(path))
            if is_file or (os.path.islink(path) and os.path.basename(path).startswith(".gpulab-link-")):
                found.delete(path)


def _other_prefixes(own: layout.Layout) -> Needs:
    """Return what users' own environments need. They may load from a toolkit that was installed for everyone."""
    found = {}  # type: Needs
    usual = below("/home", "*", survey.DEFAULT_PREFIX["user"][2:]) + [survey.DEFAULT_PREFIX["system"]]
    for where in (layout.Layout(path) for path in usual if os.path.realpath(path) != os.path.realpath(own.prefix)):
        for name in listdir(where.generations):
            found.update(needs.of_environment(where, name))
    return found


def _records(found: Sweep, staying: List[str]) -> None:
    """Delete gpulab's records. This run has made some itself, so they go whether the plan saw them or not."""
    holding = set(staying) | {os.path.dirname(path) for path in staying}
    going = [path for path in below(RECORDS, "*") + below(RECORDS, ".*") if path not in holding]
    if going or (os.path.isdir(RECORDS) and not staying):
        found.steps.append("delete gpulab's records in " + RECORDS)
    if not found.dry:
        if installed_packages.RECORD in staying:
            installed_packages.remember()
        for path in going:
            delete(path)
        drop_if_empty(RECORDS)
    if any(path.startswith(RECORDS) and os.path.lexists(path) for path in staying):
        found.keep("The rest of " + RECORDS, "it records what stays", "It goes with the last of that.")
