"""A random sequence of people's actions and gpulab's commands, on this machine, with real conda packages.

    python -m tests.people.story FOLDER PREFIX SEED STEPS

FOLDER keeps the locks and the cache, so the same story can be told again without a network.
"""

import os
import random
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import probe as host_probe
from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts, _hostinfo
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.environment.given import read_given_files
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import make_plan
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout.jobs import JOBS
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout.rows import Row
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.transport import Transport
from tests.fleet.rig import CONDA_MARK, tiny
from tests.hosts.system import cache_dir, wait_for
from tests.jobs import carry_out_job
from tests.wheel_builder import wheel

VERSION = "import tiny; print(tiny.__version__)"
PLACES = ("notes/{}.txt", "etc/conda/activate.d/{}.sh", "{site}/{}.py", "data/deep/er/{} é.bin", "bin/{}")


def is_held_for(pid):
    """Activation starts a `tail`, which looks once a second whether its shell has ended."""
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if f"--pid={pid}".encode() in path.read_bytes().split(b"\0"):
                return True
    return False


class Site:
    """One run of gpulab. All is real but Ansible: the host is this machine, reached through a shell."""

    name, local, python = "me", False, "/usr/bin/python3"

    def __init__(self, story, variables):
        self.story, self.run_dir = story, Path(tempfile.mkdtemp(dir=story.folder))
        self.config = read_config({f"gpulab_{key}": value for key, value in variables.items()}, story.folder)
        self.facts, self.lock_store = _facts.load(), LockStore(story.folder, self.run_dir)
        self.remote = Transport(self, Artifacts(cache_dir(), Mirrors(), lambda line: None))

    def package_state(self):
        return None

    def streams(self, root):
        return False

    def execute(self, command, data, root):
        done = subprocess.run(command, shell=True, input=data, capture_output=True, env=self.story.env, check=False)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    def probe(self):
        host = _hostinfo.read(self.remote.call(host_probe.collect, prefix=self.config.prefix, scope="user"))
        return replace(host, prefix=replace(host.prefix, adopted=self.config.conda.path))

    def plan(self, host, role=None):
        wheels = read_given_files(self.config, self.remote.artifacts, self.facts, self.lock_store)
        return make_plan(host, self.config, self.facts, self.lock_store, wheels, role)


