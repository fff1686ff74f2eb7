"""An uninstallation learns from the journal what to undo."""

import json
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.journal_files import own_file
from ansible_collections.gpulab.stack.plugins.module_utils._host.uninstall.sweep import step_records

LINK = "/usr/local/cuda"


def records(prefix, *lines, finished=True):
    path = Path(own_file(str(prefix), ".jsonl"))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines))
    return step_records(str(prefix), finished)


def entry(outcome="done", **step):
    return {"job": "apply", "outcome": outcome, "steps": [{"title": "", "before": "", "after": "", **step}]}


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"title": "let ada, bob use Docker"}, {"docker_users": "ada bob"}),
        ({"title": "add NVIDIA's runtime and reload Docker"}, {"docker_runtime": "nvidia"}),
        (
            {"before": f"{LINK} -> {LINK}-11.8\nmore", "after": f"{LINK} -> {LINK}-12.4\nmore"},
            {"link": LINK, "old_default": f"{LINK}-11.8", "new_default": f"{LINK}-12.4"},
        ),
        ({"after": f"{LINK} -> {LINK}-12.4"}, {"link": LINK, "old_default": "", "new_default": f"{LINK}-12.4"}),
        ({"title": "build t"}, {}),
    ],
)
def test_a_step_of_the_release_is_read_by_its_words(tmp_path, step, expected):
    assert records(tmp_path, entry(**step)) == [expected]


def test_the_words_of_a_step_that_has_a_record_are_not_read(tmp_path):
    assert records(tmp_path, entry(title="let ada use Docker", record={})) == [{}]


def test_the_whole_journal_is_read_past_damaged_lines(tmp_path):
    first, begun = entry(record={"n": "1"}), entry("started", record={"n": "2"})
    lines = [first, '{"torn', {"steps": 3}, {"no": "steps"}, entry(record=[]), {"long": "x" * 2_000_000}, begun]
    assert records(tmp_path, *lines) == [{"n": "1"}]
    assert records(tmp_path, *lines, finished=False) == [{"n": "1"}, {"n": "2"}]
