"""What the scenarios leave out, on a Windows host under Wine."""

import hashlib
import json
import os
import subprocess
import sys
import zipfile
from ast import literal_eval
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import asdict

import pytest
import yaml

from ansible_collections.gpulab.stack.plugins.module_utils._host.environment import generations, prune, verify
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import power
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.layout import Layout
from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import find_environments
from ansible_collections.gpulab.stack.plugins.module_utils._host.windows import installers, system, toolkits
from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import LockRequest
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.needs import Files
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.toolkit import Installer
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine import rollback
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.audit.found import read_found, search_terms
from ansible_collections.gpulab.stack.plugins.plugin_utils._systems.windows.installers import SetupProgram, recipe
from tests.hosts import Lab
from tests.hosts.scenario import recap
from tests.hosts.system import wait_for
from tests.windows import image, programs, site
from tests.windows.host import DRIVE, calls, cmd, powershell, python
from tests.windows.proofs import ON_DISK, TOOLKITS
from tests.windows.session import PREFIX, Session

pytestmark = [pytest.mark.root, pytest.mark.network, pytest.mark.slow]
LONG_PREFIX = r"C:\users\Alexandra Montgomery\AppData\Local\gpulab"


@pytest.fixture(scope="module")
def lab():
    with Lab({"w": {"os": "windows-11"}}) as lab:
        yield lab


@pytest.fixture(scope="module")
def session(lab, tmp_path_factory):
    session = Session(lab, tmp_path_factory.mktemp("locks"))
    assert session.probe().os.name == "windows-11"
    session.install_tools()
    return session


def publish_cuda(lab, folder):
    """NVIDIA's real runtime in the form of its archives. The other libraries are empty."""
    download = ["download", "--quiet", "--no-deps", "--platform=win_amd64", "--only-binary=:all:", "--dest", folder]
    subprocess.run([sys.executable, "-m", "pip", *download, "nvidia-cuda-runtime-cu11==11.8.89"], check=True)
    runtime = zipfile.ZipFile(next(folder.glob("*.whl"))).read("nvidia/cuda_runtime/bin/cudart64_110.dll")
    empty, manifest = programs.compiled("empty.dll"), {}
    others = ("cublas64_11", "cublasLt64_11", "cufft64_10", "curand64_10", "cusolver64_11", "cusparse64_11")
    for name, files in {
        "cuda_nvcc": {"bin/nvcc.exe": programs.nvcc("11.8.89")},
        "cuda_cudart": {"bin/cudart64_110.dll": runtime},
        "libcublas": {f"bin/{name}.dll": empty for name in others},
    }.items():
        packed = programs.archive({f"{name}-archive/{path}": content for path, content in files.items()})
        _, checksum = site.publish(lab, f"redist/{name}/{name}.zip", packed)
        manifest[name] = {"windows-x86_64": {"relative_path": f"{name}/{name}.zip", "sha256": checksum[7:]}}
    listing = f"{hashlib.sha256(repr(manifest).encode()).hexdigest()}.json"
    site.publish(lab, f"redist/{listing}", json.dumps(manifest).encode())
    site.publish(lab, "cudnn.zip", programs.cudnn_archive("8.6.0", empty + b"zlibwapi.dll", "cudnn-archive", "lib"))
    zlib = site.offer(lab, ("url", "checksum"), "zlib.zip", programs.archive({"dll_x64/zlibwapi.dll": empty}))
    facts = {
        "format": 1,
        "redistributions": [{"product": "cuda", "url": f"{lab.url}/redist"}],
        "cuda": [{"version": "11.8.0", "manifest": listing}],
        "cudnn_companions": [{"dll": "zlibwapi.dll", **zlib}],
    }
    site.publish(lab, "facts.yml", yaml.safe_dump(facts).encode())


