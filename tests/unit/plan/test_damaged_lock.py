"""A damaged lock comes back from the cache's copy, unless it may have been another lock."""

from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import Lock, LockRequest, PipPackage
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore, PendingLock
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError

REQUEST = LockRequest("work", {"framework": "tiny"}, glibc="2.36")
PACKAGE = PipPackage("tiny", "1", "tiny-1-py3-none-any.whl", "a" * 64, 1, "pypi")
LOCK = Lock("work", REQUEST.wish, date(2026, 1, 1), "linux-64", "2.17", None, (), (PACKAGE,))
NEWER = replace(LOCK, pip=(replace(PACKAGE, sha256="b" * 64),))


@pytest.fixture
def path(tmp_path):
    artifacts = SimpleNamespace(say=print, lock=lambda request, previous: LOCK)
    [written] = LockStore(tmp_path / "locks", tmp_path / "first", tmp_path / "cache").fill(
        [PendingLock(REQUEST)], artifacts
    )
    return written


def test_it_is_restored_by_a_real_run_alone_and_nothing_is_lost(path, tmp_path):
    path.write_text(damaged := path.read_text()[:-40])
    lock_store, said = LockStore(path.parent, tmp_path / "second", tmp_path / "cache"), []
    assert (lock_store.find(REQUEST), path.read_text()) == (None, damaged)
    assert lock_store.fill([PendingLock(REQUEST)], SimpleNamespace(say=said.append)) == [path]
    assert lock_store.find(REQUEST) == LOCK
    assert [each.read_text() for each in path.parent.glob("*.damaged.txt")] == [damaged]
    assert "was damaged" in said[0]


@pytest.mark.parametrize(
    ("text", "cache", "words"),
    [
        (f"<<<<<<< ours\n{LOCK.dumps()}=======\n{NEWER.dumps()}>>>>>>> theirs\n", "cache", "is damaged"),
        (NEWER.dumps()[:-40], "cache", "is damaged"),
        ("", "another controller's", "is damaged"),
        (LOCK.dumps().replace("format: 1", "format: 3"), "cache", "has format 3"),
    ],
    ids=["a merge", "a colleague's", "no copy", "a later format"],
)
def test_it_is_refused_where_the_copy_might_change_versions(path, tmp_path, text, cache, words):
    path.write_text(text)
    with pytest.raises(InputError, match=words):
        LockStore(path.parent, tmp_path / "second", tmp_path / cache).find(REQUEST)
