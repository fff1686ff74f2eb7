import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts, _hostinfo
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from tests.unit.windows.machines import GTX_1050_TI, RTX_4070, TOOLKITS, evidence, host, toolkit

V8, V9 = rf"{TOOLKITS}\v8.0", rf"{TOOLKITS}\v9.0"


def found(machine):
    return {finding.code: finding.message for finding in _hostinfo.diagnose(machine, _facts.load())}


def test_a_gpu_without_a_driver_is_found_behind_another_adapter():
    machine = host(RTX_4070, build="22631")
    assert [gpu.pci_id for gpu in machine.gpus] == ["10de:2786"]
    assert (machine.os.name, machine.platform.subdir, machine.driver.version) == ("windows-11", "win-64", None)
    assert list(found(machine)) == ["driver-not-loaded"]


def test_the_driver_is_told_from_windows_own_number_when_the_gpu_is_disabled():
    raw = evidence(RTX_4070, driver="595.79")
    raw["commands"]["nvidia-smi"] = {"status": 9, "out": "NVIDIA-SMI has failed", "err": ""}
    raw["windows"]["devices"][1]["problem"] = 22
    machine = _hostinfo.read(raw)
    assert (machine.driver.version, machine.driver.works) == ("595.79", False)
    assert "code 22" in found(machine)["driver-not-loaded"]


def test_nvidia_smi_serves_a_user_who_may_not_list_devices():
    machine = host(driver="560.94", devices=[], adapters=[], devices_error="拒绝访问")
    assert (len(machine.gpus), machine.driver.version, found(machine)) == (1, "560.94", {})


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        ({"CUDA_PATH": V9, "Path": rf"%CUDA_PATH%\bin;{V8}\bin"}, None),
        ({"CUDA_PATH": V9, "Path": rf"{V8}\bin;{V9}\bin"}, "library-shadowed"),
        ({"CUDA_PATH": V9, "Path": r"C:\Windows"}, "library-not-on-path"),
        ({"CUDA_PATH": rf"{TOOLKITS}\v7.5", "Path": ""}, "library-link-broken"),
    ],
)
def test_variables_that_disagree(variables, code):
    folders = toolkit("8.0.61") | toolkit("9.0.176")
    machine = host(GTX_1050_TI, driver="582.28", folders=folders, variables={"machine": variables})
    assert list(found(machine)) == ([code] if code else [])


def test_cudnn_in_the_wrong_toolkit_is_named():
    folders, variables = toolkit("8.0.61", "7.1.4") | toolkit("9.0.176"), {"CUDA_PATH": V9, "Path": rf"{V9}\bin"}
    machine = host(GTX_1050_TI, driver="582.28", folders=folders, variables={"machine": variables})
    assert found(machine) == {"library-not-on-path": f"cuDNN 7.1.4 is in {V8}, but the toolkit in use is {V9}."}


def test_the_folder_of_an_uninstalled_toolkit_is_no_toolkit():
    assert host(folders={V8: {"files": [r"bin\cudnn64_6.dll"], "texts": {}}}).toolkits == ()


def test_a_newer_record_is_refused():
    with pytest.raises(GpulabError, match="newer gpulab"):
        host(proofs='{"format": 2}')


@pytest.mark.parametrize("junk", [None, 7, "text", [1, {"id": 2}], {"a": {"texts": 1, "files": {}}}])
def test_no_answer_of_a_host_gives_a_traceback(junk):
    for key in (*evidence()["windows"], "folders", "studios", "old_studios", "reboot", "survey", "wsl", "condas"):
        raw = evidence(GTX_1050_TI, driver="582.28")
        raw["windows"][key] = junk
        machine = _hostinfo.read(raw)
        assert machine.as_json()["os"]["id"] == "windows"
        found(machine)