@contextmanager
def plain_user(session, tmp_path):
    """Logins drop the administrator's rights while this program is there."""
    (tmp_path / "plain-user.exe").write_bytes(programs.program("as user"))
    session.host.put(tmp_path / "plain-user.exe", f"{DRIVE}/standin/plain-user.exe")
    try:
        yield
    finally:
        session.host.run(["rm", f"{DRIVE}/standin/plain-user.exe"])


def test_tensorflow_2_10_computes_and_finds_the_real_cuda_runtime(lab, session, tmp_path):
    publish_cuda(lab, tmp_path)
    variables = {
        "gpulab_prefix": PREFIX,
        "gpulab_facts": str(lab.www / "facts.yml"),
        "gpulab_assume": {"gpu": "RTX 3090"},
        "gpulab_visual_studio": False,
        "gpulab_cuda": [{"version": "11.8", "cudnn": {"version": "8.6", "installer": str(lab.www / "cudnn.zip")}}],
    }
    # Only this far: Wine does not know OWNER RIGHTS, on which such a user's temporary folders in Python rest.
    with plain_user(session, tmp_path):
        own = Session(lab, session.lock_store.folder, **variables)
        assert not own.probe().windows.admin
        assert own.converge("cuda_toolkit")[-1] == "set the user's variables" and own.converge("cudnn")

    variables |= miniforge(session)  # the scenarios install the real conda, which takes minutes
    variables["gpulab_environments"] = [{"name": "tf", "framework": "tensorflow", "cuda": "11.8", "cudnn": "8.6"}]
    done = lab.playbook(variables=variables)
    assert done.returncode == 0 and "verified: linked" in done.stdout, done.stdout
    assert recap(lab.playbook().stdout)["w"]["changed"] == 0

    host, home = session.probe(), rf"{PREFIX}\toolkits\cuda-11.8"
    verification = host.prefix.build("tf").verification
    assert (verification.version, verification.devices) == ("2.10.1", ("/device:CPU:0",))
    assert rf"{home}\bin\cudart64_110.dll" in verification.libraries
    assert host.windows.variables["user"]["CUDA_PATH"] == home
    assert all(
        folder.has("zlibwapi.dll") and folder.has("cudnn64_8.dll") for folder in host.windows.folders if folder.ours
    )

    facts = _facts.load()
    [found] = read_found(
        session.remote.call(find_environments.find, places=[], prefix=PREFIX, **search_terms(facts)), facts
    )
    assert (found.path, found.managed) == (rf"{PREFIX}\envs\tf", True)
    assert (str(found.frameworks[0]), found.python) == ("tensorflow==2.10.1", verification.python.rpartition(".")[0])

    session.host.run(f"rm {DRIVE}/*/toolkits/cuda-11.8/bin/cufft64_10.dll")
    given = {"python": host.prefix.python("tf"), "expect": "linked", "module": "tensorflow"}
    with pytest.raises(GpulabError, match=r"(?s)cufft64_10.dll, which tensorflow wants.*cuda-11.8\\bin"):
        session.remote.call(verify.interpreter, libraries=["cufft64_10.dll"], **given)


