import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules import check
from tests.unit.rules.setups import FACTS, outcome, setup

LABS = """
mindspore-gpu==1.0.1 os:ubuntu-18.04 python:3.7.5 cuda:10.1 cudnn:7.6 -> ok
mindspore-gpu==1.0.1 os:ubuntu-16.04 -> os-unsupported
mindspore-gpu==1.0.1 cuda:10.2 -> cuda-mismatch
mindspore-gpu==1.0.1 cuda:10.0 -> cuda-mismatch
mindspore-gpu==1.0.1 cudnn:8 -> cudnn-mismatch
tensorflow-gpu==1.1.0 os:ubuntu-16.04 gpu:960m driver:375 cuda:8.0 cudnn:5.1 python:2.7 -> ok
tensorflow-gpu==1.1.0 cudnn:6 -> cudnn-mismatch
tensorflow-gpu==1.1.0 cudnn:5.0 -> cudnn-mismatch
tensorflow-gpu==1.8.0 os:windows-10 gpu:1050ti compiler:msvc-2017 cuda:9.0 cudnn:7.1 python:3.6.0 -> ok
tensorflow-gpu==1.8.0 os:windows-10 python:3.6.0 with:protobuf==3.6.1 -> package-conflict
tensorflow-gpu==1.8.0 os:windows-10 python:3.6.0 with:protobuf==3.6.0 -> ok
tensorflow-gpu==1.8.0 os:windows-10 python:3.6.15 with:protobuf==3.6.1 -> ok
tensorflow-gpu==1.8.0 os:linux python:3.6.0 with:protobuf==3.6.1 -> ok
cuda:8.0 compiler:msvc-2017 -> compiler-mismatch
tensorflow-gpu==1.1 os:windows-10 python:3.5 cuda:8.0 cudnn:5.1 -> ok
tensorflow-gpu==1.1 os:windows-10 python:3.6 -> python-mismatch
tensorflow-gpu==1.2 os:windows-10 cuda:8.0 cudnn:5.1 -> ok
tensorflow-gpu==1.3 os:windows-10 python:3.6 cuda:8.0 cudnn:6.0 -> ok
tensorflow-gpu==1.3 os:windows-10 cuda:8.0 cudnn:7.0.5 -> cudnn-mismatch
tensorflow-gpu==1.4 os:windows-10 cuda:8.0 cudnn:7.0.5 -> cudnn-mismatch
tensorflow-gpu==1.4 os:windows-10 cuda:8.0 cudnn:5.1 -> cudnn-mismatch
tensorflow-gpu==1.5 os:windows-10 cuda:8.0 -> cuda-mismatch
tensorflow-gpu==1.7 os:windows-10 cuda:9.0 cudnn:7.0.5 -> ok
tensorflow-gpu==1.7 os:windows-10 cuda:9.0 cudnn:7.1.2 -> cudnn-mismatch
tensorflow-gpu==1.9 os:windows-10 cuda:9.0 cudnn:7.1.4 -> ok
tensorflow-gpu os:windows-10 python:3.6 cuda:8.0 -> cuda-mismatch
tensorflow os:windows-11 gpu:4070 -> os-unsupported cpu-only-build
jax[cuda12] os:windows-11 -> os-unsupported cpu-only-build
tensorflow[and-cuda] os:wsl2-ubuntu-22.04 gpu:4070 -> ok
gpu:1080ti gpu:5090 -> driver-flavor
"""
RULES = """
torch==1.12.1+cu113 gpu:4090 -> ok
torch==1.12.1 gpu:3090 -> gpu-too-new
torch==2.8.0 gpu:1080ti -> gpu-too-old
torch==2.8.0+cu128 os:windows gpu:5070 -> ok
torch==2.0.1+cu118 os:windows gpu:5090 -> gpu-too-new
tensorflow-gpu==1.14 gpu:960m -> ok
tensorflow==2.10 gpu:H100 driver:535 -> ok
tensorflow==2.3 gpu:3090 -> gpu-too-new
tensorflow==2.19 gpu:5090 -> gpu-too-new
torch==2.5.1 driver:525.60.13 -> ok
torch==2.5.1 driver:520 -> driver-too-old
torch==2.5.1+cu124 os:windows driver:526.98 -> driver-too-old
torch==2.5.1+cu124 os:windows driver:31.0.15.3623 -> ok
torch==2.5.1 cuda:10.2 cudnn:7 -> ok
torch==2.5.1 os:windows -> cpu-only-build
torch==2.5.1 os:windows cuda:cu118 -> ok
"pytorch 2.5.1 cu118" driver:470 -> ok
torch==2.7.0 os:centos-7 -> os-unsupported
torch os:ubuntu-18.04 -> ok
torch os:macos -> os-unsupported
torch==2.1.0 python:3.12 -> python-mismatch
torch==2.1.0 with:torchvision==0.17.0 -> package-conflict
torch==2.1.0+cu118 with:torchvision==0.16.0+cu121 -> package-conflict
torch==2.1.0 with:numpy with:torchvision==0.16 -> ok
torch==2.1.0 with:numpy>=2 -> package-conflict
torch==2.1.0 with:numpy>=1.20 -> ok
tensorflow==2.4 cuda:11.1 -> cuda-mismatch
tensorflow==2.5 cuda:11.0 -> cuda-mismatch
tensorflow==2.5 cuda:11 cudnn:8.9 -> ok
tensorflow==2.18 cuda:11.8 -> cuda-mismatch
tensorflow[and-cuda]==2.18 cuda:11.8 -> ok
tensorflow[and-cuda]==2.15.0 -> package-conflict
tensorflow==2.18 gpu:1080ti cudnn:9.12 -> gpu-too-old
tensorflow==1.15.0 -> ok
tensorflow==1.15.5 -> cpu-only-build
tensorflow_gpu==1.13 os:windows python:3.6.0 -> python-mismatch
jax==0.4.20 -> cpu-only-build
jax==0.4.20 with:jaxlib==0.4.20+cuda12.cudnn89 cuda:12.2 -> ok
jax[cuda12_local]==0.4.20 cuda:12.1 -> cuda-mismatch
jax[cuda13]==0.6.0 -> cpu-only-build
jax[cuda]==0.4.38 gpu:A100 -> ok
jaxlib==0.3.25+cuda11.cudnn82 cuda:12.1 -> cuda-mismatch
mindspore-gpu==1.9.0 cuda:10.1 cudnn:7.6 -> ok
cupy-cuda11x cuda:12.2 -> cuda-mismatch
gpu:3090 driver:450 -> driver-too-old
gpu:K80 driver:510 -> driver-dropped-gpu
gpu:1080 driver:581.29 os:windows -> ok
gpu:3090 driver:470 driver_flavor:open -> driver-flavor
gpu:5090 driver_flavor:proprietary -> driver-flavor
cuda:12.0 gpu:K80 -> gpu-too-old
cuda:11.2 gpu:H100 -> gpu-too-new
cuda:10.2 driver:440 -> ok
cuda:10.2 driver:440.31 -> driver-too-old
cuda:11.8 cudnn:7.6 -> cudnn-mismatch
cuda:12.4 compiler:gcc-13.2 -> ok
cuda:12.1 os:ubuntu-24.04 -> ok
cuda:12.4 compiler:msvc-2022-17.10 -> ok
cuda:12.3 compiler:msvc-2022-17.10 -> compiler-mismatch
torch==9.1 -> unknown
tensorflow==9.1 os:windows -> unknown
torch==2.5.1+cu128 -> unknown
mxnet-cu101 -> unknown
torch "gpu:RTX 6090" -> unknown
driver:990 -> unknown
cuda:19.0 -> unknown
cuda:13.5 compiler:clang-17 -> unknown
cuda:12.4 compiler:clang-17 -> ok
cuda:12.4 compiler:clang-18 -> compiler-mismatch
cuda:11.5 compiler:gcc-11 -> ok
cuda:11.5 compiler:gcc-11.4 -> compiler-mismatch
cuda:11.7 compiler:msvc-2022-17.10 -> compiler-mismatch
cuda:12.1 cudnn:8.1 -> cudnn-mismatch
cuda:12.1 cudnn:8.8 -> ok
cuda:10.1 cudnn:9.1 -> cudnn-mismatch
"cuda:12.4 Update 1" cudnn:8.9.7.29-1 driver:550.54.15-0ubuntu1 -> ok
jaxlib==0.3.25+cuda11.cudnn82 gpu:3090 cuda:11.3 cudnn:8.2 driver:470 -> ok
jax==0.3.25 gpu:3090 -> cpu-only-build
jax[cuda]==0.3.25 cudnn:8.1 -> cudnn-mismatch
jax==0.4.8 with:jaxlib==0.4.7+cuda11.cudnn82 cuda:11.4 -> ok
jax==0.4.30 with:jaxlib==0.4.13+cuda12.cudnn89 -> package-conflict
jax-cuda12-plugin==0.4.35 driver:470 -> driver-too-old
tensorflow==2.16.0rc0 cuda:11.8 -> cuda-mismatch
torch==2.6.0.dev20250101+cu128 gpu:5090 -> ok
torch==2.12.0.dev20260301+cu128 gpu:1080 -> gpu-too-old
torch==2.7.0.dev20250310+cu128 with:torchvision==0.22.0.dev20250310+cu128 -> ok
torch==2.1.0a0+32f93b1 -> unknown
torch==2.5.1+rocm6.2 -> cpu-only-build
torch==1.7.1.post2 gpu:V100 -> ok
torch==1.8.2+cu111 gpu:3090 -> ok
torch==2.8.0+cu128 os:windows gpu:1080 -> ok
pytorch=1.12.1=py3.9_cuda11.3_cudnn8.3.2_0 gpu:3090 -> ok
pytorch=2.0.1=py3.10_cpu_0 -> cpu-only-build
pytorch=2.1.0 with:pytorch-cuda=11.8 driver:470 -> ok
torch==2.7.0 "os:Red Hat Enterprise Linux 7.9" -> os-unsupported
torch==2.7.0 "os:Linux Ubuntu 18.04" -> os-unsupported
torch==2.7.0 os:amzn2 -> os-unsupported
torch==2.7.0 os:cachyos -> ok
torch==2.7.0 os:alpine -> unknown
"gpu:GeForce 210" driver:470 -> unknown
"gpu:GRID T4-16Q" driver:470 -> ok
"""


