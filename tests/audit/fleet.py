"""Saved audits of made-up fleets: `python -m tests.audit.fleet COUNT FILE` writes one."""

import json
import sys
from pathlib import Path

from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.audit import Record, save
from tests.hosts.hardware import MODELS
from tests.unit.hostinfo.machines import DRIVER, MISMATCH, Machine

LABS = (("vision", "2204"), ("robotics", "2684"), ("teaching", "1b06"))


def machine(gpu="2204", driver=DRIVER):
    """The healthy workstation, with another GPU or driver."""
    text, model = json.dumps(vars(Machine())), MODELS[gpu]
    for old, new in (("NVIDIA GeForce RTX 3090", model.name), (", 8.6", f", {model.capability}"), ("2204", gpu)):
        text = text.replace(old, new)
    made = Machine()
    vars(made).update(json.loads(text.replace(DRIVER, driver)))
    return made


def found(path, *records, cuda=None):
    files = {"torch/version.py": f"cuda = {cuda!r}"} if cuda else {}
    records = [f"{record}.dist-info" for record in records]
    return {"path": path, "site": "lib/python3.10/site-packages", "records": records, "files": files}


def record(name, host, *environments, lab="lab", **more):
    search = {"environments": list(environments), "closed": [], "complete": True}
    return Record(name, lab, "2026-01-05 09:00 UTC", evidence=host.evidence(), search=search, **more)


def fleet(count, **more):
    """Of each 18 hosts, one is down, one has an old driver, one a half-done update, and one a broken environment."""
    for number in range(count):
        (lab, gpu), kind = LABS[number % 3], number % 18
        name, host = f"{lab}{number // 3 + 1:02}", machine(gpu, "470.256.02" if kind == 6 else DRIVER)
        environments = [found("/opt/conda/envs/train", "torch-2.5.1", "numpy-1.26.4", cuda="12.4")]
        if kind == 4:
            host.load("535.183.01", MISMATCH)
        if kind == 11:
            environments.append(found(f"/home/user{number}/thesis/.venv", "torch-2.8.0", cuda="12.8"))
        if kind == 13:
            host.kernel("6.8.0-51-generic", module=None, headers=False)
        if kind == 14:
            yield Record(name, lab, unreachable=True, problem=f"ssh: connect to host {name} port 22: No route to host")
        else:
            yield record(name, host, *environments, lab=lab, **more)


def write(path, records):
    lines = [each.line() for each in records]
    save(path, len(lines), lines)
    return str(path)


if __name__ == "__main__":
    write(Path(sys.argv[2]), fleet(int(sys.argv[1])))
