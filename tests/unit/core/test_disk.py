from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.cache import Cache
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.disk import full_disk_explained
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError


def test_a_full_disk_is_explained_and_other_errors_are_not(tmp_path):
    with pytest.raises(GpulabError, match="disk is full"), full_disk_explained():
        Path("/dev/full").write_text("text")
    with pytest.raises(FileNotFoundError), full_disk_explained():
        (tmp_path / "missing/file").write_text("text")


@pytest.mark.parametrize("output", ["No space left on device (os error 28)", "Disk quota exceeded (os error 122)"])
def test_another_programs_report_names_the_cache(output, tmp_path):
    Cache(tmp_path).notice_full_disk("error: no such package")
    with pytest.raises(GpulabError, match=f"disk is full at {tmp_path}.*\n.*gpulab_cache"):
        Cache(tmp_path).notice_full_disk(f"error: failed to write: {output}")
