import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._components.generations.builder import Builder
from tests.source.fleet import Fleet


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    """With an empty folder in place of the locked tools."""
    monkeypatch.setattr(Builder, "send", lambda *_: {"files": {"lib/python3.7/site-packages/empty": ""}})
    return Fleet(tmp_path)
