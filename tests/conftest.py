from pathlib import Path

import pytest

from tests.hosts import missing_requirement


def pytest_addoption(parser):
    parser.addoption("--require-hosts", action="store_true", help="stop if test hosts cannot boot, instead of skipping")


def pytest_configure(config):
    if config.getoption("--require-hosts") and (reason := missing_requirement()):
        raise pytest.UsageError(reason)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Puts the files that boot hosts first. They take longest, so parallel processes then end together."""
    booting = {item.path for item in items if item.get_closest_marker("root")}
    items.sort(key=lambda item: item.path not in booting)


def pytest_runtest_setup(item):
    if item.get_closest_marker("root") and (reason := missing_requirement()):
        pytest.skip(f"{item.name}: {reason}")
    if item.get_closest_marker("gpu") and not any(Path(node).exists() for node in ("/dev/nvidiactl", "/dev/dxg")):
        pytest.skip("needs an NVIDIA GPU and its driver")
