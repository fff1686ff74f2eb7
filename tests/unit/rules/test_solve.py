from dataclasses import replace
from datetime import date

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from ansible_collections.gpulab.stack.plugins.plugin_utils._facts.wheels.needs import WheelNeeds
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules import check, solve
from tests.unit.rules.setups import FACTS, outcome, setup

# So that a release added to the facts later does not change what is expected.
DAY = date(2026, 12, 25)
MINDSPORE = WheelNeeds(
    filename="mindspore_gpu-1.0.1-cp37-cp37m-manylinux1_x86_64.whl",
    distribution="mindspore-gpu",
    version="1.0.1",
    os="linux",
    pythons=("3.7",),
    requires_python=">=3.7",
    requires=("scipy (==1.3.3)",),
    libraries=("libcuda.so.1", "libcudart.so.10.1", "libcudnn.so.7", "libmpi.so.40", "libnccl.so.2", "libssl.so.1.1"),
    bundled=(),
    cuda="10.1",
    cudnn="7",
    glibc="2.27",
    sass=("3.0", "5.0", "6.0", "7.0", "7.5"),
    ptx=("7.5",),
)


def solved(line, **more):
    answer = solve(setup(line, **more), FACTS)
    assert answer.verdict == "ok", answer.findings
    return answer.stack


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("torch gpu:1080ti", "torch==2.14.1+cu126 3.14 12.6 index wheels"),
        ("torch gpu:3090 driver:470", "torch==2.7.1+cu118 3.13 11.8 index wheels"),
        ("torch gpu:5090", "torch==2.16.0 3.14 13.2 pypi wheels"),
        ("torch gpu:4070 os:windows-11", "torch==2.14.1+cu130 3.14 13.0 index wheels"),
        ("torch os:ubuntu-18.04", "torch==2.6.0 3.13 12.4 pypi wheels"),
        ("torch python:3.8.10", "torch==2.4.1 3.8.10 12.1 pypi wheels"),
        ("torch==2.5.1 cuda:11", "torch==2.5.1+cu118 3.12 11.8 index wheels"),
        ("torch with:torchvision==0.16.0", "torch==2.1.0 3.11 12.1 pypi wheels"),
        ("tensorflow==1.15.5", "tensorflow-gpu==1.15.5 3.7 10.0 pypi conda"),
        ("tensorflow-gpu==1.1.0 python:2.7", "tensorflow-gpu==1.1.0 2.7 8.0 pypi toolkit"),
        ("tensorflow==2.3", "tensorflow==2.3.0 3.8 10.1 pypi conda"),
        ("tensorflow-gpu", "tensorflow[and-cuda]==2.22.0 3.14 12.5 pypi wheels"),
        ("tensorflow cuda:11.2", "tensorflow==2.11.1 3.10 11.2 pypi conda"),
        ("tensorflow os:windows-11", "tensorflow==2.10.1 3.10 11.2 pypi toolkit"),
        ("tensorflow==2.14.1", "tensorflow==2.14.1 3.11 11.8 pypi conda"),
        ("tensorflow==2.16.1", "tensorflow==2.16.1 3.12 12.3 pypi toolkit"),
        ("jax", "jax[cuda13]==0.12.1 3.14 13.0 pypi wheels"),
        ("jax==0.4.38", "jax[cuda12]==0.4.38 3.12 12.3 pypi wheels"),
        ("jax driver:470", "jax[cuda11-pip]==0.4.25 3.12 11.8 links wheels"),
        ("mindspore-gpu==1.9.0 cuda:10.1", "mindspore-gpu==1.9.0 3.9 10.1 url conda"),
        ("torch==2.5.1 device:cpu", "torch==2.5.1+cpu 3.12 None index none"),
        ("tensorflow==2.3.0 device:cpu", "tensorflow-cpu==2.3.0 3.8 None pypi none"),
        ("tensorflow-gpu==1.8.0 device:cpu", "tensorflow==1.8.0 3.6 None pypi none"),
        ("jax device:cpu", "jax==0.12.1 3.14 None pypi none"),
    ],
)
def test_the_build(given, expected):
    stack = solved(given, as_of=DAY)
    assert f"{stack.framework} {stack.python} {stack.cuda} {stack.source} {stack.runtime}" == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("mindspore-gpu==1.0.1 cudnn:8", "cudnn-mismatch"),
        ("mindspore-gpu==1.0.1 os:ubuntu-16.04", "os-unsupported"),
        ("tensorflow==1.15.5 gpu:3090", "gpu-too-new"),
        ("tensorflow==2.18 os:windows", "os-unsupported"),
        ("jax os:windows", "os-unsupported"),
        ("tensorflow<2.23 gpu:5090", "gpu-too-new"),
        ("torch==2.5.1 cuda:10.2", "cuda-mismatch"),
        ("torch gpu:1080ti driver:595", "driver-dropped-gpu"),
        ("torch==9.0", "unknown"),
    ],
)
def test_an_impossible_wish_gets_no_stack(given, expected):
    answer = solve(setup(given), FACTS)
    assert (outcome(answer), answer.stack) == (expected, None)


