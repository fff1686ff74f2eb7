"""Windows' limit on the length of a path, with the longest names of real packages."""

import io
import json
import tarfile
import zipfile
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.environment import cache_repair, conda_cache
from ansible_collections.gpulab.stack.plugins.module_utils._host.environment.systems.windows import copy_conda
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import base
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.layout import Layout
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.cache import CachedFile
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import CondaPackage, Lock, PipPackage
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.environment.actions import RemoveEnvironment
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.generations import windows_paths
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.step import Step
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.executor import with_locks
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import Plan
from tests.unit.plan.lab import Controller
from tests.unit.windows.machines import host

# From conda-forge's jupyterlab 4.6.4, and from the wheel of TensorFlow 2.10.1.
JUPYTERLAB = (
    "site-packages/jupyterlab/galata/@jupyterlab/galata-extension/static/"
    "vendors-node_modules_fontsource-variable_noto-sans-sc_index_css.386da7677f8b1f52.js"
)
HEADER = (
    "tensorflow/include/external/llvm-project/mlir/_virtual_includes/BufferizationTransformOpsIncGen/mlir/Dialect/"
    "Bufferization/TransformOps/BufferizationTransformOps.cpp.inc"
)
LIFTED = {"file_system": {"LongPathsEnabled": "1"}}


def prefix_of(length):
    return "C:\\" + "p" * (length - 3)


def locked(folder, conda=(), wheel=(), python="3.13.1"):
    """A lock named `train` with one conda package and one wheel, and their files."""
    package, built = folder / f"python-{python}-0.tar.bz2", folder / "a-1-py3-none-any.whl"
    listing = {"paths_version": 1, "paths": [{"_path": name, "path_type": "hardlink"} for name in conda]}
    with tarfile.open(package, "w:bz2") as archive:
        member, data = tarfile.TarInfo("info/paths.json"), json.dumps(listing).encode()
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    with zipfile.ZipFile(built, "w") as archive:
        for name in wheel:
            archive.writestr(name, "")
    first = CondaPackage("python", python, "0", "win-64", package.name, "0" * 64, "0" * 32, 1)
    second = PipPackage("a", "1", built.name, "1" * 64, 1, "pypi")
    lock = Lock("train", {}, date.today(), "win-64", None, None, (first,), (second,))
    return lock, [CachedFile(path, "0" * 64, 1, path.name) for path in (package, built)]


def test_a_conda_package_is_refused_from_the_first_character_too_many(tmp_path):
    given = locked(tmp_path, conda=[JUPYTERLAB])
    fits = 259 - len(rf"\.gpulab\generations\train\1\Lib\{JUPYTERLAB}")
    assert windows_paths.measure(host(prefix=prefix_of(fits)), *given).in_cache == len(f"python-3.13.1-0/{JUPYTERLAB}")
    with pytest.raises(GpulabError, match=r"(?s)\.js is 1 characters too long.*gpulab_prefix.*LongPathsEnabled"):
        windows_paths.measure(host(prefix=prefix_of(fits + 1)), *given)
    assert windows_paths.measure(host(prefix=prefix_of(fits + 1), **LIFTED), *given).beyond == ()


def test_of_a_wheel_only_what_is_opened_must_fit(tmp_path):
    machine, data = host(prefix=prefix_of(100)), JUPYTERLAB.removeprefix("site-packages/")
    [beyond] = windows_paths.measure(machine, *locked(tmp_path, wheel=[HEADER, data])).beyond
    assert beyond.endswith(".js")
    with pytest.raises(GpulabError, match=r"\.py is \d+ characters too long"):
        windows_paths.measure(machine, *locked(tmp_path, wheel=[f"a-1.data/purelib/{data}.py"]))
    with pytest.raises(GpulabError, match=r"\.inc is"):  # pip, unlike uv, cannot write it
        windows_paths.measure(machine, *locked(tmp_path, wheel=[HEADER], python="3.6.15"))


def test_the_refusal_comes_before_the_first_step_of_any_role(tmp_path):
    machine, (lock, files) = host(prefix=prefix_of(100)), locked(tmp_path, conda=[JUPYTERLAB])
    action = RemoveEnvironment("", "", False, ())
    plan = Plan(machine, [Step("nvidia_driver", "", "", "", action), Step("framework", "", "", "", action, lock=lock)])
    remote = SimpleNamespace(artifacts=SimpleNamespace(gather=lambda lock, base_dir: files))
    site = SimpleNamespace(plan=lambda *_: plan, config=read_config({}, tmp_path), remote=remote)
    site.lock_store = LockStore(tmp_path, tmp_path)
    with pytest.raises(GpulabError, match="train does not fit"):
        with_locks(site, site.plan(machine, "nvidia_driver"))
    assert (
        with_locks(site, replace(plan, host=replace(machine, windows=replace(machine.windows, long_paths=True)))).steps
        == plan.steps
    )


def test_a_prefix_in_which_nothing_fits_is_refused_by_the_plan(tmp_path):
    plan, config = Controller(tmp_path).plan, {"environments": [{"name": "t", "framework": "torch"}], "gpu": "optional"}
    with pytest.raises(GpulabError, match="has 150 characters"):
        plan(host(prefix=prefix_of(150)), **config)
    assert plan(host(prefix=prefix_of(150), **LIFTED), **config).steps


@pytest.mark.parametrize(
    ("own", "longest", "kept"),
    [(prefix_of(49), 182, True), (prefix_of(80), 182, False), (prefix_of(49), None, False), ("C:\\实验", 9, False)],
)
def test_a_package_cache_that_does_not_fit_gives_way_to_a_short_one(tmp_path, monkeypatch, own, longest, kept):
    monkeypatch.setattr(conda_cache, "WINDOWS", True)
    monkeypatch.setenv("PROGRAMDATA", str(tmp_path))
    with conda_cache.chosen(own, longest) as (cache, variables):
        assert (cache == own, cache.startswith(str(tmp_path)), bool(variables)) == (kept, not kept, not kept)
    assert not list(tmp_path.iterdir())


def test_the_caches_are_deleted_by_the_form_of_their_path_that_has_no_limit(monkeypatch):
    deleted = []
    monkeypatch.setattr(base, "WINDOWS", True)
    monkeypatch.setattr(base.shutil, "rmtree", lambda path, ignore_errors: deleted.append(path.replace("/", "\\")))
    cache_repair.drop_unpacked(Layout(r"C:\p"))
    assert deleted == [r"\\?\C:\p\.gpulab\pkgs", r"\\?\C:\p\.gpulab\uv"]


def test_a_copied_conda_names_its_new_folder_and_leaves_its_cache_behind(tmp_path):
    old, new = tmp_path / "old", tmp_path / "Program Files"
    files = {"hook.ps1": f"& '{old}/conda'", "a.pyc": f"\0{old}", "pkgs/a": "", "Lib/pkgs/b": "b"}
    for name, text in files.items():
        (old / name).parent.mkdir(parents=True, exist_ok=True)
        (old / name).write_text(text)
    copy_conda(str(old), str(new))
    copied = {path.relative_to(new).as_posix(): path.read_text() for path in new.rglob("*") if path.is_file()}
    assert copied == {"hook.ps1": f"& '{new}/conda'", "a.pyc": f"\0{old}", "Lib/pkgs/b": "b"}
