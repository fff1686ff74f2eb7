"""A saved audit and a lab's facts file lead to the answers that the release gave."""

import json

import pytest

from gpulab.cli import main
from tests.released.sandbox import STORED, narrowed, unpack, without_prose


@pytest.fixture
def ask(tmp_path, capsys, monkeypatch):
    for name in ("reports", "windows"):
        unpack(name, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def ask(*arguments):
        main([*arguments, "--json"])
        return json.loads(capsys.readouterr().out)

    return ask


@pytest.mark.parametrize("audit", ["fleet", "pc"])
def test_a_saved_audit_gives_the_same_rows(ask, audit):
    released = json.loads((STORED / f"{audit}.json").read_text())
    rows = ask("audit", "--from", f"{audit}.audit")["hosts"]
    assert {name: narrowed(without_prose(row), released[name]) for name, row in rows.items()} == released


@pytest.mark.parametrize(
    "case", json.loads((STORED / "facts.json").read_text()), ids=lambda c: " ".join(c["arguments"])
)
def test_each_entry_of_a_facts_file_decides_an_answer(ask, case):
    def answer(*more):
        return narrowed(without_prose(ask(*case["arguments"], *more)), case["answer"])

    assert answer("--facts", "facts.yml") == case["answer"]
    assert answer() != case["answer"]