@pytest.mark.parametrize("line", [line for line in (LABS + RULES).splitlines() if line])
def test_rule(line):
    given, expected = line.split(" -> ")
    answer = check(setup(given), FACTS)
    assert outcome(answer) == expected
    assert all(finding.message and finding.fix and finding.source for finding in answer.findings)


def test_another_wheel_is_offered_before_another_driver():
    fix = check(setup("torch==2.5.1 gpu:3090 driver:470"), FACTS).findings[0].fix
    assert fix.index("pip install torch==2.5.1+cu118 --index-url") < fix.index("gpulab_driver")


def test_a_refusal_names_both_sides_and_the_nearest_that_works():
    finding = check(setup("mindspore-gpu==1.0.1 cudnn:8"), FACTS).findings[0]
    assert "libcudnn.so.7" in finding.message and "cuDNN 8" in finding.message
    assert finding.fix.startswith("Use cuDNN 7.6")


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("tensorflwo", "Did you mean tensorflow?"),
        ("toch==2.1", "Did you mean torch?"),
        ("torch==", "not a pip requirement"),
        ("os:ubunto-22.04", "Did you mean ubuntu-22.04?"),
        ("driver:12.4", "not the CUDA Version"),
        ("cuda:535.54", "--driver"),
        ("cuda:new", "like 12.4"),
        ("python:3.1", '"3.10"'),
        ("compiler:banana", "like gcc-13"),
        ("driver_flavor:free", "open or proprietary"),
    ],
)
def test_nonsense_gets_a_suggestion(given, said):
    with pytest.raises(InputError) as caught:
        check(setup(given), FACTS)
    assert said in str(caught.value)
