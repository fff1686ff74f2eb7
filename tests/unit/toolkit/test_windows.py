"""Toolkits, cuDNN and Visual Studio on Windows: the plan, and the calls that its steps make."""

import hashlib
import json
import os
from dataclasses import replace
from types import SimpleNamespace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.cache import CachedFile
from ansible_collections.gpulab.stack.plugins.plugin_utils._components import registry
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError, InputError, errors
from tests import remotes
from tests.hosts import serve
from tests.hosts.system import CHECKOUT
from tests.unit.plan.lab import Controller
from tests.unit.windows.machines import GTX_1050_TI, PREFIX, RTX_4070, TOOLKITS, host, studio, toolkit


@pytest.fixture
def plan(tmp_path):
    return Controller(tmp_path).plan


class Recorder(remotes.Recorder):
    """A Remote that also notes what the controller downloads."""

    def __init__(self, **answers):
        super().__init__(**answers)
        self.downloads = []
        self.artifacts = SimpleNamespace(download=self.download, cache=None)

    def download(self, url, checksum, fresh=False):
        self.downloads.append(url)
        return CachedFile(CHECKOUT, "0" * 64, 1, url.rsplit("/", 1)[1])


def titles(plan):
    assert not errors(plan.findings), plan.findings
    return [step.title for step in plan.steps if not step.title.startswith("install Python")]


def step_of(plan, title):
    [step] = [step for step in plan.steps if step.title.startswith(title)]
    return step


def carry_out(plan, title, **answers):
    remote = Recorder(**answers)
    remotes.carry_out([step_of(plan, title)], remote)
    return remote


def codes(plan):
    return {finding.code: finding.severity for finding in plan.findings}


def own(name, version, *files, **mark):
    """A folder that gpulab made."""
    texts = {".gpulab.json": json.dumps({"format": 1, "version": version, **mark})}
    return {rf"{PREFIX}\toolkits\{name}": {"files": list(files), "texts": texts}}


def test_an_installer_whose_download_always_breaks_at_99_percent_arrives(plan, tmp_path):
    content, remote = os.urandom(1 << 20), Recorder()
    (tmp_path / "cuda.exe").write_bytes(content)
    remote.artifacts = Artifacts(tmp_path / "cache", read_config({}, tmp_path).mirrors, remote.say)
    with serve(tmp_path) as server:
        server.break_after["cuda.exe"] = len(content) * 99 // 100
        entry = {"version": "8.0", "installer": f"{server.url}/cuda.exe", "sha256": hashlib.sha256(content).hexdigest()}
        [step] = [each for each in plan(host(), cuda=[entry]).steps if each.title.startswith("install CUDA")]
        remotes.carry_out([step], remote)
    assert remote.calls["from_installer"]["path"] == "cuda.exe" and len(server.requests) > 1


def test_an_environment_gets_no_compiler_and_uses_what_is_there(plan):
    machine = host(GTX_1050_TI, driver="582.28", folders=toolkit("8.0.61", "6.0.21"))
    made = plan(machine, environments=[{"name": "a", "framework": "tensorflow==1.3.0"}])
    assert titles(made) == ["install conda", "build a with tensorflow-gpu==1.3.0"]


@pytest.mark.parametrize("cuda", ["8.0", "9.0", "10.1", "11.2", "12.8", "13.0"])
def test_the_toolkits_installer_is_never_asked_for_its_driver(plan, cuda):
    made = plan(host(RTX_4070, driver="596.49"), cuda=[cuda], scope="system")
    given = carry_out(made, "install CUDA", signature={"status": "Valid", "signer": "NVIDIA Corporation"}).calls
    arguments = given["from_installer"]["arguments"]
    assert given["from_installer"]["path"].endswith(".exe") and arguments[0] == "-s" and "-n" in arguments
    parts = [word for word in arguments if not word.startswith("-")]
    assert (f"demo_suite_{cuda}" in parts) == (cuda != "13.0")
    assert f"cudart_{cuda}" in parts and all(word.endswith(f"_{cuda}") for word in parts)


def test_without_rights_a_toolkit_comes_from_archives(plan):
    machine = host(RTX_4070, driver="596.49", admin=False)
    made = plan(machine, cuda=[{"version": "12.8", "cudnn": "9"}])
    assert [title.split(" into")[0].rstrip("0123456789.") for title in titles(made)[:3]] == [
        "install CUDA 12.8 from NVIDIA's archives",
        "verify CUDA ",
        "set the user's variables",
    ]
    assert codes(made) == {"compiler-mismatch": "warning"}
    for config in (
        {"cuda": ["9.0"]},
        {"driver": "580"},
        {"visual_studio": True},
        {"cuda": ["12.8"], "scope": "system"},
    ):
        with pytest.raises(InputError, match="needs an administrator"):
            plan(machine, **config)


