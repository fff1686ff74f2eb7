"""Giving nvcc a host compiler that it accepts, and proving the pair by compiling a kernel."""

import os
import re
import socket
import tempfile
from typing import Any, Dict, List, Optional

from ..lib.base import HostError, must, read_record, run, write_json, write_text
from .toolkit_folders import FORMAT, changing
from .toolkit_wrapper import REAL_NVCC, is_edited, unwrap, wrap

SYSTEM_GXX = "/usr/bin/g++"

KERNEL = """#include <cuda_runtime.h>
#include <cmath>
__global__ void scale(float *x, float a) { x[threadIdx.x] *= a; }
int main() {
    float *x = 0;
    if (cudaMalloc((void **)&x, sizeof(float)) != cudaSuccess) return 1;
    scale<<<1, 1>>>(x, 2.0f);
    return cudaDeviceSynchronize();
}
"""


def prove(state: str, home: str, release: str, gcc: str, gxx: str, binding: str) -> str:
    """Compile and link a kernel, remember that it worked, and return the binding that was used.

    `binding` says how nvcc comes to use the compiler: "system" (it is the default one), "wrap", "divert" (wrap a
    file of dpkg's) or "flag" (the toolkit is not gpulab's to change).
    """
    nvcc = os.path.join(home, "bin", "nvcc")
    if os.path.realpath(gxx) == os.path.realpath(SYSTEM_GXX):  # which may have come with the toolkit's packages
        gxx, binding = SYSTEM_GXX, "system"
    with changing(state), tempfile.TemporaryDirectory(prefix="gpulab-nvcc-") as work:
        check_release(nvcc, release)
        if binding in ("wrap", "divert"):
            wrap(home, gcc, gxx, binding == "divert")
        elif binding == "system" and os.access(home, os.W_OK) and not is_edited(home):
            unwrap(home)
        source, program = os.path.join(work, "kernel.cu"), os.path.join(work, "kernel")
        write_text(source, KERNEL)
        command = [nvcc, source, "-o", program] + (["-ccbin", gxx] if binding == "flag" else [])
        fix = "If the output names a file that the toolkit lacks, remove it (`state: absent`) and install it anew."
        env = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "TMPDIR": work}
        must(command, "compile a kernel with {} and {}".format(nvcc, gxx), fix, env=env, cwd=work, isolated=True)
        if not os.path.isfile(program):
            raise HostError(nvcc + " reported success, but made no program.", fix)
        proofs = _proofs(state)
        proofs[home] = {"gxx": gxx, "stamp": _stamp(home, gxx)}
        write_json(_record(state), {"format": FORMAT, "proofs": proofs})
    return binding


def proven_with(state: str, home: str) -> Optional[str]:
    """Return the g++ with which this nvcc has compiled a kernel, if neither has changed since."""
    proof = _proofs(state).get(home)
    return proof["gxx"] if proof and proof["stamp"] == _stamp(home, proof["gxx"]) else None


def _record(state: str) -> str:
    # By host, because hosts that share a prefix each have their own compiler.
    return os.path.join(state, "toolkit-proofs", socket.gethostname() + ".json")


def _proofs(state: str) -> Dict[str, Any]:
    """Return the recorded proofs. A record in another format counts as none: the kernel is compiled again."""
    return dict(read_record(_record(state), FORMAT).get("proofs", {}))


def _stamp(home: str, gxx: str) -> List[Optional[str]]:
    paths = [os.path.join(home, "bin", name) for name in ("nvcc", REAL_NVCC)] + [gxx]
    return ["{0.st_size} {0.st_mtime:.0f}".format(os.stat(path)) if os.path.exists(path) else None for path in paths]


def check_release(nvcc: str, release: str, name: str = "") -> None:
    ran = run([nvcc, "--version"], timeout=60)
    found = re.search(r"release (\d+\.\d+)", ran.out)
    if not found:
        fix = "Check that it is for this processor, and that its file system allows programs."
        raise HostError("The nvcc of {} does not start.".format(name or nvcc), fix, output=ran.out + ran.err)
    if found.group(1) != release:
        message = "{} is CUDA {}, not {}.".format(name or nvcc, found.group(1), release)
        raise HostError(message, "Give the installer of CUDA {}, or change `version`.".format(release), "cuda-mismatch")
