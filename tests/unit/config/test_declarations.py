"""The declarations agree with the readers, and the roles' defaults show them without setting them."""

import ast
import re
import sys
from dataclasses import replace
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ansible_collections.gpulab.stack.plugins.plugin_utils._config import declarations, variables
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.declarations import Variables
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.setting import Choice
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.values import Values
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from tests.hosts.system import CHECKOUT, run

ROLES = sorted(path.name for path in (CHECKOUT / "roles").iterdir())


def test_exactly_the_declared_variables_are_read():
    variables._read(values := Values({}), Path(), ())
    text = (CHECKOUT / "roles/audit/tasks/main.yml").read_text() + (CHECKOUT / "plugins/action/rollout.py").read_text()
    of_the_run = re.findall(r"\bgpulab_(?:audit|bundle)_\w+", text)
    assert {*values.known, *of_the_run} == set(Variables.all())


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (declarations.EnvironmentKeys, "gpulab_environments: [{name: a, framework: jax, zzz: 1}]"),
        (declarations.BuildKeys, "gpulab_environments: [{name: a, framework: tensorflow==2.21.0, build: {zzz: 1}}]"),
        (declarations.ToolkitKeys, "gpulab_cuda: [{version: 12, zzz: 1}]"),
        (declarations.CudnnKeys, "gpulab_cuda: [{version: 12, cudnn: {version: 9, zzz: 1}}]"),
        (declarations.RolloutKeys, "gpulab_rollout: {zzz: 1}"),
    ],
)
def test_exactly_the_declared_keys_are_read(keys, text):
    with pytest.raises(InputError) as error:
        variables.read_config(yaml.safe_load(text), Path())
    assert set(error.value.fix.removeprefix("The keys are: ").rstrip(".").split(", ")) == set(keys.all())


def test_each_variable_has_a_role_and_each_choice_is_described():
    def check(settings):
        for setting in settings.all().values():
            for word in setting.choices if isinstance(setting, Choice) else ():
                assert f"V({word})" in setting.description, setting.name
            if setting.keys:
                check(setting.keys)

    check(Variables)
    assert all(setting.roles and set(setting.roles) <= set(ROLES) for setting in Variables.all().values())


@pytest.mark.parametrize("role", ROLES)
def test_the_lines_in_a_roles_defaults_are_the_real_defaults(role):
    text = (CHECKOUT / "roles" / role / "defaults/main.yml").read_text()
    shown = yaml.safe_load(re.sub(r"(?m)^# (?=gpulab_\w+:)", "", text))
    assert set(shown) == {name for name, setting in Variables.all().items() if role in setting.roles}
    copied, unset = variables.read_config(shown, Path()), variables.read_config({}, Path())
    assert copied.driver.stated == (role == "nvidia_driver")
    assert replace(copied, driver=replace(copied.driver, stated=False)) == unset


def test_the_roles_set_no_variable_and_override_no_default_of_the_calling_role(tmp_path):
    imports = [{"import_role": {"name": f"gpulab.stack.{role}"}, "when": False} for role in ROLES]
    check = {"assert": {"that": "query('varnames', '^gpulab_') == ['gpulab_scope']"}}
    # This value is wrong, so the role's error shows that it arrived.
    call = {"import_role": {"name": "gpulab.stack.framework"}}
    for name, content in {
        "roles/lab/defaults/main.yml": {"gpulab_scope": "of-the-lab"},
        "roles/lab/tasks/main.yml": [*imports, check, call],
        "play.yml": [{"hosts": "all", "gather_facts": False, "roles": ["lab"]}],
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(yaml.safe_dump(content))
    command = (sys.executable, "-m", "ansible", "playbook", "-i", "here,", "-c", "local", tmp_path / "play.yml")
    said = run(*command, cwd=CHECKOUT, check=False).stdout
    assert "All assertions passed" in said and "gpulab_scope is 'of-the-lab'" in said, said


def test_the_collections_requirements_cover_what_the_controller_imports():
    listed = (CHECKOUT / "meta/requirements.txt").read_text().splitlines()[1:]
    required = {canonicalize_name(Requirement(line).name) for line in listed} | {"ansible-core"}
    imported = set()
    for path in (CHECKOUT / "plugins").rglob("*.py"):
        for node in () if "module_utils" in path.parts else ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    imported.discard("pydantic_core")  # it comes with pydantic
    owners = packages_distributions()
    assert {canonicalize_name(owners[name][0]) for name in imported - sys.stdlib_module_names} == required