@pytest.mark.parametrize(
    ("cuda", "studios", "component"),
    [
        ("12.8", [studio("17.14.1", "14.44.35207")], None),
        ("11.8", [studio("17.14.1", "14.44.35207", "14.29.30133")], None),
        ("11.8", [studio("17.14.1", "14.44.35207")], "VC.Tools.142.x86.x64"),
        ("12.8", [studio("17.14.1")], "VC.Tools.x86.x64"),
        ("12.8", [studio("18.8.1", "14.50.1")], "VC.Tools.x86.x64"),
        ("9.0", [studio("15.9.1", "14.16.27023")], "VC.140"),
        ("9.0", [studio("15.4.1", "14.11.25503")], None),
    ],
)
def test_a_compiler_is_installed_only_where_none_fits(plan, cuda, studios, component):
    made = plan(host(GTX_1050_TI, driver="582.28", studios=studios), cuda=[cuda])
    assert ("visual_studio" in made.roles) == bool(component)
    if component:
        signed = {"status": "Valid", "signer": "Microsoft Corporation"}
        assert carry_out(made, "install Build", signature=signed).calls["install"]["arguments"][-1].endswith(component)


def test_build_tools_that_are_there_are_added_to(plan):
    machine = host(studios=[studio("17.14.1", "14.44.35207", product="BuildTools")])
    signed = {"status": "Valid", "signer": "Microsoft Corporation"}
    arguments = carry_out(plan(machine, cuda=["11.8"]), "install Build", signature=signed).calls["install"]["arguments"]
    assert arguments[0] == "modify" and r"C:\VS" in arguments


def test_someone_elses_cudnn_is_not_overwritten(plan):
    machine = host(GTX_1050_TI, driver="582.28", folders=toolkit("8.0.61", "5.1.10"))
    made = plan(machine, environments=[{"name": "a", "framework": "tensorflow==1.3.0"}])
    assert titles(made)[0] == "install cuDNN 6.0 for CUDA 8.0" and not any("copy" in title for title in titles(made))
    assert codes(made)["library-shadowed"] == "warning"


def test_device_query_is_run_once_the_driver_works(plan):
    home = rf"{TOOLKITS}\v10.1"
    folders = toolkit("10.1.243")
    folders[home]["files"].append(r"extras\demo_suite\deviceQuery.exe")

    def verified(proof, **state):
        proofs = json.dumps({"format": 1, "toolkits": {home: proof}})
        return "verify CUDA 10.1" in titles(
            plan(host(GTX_1050_TI, folders=folders, proofs=proofs, **state), cuda=["10.1"])
        )

    assert verified("nvcc", driver="582.28")
    assert not verified("nvcc") and not verified("deviceQuery with driver 582.28", driver="582.28")


def test_the_default_toolkit_can_be_rolled_back_and_held(plan, tmp_path):
    home = rf"{TOOLKITS}\v8.0"
    variables = {"machine": {"CUDA_PATH": home, "CUDA_PATH_V8_0": home, "Path": rf"{home}\bin"}}
    machine = host(folders=toolkit("8.0.61") | toolkit("9.0.176"), variables=variables)
    config = {"cuda": ["9.0"], "visual_studio": False}
    assert registry.state(machine, read_config({}, tmp_path))["cuda"] == "8.0"
    assert [step.changes for step in plan(machine, **config).steps if step.changes] == ["cuda"]
    held = replace(machine, prefix=replace(machine.prefix, notes={"cuda": {"wish": "9.0", "keeps": "8.0"}}))
    assert not any(step.changes for step in plan(held, **config).steps)


def test_every_refusal_is_shown_and_names_a_cudnn_that_fits_the_gpu(plan):
    entries = [{"version": "12.8", "cudnn": "9.12"}, {"version": "8.0", "cudnn": "8"}]
    too_new, unknown = errors(plan(host(GTX_1050_TI, driver="582.28"), cuda=entries).findings)
    assert (too_new.code, too_new.fix) == ("gpu-too-old", "Ask for cuDNN 9.10.2.21.")
    assert unknown.code == "cudnn-mismatch" and "5.1, 6.0" in unknown.fix


def test_an_assumed_gpu_limits_cudnn(plan):
    config = {"cuda": [{"version": "12.8", "cudnn": "9"}]}
    assert "9.10.2" not in step_of(plan(host(), **config), "install cuDNN").title
    assert "9.10.2" in step_of(plan(host(), assume={"gpu": "V100", "driver": "580"}, **config), "install cuDNN").title


