"""The real torch-scatter, nvcc and PyTorch, on hosts with no compiler and no internet.

The hosts have no GPU, so the kernels are read from the binaries, and the operators run on the CPU.
"""

import json
import zipfile

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._facts.wheels import read_wheel
from tests.fleet.rig import CONDA_MARK, cut_off, gpulab, said, statuses, wish
from tests.hosts import Lab

pytestmark = [pytest.mark.slow, pytest.mark.root, pytest.mark.network]
COMPUTE = """import torch, torch_scatter
print(torch_scatter.scatter_max(torch.tensor([1.0, 5, 2, 3]), torch.tensor([0, 0, 1, 1]))[0].tolist())
print(torch.ops.torch_scatter.cuda_version())"""


def test_one_host_compiles_for_all_and_a_bundle_carries_it(tmp_path):
    spec = {"files": {f"/opt/conda/{CONDA_MARK}": ""}}
    with Lab(dict.fromkeys("abc", spec)) as lab:
        inventory, bundle = lab.inventory.parent, tmp_path / "bundle"
        work = {"name": "graphs", "framework": "torch==2.4.1", "packages": ["torch-scatter==2.1.2", "numpy"]}
        settings = {"conda": "/opt/conda", "environments": [work], "mirrors": {"pyg": f"{lab.url}/none"}}
        wish(inventory, **settings)
        (inventory / "host_vars").mkdir(exist_ok=True)
        for name, gpu in zip("abc", ("T4", "A100", "T4"), strict=True):
            assert lab[name].run("sh -c 'command -v gcc || command -v nvcc'", check=False).stdout == ""
            (inventory / f"host_vars/{name}.yml").write_text(json.dumps({"gpulab_assume": {"gpu": gpu, "driver": 550}}))

        def builds():
            return sum(
                len(x.run("sh -c 'ls ~/.local/share/gpulab/builds'", user="alice", check=False).stdout.split())
                for x in lab.hosts
            )

        def computes(name, report):
            python = report["hosts"][name]["environments"]["graphs"]["python"]
            return lab[name].run([python, "-c", COMPUTE], user="alice").stdout == "[5.0, 3.0]\n12010\n"

        report = gpulab("apply", "-i", inventory)
        assert (set(statuses(report).values()), builds()) == ({"changed"}, 1), said(report)
        assert all(computes(name, report) for name in "abc")
        assert set(statuses(gpulab("apply", "-i", inventory)).values()) == {"unchanged"}

        gpulab("bundle", "-i", inventory, "--limit", "c", "-o", bundle)
        with zipfile.ZipFile(bundle) as archive:
            [(sha256, name)] = (each.split("/") for each in json.loads(archive.read("gpulab-bundle.json"))["compiled"])
            (tmp_path / name).write_bytes(archive.read(f"files/{sha256}"))
        assert read_wheel(tmp_path / name).sass == ("7.5", "8.0")
        lab["c"].run("rm -r /home/alice/.local/share/gpulab")
        wish(inventory, **settings, cache=str(tmp_path / "empty"))
        with cut_off(lab) as inside:
            report = gpulab("apply", "-i", inventory, "--limit", "c", "--bundle", bundle, program=inside)
        assert computes("c", report)
        assert lab["c"].run("test -e /home/alice/.local/share/gpulab/builds", check=False).returncode == 1
