"""A year on a shared server: root installs for all, and people work in and on the environments.

The tests run in order, on one host. The first builds come from this checkout, or from release 0.2.
"""

import json
import shlex
import subprocess
import sys

import pytest

from tests.fleet.rig import BARE, gpulab, said, tiny, wish
from tests.hosts import Lab
from tests.hosts.system import CHECKOUT, cache_dir, wait_for

pytestmark = [pytest.mark.root, pytest.mark.network]

RELEASED = "b084d4f"
WORK, OTHER, CONDA = "/opt/gpulab/envs/work", "/opt/gpulab/envs/other", "/opt/gpulab/conda"
SITE = "lib/python3.1?/site-packages"
VERSION = "import tiny; print(tiny.__version__)"
FILES = ["etc/conda/activate.d/mine.sh", "nltk_data/corpora/a.txt", "src/thing/main.py", "checkpoints/model.pt"]
WHEEL = """
import sys, zipfile
name, version, tag, code = sys.argv[1:]
info = f"{name}-{version}.dist-info"
with zipfile.ZipFile(f"/tmp/{name}-{version}-{tag}.whl", "w") as wheel:
    wheel.writestr(f"{name}.py", code)
    wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: {version}\\n")
    wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: {tag}\\n")
    wheel.writestr(f"{info}/entry_points.txt", f"[console_scripts]\\n{name} = {name}:main\\n")
    wheel.writestr(f"{info}/RECORD", "")
"""
FORK = "from setuptools import setup; setup(name='tabulate', version='0.9.0', py_modules=['tabulate'])"
KERNEL = """
from jupyter_client.manager import start_new_kernel
manager, client = start_new_kernel(kernel_name={!r}, startup_timeout=300)
client.execute_interactive({!r})
manager.shutdown_kernel(now=True)
"""
ACTIVATIONS = {
    "script": f"source {WORK}/env.source",
    "conda": f"source {CONDA}/bin/activate work",
    "module": f"source /usr/share/modules/init/bash; module load {WORK}/modulefile",
}


class Server:
    def __init__(self, lab, folder):
        self.host, self.inventory, self.folder = lab["h"], lab.inventory.parent, folder

    def wish(self, version, python="3.11", state="present"):
        base = {"device": "cpu", "python": python, "packages": ["six==1.17.0"]}
        work = {"name": "work", "framework": tiny(self.folder, version), "state": state}
        work["packages"] = ["six==1.17.0", "tabulate==0.9.0", "ipykernel"]
        other = {"name": "other", "framework": tiny(self.folder, "1.0"), "python": "3.11"}
        wish(self.inventory, scope="system", cache=str(cache_dir()), environments=[base | work, base | other])

    def gpulab(self, command, *arguments, **options):
        if command == "prune":  # the cache that all tests share is not to be pruned
            arguments += (f"-egpulab_cache={self.folder}/unused",)
        return gpulab(command, "-i", self.inventory, *arguments, **options)

    def upgrade(self, version, **more):
        self.wish(version, **more)
        return self.gpulab("apply")

    def sh(self, script, user="root"):
        return self.host.run("bash -e", user=user, input=script).stdout.strip()

    def python(self, code, user="alice", python=f"{WORK}/bin/python"):
        return self.sh(f"{python} -c {shlex.quote(code)}", user)

    def pip_install(self, name, code, tag="py3-none-any", version="1.0", user="root", options=""):
        self.host.run(["python3", "-c", WHEEL, name, version, tag, code])
        self.sh(f"{WORK}/bin/pip install -q --no-index {options} /tmp/{name}-{version}-{tag}.whl", user)

    def start(self, name, script):
        """The job waits at `read`, where a shell has no child."""
        self.host.write(f"/home/alice/{name}.sh", f"{script}\necho ended", user="alice")
        self.sh(f"mkfifo {name}.go; setsid --fork bash {name}.sh > {name}.out 2>&1 < /dev/null", "alice")
        wait_for(lambda: self.sh(f"cat {name}.out", "alice"), f"the job {name} to start")

    def finish(self, name):
        self.sh(f"echo > {name}.go", "alice")
        wait_for(lambda: "ended" in self.sh(f"cat {name}.out", "alice"), f"the job {name} to end")
        return self.sh(f"cat {name}.out", "alice").split()[:-1]

    def generations(self, name="work"):
        return self.sh(
            f"find /opt/gpulab/.gpulab/generations/{name} -maxdepth 1 -type d -name '[0-9]*' -printf '%f\\n' | sort -n"
        ).split()


