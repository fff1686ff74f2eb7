"""The plan for a user with another shell, with PYTHONHOME, or with a prefix from which nothing can run."""

from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo.prefix import Installation
from tests.unit.plan.lab import RTX_3090, Controller, host

WISH = {"name": "t", "framework": "torch"}
OLD = {"builds": {"t": Installation(unprotected=True)}}
UPDATE = "protect people's files and jobs in t"


@pytest.fixture
def plan(tmp_path):
    def make(prefix, environment=WISH, **config):
        machine = host(RTX_3090, driver="580.65.06")
        machine = replace(machine, prefix=replace(machine.prefix, **{"path": "/p", **prefix}))
        return controller.plan(machine, environments=[environment], **config)

    controller = Controller(tmp_path)
    return make


@pytest.mark.parametrize(
    ("prefix", "line"),
    [
        ({"shell": "bash"}, "source /p/conda/bin/activate t"),
        ({"shell": "zsh", "python_home": True}, "source /p/conda/bin/activate t"),
        ({"shell": "tcsh"}, "source /p/envs/t/env.csh"),
        ({"shell": "fish"}, "source /p/envs/t/env.fish"),
        ({"shell": "sh"}, ". /p/envs/t/env.source"),
    ],
)
def test_the_line_is_for_the_login_shell(plan, prefix, line):
    assert plan(prefix).activation == {"t": line}


def test_an_adopted_conda_cannot_start_under_pythonhome_so_the_line_goes_without_it(plan):
    made = plan({"shell": "bash", "python_home": True, "adopted": "/opt/conda"}, conda="/opt/conda")
    assert made.activation == {"t": "source /p/envs/t/env.source"}


@pytest.mark.parametrize(
    ("prefix", "config"),
    [
        ({}, {}),
        ({"writable": False}, {"scope": "system"}),
    ],
)
def test_an_earlier_releases_build_is_protected_in_a_step_that_no_rollback_counts(plan, prefix, config):
    assert [step.changes for step in plan(prefix | OLD, **config).steps if step.title == UPDATE] == [None]


def test_a_noexec_prefix_is_refused_but_can_be_emptied(plan):
    with pytest.raises(GpulabError, match=r"(?s)/home is mounted noexec.*gpulab_prefix"):
        plan({"noexec": "/home"})
    assert plan({"noexec": "/home"}, {"name": "t", "state": "absent"}).summary[-1] == "t: absent"


def test_miniforge_is_refused_for_a_prefix_with_a_space(plan):
    with pytest.raises(GpulabError, match=r"(?s)has a space.*conda-forge"):
        plan({"path": "/my stack"}, conda="miniforge")
