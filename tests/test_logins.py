"""Users whose login is unusual: another shell, variables for another Python, noisy login files, noexec mounts."""

import re

import pytest

from tests.hosts import Lab
from tests.hosts.scenario import recap

pytestmark = [pytest.mark.root, pytest.mark.network]

HOST = {"packages": ["csh", "fish", "tcsh", "zsh"], "disks": {"/tmp": "200M", "/srv": "20M"}}
PREFIX = "/home/alice/my stack"
WISHES = {
    "gpulab_prefix": PREFIX,
    "gpulab_gpu": "optional",
    "gpulab_environments": [{"name": "t", "framework": "jax"}],
}
VARIABLES = {
    "PYTHONHOME": "/opt/old",
    "PYTHONSTARTUP": "/opt/old/broken.py",
    "PYTHONPATH": "/opt/old/site",
    "LD_LIBRARY_PATH": "/opt/old/lib",
    "CONDA_PKGS_DIRS": "/nowhere",
    "CONDA_SUBDIR": "osx-64",
    "MAMBA_ROOT_PREFIX": "/nowhere",
    "PIP_REQUIRE_VIRTUALENV": "1",
    "PIP_TARGET": "/nowhere",
    "UV_PYTHON": "2.7",
    "UV_REQUIRE_HASHES": "1",
}
NOISE = "echo 'Welcome! {\"quota\": 90}'; /bin/sh -c 'printf \"no newline\"; echo sudo is logged >&2'\n"
LOGIN_FILES = {
    ".bashrc": "export {}={}\n",
    ".zshenv": "export {}={}\n",
    ".cshrc": "setenv {} {}\n",
    ".config/fish/config.fish": "set -gx {} {}\n",
}
SHOW = "python -c 'import jax, sys; print(); print(sys.prefix)'"


@pytest.fixture(scope="module")
def lab():
    with Lab({"h": HOST}) as lab:
        host = lab["h"]
        host.write("/opt/old/lib/libz.so.1", "another system's")
        host.write("/opt/old/site/conda.py", "raise SystemExit('the wrong conda')")
        for name, line in LOGIN_FILES.items():
            host.write(f"/home/alice/{name}", NOISE + "".join(line.format(*each) for each in VARIABLES.items()))
        host.run("chown -R alice: /home/alice && mount -o remount,noexec /tmp && mount -o remount,noexec /srv")
        yield lab


def play(lab, shell, playbook, variables):
    """Over a connection for this shell alone: one that is kept open stays with the shell that it began with."""
    lab["h"].run(["usermod", "--shell", shell, "alice"])
    path = f"--extra-vars=ansible_control_path={lab.folder}/{shell.rpartition('/')[2]}"
    return lab.playbook(playbook, path, variables=variables, check=True).stdout


def run_as(lab, shell):
    """Returns the line that activates, and how many tasks changed something."""
    said = play(lab, shell, "site.yml", WISHES)
    assert "verified: cpu" in said, said
    return re.findall(r"activate: (.*)", said)[-1], recap(said)["h"]["changed"]


def started_in(lab, line):
    return lab["h"].run(f"{line} && {SHOW}", user="alice").stdout.splitlines()[-1]


@pytest.mark.parametrize("shell", ["/bin/tcsh", "/bin/bsd-csh", "/bin/bash", "/bin/zsh", "/usr/bin/fish", "/bin/dash"])
def test_the_run_works_and_the_printed_line_activates(lab, shell):
    line, _ = run_as(lab, shell)
    assert started_in(lab, line) == f"{PREFIX}/.gpulab/generations/t/1"


def test_conda_deactivate_brings_back_pythonhome(lab):
    line, _ = run_as(lab, "/bin/bash")
    said = lab["h"].run(f'{line} && conda deactivate && echo "[$PYTHONHOME]"', user="alice").stdout
    assert said.endswith("[/opt/old]\n")


@pytest.mark.parametrize("shell", ["/bin/tcsh", "/bin/bash"])
def test_what_an_earlier_release_built_gets_its_activation_without_a_new_build(lab, shell):
    run_as(lab, shell)
    lab["h"].run(
        f"cd '{PREFIX}/.gpulab/generations' && rm -f t/1/env.csh t/1/env.fish */1/etc/conda/*activate.d/gpulab.*"
        " */1/.gpulab-files.json"
        " && sed -i /PYTHONHOME/d t/1/env.source && sed -i '2s/ -I / /' _conda/1/bin/conda"
    )
    line, changed = run_as(lab, shell)
    assert changed == 1 and started_in(lab, line) == f"{PREFIX}/.gpulab/generations/t/1"
    assert run_as(lab, shell) == (line, 0)


@pytest.mark.parametrize("shell", ["/bin/tcsh", "/usr/bin/fish"])
def test_root_is_reached_through_another_shell(lab, shell):
    download = f"/opt/gpulab/.gpulab/store/{'0' * 64}.part"
    lab["h"].write(download, "only root can delete this")
    play(lab, shell, "playbooks/prune.yml", {"gpulab_scope": "system"})
    assert lab["h"].run(["test", "-e", download], check=False).returncode == 1


@pytest.mark.parametrize("flags", [["--check"], []])
def test_a_noexec_prefix_is_refused_before_any_download(lab, flags, tmp_path):
    lab["h"].run("install -d -o alice /srv/alice")
    config = WISHES | {"gpulab_prefix": "/srv/alice/stack", "gpulab_cache": str(tmp_path / "cache")}
    done = lab.playbook("site.yml", *flags, variables=config)
    assert done.returncode and "/srv is mounted noexec" in done.stdout and "gpulab_prefix" in done.stdout, done.stdout
    assert lab["h"].run("ls -A /srv/alice").stdout == "" and not list(tmp_path.glob("cache/files/*"))
