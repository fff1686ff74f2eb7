"""A refresh of the loader's cache that has failed is left for the next run."""

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.base import HostError, must
from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import toolkit_survey
from ansible_collections.gpulab.stack.plugins.module_utils._host.toolkit import loader_cache, toolkit
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo.toolkit_survey import read_toolkit_survey


def test_it_is_due_until_ldconfig_has_succeeded(tmp_path, monkeypatch):
    def is_due():
        return read_toolkit_survey(toolkit_survey.collect(str(tmp_path), [])).loader_due

    ldconfig = ["false"]
    monkeypatch.setattr(loader_cache, "DUE", str(tmp_path / "due"))
    monkeypatch.setattr(loader_cache, "must", lambda _, doing: must(ldconfig, doing))
    settings = {"state": str(tmp_path), "link": str(tmp_path / "cuda"), "target": None, "files": {}}
    toolkit.publish(**settings, system=False)
    assert not is_due()
    with pytest.raises(HostError, match="refresh the loader's cache"):
        toolkit.publish(**settings, system=True)
    assert is_due()
    ldconfig[0] = "true"
    toolkit.refresh_loader(str(tmp_path))
    assert not is_due()
