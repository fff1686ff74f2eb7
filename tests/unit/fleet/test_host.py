"""The journal, going back and pruning, with the real host code on a private prefix."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host import journal
from ansible_collections.gpulab.stack.plugins.module_utils._host.environment import prune as upkeep
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.step import Action, Step
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine import executor
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine import journal as engine_journal
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import Plan
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout import jobs
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout.rows import Row
from tests.jobs import carry_out_job
from tests.nvidia.contents import old_toolkit


def run(site, job, **variables):
    row = Row("me")
    job = jobs.JOBS[job](site.wish(**variables), row)
    job.plan(check=False)
    if row.status == "planned":
        carry_out_job(job)
    assert row.verdict == "ok", row.findings
    return row


def test_the_default_toolkit_goes_back_and_stays_until_the_inventory_changes(site):
    for version in ("8.0.61", "9.0.176"):
        site.nvidia.runfile(version, old_toolkit(version))
    run(site, "apply", cuda=["8.0"])
    assert run(site, "apply", cuda=["9.0"]).seen["cuda"] == "9.0"
    assert run(site, "rollback", cuda=["9.0"]).steps == ["roll back the default CUDA from 9.0 to 8.0"]
    assert run(site, "rollback", cuda=["9.0"]).status == "unchanged"
    held = run(site, "apply", cuda=["9.0"])
    assert (held.status, (site.root / "cuda").resolve().name) == ("unchanged", "cuda-8.0")
    assert "rolled back, and stays at 8.0" in held.findings[0]["message"]
    assert run(site, "apply", cuda=["9.0", "8.0"]).seen["cuda"] == "9.0"


@dataclass(frozen=True)
class Doing(Action):
    work: object

    def apply(self, run):
        return self.work(run.remote)


def run_steps(site, action):
    return executor.run_steps(
        site.wish(), "framework", lambda host: Plan(host, [Step("framework", "x", "", "", Doing(action))]), job="apply"
    )


def test_a_second_run_waits_and_then_says_who_is_at_work(site, monkeypatch):
    monkeypatch.setattr(engine_journal, "_TIMEOUT", -1)
    [failure] = run_steps(site, lambda remote: run_steps(site, pytest.fail)).failures
    assert "has been changing this host" in failure.message
    assert [entry["outcome"] for entry in journal.history(str(site.prefix))] == ["started", "failed"]


def test_the_claim_of_a_run_that_died_is_taken_over_unless_it_is_from_elsewhere(site, monkeypatch):
    monkeypatch.setattr(engine_journal, "_TIMEOUT", -1)
    with subprocess.Popen(["true"]) as ended:
        holder = {"controller": engine_journal._controller(), "pid": ended.pid, "by": "bob@desk", "run": "old"}
    journal.claim(str(site.prefix), holder, {"run": "old"}, 0, None)
    assert run_steps(site, lambda remote: None).done
    journal.claim(str(site.prefix), holder | {"controller": "another"}, {"run": "old"}, 0, None)
    with pytest.raises(GpulabError, match="bob@desk"):
        run_steps(site, pytest.fail)


def test_a_plan_from_before_another_runs_change_is_stale_and_a_torn_line_hides_no_other(tmp_path):
    prefix = str(tmp_path)
    journal.claim(prefix, {"pid": 1}, {"run": "a"}, 0, None)
    with next(tmp_path.rglob("*.jsonl")).open("a") as stream:
        stream.write('{"run": "cut')
    journal.release(prefix, {"pid": 1}, {"run": "a"})
    assert len(journal.history(prefix)) == 2
    assert journal.claim(prefix, {"pid": 2}, {"run": "b"}, 3600, None) == {"stale": True}


def test_a_newer_record_or_note_is_refused(site):
    journal.claim(str(site.prefix), {}, {"run": "a"}, 0, None)
    next(site.prefix.rglob("*.jsonl")).write_text('{"format": 2}\n')
    with pytest.raises(GpulabError, match="newer gpulab"):
        run(site, "rollback")
    journal.set_note(str(site.prefix), "cuda", {})
    next(site.prefix.rglob("cuda.json")).write_text('{"format": 2}')
    with pytest.raises(GpulabError, match="newer gpulab"):
        site.probe()


def test_pruning_keeps_the_current_the_running_and_what_was_added_by_hand(tmp_path):
    folder, stored = tmp_path / ".gpulab/generations/work", tmp_path / ".gpulab/store" / ("a" * 64)
    for number in "1234":
        (folder / number / "conda-meta").mkdir(parents=True)
        (folder / number / ".gpulab-in-use").touch()
        (folder / f"{number}.json").write_text(json.dumps({"packages": []}))
    (folder / "2/conda-meta/mine-1-0.json").touch()
    (tmp_path / "envs").mkdir()
    (tmp_path / "envs/work").symlink_to(folder / "4")
    stored.mkdir(parents=True)
    (stored / "alone").write_bytes(bytes(100))
    (stored / "shared").write_bytes(bytes(7))
    os.link(stored / "shared", folder / "4/shared")
    hold = (
        "import fcntl, sys; f = open(sys.argv[1]); fcntl.flock(f, fcntl.LOCK_SH); print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", hold, folder / "3/.gpulab-in-use"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        foreseen = upkeep.prune(str(tmp_path), [], dry=True)
        assert stored.exists()
        done = upkeep.prune(str(tmp_path), [], dry=False)
    assert done | {"kept": done["kept"][:1]} == foreseen
    assert [each["path"] for each in done["kept"]] == [str(folder / "3"), str(tmp_path / "kept/work/2")]
    assert (tmp_path / "kept/work/2/conda-meta/mine-1-0.json").exists()
    assert (foreseen["bytes"], stored.exists()) == (100, False)
    assert [(folder / number).resolve().name for number in "1234"] == ["4", "4", "3", "4"]
