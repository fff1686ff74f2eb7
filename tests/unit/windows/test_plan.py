from types import SimpleNamespace

import pytest
import yaml

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.cache import CachedFile
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError, errors
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules import Setup, check
from tests import remotes
from tests.hosts.system import CHECKOUT
from tests.unit.plan.lab import Controller
from tests.unit.windows.machines import GTX_1050_TI, PREFIX, RTX_4070, host, toolkit

TOOLS = "install Python, micromamba and uv"


@pytest.fixture
def plan(tmp_path):
    return Controller(tmp_path).plan


class Recorder(remotes.Recorder):
    """A Remote that notes what it is asked."""

    def __init__(self, **answers):
        self.answers, self.calls, self.downloads = answers, {}, []
        self.artifacts = SimpleNamespace(download=self.download, cache=None)

    def download(self, url, checksum, fresh=False):
        self.downloads.append((url, checksum))
        return CachedFile(CHECKOUT, "0" * 64, 1, url.rsplit("/", 1)[1])


def titles(plan):
    assert not errors(plan.findings), plan.findings
    return [step.title for step in plan.steps if step.title != TOOLS]


def carry_out(plan, title, **answers):
    [step] = [step for step in plan.steps if step.title.startswith(title)]
    remote = Recorder(**answers)
    remote.findings = remotes.carry_out([step], remote, locks=LockStore(CHECKOUT, CHECKOUT / "no-run"))
    return remote


def codes(plan):
    return {finding.code: finding.severity for finding in plan.findings}


def reference(name):
    variables = yaml.safe_load((CHECKOUT / "inventories" / name / "group_vars/all.yml").read_text())
    return {key.removeprefix("gpulab_"): value for key, value in variables.items() if key.startswith("gpulab_")}


def test_mixed_gives_its_windows_host_a_cuda_build_of_torch(plan):
    assert "rtx4070" in (CHECKOUT / "inventories/mixed/hosts.yml").read_text()
    made = plan(host(RTX_4070, build="22631"), lock=True, **reference("mixed"))
    [environment] = made.environments
    assert "+cu" in environment.stack.framework and environment.stack.source == "index"
    assert (environment.lock.platform, environment.python) == ("win-64", rf"{PREFIX}\envs\torch\python.exe")
    assert [step.title for step in made.steps] == [
        TOOLS,
        "install driver 596.49",
        "install conda",
        f"build torch with {made.environments[0].stack.framework}",
    ]


def test_jax_and_new_tensorflow_are_sent_to_wsl2(plan):
    machine = host(RTX_4070, driver="596.49", wsl=[{"DistributionName": "Ubuntu-24.04", "Version": "2"}])
    for framework in ("jax", "tensorflow==2.16.1"):
        [refusal] = errors(plan(machine, environments=[{"name": "a", "framework": framework}]).findings)
        assert "WSL2" in refusal.fix
    made = plan(machine, environments=[{"name": "a", "framework": "tensorflow"}])
    assert made.environments[0].stack.version == "2.10.1"
    assert any("Ubuntu-24.04" in line for line in made.summary)
    assert not any(
        "Ubuntu" in line for line in plan(machine, environments=[{"name": "a", "framework": "torch"}]).summary
    )


def test_windows_anaconda(plan):
    machine = host(
        GTX_1050_TI, folders=toolkit("9.1.85"), uninstallers=["{B2FE}_CUDAToolkit_9.1", "{B2FE}_CUDARuntime_9.10"]
    )
    made = plan(machine, **reference("windows-anaconda"))
    assert made.roles == ["visual_studio", "nvidia_driver", "cuda_toolkit", "cudnn", "miniconda", "framework"]
    assert (made.environments[0].stack.cuda, made.environments[0].stack.cudnn) == ("8.0", "6.0")
    assert carry_out(made, "remove CUDA 9.1").calls["remove"]["keys"] == ["{B2FE}_CUDAToolkit_9.1"]


@pytest.mark.parametrize(
    ("wish", "code"),
    [
        ({"framework": "tensorflow-gpu==1.1.0", "python": "3.6"}, "python-mismatch"),
        ({"framework": "tensorflow-gpu==1.3.0", "cudnn": "7.0.5"}, "cudnn-mismatch"),
        ({"framework": "tensorflow-gpu==1.8.0", "cuda": "8.0"}, "cuda-mismatch"),
        (
            {"framework": "tensorflow-gpu==1.8.0", "python": "3.6.0", "packages": ["protobuf==3.6.1"]},
            "package-conflict",
        ),
    ],
)
def test_the_labs_pitfalls_are_refused(plan, wish, code):
    made = plan(host(GTX_1050_TI, driver="582.28"), environments=[{"name": "a", **wish}])
    assert code in [finding.code for finding in errors(made.findings)] and not made.steps


