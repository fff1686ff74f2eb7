import os

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._facts.wheels import read_wheel, read_wheel_cached, reader
from tests.wheel_builder import elf, fatbin, wheel


def build(folder, architecture):
    return wheel(folder, {"demo/a.so": elf({".nv_fatbin": fatbin([architecture])})})


def test_an_unchanged_wheel_is_not_opened_again(tmp_path, monkeypatch):
    path = build(tmp_path, 70)
    first = read_wheel_cached(path, tmp_path / "cache")
    monkeypatch.setattr(reader, "read_file", lambda path: pytest.fail("read again"))
    assert read_wheel_cached(path, tmp_path / "cache") == first


def test_a_rebuilt_wheel_with_the_old_time_is_read_again(tmp_path):
    path = build(tmp_path, 70)
    before = path.stat()
    read_wheel_cached(path, tmp_path / "cache")
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        os.utime(build(tmp_path, 80), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read_wheel_cached(path, tmp_path / "cache").sass == ("8.0",)


@pytest.mark.parametrize("spoil", [lambda t: t[:40], lambda t: "[]", lambda t: t.replace('"format": 2', '"format": 3')])
def test_an_unusable_entry_is_replaced(tmp_path, spoil):
    path = build(tmp_path, 70)
    read_wheel_cached(path, tmp_path / "cache")
    (entry,) = (tmp_path / "cache").rglob("*.json")
    entry.write_text(spoil(entry.read_text().replace("7.0", "1.0")))
    assert read_wheel_cached(path, tmp_path / "cache") == read_wheel(path)


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "cache").touch()
    assert read_wheel_cached(build(tmp_path, 70), tmp_path / "cache").sass == ("7.0",)
