import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._components.generations.installer import PrefixInstaller
from tests.source.fleet import Fleet


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    """With an empty folder in place of the locked tools."""
    monkeypatch.setattr(PrefixInstaller, "send", lambda *_: {"files": {"lib/python3.7/site-packages/empty": ""}})
    return Fleet(tmp_path)
