"""From environments on disk and a host's evidence to findings."""

from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import find_environments
from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.audit import Auditor, Record
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.audit.found import search_terms
from tests.audit.environments import conda, plant, tensorflow, torch, venv
from tests.audit.fleet import found, machine, record
from tests.unit.hostinfo.machines import MISMATCH

GTX_1080_TI, RTX_3090, RTX_5090 = "1b06", "2204", "2b85"
NEW, OLD = "580.95.05", "470.256.02"
TRAIN = found("/opt/train", "torch-2.5.1", cuda="12.4")


def codes(row):
    return [f"{each.severity} {each.code}" for each in row.findings]


def bare(gpu=RTX_3090, driver=NEW):
    """Without a toolkit or cuDNN."""
    host = machine(gpu, driver)
    for part in (host.entries, host.files):
        for path in [path for path in part if "/usr/local/cuda" in path]:
            del part[path]
    if gpu == RTX_5090:
        host.files["/proc/driver/nvidia/version"] = f"NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  {driver}"
        host.says(f"modinfo {host.identity['kernel']}", f"version:        {driver}\nlicense:        Dual MIT/GPL")
    return host


TF_2_3 = {"cuda_version": "10.1", "cuda_compute_capabilities": ["sm_60", "sm_70"], "is_cuda_build": True}
CU12 = ("nvidia_cuda_runtime_cu12-12.5.82", "nvidia_cudnn_cu12-9.3.0.75")
CASES = {
    "fits": (torch("e", "2.5.1", "12.4"), bare(), []),
    "the variant is in version.py alone": (torch("e", "2.5.1", "11.8"), bare(driver=OLD), []),
    "old driver": (torch("e", "2.5.1", "12.4"), bare(driver=OLD), ["error driver-too-old"]),
    "new GPU": (torch("e", "2.5.1+cu124", "12.4"), bare(RTX_5090), ["error gpu-too-new"]),
    "old GPU": (torch("e", "2.8.0", "12.8"), bare(GTX_1080_TI), ["error gpu-too-old"]),
    "CPU build": (torch("e", "2.5.1", None), bare(), ["warning cpu-only-build"]),
    "a CPU build beside a GPU build": (torch("e", "2.5.1", "12.4", "onnxruntime-1.19.2"), bare(), []),
    "wrong companion": (torch("e", "2.5.1", "12.4", "torchvision-0.15.2"), bare(), ["error package-conflict"]),
    "each framework is judged as it is installed": (
        torch("e", "2.5.1", "12.4", "torchvision-0.20.1", "jax-0.4.38", "jaxlib-0.4.38", "keras-3.6.0"),
        bare(),
        [],
    ),
    "extensions that fit": (
        torch("e", "2.5.1", "12.4", "xformers-0.0.28.post3", "deepspeed-0.16.4", "torch_scatter-2.1.2+pt25cu124"),
        bare(),
        [],
    ),
    "a wheel for another torch": (torch("e", "2.5.1", "12.4", "xformers-0.0.23"), bare(), ["error extension-mismatch"]),
    "its local version tells": (
        torch("e", "2.5.1", "12.4", "torch_scatter-2.1.2+pt21cu121"),
        bare(),
        ["error extension-mismatch"],
    ),
    "a source may have been compiled here": (
        torch("e", "2.6.0", "12.4", "flash_attn-2.8.2"),
        bare(),
        ["warning extension-mismatch"],
    ),
    "someone's own build": (torch("e", "2.5.1", "12.4", "xformers-0.0.23+1254a16.d20241101"), bare(), []),
    "conda's extension is not PyPI's": (
        torch("e", "2.5.1", "12.4", "xformers-0.0.23") | conda("e", "xformers-0.0.23-cuda124_0"),
        bare(),
        [],
    ),
    "a version check": (
        torch("e", "2.1.2", "12.1", "mmcv-2.2.0", "mmdet-3.3.0", "mmengine-0.10.4"),
        bare(),
        ["error package-conflict"],
    ),
    "newer than the facts": (torch("e", "9.0.0", "12.4"), bare(), ["warning not-covered"]),
    "no CUDA anywhere": (tensorflow("e", "tensorflow-2.18.0"), bare(), ["error library-not-on-path"]),
    "CUDA from pip": (tensorflow("e", "tensorflow-2.18.0", *CU12), bare(), []),
    "the host's CUDA fits": (tensorflow("e", "tensorflow-2.15.0"), machine(), []),
    "the host's cuDNN does not": (tensorflow("e", "tensorflow-2.18.0"), machine(), ["error cudnn-mismatch"]),
    "the host's CUDA does not": (tensorflow("e", "tensorflow-2.10.1"), machine(), ["error cuda-mismatch"]),
    "CUDA from conda wins": (
        tensorflow("e", "tensorflow-2.10.1") | conda("e", "cudatoolkit-11.2.2-h1_10", "cudnn-8.1.0.77-h9_0"),
        machine(),
        [],
    ),
    "the CPU wheel over the GPU one": (
        tensorflow("e", "tensorflow-1.13.1", "tensorflow_gpu-1.13.1", python="3.7", is_cuda_build=False),
        bare(),
        ["warning cpu-only-build"],
    ),
    "JAX with its plugin": (venv("e", "jax-0.4.38", "jaxlib-0.4.38", "jax_cuda12_plugin-0.4.38", *CU12), bare(), []),
    "JAX without": (venv("e", "jax-0.4.38", "jaxlib-0.4.38"), bare(), ["warning cpu-only-build"]),
    "PyTorch's own conda channel": (
        torch("e", "2.5.1", "12.4") | conda("e", "pytorch-2.5.1-py3.10_cuda12.4_cudnn9.1.0_0"),
        bare(RTX_5090),
        ["error gpu-too-new"],
    ),
    "conda-forge's code is not PyTorch's": (
        torch("e", "2.8.0", "12.9") | conda("e", "pytorch-2.8.0-cuda129_mkl_py310_h1_300"),
        bare(GTX_1080_TI),
        ["warning not-covered"],
    ),
    "conda-forge's needs a driver too": (
        torch("e", "2.5.1", "12.6") | conda("e", "pytorch-2.5.1-cuda126_mkl_py310_h1_300"),
        bare(driver=OLD),
        ["error driver-too-old"],
    ),
    "conda's TensorFlow lists its code": (
        tensorflow("e", "tensorflow-2.3.0", python="3.8", **TF_2_3) | conda("e", "tensorflow-base-2.3.0-gpu_py38h1_0"),
        bare(),
        ["error gpu-too-new"],
    ),
}


