"""The lock that an upgrade replaced is kept, also when a worker node made the upgrade, and so are its downloads."""

import os
from dataclasses import replace
from datetime import date

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import Lock, PipPackage
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_files import replace_lock
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.prune import prune_cache
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from gpulab.workers import Workers

NAME = "my.work.00000000.lock.txt"


def lock_of(sha256):
    package = PipPackage("tiny", "1", "tiny-1-py3-none-any.whl", sha256, 1, "pypi")
    return Lock("my.work", {}, date(2026, 1, 1), "linux-64", "2.17", None, (), (package,))


def test_a_nodes_upgrade_keeps_the_earlier_lock_which_travels_with_the_next_run(tmp_path):
    (lab := tmp_path / "lab").mkdir()
    old, new = lock_of("a" * 64), lock_of("b" * 64)
    (lab / NAME).write_text(old.dumps())
    (lab / "hosts").touch()
    workers = Workers(["north=gate"], ["-i", str(lab / "hosts")])
    for returned in (old, new, old):  # from a lab in which the upgrade failed, before and after one in which it did not
        workers._keep_locks({f"/there/project/lab/{NAME}": returned.dumps()})
    workers._pack(tmp_path / "sent")
    sent = {path.name: path.read_text() for path in (tmp_path / "sent/lab").glob("*.txt")}
    assert sent == {NAME: new.dumps(), f"my.work.{old.id}.earlier.txt": old.dumps()}


def test_pruning_keeps_the_files_of_the_lock_before_and_no_older_ones(tmp_path):
    artifacts, files, before = Artifacts(tmp_path / "cache", Mirrors(), print), [], None
    for text in "123":
        (tmp_path / "wheel").write_text(text * int(text))
        files.append(file := artifacts.add(tmp_path / "wheel"))
        os.utime(file.path.parent, (0, 0))
        lock = replace(lock_of(file.sha256), replaces=before)
        replace_lock(tmp_path / NAME, lock.dumps())
        before = lock.id
    prune_cache(artifacts, [tmp_path], check=False)
    assert [file.path.exists() for file in files] == [False, True, True]