@pytest.fixture(scope="module", params=["this release", pytest.param("release 0.2", marks=pytest.mark.slow)])
def server(request, tmp_path_factory):
    folder, first = tmp_path_factory.mktemp("server"), {}
    if request.param == "release 0.2":
        tree = subprocess.run(["git", "archive", RELEASED], cwd=CHECKOUT, capture_output=True, check=False)
        if tree.returncode:
            pytest.skip(f"this checkout lacks the commit {RELEASED}")
        release = tmp_path_factory.mktemp("release")  # with a venv of its own, because it needs other libraries
        subprocess.run(["tar", "-x"], cwd=release, input=tree.stdout, check=True)
        subprocess.run([sys.executable, "-m", "venv", release / ".venv"], check=True)
        subprocess.run([release / ".venv/bin/pip", "install", "--quiet", release], check=True)
        first = {"env": BARE, "program": (release / ".venv/bin/gpulab",)}
    with Lab({"h": {"packages": ["environment-modules"]}}) as lab:
        server = Server(lab, folder)
        server.host.write("/opt/gpulab/modulefiles/work", "#%Module\n# mine\n")
        for version in ("0.9", "1.0"):
            server.wish(version)
            server.gpulab("apply", **first)
        server.migrated = bool(first)
        people_work(server)
        server.way_back = server.gpulab("rollback", "--check", **first)["hosts"]["h"]["steps"]
        server.first_run = server.gpulab("apply")
        yield server


def people_work(server):
    host = server.host
    for path in FILES:
        host.write(f"{WORK}/{path}", f"export MINE={path}\n")
    host.write("/srv/fork/setup.py", FORK)
    host.write("/srv/fork/tabulate.py", "fork = True")
    server.pip_install("byhand", "def main():\n import tiny; print(tiny.__version__)")
    server.pip_install("compiled", "", tag="cp311-cp311-linux_x86_64")
    server.pip_install("picky", "import tiny; assert tiny.__version__ == '1.0', 'needs tiny 1.0'")
    server.pip_install("six", "students = True", version="0.1", user="alice")
    server.pip_install("students", "", user="alice")
    server.sh(f"""
        {WORK}/bin/pip install -q --no-index --no-build-isolation --editable /srv/fork
        echo 'loose = True' > $(echo {WORK}/{SITE})/loose.py
        install -d -o alice -m 700 {WORK}/private; install -o alice /dev/null {WORK}/private/key
        install -d {CONDA}/envs/thesis/conda-meta; echo thesis > {CONDA}/envs/thesis/conda-meta/history
    """)
    server.sh(
        f"""
        {WORK}/bin/python -m venv plain; touch $(echo plain/{SITE})/own.py
        {WORK}/bin/python -m venv --without-pip --system-site-packages inheriting
        {WORK}/bin/python -m ipykernel install --user --name mine
        printf '#!%s\\n{VERSION}\\n' "$({WORK}/bin/python -c 'import sys; print(sys.executable)')" > tool; chmod +x tool
        {CONDA}/bin/conda init bash
        """,
        "alice",
    )


def test_the_first_run_builds_nothing_and_leaves_the_way_back(server):
    assert server.generations() == ["1", "2"]
    steps = server.gpulab("rollback", "--check")["hosts"]["h"]["steps"]
    assert [step.split(" to ")[1] for step in steps] == [step.split(" to ")[1] for step in server.way_back] != []
    assert server.gpulab("apply")["hosts"]["h"]["status"] == "unchanged"


def test_a_fork_at_the_locked_version_is_noticed(server):
    assert "tabulate==0.9.0, in place of the lock's tabulate==0.9.0" in said(server.first_run)


def test_the_locked_packages_win_over_a_students_who_can_still_add_one(server):
    assert server.sh("ls .local/lib/*/site-packages/six.py", "alice")
    for python in (f"{WORK}/bin/python", "inheriting/bin/python"):
        assert server.python("import six, students; print(six.__version__)", python=python) == "1.17.0"


def test_conda_init_needs_no_sudo_and_conda_knows_the_environment_by_name(server):
    server.sh("useradd -m -s /bin/bash carol")
    assert "modified      /home/carol/.bashrc" in server.sh("runuser -l carol -c 'conda init bash'")
    assert server.sh(f"source {CONDA}/bin/activate work; conda env export", "alice").startswith("name: work\n")


