import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts import artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import CondaPackage, Lock, PipPackage
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules.model import Stack

STACK = Stack(
    "a==1.10", "3.10", "10.0", "7", None, "a", "1.10", "gpu", "Why: so.", ("a==1.10",), cutoff=date(2020, 9, 1)
)
PYTHON = CondaPackage("python", "3.10", "0", "linux-64", "python-3.10-0.conda", "1" * 64, "2" * 32, 5)
WHEEL = PipPackage("a", "1.10", "a-1.10-py3-none-any.whl", "a" * 64, 7, "pypi")
LOCK = Lock("no", {"packages": ["é"], "python": None}, date(2026, 1, 2), "linux-64", "2.30", STACK, (PYTHON,), (WHEEL,))


@pytest.mark.parametrize("lock", [LOCK, replace(LOCK, stack=None, pip=(), notes=("A note.",))])
def test_round_trip(lock):
    assert Lock.loads(lock.dumps(), "x") == lock
    assert Lock.loads("\ufeff" + lock.dumps().replace("\n", "\r\n"), "x") == lock


def test_a_package_is_one_line():
    assert LOCK.dumps().splitlines()[-1].startswith("- {name: a, version: '1.10', file: a-1.10-py3-none-any.whl, ")


def test_the_id_follows_the_files_alone():
    assert replace(LOCK, name="b", wish={}, locked=date(2030, 1, 1), stack=None).id == LOCK.id
    assert replace(LOCK, pip=(replace(WHEEL, sha256="b" * 64),)).id != LOCK.id


def test_a_lock_cut_anywhere_is_refused():
    text = LOCK.dumps().rstrip()
    for length in range(len(text)):
        with pytest.raises(InputError, match=r"train\.lock\.txt is damaged"):
            Lock.loads(text[:length], "train.lock.txt")


@pytest.mark.parametrize(
    "change",
    [{"file": name} for name in ("../a.whl", "/a.whl", "a\\b.whl", "-a.whl", "..", "a.whl\n")]
    + [{"sha256": "../x"}, {"size": "big"}, {"source": "elsewhere"}, {"name": "a/b"}, {"version": 1.1}],
    ids=str,
)
def test_bad_values_are_refused_even_with_a_matching_id(change):
    with pytest.raises(InputError, match=f"not a valid `{next(iter(change))}`"):
        Lock.loads(replace(LOCK, pip=(replace(WHEEL, **change),)).dumps(), "x")


def test_a_newer_format():
    with pytest.raises(InputError, match="Upgrade gpulab"):
        Lock.loads("format: 3\nfiles: {}", "x")


def test_importing_loads_no_solver_and_no_http_client():
    code = f"import sys, {artifacts.__name__}; print(*{{'rattler', 'requests', 'pypi_simple'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
