"""`make sweep`: builds each release with `gpulab apply`, runs it on the bed, and deletes it. Needs root."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ansible_collections.gpulab.stack.plugins.plugin_utils._facts.wheels import read_wheel
from ansible_collections.gpulab.stack.plugins.plugin_utils._facts.wheels.libraries import is_nvidia
from tests.fleet.rig import CONDA_MARK, ENVIRONMENT, GPULAB, wish

from . import Bed, toolkit
from .cases import DRIVER, cases

# TensorRT is an optional converter, and the others serve profilers, several GPUs or direct storage.
OPTIONAL = re.compile(r"lib(nvinfer|nvToolsExt|nccl|cupti|cufile|nvshmem|cuda\.so)")
# Hides this machine's own CUDA, which would cover up what an environment lacks, and starts the sweep again.
HIDDEN = 'for each in /usr/local/cuda*; do [ ! -d "$each" ] || mount -t tmpfs none "$each"; done; exec "$@" --hidden'


def prove(case, folder):
    """The faults, and the stages that were reached. Cases may share `folder`, for what they have in common."""
    stack, prefix, inventory = case.stack, folder / "prefix", folder / "lab"
    home = prefix / f"toolkits/cuda-{stack.cuda}"
    try:
        if stack.runtime == "toolkit":
            toolkit.assemble(home, stack.cuda, stack.cudnn)
        (folder / "conda" / CONDA_MARK).parent.mkdir(parents=True, exist_ok=True)
        (folder / "conda" / CONDA_MARK).touch()
        places = {name: str(folder / name) for name in ("prefix", "cache", "conda")}
        assume = {"gpu": f"sm_{case.sm}", "driver": DRIVER}
        wish(inventory, environments=[{"name": "it", **case.entry}], assume=assume, **places)
        (inventory / "hosts").write_text(
            "localhost ansible_connection=local ansible_python_interpreter=/usr/bin/python3\n"
        )
        options = {"env": ENVIRONMENT | {"HOME": str(folder)}, "stdin": subprocess.DEVNULL, "text": True}
        done = subprocess.run([*GPULAB, "apply", "-i", inventory, "--json"], capture_output=True, **options)
        if done.returncode or '"verified": "linked"' not in done.stdout:
            return ["it was not built"], (), done.stdout + done.stderr
        return _on_the_bed(case, folder)
    finally:
        for path in (home, prefix / "envs", prefix / ".gpulab/generations/it"):
            shutil.rmtree(path, ignore_errors=True)
        for path in [*inventory.glob("it.*"), *folder.glob(f"**/{stack.family}*-{stack.version}-*.whl")]:
            path.unlink()


def _on_the_bed(case, folder):
    stack, root = case.stack, folder / "prefix/envs/it"
    [stub] = folder.glob("prefix/.gpulab/generations/_tools/*/targets/*/lib/stubs/libcuda.so")
    bed = Bed(folder / "bed", stub)
    trial = bed.run(root / "bin/python", stack.family, case.sm)
    faults = [f"it does not find {name}" for name in trial.missing if not OPTIONAL.match(name)]
    faults += [f"it does not reach the stage {stage}" for stage in _stages(stack) if stage not in trial.reached]
    if "XLA" in trial.reached and "cubin" not in trial.events:
        faults.append("XLA did not get a cubin from ptxas")
    if stack.family == "tensorflow" and "training" in trial.reached:
        refusal = bed.run(root / "bin/python", "cudnn", case.sm, BED_OLD_CUDNN="1").output
        compiled = re.findall(r"source was compiled with: (\d+\.\d+)", refusal)[:1]
        if compiled != [case.cudnn]:
            faults.append(f"it checks for cuDNN {compiled}, and the facts say {case.cudnn}")
    if stack.family in ("tensorflow", "mindspore"):  # which bring no library, and name none in their requirements
        wheel = next(folder.glob(f"cache/**/{stack.family}*-{stack.version}-*.whl"))
        [hook] = {path.resolve() for path in root.glob("lib/*/site-packages/zzz-gpulab.pth")}
        needs = {name for name in _needed(read_wheel(wheel), stack) if is_nvidia(name) and not OPTIONAL.match(name)}
        faults += [f"its binaries load {name}, which the hook lacks" for name in needs if name not in hook.read_text()]
    return faults, trial.reached, trial.output + f"\nnot found: {trial.missing}"


def _needed(wheel, stack):
    """MindSpore 2 has a plugin for each CUDA."""
    plugins = [part for part in wheel.parts if part.path.endswith(f"libmindspore_gpu.so.{stack.cuda}")]
    return plugins[0].linked if plugins else wheel.libraries


def _stages(stack):
    """How far the bed can take it."""
    release = tuple(map(int, stack.version.split(".")[:2]))
    # These have a CUDA runtime inside their own binaries, which the bed cannot answer for.
    if stack.family == "tensorflow" and release < (2, 3):
        return ("GPU",)
    if stack.family == "torch" and release < (1, 13):
        return ("driver",)
    if stack.family == "jax" or (stack.family == "tensorflow" and release >= (2, 4)):
        return "GPU", "training", "XLA"
    return "GPU", "graph" if stack.family == "mindspore" else "training"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the names of the cases")
    parser.add_argument("--list", action="store_true", help="only name the cases")
    parser.add_argument("--vendors", action="store_true", help="also the builds from the vendors' own servers")
    parser.add_argument("--jobs", type=int, default=1, help="how many at a time; each takes up to 20 GB")
    parser.add_argument("--logs", type=Path, default=Path("/var/tmp/gpulab-sweep"), help="a folder for their output")
    parser.add_argument("--hidden", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not (options.hidden or options.list):
        return subprocess.call(["unshare", "--mount", "sh", "-c", HIDDEN, "-", *sys.orig_argv])
    named = [case for case in cases() if re.search(options.pattern, case.name)]
    chosen, groups = [case for case in named if case.on_pypi or options.vendors], {}
    if options.list:
        return print("\n".join(case.name for case in chosen))
    for case in chosen:
        alone = case.name if case.stack.runtime != "conda" else ""
        groups.setdefault((case.stack.cuda, alone), []).append(case)
    options.logs.mkdir(parents=True, exist_ok=True)

    def run(group):
        failed = 0
        with tempfile.TemporaryDirectory(dir=options.logs) as folder:
            for case in group:
                began = time.monotonic()
                try:
                    faults, reached, output = prove(case, Path(folder))
                except subprocess.CalledProcessError as error:
                    faults, reached, output = ["its toolkit could not be assembled"], (), str(error)
                (options.logs / f"{case.name}.log").write_text(output)
                row = {"case": case.name, "reached": reached, "faults": faults}
                print(json.dumps(row | {"seconds": round(time.monotonic() - began)}), flush=True)
                failed += bool(faults)
        return failed

    with ThreadPoolExecutor(options.jobs) as pool:
        failed = sum(pool.map(run, groups.values()))
    print(f"{len(chosen) - failed} passed, {failed} failed, {len(named) - len(chosen)} skipped")
    return 1 if failed or not chosen else 0


if __name__ == "__main__":
    sys.exit(main())
