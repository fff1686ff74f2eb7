"""What keeps the plan data, and the lists of roles in step with each other."""

import dataclasses
from pathlib import Path

import pytest
import yaml

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.needs import Download, Files
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.registry import COMPONENTS
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.step import ROLES, Action
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout import jobs

ROOT = Path(__file__).parents[3]


def kinds(base):
    return [kind for each in base.__subclasses__() for kind in (each, *kinds(each))]


def test_every_action_is_frozen_data_and_holds_no_function():
    assert jobs.JOBS  # with them, every action is imported
    actions = [each for each in kinds(Action) if ".plugins." in each.__module__ and not each.__abstractmethods__]
    assert len(actions) > 30
    for action in actions:
        assert action.__dataclass_params__.frozen, action
        assert not [each.name for each in dataclasses.fields(action) if "Callable" in str(each.type)], action


def test_a_step_cannot_get_a_file_that_it_did_not_name(tmp_path):
    files = Files([Download("http://127.0.0.1:1/named", None)], Artifacts(tmp_path, Mirrors(), print))
    with pytest.raises(LookupError, match="does not name"):
        files.get(Download("http://127.0.0.1:1/other", None))


def test_each_role_has_one_component_a_tag_and_its_place_in_a_wave():
    assert sorted(role for each in COMPONENTS for role in each.roles) == sorted(ROLES)
    change = next(
        each for each in yaml.safe_load((ROOT / "roles/rollout/tasks/main.yml").read_text()) if "rescue" in each
    )
    [roles] = (each["block"] for each in change["block"] if "block" in each)
    assert [each["ansible.builtin.import_role"]["name"] for each in roles] == [f"gpulab.stack.{role}" for role in ROLES]
    for role in ROLES:
        assert {each["tags"] for each in yaml.safe_load((ROOT / f"roles/{role}/tasks/main.yml").read_text())} == {role}