def test_a_running_job_keeps_its_generation_through_two_upgrades_and_a_removal(session):
    lock = session.artifacts.lock(LockRequest("job", platform="win-64", conda_specs=("python=3.12",)))
    where = Layout(PREFIX)
    recipe = {**session.send(lock)[1], "vital": ["python.exe"], "compile": False}

    def build(identity, **changes):
        record = {"id": identity, "lock": lock.id, "framework": ""}
        given = {"prefix": PREFIX, "name": "job", "record": record, "check": None, "replaces": None}
        answer = session.remote.call(generations.build, recipe=recipe | {"delete": [1]} | changes, **given)
        return [each["path"] for each in answer["kept"]]

    build("one")
    interpreter, host = where.python(where.link("job")), session.host
    job = "import os, sys, time\nopen('C:/standin/started', 'w')\n"
    job += "while not os.path.exists('C:/standin/go'): time.sleep(1)\n"
    job += "import ssl; print(ascii([sys.prefix, sys.executable, ssl.__file__, *sys.path[1:]]))"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(python, host, interpreter, job)
        try:
            wait_for(
                lambda: running.done() or not host.run(f"test -e {DRIVE}/standin/started", check=False).returncode,
                "the job",
            )
            with pytest.raises(GpulabError, match="Could not start"):
                build("cut short", smoke_test="missing.exe")
            assert session.probe().prefix.build("job").linked == 1
            assert (build("two"), build("three")) == ([], [where.generation("job", 1)])
            assert ascii(where.generation("job", 3)) in python(
                host, interpreter, "import sys; print(ascii(sys.prefix))"
            )
            session.remote.call(prune.switch, prefix=PREFIX, name="job", number=2, replaces=3)
            assert ascii(where.generation("job", 2)) in python(
                host, interpreter, "import sys; print(ascii(sys.prefix))"
            )
            [kept] = session.remote.call(generations.remove, prefix=PREFIX, name="job")["kept"]
            assert kept == {"path": where.generation("job", 1), "why": "a job is using it"}
        finally:
            host.write(f"{DRIVE}/standin/go", "")
        assert all(path.startswith(where.generation("job", 1)) for path in literal_eval(running.result()))


def test_peoples_files_venvs_and_recorded_paths_outlive_their_generation(session):
    lock = session.artifacts.lock(LockRequest("made", platform="win-64", conda_specs=("python=3.12",)))
    where, host = Layout(PREFIX), session.host
    recipe = {**session.send(lock)[1], "vital": ["python.exe"], "compile": False, "delete": [1]}

    def build(identity):
        given = {"prefix": PREFIX, "name": "made", "check": None, "replaces": None, "recipe": recipe}
        return session.remote.call(generations.build, record={"id": identity, "lock": "", "framework": ""}, **given)

    build("one")
    code = "import sys, venv; open(sys.prefix + '/Lib/site-packages/mine.py', 'w').write('print(42)')\n"
    python(host, where.python(where.link("made")), code + "venv.create('C:/standin/thesis')")
    assert (build("two")["kept"], build("three")["kept"]) == ([], [])
    assert [each.number for each in session.probe().prefix.build("made").generations] == [2, 3]
    said = python(host, where.python(where.generation("made", 1)), "import mine, sys; print(ascii(sys.prefix))")
    assert said.split(maxsplit=1)[0] == "42" and ascii(where.generation("made", 3)) in said
    assert "thesis" in python(host, r"C:\standin\thesis\Scripts\python.exe", "import ssl, sys; print(sys.prefix)")
    kept = session.remote.call(generations.remove, prefix=PREFIX, name="made")["kept"]
    assert kept[0]["path"] == rf"{PREFIX}\kept\made\3" and kept[0]["moved"] == "Lib/site-packages/mine.py"


def test_once_the_probe_has_found_gpulabs_python_powershell_is_left_out(session):
    session.probe()
    session.commands.clear()
    assert session.remote.call(power.booted) == "new"
    assert [command.startswith(f'"{PREFIX}') for command in session.commands] == [True]


def test_files_arrive_without_the_web_server_too(lab, session, tmp_path):
    slow = Session(lab, tmp_path, gpulab_transfer_port=False)
    for way in ("powershell", "direct"):
        (tmp_path / way).write_bytes(data := os.urandom(3 << 20))
        slow.remote.send([slow.artifacts.add(tmp_path / way)], r"C:\standin\store")
        there = session.host.run(f"sha256sum {DRIVE}/standin/store/*/{way}").stdout
        assert there.startswith(hashlib.sha256(data).hexdigest())
        slow.probe()


def test_only_the_right_signature_lets_an_installer_through(session, tmp_path):
    signed, facts, host = (image.powershell() / "pwsh.exe").read_bytes(), _facts.load(), session.probe()

    def offer(content, product):
        (tmp_path / "setup.exe").write_bytes(content)
        setup = SetupProgram(Installer(str(tmp_path / "setup.exe")), recipe(facts, product))
        return setup.send(session.remote, Files([setup.need], session.artifacts), host.prefix.store)

    assert offer(signed, "visual_studio").endswith(r"\setup.exe")
    altered = signed[:5000] + b"changed" + signed[5007:]
    for content, product in ((signed, "driver"), (altered, "visual_studio"), (programs.printing("hello"), "cuda")):
        with pytest.raises(GpulabError, match="not validly signed"):
            offer(content, product)


