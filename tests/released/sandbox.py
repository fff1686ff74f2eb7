"""A controller that is its own host, with fixed paths, a fixed name, and no network but its own loopback."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

HERE = Path(__file__).parent
STORED = HERE / "stored"
MIRROR = "http://127.0.0.1:8080"
GPULAB = (sys.executable, "-c", "import sys; from gpulab.cli import main; sys.exit(main())")
SERVER = {"os": "ubuntu-22.04", "gpus": ["1b06"], "kernel": "5.15.0-100-generic"}  # a test host's options
SERVER_FILES = "var/lib/gpulab opt/gpulab usr/local/cud* usr/local/gcc-*-for-cuda"
_START = """
mount --bind "$0" /srv
[ ! -d /var/lib/gpulab ] || mount -t tmpfs none /var/lib/gpulab
echo desk > /proc/sys/kernel/hostname
ip link set lo up
echo ready
exec cat
"""


def unpack(name, folder):
    subprocess.run(["tar", "-xpf", STORED / f"{name}.tar.xz", "-C", folder], check=True)


def without_prose(report):
    """The report with only the severity and the code of each finding, since their wording may change."""
    return report | {"findings": sorted(f"{each['severity']} {each['code']}" for each in report["findings"])}


def narrowed(value, like):
    """`value` without the keys that `like` lacks. A report may gain keys, and may lose none."""
    if isinstance(value, dict) and isinstance(like, dict) and like:
        return {key: narrowed(each, like[key]) for key, each in value.items() if key in like}
    if isinstance(value, list) and isinstance(like, list) and len(value) == len(like):
        return list(map(narrowed, value, like))
    return value


def put_tools(host):
    """Gives a test host what the stand-in conda packages start."""
    host.run("mkdir /srv/tools && ln -s /usr/bin/python3 /srv/tools/python")
    host.put(HERE / "tools/micromamba", "/srv/tools/micromamba")


class Sandbox(ExitStack):
    """Programs that run inside see `folder` as /srv. `source` is the `src` folder of the gpulab to run."""

    def __init__(self, folder, source=HERE.parents[1] / "src"):
        super().__init__()
        self.folder = folder
        self.environment = {"HOME": "/srv/home", "PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "LC_ALL": "C.UTF-8"}
        self.environment["PYTHONPATH"] = str(source)

    def __enter__(self):
        self.folder.chmod(0o755)
        (self.folder / "home").mkdir(exist_ok=True)
        shutil.copytree(HERE / "tools", self.folder / "tools")
        (self.folder / "tools/python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        (self.folder / "tools/python").chmod(0o755)
        command = ["unshare", "--mount", "--net", "--uts", "sh", "-ec", _START, self.folder]
        holder = self.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert holder.stdout.readline() == b"ready\n"
        self._inside = ["nsenter", f"--target={holder.pid}", "--mount", "--net", "--uts"]
        return self

    def run(self, *command, statuses=(0,)):
        options = {"env": self.environment, "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run([*self._inside, *map(str, command)], check=False, **options)
        assert done.returncode in statuses and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stdout

    def gpulab(self, *arguments, statuses=(0,)):
        """Runs the command line, and returns its JSON report."""
        return json.loads(self.run(*GPULAB, *arguments, "--json", statuses=statuses))

    @contextmanager
    def mirror(self, url=MIRROR):
        """Serves /srv/www. The URL's address becomes one of the sandbox's own loopback."""
        address, port = urlsplit(url).netloc.split(":")
        self.run("ip", "address", "replace", f"{address}/8", "dev", "lo")
        command = [sys.executable, "-u", "-m", "http.server", f"--bind={address}", "--directory=/srv/www", port]
        with subprocess.Popen([*self._inside, *command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert server.stdout.readline()
                yield
            finally:
                server.terminate()
