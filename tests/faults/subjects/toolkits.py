"""Toolkits with cuDNN, for all users. The default one works before each run, and has someone's file in it."""

from tests.archive.site import Site
from tests.nvidia import packages
from tests.nvidia.contents import old_cudnn, old_toolkit
from tests.nvidia.downloads import Downloads

from .subject import Operation, Subject, mixtures

FIRST = {"version": "8.0.44", "cudnn": "5.1"}
FROM_APT = {"version": "11.8", "source": "apt", "cudnn": {"version": "8", "source": "apt"}}
_WISHES = {
    "add": [FIRST, {"version": "9.0", "cudnn": "7"}],
    "add from apt": [FIRST, FROM_APT],
    "replace": [{"version": "8.0.61", "cudnn": "6"}],
}
_BEFORE = {"default": "V8.0.44", "its cuDNN": "5110", "file": "mine"}
_GOALS = {
    "add": _BEFORE | {"new": "V9.0.176 7605"},
    "add from apt": _BEFORE | {"new": "V11.8.0 8906"},
    "replace": _BEFORE | {"default": "V8.0.61", "its cuDNN": "6021", "new": "not there"},
}
_BUILDS = "echo 'int main() {{}}' > t.cu && {0} t.cu -o t && {0} -V | grep -o 'V[0-9.]*$'"
_CUDNN = """python3 -c 'import ctypes; print(ctypes.CDLL("{}").cudnnGetVersion())'"""


def publish(bench):
    """NVIDIA's site. Returns the variables that lead to it."""
    nvidia = Downloads(bench.lab.www, bench.web.url)
    for version in ("8.0.44", "8.0.61", "9.0.176"):
        nvidia.runfile(version, old_toolkit(version))
    for version, full, cuda in (("5.1", "5.1.10", "8.0"), ("6.0", "6.0.21", "8.0"), ("7.6.5", "7.6.5", "9.0")):
        nvidia.cudnn(version, cuda, old_cudnn(full, cuda))
    offered = [*packages.toolkit("11.8", "11.8.0-1", old_toolkit("11.8.0")), *packages.cudnn("8.9.6.50", "11.8")]
    site = Site(bench.lab, nvidia=offered, ubuntu=packages.old_compiler("5.4.0"), url=bench.web.url)
    bench.host.run("apt-get update")
    return {"mirrors": site.mirrors, "facts": str(nvidia.facts), "scope": "system"}


class Toolkits(Subject):
    OPERATIONS = (
        Operation("add", ("downloads", "cache", "commands")),
        Operation("add from apt", ("downloads", "commands")),
        Operation("replace", ("commands", "state")),
    )
    SPEC = {"os": "ubuntu-22.04", "packages": ["g++"], "disks": {"/": "600M"}}  # noqa: RUF012
    STATE = ("root", "/opt/gpulab/.gpulab")
    SABOTAGE = "rm /usr/local/cuda/lib64/libcudart.so"

    def __init__(self, bench):
        super().__init__(bench)
        self.variables = publish(bench) | {"cuda": [FIRST]}
        self.host.run("rm /usr/bin/mokutil /usr/bin/dmesg")
        self.converge()
        self.host.run("echo mine > /usr/local/cuda/include/nccl.h")
        self.watch_dpkg()
        self.watch("/usr/sbin/ldconfig", "$1")
        self.watch("/usr/bin/tar")
        bench.save()

    def begin(self, operation):
        self.bench.restore()
        self.variables["cuda"], self.goal = _WISHES[operation], _GOALS[operation]
        self.fine = mixtures(_BEFORE | {"new": "not there"}, self.goal)
        self.new = "11.8" if "apt" in operation else "9.0"

    def look(self):
        """A toolkit that is not finished is `not there`: nobody has used it yet."""
        major, nvcc = {"9.0": 7, "11.8": 8}[self.new], f"/usr/local/cuda-{self.new}/bin/nvcc"
        seen = self.ask(
            default="cd /dev/shm; . /etc/profile; " + _BUILDS.format("nvcc"),
            file="cat /usr/local/cuda/include/nccl.h",
            new=f"cd /dev/shm; {_BUILDS.format(nvcc)} && {_CUDNN.format(f'libcudnn.so.{major}')}",
            **{"its cuDNN": _CUDNN.format("/usr/local/cuda/lib64/libcudnn.so")},
        )
        return seen if seen["new"] == self.goal["new"] else seen | {"new": "not there"}

    def untidy(self):
        script = "find /usr/local -type d -name '.gpulab-*'; dpkg --audit; ls /var/lib/dpkg/updates"
        script += "; ls /etc/ld.so.conf.d/*.due"
        if self.new == "11.8":  # all its packages, and the pin that keeps its cuDNN
            script += "; (dpkg --status cuda-toolkit-11-8; cat /etc/apt/preferences.d/gpulab-cudnn8) 2>&1 > /dev/null"
        return self.host.run(script, check=False).stdout