def test_a_named_update_replaces_only_gpulabs_own_toolkit(plan):
    machine = host(folders=own("cuda-12.4", "12.4.0", r"bin\nvcc.exe"))
    step = step_of(plan(machine, cuda=["12.4.1"]), "install CUDA")
    assert step.title.endswith(rf"delete CUDA 12.4.0 in {PREFIX}\toolkits\cuda-12.4 and put 12.4.1 in its place")
    for there, version in ((machine, "12.4"), (machine, "12.4.0"), (host(folders=toolkit("12.4.0")), "12.4.1")):
        assert not any(title.startswith("install CUDA") for title in titles(plan(there, cuda=[version])))


def test_a_removed_toolkit_takes_gpulabs_cudnn_for_it_along(plan):
    folders = own("cuda-12.4", "12.4.0", r"bin\nvcc.exe")
    folders |= own("cudnn-9.1-cuda-12.4", "9.1", cuda="12.4") | own("cudnn-9.1-cuda-12.8", "9.1", cuda="12.8")
    made = plan(host(folders=folders), cuda=[{"version": "12.4", "state": "absent"}])
    calls = [carry_out(made, title).calls["remove"] for title in titles(made)]
    assert [(call["home"], call["keys"]) for call in calls] == [
        (rf"{PREFIX}\toolkits\{name}", []) for name in ("cuda-12.4", "cudnn-9.1-cuda-12.4")
    ]


def test_the_plan_names_the_old_and_the_new_variables(plan):
    old, new = rf"{TOOLKITS}\v8.0", rf"{TOOLKITS}\v9.0"
    variables = {"machine": {"CUDA_PATH": old, "CUDA_PATH_V8_0": old, "Path": rf"C:\Windows;{old}\bin"}}
    machine = host(folders=toolkit("8.0.61"), variables=variables, uninstallers=["{B2FE}_CUDAToolkit_8.0"])
    made = plan(machine, cuda=["9.0", {"version": "8.0", "state": "absent"}], visual_studio=False)
    assert titles(made)[-2:] == [f"remove CUDA 8.0 from {old}", "set the machine's variables"]
    assert set(made.steps[-1].details) >= {
        f"set CUDA_PATH to {new}, in place of {old}",
        f"delete CUDA_PATH_V8_0, which is {old}",
        rf"add {new}\bin to PATH",
        rf"remove {old}\bin from PATH",
    }


def test_a_cudnn_in_another_toolkit_is_reported_until_the_default_gets_one(plan):
    home = rf"{TOOLKITS}\v9.0"
    variables = {"machine": {"CUDA_PATH": home, "Path": rf"{home}\bin"}}
    machine = host(folders=toolkit("8.0.61", "7.0.5") | toolkit("9.0.176"), variables=variables)
    assert "library-not-on-path" in codes(plan(machine, cuda=["9.0"]))
    assert "library-not-on-path" not in codes(plan(machine, cuda=[{"version": "9.0", "cudnn": "7"}]))


@pytest.mark.parametrize("loaded", [[], ["zlibwapi.dll"]])
def test_zlib_is_named_for_a_bundle_and_downloaded_only_if_cudnn_loads_it(plan, loaded):
    made = plan(host(), cuda=[{"version": "11.8", "cudnn": "8"}])
    assert ["zlib" in need.url for need in step_of(made, "install cuDNN").action.resolve(None)] == [False, True]
    remote = carry_out(made, "install cuDNN", install=loaded)
    assert any("zlib" in url for url in remote.downloads) == ("add_companion" in remote.calls) == bool(loaded)


def test_an_installer_with_a_bad_signature_is_downloaded_again_by_the_next_run(plan, tmp_path):
    remote = Recorder(signature={"status": "NotSigned", "signer": ""})
    remote.artifacts = Artifacts(tmp_path / "cache", read_config({}, tmp_path).mirrors, remote.say)
    (tmp_path / "cuda.exe").write_bytes(b"MZ, but not signed")
    with serve(tmp_path) as server:
        step = step_of(plan(host(), cuda=[{"version": "8.0", "installer": f"{server.url}/cuda.exe"}]), "install CUDA")
        with pytest.raises(GpulabError, match="not validly signed"):
            remotes.carry_out([step], remote)
        assert "from_installer" not in remote.calls
        remote.answers["signature"] = {"status": "Valid", "signer": "NVIDIA Corporation"}
        for _ in range(2):
            remotes.carry_out([step], remote)
    assert "from_installer" in remote.calls and len(server.requests) == 2