def test_a_failed_installer_shows_its_meaning_and_its_log(session, tmp_path):
    how = recipe(_facts.load(), "driver")
    (tmp_path / "setup.exe").write_bytes(programs.failing_installer(3858759936, "找不到兼容的图形硬件"))
    [path] = session.remote.send([session.artifacts.add(tmp_path / "setup.exe")], Layout(PREFIX).store)
    with pytest.raises(GpulabError, match=r"(?s)not for this GPU.*找不到兼容的图形硬件"):
        session.remote.call(installers.install, path=path, arguments=how.flags, recipe=asdict(how), what="it")


def offered(session, name, content):
    (session.lock_store.folder / name).write_bytes(content)
    return str(session.lock_store.folder / name), hashlib.sha256(content).hexdigest()


def miniforge(session, *commands):
    path, digest = offered(session, "Miniforge3.exe", programs.conda_installer(*commands))
    return {"gpulab_conda": "miniforge", "gpulab_conda_installer": path, "gpulab_conda_checksum": f"sha256:{digest}"}


def test_miniforge_is_installed_into_a_prefix_that_its_installer_refuses(lab, session):
    session.remote.call(generations.remove, prefix=PREFIX, name="_conda")
    own = Session(lab, session.lock_store.folder, **miniforge(session))
    assert own.converge("miniconda") == ["install miniforge"] and own.converge("miniconda") == []
    assert calls(session.host)[-1].startswith("miniforge /S /InstallationType=JustMe /AddToPath=0")


@pytest.fixture(scope="module")
def long_name(lab, session):
    """A user with a long name and a space in it, whose login sets PYTHONHOME. Her prefix has the real conda."""
    cmd(session.host, r"reg add HKCU\Environment /f /v PYTHONHOME /d C:\Python27")
    own = Session(lab, session.lock_store.folder, gpulab_prefix=LONG_PREFIX)
    try:
        own.converge("miniconda")
        yield own
    finally:
        cmd(session.host, r"reg delete HKCU\Environment /f /v PYTHONHOME")


def test_jupyter_fits_for_a_user_with_a_long_name_and_starts_despite_pythonhome(long_name):
    session, where = long_name, Layout(LONG_PREFIX)
    specs = ("python=3.13", "ipykernel", "jupyterlab")
    lock, builder = (
        session.artifacts.lock(LockRequest("train", platform="win-64", conda_specs=specs)),
        session.builder(),
    )
    assert builder.host.prefix.python_home
    run, recipe = session.send(lock)
    builder.installer.build(run, "train", lock, {"id": "one", "framework": ""}, recipe | {"vital": ["python.exe"]})

    # Wine has no limit, so this measures what was written.
    written = session.host.run(["find", f"{DRIVE}/users", "-path", "*/gpulab/*", "-printf", r"C:/users/%P\n"]).stdout
    assert "/.gpulab/pkgs/debugpy-" in written and "/train/1/Lib/site-packages/jupyterlab/" in written
    assert [path for path in written.splitlines() if len(path) > 259] == []

    start = 'python -c "import ipykernel, sys; print(sys.prefix)"'
    for activate in (rf'"{where.link("train")}\activate"', rf'"{LONG_PREFIX}\conda\condabin\conda.bat" activate train'):
        session.host.write(f"{DRIVE}/standin/start.bat", f"@echo off\r\ncall {activate}\r\n{start}\r\n")
        assert cmd(session.host, r"call C:\standin\start.bat").stdout.splitlines()[-1] == where.generation("train", 1)
    said = powershell(session.host, rf". '{where.link('train')}\Activate.ps1'; {start}")
    assert said.strip() == where.generation("train", 1)


