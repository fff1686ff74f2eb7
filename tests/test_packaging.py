"""What users get: the wheel, the source distribution and the Galaxy archive."""

import json
import os
import re
import shlex
import subprocess
import sys
import tarfile
import zipfile

import pytest
import yaml
from uv import find_uv_bin

from tests.audit.environments import plant, torch
from tests.hosts.scenario import recap
from tests.hosts.system import CHECKOUT, cache_dir, run

COLLECTION = ("meta", "playbooks", "plugins", "roles")
pytestmark = pytest.mark.network


def collection_files():
    found = (path for folder in COLLECTION for path in (CHECKOUT / folder).rglob("*"))
    return {str(path.relative_to(CHECKOUT)) for path in found if path.is_file() and "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, so that it proves that too."""
    dist = tmp_path_factory.mktemp("dist")
    run(find_uv_bin(), "build", "--python", sys.executable, "--out-dir", dist, CHECKOUT)
    assert len(list(dist.glob("*.tar.gz"))) == 1
    [wheel] = dist.glob("*.whl")
    return wheel


def test_the_wheel_carries_the_whole_collection(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name.removeprefix("ansible_collections/gpulab/stack/") for name in archive.namelist()}
    assert collection_files() - names == set()


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    programs = tmp_path_factory.mktemp("venv") / "bin"
    run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    run(find_uv_bin(), "pip", "install", "--compile-bytecode", "--python", programs / "python", wheel)
    return programs


@pytest.fixture
def env(tmp_path):
    (tmp_path / "home").mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHON"))}
    # The venv is not activated: its path is all that a user of pipx or cron gives.
    return env | {"HOME": str(tmp_path / "home"), "PATH": os.defpath}


@pytest.mark.skipif(sys.platform != "linux", reason="it audits this machine")
def test_the_installed_init_and_audit_run_outside_the_checkout(programs, env, tmp_path):
    plant(torch(tmp_path / "home/venv", "2.5.1", "12.4", "torchvision-0.15.2"))
    run(programs / "gpulab", "init", "localhost", "-o", "vision", cwd=tmp_path, env=env)
    command = (programs / "gpulab", "audit", "-i", "vision", "-e", "gpulab_audit_paths=~", "--html", "a.html", "--json")
    host = json.loads(run(*command, cwd=tmp_path, env=env, check=False).stdout)["hosts"]["localhost"]
    assert (host["lab"], host["seen"]["environments"][0]["verdict"]) == ("vision", "broken")
    assert "package-conflict" in (tmp_path / "a.html").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="it builds an environment on this machine")
def test_the_installed_package_runs_outside_the_checkout(programs, env, tmp_path):
    prefix = tmp_path / "prefix"
    (tmp_path / "hosts.yml").write_text(
        f"all:\n  hosts:\n    localhost: {{ansible_connection: local}}\n"
        f"  vars:\n    gpulab_prefix: {prefix}\n    gpulab_cache: {cache_dir()}\n"
        "    gpulab_environments: [{name: work, framework: jax, device: cpu}]\n"
    )

    def site():
        command = (programs / "ansible-playbook", "-i", "hosts.yml", "gpulab.stack.site")
        return run(*command, cwd=tmp_path, env=env).stdout

    assert "verified: cpu" in site()
    assert recap(site())["localhost"]["changed"] == 0
    assert run(prefix / "envs/work/bin/python", "-c", "import jax; print(jax.numpy.ones(3).sum())").stdout == "3.0\n"
    assert "solve" in run(programs / "gpulab", "--help", env=env).stdout


@pytest.fixture(scope="module")
def galaxy_archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("galaxy")
    command = [sys.executable, "-m", "ansible", "galaxy", "collection", "build", "--output-path", folder]
    subprocess.run(command, cwd=CHECKOUT, check=True, stdin=subprocess.DEVNULL)
    [built] = folder.glob("gpulab-stack-*.tar.gz")
    return built


def test_galaxy_builds_the_collection_and_nothing_else(galaxy_archive):
    with tarfile.open(galaxy_archive) as archive:
        names = {member.name for member in archive if not member.isdir()}
    assert collection_files() - names == set()
    assert "CHANGELOG.md" in names
    assert [name for name in names if name.startswith((".venv", "src/", "tests/")) or "__pycache__" in name] == []


def venv_with(folder, *packages):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(find_uv_bin(), "pip", "install", "--python", folder / "bin/python", *packages)
    return folder / "bin"


@pytest.mark.slow
def test_galaxys_importer_accepts_the_archive(galaxy_archive, env, tmp_path):
    programs = venv_with(tmp_path / "venv", "galaxy-importer")
    env["PATH"] = f"{programs}:{env['PATH']}"
    done = run(programs / "python", "-m", "galaxy_importer.main", galaxy_archive, cwd=tmp_path, env=env)
    said = done.stdout + done.stderr
    assert "Importer processing completed successfully" in said and not re.search("ERROR|WARNING", said), said


@pytest.fixture(scope="module")
def collections(galaxy_archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("collections")
    run(sys.executable, "-m", "ansible", "galaxy", "collection", "install", "--force", "-p", folder, galaxy_archive)
    return folder


def test_ansible_builder_finds_the_requirements(collections):
    found = yaml.safe_load(run(sys.executable, "-m", "ansible_builder", "introspect", collections).stdout)
    listed = (CHECKOUT / "meta/requirements.txt").read_text().splitlines()[1:]
    listed.remove("pyyaml")  # ansible-builder leaves it out, because ansible-core brings it
    assert [line.split()[0] for line in found["python"]] == listed and "filelock" in listed


@pytest.mark.skipif(sys.platform != "linux", reason="it probes this machine")
def test_a_controller_with_only_ansible_is_told_what_to_install(collections, env, tmp_path):
    programs = venv_with(tmp_path / "venv", "ansible-core", "urllib3<2")
    env["ANSIBLE_COLLECTIONS_PATH"] = str(collections)
    touched = tmp_path / "touched"
    (python := tmp_path / "python").write_text(f'#!/bin/sh\ntouch {touched}\nexec python3 "$@"\n')
    python.chmod(0o755)
    host = ("-i", "here,", "-c", "local", "-e", f"ansible_python_interpreter={python}")
    modules = [path.stem for path in (CHECKOUT / "plugins/modules").glob("*.py")]
    tasks = [{f"gpulab.stack.{name}": None, "ignore_errors": True} for name in modules]
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))

    def play(*arguments):
        done = run(programs / "ansible-playbook", *host, *arguments, cwd=tmp_path, env=env, check=False)
        return done.returncode, done.stdout + done.stderr

    said = play("play.yml")[1]
    assert len(re.findall(r"FAILED! => .*needs more Python libraries", said)) == len(modules), said
    assert play("gpulab.stack.site", "--syntax-check")[0] == 0
    status, said = play("gpulab.stack.site")
    assert status and "TASK" not in said and not touched.exists(), said

    named, *pip = shlex.split(re.search(r"Run: (.*)", said)[1])
    assert os.path.dirname(named) == str(programs) and pip[:3] == ["-m", "pip", "install"]
    assert {"filelock", "urllib3>=2.2"} <= set(pip) and "jinja2" not in pip
    run(find_uv_bin(), "pip", "install", "--python", named, *pip[3:])
    run(programs / "ansible", "all", *host, "-m", "gpulab.stack.probe", cwd=tmp_path, env=env)
    assert touched.exists()
