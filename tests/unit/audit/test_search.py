"""The search for environments, on real folders."""

import os
import threading
from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.environment import walk
from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import find_environments
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.audit import Auditor
from tests.audit.environments import plant, torch, venv
from tests.audit.fleet import machine, record


def find(*places):
    return find_environments.find(["torch"], ["numpy"], list(map(str, places)), "/nonexistent")


def paths(found, root):
    return sorted(os.path.relpath(each["path"], root) for each in found["environments"])


def test_the_places_where_people_keep_environments(tmp_path):
    kept = ["miniconda3", "miniconda3/envs/a", ".conda/envs/b", ".virtualenvs/c", "code/paper/.venv", ".local"]
    kept += [".pyenv/versions/3.10.4", ".local/share/virtualenvs/d-x1", "a [b]/venv", "../../elsewhere/listed"]
    passed_over = [
        "miniconda3/pkgs/pytorch-2.5.1-0",
        ".cache/uv/archive-v0/x",
        ".local/share/gpulab/.gpulab/generations/a/1",
    ]
    home = tmp_path / "home/ada"
    for name in kept + passed_over:
        plant(torch(os.path.normpath(home / name), "2.5.1", "12.4"))
    plant(
        venv(home / "web", "numpy-2.0.0") | {home / ".conda/environments.txt": f"{tmp_path}/elsewhere/listed\n/gone\n"}
    )
    found = find(tmp_path / "home/*")
    assert paths(found, home) == sorted(kept)
    assert found["complete"]


def test_links_neither_repeat_an_environment_nor_loop(tmp_path):
    plant(torch(tmp_path / "env", "2.5.1", "12.4"))
    (tmp_path / "env/lib/python3.1").symlink_to("python3.10")
    (tmp_path / "link").symlink_to("env")
    (tmp_path / "loop").symlink_to(".")
    assert paths(find(tmp_path, tmp_path), tmp_path) == ["env"]


def test_nothing_is_run_and_only_what_matters_is_sent(tmp_path):
    plant(torch(tmp_path / "env", "2.5.1", "12.4", "numpy-2.0.0", "secret_project-1.0"))
    site = tmp_path / "env/lib/python3.10/site-packages"
    plant({site / "torch/version.py": f"open({str(tmp_path / 'ran')!r}, 'w')\ncuda = '12.4'\n"})
    (site / "tensorflow/python/platform").mkdir(parents=True)
    os.mkfifo(site / "tensorflow/python/platform/build_info.py")
    [found] = find(tmp_path)["environments"]
    assert found["records"] == ["numpy-2.0.0.dist-info", "torch-2.5.1.dist-info"]
    assert found["files"]["torch/version.py"] == "cuda = '12.4'"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("module", "limit"), [(walk, "MOST_FOLDERS"), (find_environments, "MOST_ENVIRONMENTS")])
def test_a_search_that_meets_a_limit_says_so(tmp_path, monkeypatch, module, limit):
    for number in range(9):
        plant(torch(tmp_path / str(number), "2.5.1", "12.4"))
    monkeypatch.setattr(module, limit, 4)
    found = find(tmp_path)
    assert not found["complete"]
    assert 0 < len(found["environments"]) <= 4


def test_a_file_system_that_hangs_does_not_hang_the_search(tmp_path, monkeypatch):
    back = threading.Event()
    monkeypatch.setattr(find_environments, "SECONDS", 0.05)
    monkeypatch.setattr(walk, "head", lambda *_: back.wait() and "")
    assert not find(tmp_path)["complete"]
    back.set()


@pytest.mark.parametrize("name", ["runs/venv", "a/b/c/d/e/f/deep", ".myenv", "share/lib/app/venv", "runs/.tox/py310"])
def test_no_kind_of_folder_hides_an_environment(tmp_path, name):
    plant(torch(tmp_path / name, "2.5.1", "12.4") | {tmp_path / f"runs/{number}.log": "" for number in range(600)})
    found = find(tmp_path)
    assert (paths(found, tmp_path), found["complete"]) == ([name], True)


def test_a_link_to_a_folder_above_does_not_widen_the_search(tmp_path):
    plant(torch(tmp_path / "outside", "2.5.1", "12.4") | {tmp_path / "home/.wine/x": ""})
    (tmp_path / "home/.wine/z:").symlink_to(tmp_path)
    assert find(tmp_path / "home")["environments"] == []


def test_what_a_limit_left_out_is_named(tmp_path, monkeypatch):
    plant({tmp_path / f"{name}/x": "" for name in "abc"})
    monkeypatch.setattr(walk, "MOST_FOLDERS", 3)
    [finding] = Auditor().row(replace(record("h", machine()), search=find(tmp_path))).findings
    assert finding.code == "not-covered" and str(tmp_path / "c") in finding.message


@pytest.mark.parametrize(
    "closed", ["data", "data/a", "data/a/b", "data/a/b/lib", "data/a/b/lib/python3.10/site-packages"]
)
def test_a_folder_that_cannot_be_read_is_named(tmp_path, monkeypatch, closed):
    plant(torch(tmp_path / "data/a/b", "2.5.1", "12.4"))

    def refusing(real):  # root may read anything, whatever its mode
        def call(path):
            if f"{path}/".startswith(f"{tmp_path / closed}/"):
                raise PermissionError(13, "Permission denied")
            return real(path)

        return call

    with monkeypatch.context() as patched:
        for name in ("scandir", "listdir"):
            patched.setattr(os, name, refusing(getattr(os, name)))
        search = find(tmp_path / "data/*")
    row = Auditor().row(replace(record("h", machine()), search=search))
    assert row.verdict == "unknown" and str(tmp_path / closed) in row.findings[0].message
