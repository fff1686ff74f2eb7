"""A wish is carried out, refused or warned of, and never taken for another."""

import re
from pathlib import Path

import pytest
import yaml

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError, errors
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.audit import Auditor
from tests.audit.fleet import record
from tests.unit.docker.test_docker_plan import titles, with_docker
from tests.unit.plan.lab import RTX_3090, Controller, host

BUILT = {"name": "a", "framework": "tensorflow==2.15.0", "build": True}


@pytest.fixture
def plan(tmp_path):
    def planned(machine=None, **variables):
        machine = machine or host(RTX_3090, driver="550.120")
        return Controller(tmp_path).plan(machine, cache=str(tmp_path / "cache"), **variables)

    return planned


def test_users_of_a_docker_that_nobody_wished_for_get_a_warning(plan):
    made = plan(docker_users=["ada"])
    assert made.steps == []
    assert [(each.severity, each.fix) for each in made.findings] == [("warning", "Write `gpulab_docker: true`.")]


def test_users_are_added_to_a_docker_that_serves_as_it_is(plan):
    environments = [{"name": "a", "framework": "torch", "container": True}]
    made = plan(with_docker(toolkit=True).host(), scope="system", docker_users=["ada"], environments=environments)
    assert titles(made) == ["let ada use Docker"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"container": "none"}, "container is 'none'"),
        ({"python": "2"}, "with Python 2"),
        ({"build": {"options": "--config=opt --copt=-mavx2"}}, "options has"),
        ({"build": {"options": ["--config mkl"]}}, "options has"),
    ],
)
def test_what_would_be_misread_is_refused(plan, keys, cause):
    with pytest.raises(InputError, match=cause):
        plan(environments=[BUILT | keys])


def test_tensorflow_cpu_is_compiled_for_the_cpu(plan):
    made = plan(environments=[BUILT | {"framework": "tensorflow-cpu==2.15.0"}])
    assert made.environments[0].stack.device == "cpu"
    assert "cuda_toolkit" not in made.roles


def test_the_manuals_build_from_source_can_be_planned(plan):
    example = re.search(r"```yaml\n(.*?)```", Path("docs/source.md").read_text(), re.DOTALL)[1]
    made = plan(host(), **{name.removeprefix("gpulab_"): value for name, value in yaml.safe_load(example).items()})
    assert errors(made.findings) == []
    assert made.steps[-1].title.startswith("compile TensorFlow")


def test_an_audit_reports_the_drift_of_docker_alone():
    row = Auditor().row(record("h", with_docker(), variables={"gpulab_docker": True}))
    [drift] = [each for each in row.findings if each.code == "drift"]
    assert "install NVIDIA's container toolkit" in drift.message
