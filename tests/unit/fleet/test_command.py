"""The question and the exit statuses, with Ansible's events scripted; tests/fleet has the real ones."""

import json
import sys

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout.rows import Row
from gpulab.cli import main
from gpulab.runner import Ansible, Event


@pytest.fixture
def runs(monkeypatch):
    runs = []

    def run(self, playbook, *, variables, on_event, **options):
        runs.append(variables)
        asks = bool(variables.get("__gpulab_ask"))
        row = vars(Row("h", status="planned" if asks else "changed", disruptive=True))
        for result in ({"plan": "h\x1b[2J", "asks": asks}, {"row": row}, {"rows": [row], "note": ""}):
            on_event(Event("runner_on_ok", "", {"task_action": "gpulab.stack.rollout", "res": result}))

    monkeypatch.setattr(Ansible, "run", run)
    return runs


@pytest.mark.parametrize(
    ("answer", "status", "approved"),
    [("Yes\n", 0, [None, ["h"]]), ("n\n", 1, [None]), ("\n", 1, [None]), ("", 1, [None])],
)
def test_a_terminal_is_asked_before_a_disruptive_step(runs, monkeypatch, answer, status, approved):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(sys.stdin, "readline", lambda: answer)
    assert main(["apply", "-i", "h,"]) == status
    assert [each.get("__gpulab_approved") for each in runs] == approved


def test_the_warnings_of_a_real_run_are_shown_once(tmp_path, capsys):
    (tmp_path / "hosts").write_text("a ansible_connection=local\nb ansible_connection=local\n")
    (tmp_path / "more.yml").write_text("all: [")
    (tmp_path / "twice.yml").write_text("all: {vars: {x: 1, x: 2}}")
    main(["apply", "--check", "-i", str(tmp_path), "-e", f"gpulab_foobar=1 gpulab_prefix={tmp_path}/.prefix"])
    said = " ".join(capsys.readouterr().err.split())
    assert said.count("no variable gpulab_foobar") == 1
    assert "Unable to parse" in said and "twice.yml:1" in said


def test_a_script_is_not_asked_and_gets_one_object(runs, capsys):
    assert main(["apply", "-i", "h,", "--json"]) == 0
    out, err = capsys.readouterr()
    assert {"verdict", "seen", "findings"} <= set(json.loads(out)["hosts"]["h"])
    assert (len(runs), "\x1b[2J" in err) == (1, False)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("apply -i /none", "no inventory"),
        ("apply -i h, --bundle /none", "no readable bundle"),
        ("apply -i . --worker gate", "names no group"),
        ("apply -i . --worker a=gate -K", "Nobody could answer"),
        ("apply -i h, --worker a=gate", "one inventory"),
        ("apply -i h, --limit=", "names no host"),
        ("audit -i . --worker a=gate --limit=", "names no host"),
        ("bundle -i h,", "is not named"),
        ("bundle -i h, -o /none/file", "Cannot write"),
        ("bundle -o file --from file", "the same file"),
    ],
)
def test_wrong_usage_runs_nothing(runs, capsys, arguments, said):
    assert main([*arguments.split(), "--json"]) == 2
    assert said in json.loads(capsys.readouterr().out)["findings"][-1]["message"]
    assert runs == []