@pytest.mark.parametrize(("files", "host", "expected"), CASES.values(), ids=CASES)
def test_an_environment_is_judged_against_its_host(tmp_path, files, host, expected):
    plant({tmp_path / path: text for path, text in files.items()})
    search = find_environments.find(places=[str(tmp_path)], prefix="/nonexistent", **search_terms(_facts.load()))
    row = Auditor().row(record("h", host, *search["environments"]))
    assert codes(row) == expected, row.findings
    assert all(each.message.startswith(f"{tmp_path}/e: ") and each.fix for each in row.findings)
    assert [each["verdict"] for each in row.seen["environments"]] == [row.verdict]


def test_a_virtualenv_whose_python_was_removed():
    assert codes(Auditor().row(record("h", bare(), TRAIN | {"python_gone": True}))) == ["error python-mismatch"]


def test_gpulabs_own_environment_may_use_a_private_toolkit():
    own = found("/opt/gpulab/envs/a", "tensorflow-2.18.0") | {"real": "/opt/gpulab/.gpulab/generations/a/1"}
    assert codes(Auditor().row(record("h", bare(), own))) == []


def test_what_another_driver_would_break_and_mend():
    [broken] = Auditor("470").row(record("h", bare(), TRAIN)).findings
    assert broken.message.startswith("With driver 470: /opt/train: ")
    [dropped] = Auditor("590").row(record("h", bare(GTX_1080_TI), TRAIN)).findings
    assert dropped.code == "driver-dropped-gpu"
    [mended] = Auditor("580").row(record("h", bare(driver=OLD), TRAIN)).findings
    assert mended.message.endswith("Driver 580 would fix this.")
    [stays] = Auditor("450").row(record("h", bare(GTX_1080_TI, OLD), TRAIN)).findings
    assert "450" not in stays.message
    assert Auditor("550").row(record("h", bare(), TRAIN)).verdict == "ok"


@pytest.mark.parametrize(("module", "code"), [(None, "dkms-not-built"), (OLD, "driver-library-mismatch")])
def test_a_new_kernel_that_will_break_the_driver(module, code):
    host = bare()
    host.kernel("6.8.0-51-generic", module=module)
    row = Auditor().row(record("h", host))
    assert (row.verdict, codes(row)) == ("ok", [f"warning {code}"])


def test_an_update_that_a_reboot_will_not_mend():
    host = bare(GTX_1080_TI, "590.48.01")
    host.load(NEW, MISMATCH)
    row = Auditor().row(record("h", host, TRAIN))
    assert codes(row) == ["error driver-library-mismatch", "warning driver-dropped-gpu"]
    assert row.findings[1].message.startswith("After the next boot")


@pytest.mark.parametrize(
    ("wish", "expected"),
    [
        ({}, []),
        ({"gpulab_driver": "keep", "gpulab_lab": "vision"}, []),
        ({"gpulab_driver": 570}, ["warning drift"]),
        ({"gpulab_environments": [{"name": "a", "framework": "torch"}]}, ["warning drift"]),
        ({"gpulab_environments": [{"name": "a", "framework": "torch==1.4.0"}]}, ["error gpu-too-new"]),
        ({"gpulab_enviroments": None}, ["error bad-input"]),
    ],
)
def test_wishes_are_compared_with_the_host(tmp_path, wish, expected):
    host = bare()
    host.says("dpkg", f"ii  nvidia-driver-580 {NEW}-0ubuntu1 amd64\nii  nvidia-dkms-580 {NEW}-0ubuntu1 amd64")
    row = Auditor().row(record("h", host, variables=wish, base_dir=str(tmp_path)))
    assert set(codes(row)) == set(expected), row.findings
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("wish", "verdict"), [({}, "broken"), ({"gpulab_gpu": "optional"}, "ok")])
def test_a_host_without_a_gpu(wish, verdict):
    host = bare()
    host.pci, host.commands = [], {}
    row = Auditor().row(record("h", host, TRAIN, variables=wish))
    assert (row.verdict, [each.code for each in row.findings]) == (verdict, ["no-gpu"])


@pytest.mark.parametrize(
    "damage", [{"evidence": {"format": 99}}, {"evidence": {}}, {"search": None}, {"search": {"environments": [1, {}]}}]
)
def test_an_answer_that_cannot_be_used_is_never_ok(damage):
    assert Auditor().row(replace(record("h", bare()), **damage)).verdict == "unknown"


def test_the_words_of_a_problem_do_not_decide_its_fix():
    [finding] = Auditor().row(Record("h", "lab", problem="It printed: Fix: run me", fix="Install python3.")).findings
    assert (finding.message, finding.fix) == ("The host was not audited: It printed: Fix: run me", "Install python3.")
