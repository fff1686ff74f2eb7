"""The role nvidia_driver in a playbook of the user's own."""

from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import make_plan
from tests.driver.rig import rig
from tests.hosts.system import cache_dir
from tests.unit.driver.test_plan import bare, working
from tests.unit.windows import machines as windows


@pytest.mark.root
def test_alone_it_installs_a_missing_driver(tmp_path):
    play = tmp_path / "play.yml"
    play.write_text("- {hosts: all, gather_facts: false, roles: [gpulab.stack.nvidia_driver]}")
    with rig(cache_dir()) as lab:

        def alone(**more):
            variables = {"gpulab_mirrors": lab.site.mirrors, "gpulab_cache": str(lab.cache), **more}
            return lab.lab.playbook(str(play), variables=variables, check=True).stdout

        assert "changed=0" in alone(gpulab_driver="keep")
        lab.settled()
        assert lab.loaded() is None
        assert "changed=1" in alone()
        assert lab.loaded()
        assert "changed=0" in alone()


@pytest.mark.parametrize(
    ("host", "variables", "installs"),
    [
        (bare(), {}, True),
        (bare(), {"gpulab_driver": "keep"}, False),
        (working("470.256.02", files={}), {"gpulab_driver_flavor": "open"}, False),
        (windows.host(windows.RTX_4070), {}, True),
        (windows.host(windows.RTX_4070), {"gpulab_driver": "keep"}, False),
        (windows.host(windows.RTX_4070, driver="537.58"), {}, False),
    ],
)
def test_only_a_missing_driver_is_installed(tmp_path, host, variables, installs):
    def steps(config):
        plan = make_plan(host, config, _facts.load(), LockStore(tmp_path, tmp_path), {}, "nvidia_driver")
        return [step.title for step in plan.steps if step.role == "nvidia_driver"]

    config = read_config(variables, tmp_path)
    assert steps(config) == []  # as in site.yml and `gpulab apply`
    alone = steps(replace(config, driver=config.driver.for_the_role_alone()))
    assert any(title.startswith("install driver") for title in alone) if installs else alone == []