class Story:
    def __init__(self, folder, prefix, seed):
        self.folder, self.prefix, self.random = folder, prefix, random.Random(seed)
        self.home = Path(tempfile.mkdtemp(dir=prefix.parent, prefix="home"))
        self.env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8"}
        self.link, self.generations = prefix / "envs/work", prefix / ".gpulab/generations/work"
        self.version, self.release, self.count, self.told = 1, "3.11", 0, []
        self.texts = set()  # all that people wrote: it must exist somewhere, always
        self.in_place = {}  # and this must be in the environment
        self.packages, self.starters, self.jobs = set(), [], []
        (folder / "conda" / CONDA_MARK).parent.mkdir(parents=True, exist_ok=True)
        (folder / "conda" / CONDA_MARK).touch()

    def tell(self, steps):
        people = [self.write, self.write, self.replace, self.add_package, self.edit, self.make_venv, self.make_script]
        people += [self.start_job, self.end_job]
        commands = [self.upgrade, self.upgrade, self.change_python, self.rebuild, self.rollback, self.prune]
        commands += [self.fail_to_upgrade]
        self.gpulab("apply")
        try:
            for _ in range(steps):
                for action in [*self.random.sample(people, 3), self.random.choice(commands)]:
                    self.told.append(action.__name__)
                    action()
                self.check()
            while self.jobs:
                self.end_job()
            self.gpulab("apply", state="absent")
            self.check_nothing_is_lost()
            assert not self.link.exists()
            for command, said in self.starters:
                assert "venv" not in command or self.sh(command) == said, command
            assert self.gpulab("apply", state="absent").status == "unchanged"
        except BaseException as error:
            error.add_note(f"after {self.told}")
            raise
        finally:
            for job, _ in self.jobs:
                job.kill()
                job.communicate()

    def gpulab(self, job, code="", state="present", verdict="ok", **more):
        framework = tiny(self.folder, f"{self.version}.0", code)
        environment = {"name": "work", "framework": framework, "device": "cpu", "python": self.release, "state": state}
        places = {"prefix": str(self.prefix), "cache": str(cache_dir()), "conda": str(self.folder / "conda")}
        row, before = Row("me"), self.real_generations()
        running = JOBS[job](Site(self, places | {"conda_init": False, "environments": [environment]} | more), row)
        running.plan(check=False)
        plan = " ".join(row.steps)
        if job == "prune":  # a job may end between the plan and the run
            plan += " ".join(each["message"] for each in row.findings)
        if row.status == "planned":
            carry_out_job(running)
        assert row.verdict == verdict, row.findings
        for number in before - self.real_generations():
            assert f"work/{number}" in plan or f" {number} (" in plan, f"{number} is gone, and the plan was: {plan}"
        return row

    def real_generations(self):
        return {path.name for path in self.generations.glob("[0-9]*") if path.is_dir() and not path.is_symlink()}

    def sh(self, command):
        done = subprocess.run(command, shell=True, env=self.env, cwd="/", capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return done.stdout.strip()

    def python(self, code):
        return self.sh(shlex.join([f"{self.link}/bin/python", "-c", code]))

    def new_text(self):
        self.count += 1
        self.texts.add(f"# precious {self.count}.\n")
        return f"# precious {self.count}.\n"

    def path(self, place):
        [site] = (path for path in self.link.glob("lib/python3.1?/site-packages"))
        return self.link / place.replace("{site}", str(site))

    # What people do.

    def write(self):
        text = self.new_text()
        place = self.random.choice(PLACES).replace("{}", f"mine{self.count}")
        self.path(place).parent.mkdir(parents=True, exist_ok=True)
        self.path(place).write_text(text)
        self.in_place[place] = text

    def replace(self):
        """As an editor saves."""
        for place in self.random.sample(sorted(self.in_place), min(1, len(self.in_place))):
            self.texts.remove(self.in_place[place])
            self.in_place[place] = self.new_text()
            self.path(place + "~").write_text(self.in_place[place])
            self.path(place + "~").replace(self.path(place))

    def add_package(self):
        text = self.new_text()
        name = f"byhand{self.count}"
        tags = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        members = {f"{name}.py": text, f"{name}-1.0.dist-info/WHEEL": tags, f"{name}-1.0.dist-info/RECORD": ""}
        file = wheel(self.home, members, name, "1.0", "py3-none-any")
        self.sh(f"{self.link}/bin/python -m pip install -q --no-index {file}")
        self.packages.add(name)

    def edit(self):
        with self.path("{site}/tiny.py").open("a") as stream:
            stream.write(self.new_text())

    def make_venv(self):
        self.count += 1
        venv, inherits = self.home / f"venv{self.count}", self.random.choice(["", "--system-site-packages"])
        self.sh(f"{self.link}/bin/python -m venv --without-pip {inherits} {venv}")
        (next(venv.glob("lib/*/site-packages")) / "own.py").write_text("")
        modules = "own, ssl, sqlite3" + (", tiny" if inherits else "")
        self.starters.append((f"{venv}/bin/python -c 'import {modules}, sys; print(sys.prefix)'", str(venv)))

    def make_script(self):
        self.count += 1
        script = self.home / f"script{self.count}"
        script.write_text(f"#!{self.python('import sys; print(sys.executable)')}\nimport tiny, sys; print(sys.argv[1])")
        script.chmod(0o755)
        self.starters.append((f"{script} 'a b'", "a b"))

    def start_job(self):
        """Each waits for a line, and then tells which tiny it has."""
        kind, late = self.random.randrange(3), "print(flush=True); input(); import decimal, fractions; "
        if kind == 0:
            command, said = [f"{self.link}/bin/python", "-c", late + VERSION], self.python(VERSION)
        elif kind == 1:
            script = f". {self.link}/env.source; echo; read go; python -c '{VERSION}'"
            command, said = ["sh", "-c", script], self.python(VERSION)
        else:
            self.count += 1
            self.sh(f"{self.link}/bin/python -m venv --without-pip {self.home}/job{self.count}")
            same = "import os; print(os.path.samefile(os.path.dirname(decimal.__file__), os.path.dirname(os.__file__)))"
            command, said = [f"{self.home}/job{self.count}/bin/python", "-c", late + same], "True"
        job = subprocess.Popen(command, env=self.env, cwd="/", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        job.stdout.readline()
        self.jobs.append((job, said))

    def end_job(self):
        if self.jobs:
            job, said = self.jobs.pop(0)
            assert job.communicate("\n")[0].strip() == said
            wait_for(lambda: not is_held_for(job.pid), "the hold of an activated shell to end")

    # What the administrator does.

    def upgrade(self):
        self.version += 1
        self.gpulab("apply")
        assert self.python(VERSION) == f"{self.version}.0"

    def change_python(self):
        self.release = {"3.11": "3.12", "3.12": "3.11"}[self.release]
        self.upgrade()

    def fail_to_upgrade(self):
        before = self.link.resolve()
        self.version += 1000
        self.gpulab("apply", code="raise ImportError('broken')", verdict="broken")
        self.version -= 1000
        assert self.link.resolve() == before

    def rebuild(self):
        self.gpulab("apply", rebuild=["work"])
        assert "precious" not in self.path("{site}/tiny.py").read_text()
        assert not list(self.path("{site}").glob("byhand*"))
        self.packages.clear()

    def rollback(self):
        if self.real_generations() >= {str(int(self.link.resolve().name) - 1)}:
            self.gpulab("rollback", rollback=["work"])
            self.packages = {path.stem for path in self.path("{site}").glob("byhand*.py")}

    def prune(self):
        self.gpulab("prune")

    # What must hold after every command.

    def check(self):
        self.check_nothing_is_lost()
        for place, text in self.in_place.items():
            assert self.path(place).read_text() == text, place
        self.python("import " + ", ".join(["tiny", *self.packages]))
        for command, said in self.starters:
            assert self.sh(command) == said, command

    def check_nothing_is_lost(self):
        found = ""
        for folder, _, names in os.walk(self.prefix):
            ours = (name for name in names if name.startswith(("mine", "byhand", "tiny.py")))
            found += "".join(Path(folder, name).read_text("latin-1") for name in ours if Path(folder, name).exists())
        assert not {text for text in self.texts if text not in found}
        assert not [path for path in self.prefix.glob(".gpulab/uv/**/tiny.py") if "precious" in path.read_text()]


if __name__ == "__main__":
    story = Story(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
    story.tell(int(sys.argv[4]))
    print("The story ends well:", *story.told)
