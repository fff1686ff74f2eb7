"""A lab's own facts."""

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules import Setup, check, solve


@pytest.fixture
def lab(tmp_path):
    def write(text):
        path = tmp_path / "facts.yml"
        path.write_text(text)
        return path

    return write


def test_a_lab_adds_a_gpu_and_a_framework(lab):
    path = lab("""format: 1
gpus: [{id: abcd, name: RTX 6090, chip: GB202}]
builds: [{name: labnet, version: 1.0, python: 3.10, cuda: 11.8, sass: 8.0, ptx: ""}]
""")
    facts = _facts.load(path)
    answer = check(Setup("labnet", gpus=("6090",)), facts)
    assert [(finding.code, finding.source) for finding in answer.findings] == [("gpu-too-new", str(path))]
    stack = solve(Setup("labnet", gpus=("3090",)), facts).stack
    assert (stack.python, stack.conda_specs) == ("3.10", ("cudatoolkit=11.8",))


def test_a_lab_changes_one_field_and_the_rest_stays(lab, monkeypatch):
    setup = Setup("torch==2.5.1", gpus=("5090",), python="3.12")
    assert check(setup, _facts.load()).verdict == "broken"
    path = lab("format: 1\nbuilds: [{name: torch, version: 2.5.1, variant: cu124, sass: 12.0}]")
    monkeypatch.setenv("GPULAB_FACTS", str(path))
    assert check(setup, _facts.load()).verdict == "ok"
    assert check(Setup("torch==2.5.1", python="3.8"), _facts.load()).verdict == "broken"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "Add `format: 1`"),
        ("- a list", "keys and values"),
        ("format: 2", "Upgrade gpulab"),
        ("format: 1\ngpu: []", "Write `gpus`"),
        ("format: 1\ngpus: [{id: abcd, nmae: X}]", "Write `name`"),
        ("format: 1\ngpus: [{id: abcd}]", "is new and lacks `name`, `chip`"),
        ("format: 1\ngpus: [{id: abcd, name: X, chip: ZZ1}]", "no chip ZZ1"),
        ("format: 1\ncuda: [{version: twelve}]", "cuda, entry 1, version cannot be 'twelve'"),
        ("format: 1\nbuilds: [{name: x, version: 1, os: mac}]", "linux or windows"),
        ("format: 1\nbuilds: [{name: x, version: 1, python: [3.10]}]", "like `3.11 3.12`"),
        ("format: 1\nbuilds: [{name: x, version: 1, requires: ['numpy<<2']}]", "like `numpy<2`"),
        ("format: 1\nabout: &a x\nsources: *a", "alias"),
        ("format: 1\nformat: 1", "repeats a key"),
        ("format: 1\ngpus:\n  - {id: abcd, id: abce}", "line 3 repeats a key"),
        ("format: 1\n? [a]\n: b", "line 2"),
        ("format: 1\n---\nformat: 1", "single document"),
        ("format: one", "Write 1"),
        ("format: 1\nsources: {a: {cite: x, chekced: 2024-01}}", "Write `checked`"),
        ("format: 1\ngpus: {id: abcd}", "Write a list"),
        ("format: [", "cannot be read"),
        ("format: " + "[" * 500, "nested too deeply"),
    ],
)
def test_a_mistake_is_named(lab, text, said):
    with pytest.raises(InputError) as caught:
        _facts.load(lab(text))
    assert said in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.yml is missing"):
        _facts.load(tmp_path / "none.yml")
