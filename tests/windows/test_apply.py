"""`gpulab apply` and site.yml on a Windows host under Wine, with real PowerShell and a real Python."""

import hashlib

import pytest

from tests.fleet.rig import gpulab, said, statuses, tiny, wish
from tests.hosts import Lab
from tests.hosts.scenario import recap
from tests.windows import programs, site
from tests.windows.host import calls, cmd
from tests.windows.proofs import ON_DISK, TOOLKITS

pytestmark = [pytest.mark.root, pytest.mark.network]
VARIABLES = r'reg query "HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment"'


def test_a_toolkit_cudnn_and_an_environment_are_installed_once():
    with Lab({"w": {"os": "windows-10", "gpus": ["1c82"], "driver": site.DRIVER}}) as lab:
        host, inventory = lab["w"], lab.inventory.parent
        site.publish_all(lab)
        (conda := lab.www / "Miniforge3.exe").write_bytes(programs.conda_installer())
        wish(
            inventory,
            scope="system",
            facts=str(lab.www / "facts.yml"),
            visual_studio=False,
            cuda=[{"version": "8.0", "cudnn": "6"}],
            environments=[{"name": "work", "framework": tiny(lab.www, "1.0"), "device": "cpu", "python": "3.12"}],
            conda="miniforge",
            conda_installer=str(conda),
            conda_checksum=f"sha256:{hashlib.sha256(conda.read_bytes()).hexdigest()}",
        )

        report = gpulab("apply", "-i", inventory)
        assert statuses(report) == {"w": "changed"}, said(report)
        assert "V8.0.61" in cmd(host, rf'"{TOOLKITS}\v8.0\bin\nvcc.exe" --version').stdout
        assert rf"{TOOLKITS}\v8.0" in cmd(host, f"{VARIABLES} /v CUDA_PATH").stdout
        host.run(["test", "-f", f"{ON_DISK}/v8.0/bin/cudnn64_6.dll"])
        python = report["hosts"]["w"]["environments"]["work"]["python"]
        printed = cmd(host, f'"{python}" -c "import sys, tiny; print(sys.platform, tiny.__version__)"').stdout
        assert printed.split() == ["win32", "1.0"]

        installers = calls(host)
        assert sorted(call.split()[0] for call in installers) == ["cuda-8.0", "miniforge"]
        again = lab.playbook("site.yml", check=True)
        assert (recap(again.stdout)["w"]["changed"], calls(host)) == (0, installers), again.stdout