def test_the_real_conda_works_after_it_was_copied_from_its_installers_folder(lab, long_name):
    where = Layout(LONG_PREFIX)
    conda = long_name.artifacts.lock(LockRequest("_conda", platform="win-64", conda_specs=("conda",)))
    packages = long_name.send(conda)[1]["conda"]
    listing = "@EXPLICIT\n" + "".join("{url}#{md5}\n".format(**package) for package in packages)
    tools = long_name.probe() and long_name.remote._python.rpartition("\\")[0]
    create = rf'"{tools}\micromamba.exe" create -qy --no-rc --offline --no-pyc -r "{where.private}" -p %TARGET%'
    commands = (r"C:\standin\explicit.txt", listing), rf"run {create} --file C:\standin\explicit.txt"
    own = Session(lab, long_name.lock_store.folder, gpulab_prefix=LONG_PREFIX, **miniforge(long_name, *commands))
    assert own.converge("miniconda") == ["install miniforge"]

    root = where.generation("_conda", 2)
    assert cmd(own.host, rf'call "{LONG_PREFIX}\conda\condabin\conda.bat" info --base').stdout.splitlines()[-1] == root
    on_disk = DRIVE + root[2:].replace("\\", "/")
    named = own.host.run(["grep", "-rIil", "--exclude-dir=conda-meta", "ProgramData.*gpulab-", on_disk], check=False)
    assert (named.returncode, named.stdout) == (1, "")
    assert "gpulab-" not in own.host.run(["ls", f"{DRIVE}/ProgramData"]).stdout


def wanting(lab, session, version, **behaviour):
    path, digest = offered(session, f"cuda-{version}.exe", programs.cuda_installer(version, **behaviour))
    wish = {"version": version.rpartition(".")[0], "installer": path, "sha256": digest}
    return Session(lab, session.lock_store.folder, gpulab_cuda=[wish], gpulab_visual_studio=False)


def test_an_installer_that_balks_at_the_demo_suite_is_run_without_it_and_device_query_counts(lab, session):
    wanting(lab, session, "8.0.61", unknown="demo_suite").converge("cuda_toolkit")
    assert ["demo_suite" in call for call in calls(session.host)[-2:]] == [True, False]

    given = {"state": Layout(PREFIX).private, "home": rf"{TOOLKITS}\v8.0", "release": "8.0", "gpu": True, "proof": "x"}
    query = f"{ON_DISK}/v8.0/extras/demo_suite/deviceQuery.exe"
    for word, outcome in (("FAIL", pytest.raises(GpulabError, match="deviceQuery of CUDA")), ("PASS", nullcontext())):
        session.host.put(offered(session, "query.exe", programs.printing(f"Result = {word}"))[0], "/root/query.exe")
        session.host.run(["install", "-D", "/root/query.exe", query])
        with outcome:
            session.remote.call(toolkits.prove, **given)


def test_a_rollback_brings_back_the_default_toolkit_and_the_next_run_keeps_it(lab, session):
    wanting(lab, session, "8.0.61").converge("cuda_toolkit")
    wanting(lab, session, "9.0.176").converge("cuda_toolkit")
    run = wanting(lab, session, "9.0.176")
    assert (host := run.probe()).windows.variables["machine"]["CUDA_PATH"] == rf"{TOOLKITS}\v9.0"
    assert not any(turn.failures for turn in rollback.roll_back(run, rollback.chosen(run, host), hold=True))
    assert (host := run.probe()).windows.variables["machine"]["CUDA_PATH"] == rf"{TOOLKITS}\v8.0"
    assert run.plan(host).steps == []


def test_a_due_reboot_is_known_until_it_happens(session):
    session.remote.call(system.note_reboot, product="driver", reason="a test")
    assert session.probe().reboot_reason == "a test"
    session.remote.reboot()
    assert session.probe().reboot_reason is None and calls(session.host)[-1].startswith("shutdown /r")
