from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.environment.source.answers import (
    answers,
    arguments,
)
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError, errors
from tests.source.fleet import recipe
from tests.unit.plan.lab import GTX_1080_TI, RTX_3090, RTX_5090

FACTS = _facts.load()
HOMES = ("/p/cuda", "/p/cudnn")


def wish(fleet, release, **keys):
    fleet.environment = {"name": "a", "framework": f"tensorflow=={release}"} | keys


def test_the_cluster_is_planned_before_anything_is_fetched(fleet):
    variables = yaml.safe_load(Path("inventories/cluster/group_vars/nodes.yml").read_text())
    plan = fleet.plan(fleet.host("login", gcc="4.8.5"), **{name[7:]: value for name, value in variables.items()})
    assert plan.findings == []
    assert [step.title for step in plan.steps if step.role != "miniconda"] == [
        "install CUDA 7.5 from its runfile",
        "install cuDNN 5.0 for CUDA 7.5",
        "compile TensorFlow 1.0.0 for tensorflow",
    ]
    assert "3.5, 3.7: to be compiled with Bazel 0.4.4 from its dist archive and JDK 8" in plan.summary[-1]
    assert plan.environments[0].stack.cutoff.year == 2017
    assert not list(fleet.cache.glob("*/files/*"))


def test_cudnn_5_0_is_written_5():
    given = answers(recipe("1.0", cuda="7.5", cudnn="5.0"), ["3.5", "3.7"], "/usr/bin/gcc-4.9", HOMES)
    assert (given["TF_CUDNN_VERSION"], given["TF_CUDA_VERSION"]) == ("5", "7.5")
    assert given["TF_CUDA_COMPUTE_CAPABILITIES"] == "3.5,3.7"
    assert "native" not in given["CC_OPT_FLAGS"]


def test_the_inventory_has_the_last_word():
    build = {"configure": {"TF_ENABLE_XLA": True, "CC_OPT_FLAGS": "-mavx2"}, "options": ["--config=mkl"], "jobs": 3}
    made = recipe("1.4", "cpu", build=build)
    given = answers(made, [], "/usr/bin/gcc", ())
    assert (given["TF_ENABLE_XLA"], given["CC_OPT_FLAGS"], given["TF_NEED_CUDA"]) == ("1", "-mavx2", "0")
    assert arguments(made)[-3:] == ["--jobs=3", "--config=mkl", "//tensorflow/tools/pip_package:build_pip_package"]


@pytest.mark.parametrize(
    ("release", "bazel", "jdk", "packaged", "target"),
    [
        ("1.0.1", "0.4.2", "8", False, "build_pip_package"),
        ("1.15.5", "0.26.1", "8", False, "build_pip_package"),
        ("2.12.0", "5.4.1", "11", True, "build_pip_package"),
        ("2.21.0", "7.4.1", "21", True, "wheel"),
    ],
)
def test_a_release_gets_its_tools(release, bazel, jdk, packaged, target):
    made = recipe(release)
    assert (made.bazel, made.bazel_rule.jdk, made.bazel_is_packaged) == (bazel, jdk, packaged)
    assert arguments(made)[-1].endswith(f":{target}")


def test_every_known_release_has_a_whole_recipe():
    releases = {build.version for build in FACTS.builds("tensorflow") if build.version[0] != "0"}
    for release in sorted(each for each in releases if each.replace(".", "").isdecimal()):
        made = recipe(release)
        assert made.gccs, release
        assert made.upstream("bazel", made.bazel).checksum or made.bazel_is_packaged, release
        assert answers(made, ["6.1"], "/usr/bin/gcc", HOMES)["TF_NEED_CUDA"] == "1"


def test_the_capabilities_are_those_of_all_hosts_of_the_run(fleet):
    wish(fleet, "2.21.0")
    old, new = fleet.host("old", GTX_1080_TI, gcc="12.2.0"), fleet.host("new", RTX_3090, gcc="12.2.0")
    fleet.plan(new)
    plan = fleet.plan(old)
    assert "compute capability 6.1, 8.6" in plan.steps[-1].after
    assert "cuda_toolkit" not in plan.roles  # Bazel downloads its own