@pytest.mark.parametrize(
    ("release", "cuda", "works", "fails"),
    [
        ("1.1.0", "8.0", "5.1", "6.0"),
        ("1.2.0", "8.0", "5.1", "7.0.5"),
        ("1.4.0", "8.0", "6.0", "7.0.5"),
        ("1.9.0", "9.0", "7.1.4", "6.0"),
    ],
)
def test_the_table_that_the_anaconda_lab_reported(release, cuda, works, fails):
    def refusals(cudnn):
        answer = check(Setup(f"tensorflow-gpu=={release}", os="windows-10", cuda=cuda, cudnn=cudnn), _facts.load())
        return {finding.code for finding in errors(answer.findings)}

    assert (refusals(works), refusals(fails)) == (set(), {"cudnn-mismatch"})


def test_an_unpinned_tensorflow_stays_with_the_cuda_that_is_asked_for(plan):
    made = plan(
        host(GTX_1050_TI, driver="582.28"), environments=[{"name": "a", "framework": "tensorflow", "cuda": "8.0"}]
    )
    assert made.environments[0].stack.framework == "tensorflow-gpu==1.4.0"


def test_a_host_with_no_wish_gets_no_python(plan):
    assert plan(host(GTX_1050_TI, driver="582.28"), driver="auto").steps == []


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"driver": "580.95.05"}, "Windows driver's version"),
        ({"cuda": [{"version": "12.8", "source": "apt"}]}, "not for Windows"),
        ({"cuda": [{"version": "9.0", "state": "absent"}]}, "no uninstaller"),
        ({"visual_studio": "2008"}, "no Build Tools 2008"),
        ({"visual_studio": "latest"}, "gpulab_visual_studio"),
        ({"transfer_port": 70000}, "gpulab_transfer_port"),
        ({"prefix": "C:\\"}, "gpulab_prefix"),
        ({"prefix": "C:\\a%b%"}, "gpulab_prefix"),
        ({"conda": "miniforge", "conda_installer": "Miniforge3.sh", "role": "miniconda"}, "no installer for Windows"),
        ({"conda": "miniforge", "conda_installer": "Miniforge3.exe", "role": "miniconda"}, "only with its checksum"),
    ],
)
def test_what_is_not_served_is_refused_in_words(plan, config, words):
    with pytest.raises(InputError, match=words):
        plan(host(RTX_4070, driver="596.49", folders=toolkit("9.0.176")), **config)


@pytest.mark.parametrize(("kind", "scope"), [("miniforge", "user"), ("miniconda", "system")])
def test_condas_installers_are_those_for_windows(plan, kind, scope):
    made = plan(host(), role="miniconda", conda=kind, accept_anaconda_terms=True, scope=scope)
    remote = carry_out(made, f"install {kind}", build={"kept": []})
    [(url, checksum)], recipe = remote.downloads, remote.calls["build"]["recipe"]
    assert kind in url.lower() and url.endswith("-Windows-x86_64.exe") and checksum.startswith("sha256:")
    assert recipe["everyone"] == (scope == "system")
    assert yaml.safe_load(recipe["files"][".condarc"])["envs_dirs"] == [rf"{PREFIX}\envs"]


def test_a_conda_that_is_there_is_told_of_the_environments(plan):
    made = plan(host(condas=[r"C:\Anaconda3"]), role="miniconda", conda="existing")
    given = carry_out(made, "create").calls["set_block"]
    assert given["path"].startswith(r"C:\Users\alice\.conda\condarc.d")
    assert yaml.safe_load(given["block"])["envs_dirs"] == [r"C:\Anaconda3\envs", "~/.conda/envs", rf"{PREFIX}\envs"]


def test_advice_is_in_the_hosts_own_words():
    answer = check(Setup("tensorflow-gpu==1.8.0", os="windows-10", gpus=("GTX 1050 Ti",)), _facts.load())
    assert any("`setx CUDA_CACHE_MAXSIZE 4294967296`" in finding.fix for finding in answer.findings)
