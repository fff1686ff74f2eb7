from datetime import date
from pathlib import Path

import pytest
import yaml

from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import (
    no_effect_warnings,
    read_config,
    refuse_unknown_options,
)
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError


def config(text):
    return read_config(yaml.safe_load(text), Path("/lab"))


def environment(keys):
    return config(f"gpulab_environments: [{{name: a, framework: torch, {keys}}}]").environments[0]


@pytest.mark.parametrize(
    ("keys", "field", "value"),
    [
        ("python: 3.10", "python", "3.10"),
        ("python: 3.9", "python", "3.9"),
        ("cuda: 11", "cuda", "11"),
        ("cuda: 10.0", "cuda", "10.0"),
        ("cudnn: 7.6", "cudnn", "7.6"),
        ("cudnn: '9.10'", "cudnn", "9.10"),
        ("packages: torchvision", "packages", ("torchvision",)),
        ("packages: ruamel.yaml", "packages", ("ruamel.yaml",)),
        ("Device: CPU", "device", "cpu"),
        ("as_of: 2021-03-04", "as_of", date(2021, 3, 4)),
        ("as_of: '2021-03-04'", "as_of", date(2021, 3, 4)),
    ],
)
def test_keys_mean_what_was_meant(keys, field, value):
    assert getattr(environment(keys), field) == value


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("pakages: [x]", "Did you mean `packages`?"),
        ("cudnn: 9.10", 'in quotes: "9.1", or "9.10"'),
        ("state: abesnt", "Did you mean `absent`?"),
        ("as_of: yesterday", "not a date"),
        ("packages: ['--index-url http://x']", "pip would not accept"),
        ("packages: ['conda:ffmpeg']", "conda_packages"),
        ("python: [3.9]", "one value"),
        ("version: 2.1", "`framework: torch=="),
        ("pip: [tqdm]", "under `packages`"),
        ("packages: requirements-dev.txt", "a file of requirements"),
        ("packages: ['-r deps.txt']", "a file of requirements"),
        ("packages: ['hg+https://example.org/x']", "a git+https URL"),
        ("editable: true", "without `project`"),
        ("imports: [os; exit]", "as for `import`"),
    ],
)
def test_bad_keys_say_what_to_write(keys, said):
    with pytest.raises(InputError) as error:
        environment(keys)
    assert said in str(error.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("gpulab_enviroments: []", "`gpulab_environments`"),
        ("gpulab_env: []", "`gpulab_environments`"),
        ("gpulab_mirror: tuna", "`gpulab_mirrors`"),
        ("{gpulab_conda: miniconda, gpulab_accept_anaconda_term: true}", "`gpulab_accept_anaconda_terms`?"),
        ("gpulab_docker_users: ['-r ada']", "not a login name"),
        ("gpulab_conda: miniconda", "terms of service"),
        ("gpulab_environments: [torch]", "name: train"),
        ("gpulab_environments: [{name: ../x, framework: jax}]", "letters, digits"),
        ("gpulab_environments: [{name: a}]", "framework is missing"),
        ("gpulab_environments: [{name: a, framework: jax}, {name: A, framework: jax}]", "two entries"),
        ("gpulab_environments: {train: {framework: torch}}", "must be a list"),
        ("gpulab_assume: RTX 3090", "{gpu: RTX 3090"),
        ("gpulab_prefix: stack", "absolute"),
        ("gpulab_prefix: /srv/$(x)", "cannot use"),
        ("gpulab_assume: {gpu: x, drivr: 470}", "`driver`"),
        ("{gpulab_environments: [{name: train, framework: jax}], gpulab_upgrade: trian}", "`train`"),
    ],
)
def test_bad_variables_say_what_to_write(text, said):
    with pytest.raises(InputError) as error:
        config(text)
    assert said in str(error.value)


def test_a_variable_of_the_users_own_is_only_noted():
    assert config("gpulab_room_number: 7").ignored == ("gpulab_room_number",)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("gpulab_driver_version: 535", "Did you mean `gpulab_driver`?"),
        ("gpulab_python_version: 3.9", "`python` is a key of an entry"),
        ("gpulab_upgrade: torch", "no environment named torch"),
    ],
)
def test_what_has_no_effect_is_warned_of(text, said):
    [warning] = no_effect_warnings(config(text))
    assert said in warning


@pytest.mark.parametrize(
    ("option", "read", "said"),
    [
        ("enviroments", None, "`environments`"),
        ("gpulab_prefix", ("prefix",), "`prefix`"),
        ("enfroce", None, "`enforce`"),
        ("environments", ("prefix",), "ansible-doc m"),
    ],
)
def test_a_modules_option_is_suggested_as_it_must_be_written(option, read, said):
    refuse_unknown_options("m", ["prefix"], ("enforce",), read)
    with pytest.raises(InputError) as error:
        refuse_unknown_options("m", [option], ("enforce",), read)
    assert said in error.value.fix


def test_all_means_every_environment():
    read = config("{gpulab_environments: [{name: a, framework: jax}], gpulab_upgrade: all}")
    assert (read.upgrade, list(no_effect_warnings(read))) == ({"a", "conda"}, [])


def test_a_list_given_as_text_keeps_its_versions():
    read = read_config({"gpulab_environments": "[{name: a, framework: jax, cudnn: 9.10}]"}, Path())
    assert read.environments[0].cudnn == "9.10"


def test_relative_paths_start_at_the_inventory():
    assert config("gpulab_cache: downloads").cache == Path("/lab/downloads")


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("gpulab_assume: {gpu: 'V100, A100'}", "gpulab_assume: {gpu: [V100, A100]}"),
        ("gpulab_docker_users: ada, bob", "gpulab_docker_users: [ada, bob]"),
        ("gpulab_audit_paths: /home/*, /data/a, b /srv", "gpulab_audit_paths: [/home/*, '/data/a, b', /srv]"),
        ("gpulab_upgrade: Conda", "gpulab_upgrade: [conda]"),
        ("gpulab_rebuild: ALL", "gpulab_rebuild: true"),
        (f"gpulab_conda_checksum: SHA256:{'AB' * 32}", f"gpulab_conda_checksum: sha256:{'ab' * 32}"),
        (f"gpulab_container_archive: a#sha256={'AB' * 32}", f"gpulab_container_archive: a#sha256={'ab' * 32}"),
    ],
)
def test_one_text_for_a_list_and_other_letter_case(written, clean):
    assert config(written) == config(clean)


def test_a_base_in_capitals():
    assert environment("container_base: Devel").container_base == "devel"