def test_an_old_release_gets_libraries_and_dependencies_of_its_day():
    stack = solved("tensorflow==2.3.0")
    assert stack.conda_specs == ("cudatoolkit=10.1", "cudnn=7.6")
    assert {"libcudart.so.10.1", "libcublas.so.10", "libcudnn.so.7"} <= set(stack.libraries)
    assert stack.constraints == ("protobuf<3.21", "numpy<1.20")
    assert stack.cutoff == date(2020, 9, 25)
    assert solved("torch").cutoff is None
    assert "protobuf==3.6.0" in solved("tensorflow==1.8.0 os:windows python:3.6.0").constraints


def test_as_of_limits_the_release_and_its_dependencies():
    stack = solved("torch", as_of=date(2023, 1, 1))
    assert (stack.framework, stack.cutoff) == ("torch==1.13.1", date(2023, 1, 1))
    with pytest.raises(InputError, match="was released by 2015"):
        solve(setup("torch", as_of=date(2015, 1, 1)), FACTS)


def test_an_extra_is_kept_from_a_cudnn_that_dropped_the_gpu():
    assert "nvidia-cudnn-cu12<9.11" in solved("jax gpu:1080ti").constraints
    assert solved("jax gpu:3090").constraints == ()


def test_the_reason_names_what_ruled_out_the_newest():
    assert "GTX 1080 Ti" in solved("torch gpu:1080ti").reason


def test_a_known_wheel_merges_with_the_facts():
    stack = solved("gpu:T4", wheel=MINDSPORE)
    assert (stack.source, stack.requirements, stack.python, stack.cudnn) == ("wheel", (), "3.7", "7.6")
    assert stack.conda_specs == ("cudatoolkit=10.1", "cudnn=7.6", "nccl", "openmpi=4", "openssl=1.1.1")
    assert outcome(check(setup("cudnn:7.4", wheel=MINDSPORE), FACTS)) == "cudnn-mismatch"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("gpu:T4 cuda:10.1 cudnn:7.4 python:3.7", "ok"),
        ("cuda:10.2", "cuda-mismatch"),
        ("gpu:3090", "gpu-too-new"),
        ("os:ubuntu-16.04", "os-unsupported"),
        ("os:windows", "os-unsupported"),
        ("python:3.8", "python-mismatch"),
        ("with:scipy==1.10.0", "package-conflict"),
    ],
)
def test_an_unknown_wheel_is_judged_by_its_binaries(given, expected):
    wheel = replace(MINDSPORE, distribution="labnet", version="0.1")
    assert outcome(check(setup(given, wheel=wheel), FACTS)) == expected


def test_a_wheel_without_cuda_serves_only_the_cpu():
    wheel = replace(MINDSPORE, libraries=(), cuda=None, cudnn=None, sass=(), ptx=())
    assert outcome(solve(setup("", wheel=wheel), FACTS)) == "cpu-only-build"
    assert solved("device:cpu", wheel=wheel).runtime == "none"


@pytest.mark.parametrize(("gpu", "cuda"), [("3090", "11.4"), ("4090", "11.8")])
def test_old_jax_gets_a_whole_toolkit_whose_compiler_knows_the_gpu(gpu, cuda):
    stack = solve(setup(f"jax==0.3.25 gpu:{gpu}"), FACTS).stack
    assert (stack.framework, stack.cuda, stack.runtime) == ("jax[cuda11-cudnn82]==0.3.25", cuda, "toolkit")


def test_the_fix_is_not_the_build_that_was_refused():
    [finding] = solve(setup("torch cuda:12.10 gpu:2080"), FACTS).findings
    assert finding.message.split()[0] not in finding.fix


def test_an_older_python_is_taken_where_only_that_can_install_the_named_build():
    stack = solve(setup("tensorflow[and-cuda]==2.14.1 gpu:3090"), FACTS).stack
    assert (stack.framework, stack.python) == ("tensorflow[and-cuda]==2.14.1", "3.10")
