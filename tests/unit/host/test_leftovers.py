"""What a run that has died leaves behind must neither block the next nor work beside it."""

import os
import subprocess
import sys
import time

from ansible_collections.gpulab.stack.plugins.module_utils._host import journal
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import base, journal_files, layout, mutex

IMPORT = "from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import base, mutex; import sys\n"


def holder(code, *arguments):
    command = [sys.executable, "-c", IMPORT + code, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def test_a_quiet_claim_ends_unless_its_run_is_at_work(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "_guarded", journal_files.own_file)  # pytest's folder is no place for root's prefix
    prefix = str(tmp_path)

    def claim(run):
        return journal.claim(prefix, {"run": run}, {"run": run}, 0, None)

    def age():
        os.utime(journal_files.own_file(prefix, ".claim"), (time.time() - journal.CLAIM_RESTS - 1,) * 2)

    assert claim("first") is None
    assert claim("second")["holder"] == {"run": "first"}
    with holder("with mutex.locked(sys.argv[1]): print(flush=True); input()", layout.Layout(prefix).mutex) as first:
        first.stdout.readline()
        age()
        assert claim("second")["holder"] == {"run": "first"}
        first.communicate(b"\n")
    age()
    assert claim("second") is None


def test_the_next_holder_waits_for_a_killed_holders_command(tmp_path):
    script = f"kill -9 $PPID; sleep 1; touch {tmp_path}/ended"
    code = "with mutex.locked_with_commands(sys.argv[1]): base.run(['sh', '-c', sys.argv[2]])"
    with holder(code, tmp_path / "lock", script) as first:
        assert first.wait() == -9
    with mutex.locked_with_commands(str(tmp_path / "lock")):
        assert (tmp_path / "ended").exists()


def test_a_killed_command_is_named_and_takes_its_children_along(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen(["cat", tmp_path / "pipe"]) as reader:  # which ends when the last writer has
        ran = base.run(["sh", "-c", f"exec 3> {tmp_path}/pipe; sleep 600 & kill -9 $$"])
        assert reader.wait(300) == 0
    assert "sh was killed by signal 9" in ran.err