def test_conda_is_there_in_a_shell_that_is_no_login_shell(server):
    server.sh("useradd -m -s /bin/bash bob")
    assert server.sh("runuser -l bob -c 'env -i /bin/bash -c \"conda --version\"'").startswith("conda ")
    assert "gpulab" not in server.sh("cat /etc/bash.bashrc")
    server.gpulab("apply", "-egpulab_conda_init=true")
    script = shlex.quote(f"cd; conda activate work; python -c '{VERSION}'")
    assert server.sh(f"runuser -u bob -- env -i HOME=/home/bob bash -ic {script}").endswith("1.0")


def test_a_modulefile_of_someone_elses_is_left_alone(server):
    server.sh("rm /opt/gpulab/modulefiles/other; install -D /dev/null /opt/gpulab/modulefiles/other/0.4")
    assert "did not make /opt/gpulab/modulefiles/other" in said(server.gpulab("apply", "-egpulab_rebuild=other"))
    if not server.migrated:  # release 0.2 has replaced it
        assert server.sh("cat /opt/gpulab/modulefiles/work").endswith("# mine")


def test_an_edit_changes_no_other_environment(server):
    server.sh(f"echo 'edited = True' | tee -a {WORK}/{SITE}/six.py")
    assert server.sh(f"grep -rlx 'edited = True' {OTHER}/ /opt/gpulab/.gpulab/uv || true") == ""
    assert server.sh(f"stat -c %A {WORK}/lib/libz.so.1.*") == "-r-xr-xr-x"
    assert server.sh(f"[ {WORK}/lib/libz.so.1 -ef {OTHER}/lib/libz.so.1 ] && echo shared") == "shared"


def test_jobs_are_not_harmed(server):
    for name, line in ACTIVATIONS.items():
        server.start(name, f"{line}; python -c '{VERSION}'; read < {name}.go; python -c '{VERSION}'")
    report = server.upgrade("2.0")
    assert report["hosts"]["h"]["steps"] == [
        "build work with tiny==2.0 in place of tiny==1.0, and delete its generation 1 (tiny==0.9)"
    ]
    assert "picky==1.0. Reason: it cannot be imported there (AssertionError: needs tiny 1.0)" in said(report)
    server.sh(f"{WORK}/bin/python -m venv --without-pip for-a-job", "alice")
    late = 'print(1, flush=True); open("venv.go").read(); import fractions; print(fractions.__file__.split("/")[6])'
    server.start("venv", f"for-a-job/bin/python -c '{late}'")
    server.upgrade("3.0")
    assert "work/3 is kept: alice's process" in said(server.gpulab("prune"))
    assert {name: server.finish(name) for name in ACTIVATIONS} == {name: ["1.0", "1.0"] for name in ACTIVATIONS}
    assert server.finish("venv") == ["1", "3"]


def test_old_generations_go_once_the_jobs_have_ended(server):
    wait_for(lambda: not server.sh("pgrep -u alice -x tail || true"), "the shells' locks to end")
    server.gpulab("prune")
    assert server.generations() == ["2", "4"]  # a venv has the packages of the first
    server.sh("mv inheriting/pyvenv.cfg aside", "alice")  # so that the search misses it
    server.gpulab("prune")
    server.sh("mv aside inheriting/pyvenv.cfg", "alice")
    assert server.generations() == ["4"]
    assert server.sh("find /opt/gpulab/kept -name '*.py' -printf '%f\\n'") == "picky.py"


def test_peoples_files_are_in_the_new_generation(server):
    assert server.sh(f"cd {WORK}; cat {' '.join(FILES)}").splitlines() == [f"export MINE={path}" for path in FILES]
    assert server.sh(f"source {CONDA}/bin/activate work; echo $MINE", "alice") == FILES[0]
    assert server.sh(f"stat -c '%U %a' {WORK}/private") == "alice 700"


def test_their_packages_forks_and_edits_work_there(server):
    assert server.python("import compiled, loose, six, tabulate; print(six.edited, tabulate.fork)") == "True True"
    assert server.sh(f"{WORK}/bin/byhand", "alice") == "3.0"


def started(server):
    kernels = [server.python(KERNEL.format(name, VERSION)) for name in ("mine", "gpulab-work")]
    server.sh("plain/bin/python -c 'import own, ssl'; plain/bin/pip --version", "alice")
    return {*kernels, server.sh("./tool", "alice")}, server.python(VERSION, python="inheriting/bin/python")