def test_a_wheel_serves_only_the_gpus_and_the_c_library_that_it_was_compiled_for(fleet):
    wish(fleet, "2.10.1", python="3.7")
    fleet.write_source(version="2.10.1")
    options = {"gcc": "9.4.0", "glibc": "2.31"}
    fleet.plan(fleet.host("h2", RTX_3090, **options))
    fleet.compile(fleet.host("h1", GTX_1080_TI, **options))
    fleet.new_run()
    served = fleet.plan(fleet.host("h2", RTX_3090, glibc="2.35"))
    assert served.steps[-1].title == "build a with tensorflow==2.10.1" and "cuda_toolkit" not in served.roles
    assert served.environments[0].stack.conda_specs == ("cudatoolkit=11.2", "cudnn=8.1")
    assert fleet.plan(fleet.host("h3", RTX_3090, gcc="9.4.0", glibc="2.27")).steps[-1].replan_after
    assert "6.1, 7.0, 8.6" in fleet.plan(fleet.host("h4", **options), assume={"gpu": "V100"}).steps[-1].after


def test_a_gpu_newer_than_the_toolkit_gets_ptx_and_an_older_one_is_refused(fleet):
    assert recipe("2.21.0").capabilities([RTX_5090]) == ("9.0",)
    assert recipe("2.21.0", cuda="12.8").capabilities([RTX_5090]) == ("12.0",)
    wish(fleet, "2.21.0")
    plan = fleet.plan(fleet.host("h1"), assume={"gpu": "Tesla K80"})
    assert "gpu-too-old" in [finding.code for finding in errors(plan.findings)] and not plan.steps


def test_the_run_is_refused_once_no_host_turns_out_to_have_a_compiler(fleet):
    wish(fleet, "1.15.5")
    lacking = fleet.host("h1", GTX_1080_TI, gcc="11.4.0")
    [finding] = fleet.plan(lacking, role="cuda_toolkit").findings
    assert (finding.code, finding.severity) == ("compiler-mismatch", "error") and "7 or earlier" in finding.message
    fleet.plan(fleet.host("h2", GTX_1080_TI))
    assert fleet.plan(lacking, role="cuda_toolkit").findings == []


def test_a_prefix_with_a_space_is_refused(fleet):
    machine = fleet.host("h1")
    with pytest.raises(InputError, match="cannot use the path"):
        fleet.plan(replace(machine, prefix=replace(machine.prefix, path="/my lab")))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"framework": "torch"}, "only for TensorFlow"),
        ({"framework": "tensorflow"}, "does not say which release"),
        ({"framework": "tensorflow>=2"}, "does not say which release"),
        ({"framework": "./a.whl"}, "must name a release"),
        ({"framework": "tensorflow==0.12.1"}, "does not know how"),
        ({"build": "r1.0"}, "build is 'r1.0'"),
        ({"build": ["r1.0"]}, "where text is expected"),
        ({"build": {"rev": "r1.0"}}, "rev is not a known key"),
        ({"build": {"ref": "--all"}}, "ref is"),
        ({"build": {"git": "nowhere"}}, "neither a URL nor a folder"),
        ({"build": {"ref": "r1.0", "archive": "a.tgz"}}, "cannot be used with"),
        ({"build": {"archive": "a.tgz"}}, "a.tgz is missing"),
        ({"build": {"bazel": 0.4}}, "bazel is '0.4'"),
        ({"build": {"python": "2.7"}}, "python is '2.7'"),
        ({"build": {"jobs": 0}}, "jobs is"),
        ({"build": {"scratch": "tmp"}}, "scratch is"),
        ({"build": {"options": ["clean"]}}, "options has"),
        ({"build": {"configure": {"A B": 1}}}, "configure has"),
        ({"python": "3.x"}, "plain version of Python"),
        ({"cuda": "ten"}, "plain versions of CUDA"),
        ({"cuda": "6.5"}, "No CUDA 6.5"),
        ({"cudnn": "4"}, "No cuDNN 4"),
    ],
)
def test_a_mistake_is_named(fleet, keys, message):
    entry = {"name": "a", "framework": "tensorflow==1.15.5", "build": True} | keys
    with pytest.raises(InputError, match=message) as failure:
        fleet.plan(fleet.host("h1", GTX_1080_TI), environments=[entry])
    assert failure.value.fix


def test_a_bazel_that_is_compiled_narrows_the_choice_of_gcc():
    assert recipe("2.6.0").gccs == [7, 8, 9, 10]
    assert recipe("1.15.5", "cpu").gccs[-1] == 10
    assert recipe("1.15.5", "cpu", build={"bazel": "4.2.2"}).gccs[-1] == 12


def test_a_release_that_downloads_its_compiler_takes_the_hosts_only_when_named():
    assert 11 in recipe("2.21.0").gccs and 11 not in recipe("2.20.0").gccs
    assert "--config=clang_local" not in arguments(recipe("2.21.0"))
    assert "--config=clang_local" in arguments(recipe("2.21.0", build={"compiler": "/opt/llvm/bin/clang"}))
