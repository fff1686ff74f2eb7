import hashlib
import os
import time

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts import digests
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.cache import Cache, digest


def test_a_file_is_read_again_only_when_it_may_have_changed(tmp_path, monkeypatch):
    path, cache, read = tmp_path / "a.whl", Cache(tmp_path / "cache"), []
    monkeypatch.setattr(digests, "digest", lambda path: read.append(path) or digest(path))

    def reads(content):
        read.clear()
        assert {digests.sha256_of(path, cache) for _ in range(3)} == {hashlib.sha256(content).hexdigest()}
        return len(read)

    path.write_bytes(b"one")
    monkeypatch.setattr(digests, "SETTLED", 3600)
    assert reads(b"one") == 3
    monkeypatch.setattr(digests, "SETTLED", -1)
    assert reads(b"one") == 1

    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        time.sleep(0.01)
        path.write_bytes(b"two")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # as `cp -p` does
    assert reads(b"two") == 1