def test_venvs_kernels_and_scripts_still_start(server):
    assert started(server) == ({"3.0"}, "3.0")


def test_two_rebuilds_of_conda_keep_its_environments_and_conda_init(server):
    for _ in range(2):
        server.gpulab("apply", "-egpulab_rebuild=conda")
    assert server.generations("_conda") == ["2", "3"]
    assert server.sh(f"cat {CONDA}/envs/thesis/conda-meta/history") == "thesis"
    block = "sed -n '/>>> conda initialize/,/<<< conda initialize/p' .bashrc"
    assert server.sh(f"eval \"$({block})\"; conda activate work; python -c '{VERSION}'", "alice") == "3.0"


def test_a_rebuild_gives_the_locks_files_also_where_the_store_was_edited(server):
    report = server.gpulab("apply", "-egpulab_rebuild=work")
    assert "site-packages/six.py, tabulate==0.9.0. Reason: a rebuild installs only" in said(report)
    code = "import loose, six, tabulate; print(hasattr(six, 'edited'), hasattr(tabulate, 'fork'))"
    assert server.python(code) == "False False"
    assert server.sh(f"ls {WORK}/{SITE} | grep -c byhand || true") == "0"
    server.sh(f"echo '#spoilt' >> {WORK}/lib/tk8.6/tk.tcl")  # root may, although it is read-only
    server.gpulab("apply", "-egpulab_rebuild=work")
    assert server.sh(f"grep -rlx '#spoilt' {WORK}/ || true") == ""
    assert server.sh("grep -rlx 'edited = True' /opt/gpulab/kept").endswith("six.py")


def test_another_python_leaves_the_old_one_to_the_venvs(server):
    server.pip_install("compiled", "", tag="cp311-cp311-linux_x86_64")
    assert "compiled==1.0. Reason: it was compiled for python3.11" in said(server.upgrade("4.0", python="3.12"))
    assert "/home/alice/.local/bin/six was installed with it" in said(server.gpulab("prune"))
    server.sh("rm .local/bin/*", "alice")
    assert "the venv /home/alice/inheriting was made from it" in said(server.gpulab("prune"))
    assert started(server)[1] == "3.0"
    server.sh("mv inheriting/pyvenv.cfg inheriting.cfg", "alice")
    server.gpulab("prune")
    assert len(server.generations()) == 1
    assert server.python("import own, sys; print(sys.version[:4])", python="plain/bin/python") == "3.11"
    assert server.sh("./tool", "alice") == server.python(KERNEL.format("mine", VERSION)) == "4.0"
    assert server.python("import loose; print(loose.loose)") == "True"


def test_a_package_that_breaks_the_environment_is_named(server):
    server.pip_install("tiny", "raise ImportError('wrong')", version="0.1")
    assert "added by hand: tiny==0.1, in place of the lock's tiny==4.0" in said(server.gpulab("apply", status=1))
    server.gpulab("apply", "-egpulab_rebuild=work")


def test_a_mount_keeps_its_generation_and_its_files(server):
    server.sh(f"mkdir {WORK}/set; install -D /dev/null /srv/set/image; mount --bind /srv/set {WORK}/set")
    old = server.sh(f"realpath {WORK}")
    assert "Not carried over: set." in said(server.upgrade("5.0", python="3.12"))
    assert f"{old} is kept: a file system is mounted" in said(server.gpulab("prune"))
    assert server.sh(f"umount {old}/set; ls /srv/set") == "image"


def test_absent_keeps_peoples_files(server):
    report = server.upgrade("5.0", python="3.12", state="absent")
    [model] = server.sh("find /opt/gpulab -name model.pt").split()
    assert model.startswith("/opt/gpulab/kept/work/") and "checkpoints/" in said(report)
    assert server.sh("ls /usr/local/share/jupyter/kernels || true") == ""
    server.sh("plain/bin/python -c 'import own'", "alice")
    again = server.gpulab("apply")
    assert again["hosts"]["h"]["status"] == "unchanged" and "/opt/gpulab/kept/work" in json.dumps(again["findings"])


def test_uninstall_keeps_conda_for_a_students_own_environment(server):
    server.sh("runuser -l carol -c 'conda create --yes --offline --name mine'")
    assert "/home/carol/.conda/envs/mine was made with it" in said(server.gpulab("uninstall", "--check"))
