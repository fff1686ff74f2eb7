"""The `environment` of a play or a task reaches the host."""

import json
import sys

import pytest
import yaml

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import base
from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import probe
from tests.driver.rig import rig
from tests.fleet.rig import tiny
from tests.hosts import Lab
from tests.hosts.system import CHECKOUT, cache_dir, run
from tests.windows.session import Session

AWKWARD = 'it\'s "$HOME" `a` \\ ! 实验 %PATH%'
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="its hosts run Linux")


def write_play(folder, environment, **play):
    path = folder / "play.yml"
    path.write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, "environment": environment, **play}]))
    return path


def run_here(play):
    command = (sys.executable, "-m", "ansible", "playbook", "-i", "here,", "-c", "local", play)
    return run(*command, cwd=CHECKOUT, check=False)


def test_the_task_overrides_the_play_and_values_are_templated(tmp_path):
    (smi := tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\nenv > {tmp_path}/seen\n")
    smi.chmod(0o755)
    of_play = {"PATH": f"{tmp_path}:/usr/bin:/bin", "A": "play", "B": "play", "PIP_TARGET": "/nowhere"}
    of_task = {"B": "{{ 6 * 7 }}", "C": AWKWARD, "D": "{{ omit }}"}
    task = {"gpulab.stack.probe": {"prefix": str(tmp_path / "prefix")}, "environment": of_task}
    done = run_here(write_play(tmp_path, of_play, tasks=[task]))
    assert done.returncode == 0, done.stdout
    seen = dict(line.partition("=")[::2] for line in (tmp_path / "seen").read_text().splitlines())
    assert [seen.get(name) for name in ("A", "B", "C", "D", "PIP_TARGET")] == ["play", "42", AWKWARD, None, None]


def test_a_name_that_cannot_be_set_is_refused(tmp_path):
    done = run_here(write_play(tmp_path, {"A=B": "1"}, tasks=[{"gpulab.stack.probe": None}]))
    assert done.returncode and "which cannot be set on a host" in " ".join(done.stdout.split())


@pytest.mark.root
def test_apt_gets_it_through_become_and_tcsh(tmp_path):
    environment = {"no_proxy": "{{ inventory_hostname }}.example", "WORDS": AWKWARD, "DEBIAN_FRONTEND": "dialog"}
    play = write_play(tmp_path, environment, roles=["gpulab.stack.nvidia_driver"])
    with rig(cache_dir(), packages=["tcsh"]) as lab:
        lab.host.run(["usermod", "--shell", "/bin/tcsh", "alice"])
        lab.host.write("/etc/apt/apt.conf.d/99seen", 'DPkg::Pre-Invoke {"env > /root/seen";};\n')
        variables = {"gpulab_mirrors": lab.site.mirrors, "gpulab_cache": str(lab.cache)}
        lab.lab.playbook(str(play), variables=variables, check=True)
        assert lab.loaded()
        seen = set(lab.host.run(["cat", "/root/seen"]).stdout.splitlines())
    assert {"no_proxy=h.example", f"WORDS={AWKWARD}", "DEBIAN_FRONTEND=noninteractive"} <= seen


@pytest.mark.network
def test_it_changes_neither_what_is_installed_nor_the_verification(tmp_path):
    seen = tmp_path / "seen.json"
    wheel = tiny(tmp_path, "1.0", f"import json, os\njson.dump(list(os.environ), open({str(seen)!r}, 'w'))\n")
    variables = {
        "gpulab_prefix": str(tmp_path / "prefix"),
        "gpulab_locks": str(tmp_path),
        "gpulab_cache": str(cache_dir()),
        "gpulab_environments": [{"name": "work", "framework": wheel, "device": "cpu", "python": "3.12"}],
    }
    environment = {"LD_LIBRARY_PATH": "/x", "PYTHONHOME": "/x", "CONDA_SUBDIR": "osx-64", "UV_PYTHON": "2", "A": "1"}
    done = run_here(write_play(tmp_path, environment, vars=variables, roles=["gpulab.stack.framework"]))
    assert done.returncode == 0, done.stdout
    names = set(json.loads(seen.read_text()))
    assert "HOME" in names and not names & set(environment)


@pytest.mark.root
@pytest.mark.network
def test_powershell_and_python_get_it_on_windows(tmp_path):
    with Lab({"w": {"os": "windows-10"}}) as lab:
        session = Session(lab, tmp_path)
        session.install_tools()
        # The two spellings are one variable on Windows, and two keys that PowerShell's JSON reader would refuse.
        session.remote.environment = {"LocalAppData": r"C:\实验 室's", "no_proxy": "a", "NO_PROXY": "a"}
        evidence = session.remote.call(probe.collect, prefix=None, scope="user")
        assert evidence["environment"]["LOCALAPPDATA"] == r"C:\实验 室's"
        assert session.remote.call(base.login_variable, name="LOCALAPPDATA") == r"C:\实验 室's"
        assert "python.exe" in session.commands[-1]  # it was started directly, and not by PowerShell
