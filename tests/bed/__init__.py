"""The bed: a stand-in driver on which a real framework, with its real CUDA, finds a GPU and starts to train."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
NVIDIAS = re.compile(r"lib(cu(da|dnn|blas|fft|rand|solver|sparse|pti|file)|nv(?!idia)|nccl)[\w-]*\.so[\d.]*")


@dataclass(frozen=True)
class Trial:
    reached: tuple[str, ...]  # of driver, GPU, graph, training and XLA
    missing: tuple[str, ...]  # NVIDIA's libraries that the loader was asked for and did not find
    events: frozenset[str]
    output: str


class Bed:
    def __init__(self, folder, stub):
        """`stub` is NVIDIA's own stub of libcuda, which has the name of every call."""
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        names = re.findall(r" T (cu\w+)", subprocess.check_output(["nm", "-D", stub], text=True))
        (folder / "rest.c").write_text(
            "".join(f"__attribute__((weak)) int {name}() {{ return 0; }}\n" for name in names)
        )
        gcc = ["gcc", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-o"]
        sources = [HERE / "driver.c", folder / "rest.c"]
        subprocess.run([*gcc, folder / "libcuda.so.1", "-Wl,-soname,libcuda.so.1", *sources], check=True)
        subprocess.run([*gcc, folder / "runtime.so", HERE / "runtime.c"], check=True)
        (folder / "nvml").mkdir(exist_ok=True)
        subprocess.run([*gcc, folder / "nvml/libnvidia-ml.so.1", HERE / "nvml.c"], check=True)
        (folder / "libcuda.so").unlink(missing_ok=True)
        (folder / "libcuda.so").symlink_to("libcuda.so.1")

    def run(self, python, family, sm, **variables):
        """By the interpreter's path alone, as cron would start it."""
        with tempfile.TemporaryDirectory() as home:
            log = Path(home, "log")
            environment = {
                "HOME": home,
                "PATH": "/usr/bin:/bin",
                "LD_LIBRARY_PATH": str(self.folder),
            }
            environment |= {"LD_AUDIT": str(self.folder / "runtime.so"), "BED_LOG": str(log)}
            if family == "torch":  # its autograd counts on the runtime to have made the context
                environment["BED_ACTIVE"] = "1"
            else:  # PyTorch would want much more of NVML, and does without it
                environment["LD_LIBRARY_PATH"] += f":{self.folder}/nvml"
            # An auditor takes room that the frameworks' own thread-local data needs.
            environment |= {"GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=65536"}
            environment |= {"BED_SM": str(sm), "BED_CUDA": "13020", **variables}
            command = ["timeout", "600", python, HERE / "inside.py", family]
            done = subprocess.run(command, env=environment, cwd=home, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            lines = log.read_text().splitlines()

        def of(kind):
            return [line.partition(" ")[2] for line in lines if line.startswith(f"{kind} ")]

        # cuDNN tries several names for each of its parts.
        opened = {Path(path).name.split(".")[0] for path in of("opened")}
        missing = {name for path in of("asked") if (name := Path(path).name).split(".")[0] not in opened}
        output = done.stdout.decode(errors="replace") + f"\nexit status {done.returncode}"
        if "Adding visible gpu devices: 0" in output and not of("reached"):  # TensorFlow 1.13 comes no further
            lines.append("reached GPU")
        events = frozenset(of("driver") + of("runtime"))
        if family == "torch" and (of("reached") or of("driver")):
            lines.insert(0, "reached driver")
        return Trial(tuple(of("reached")), tuple(sorted(filter(NVIDIAS.fullmatch, missing))), events, output)
