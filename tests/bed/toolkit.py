"""A separate CUDA toolkit with cuDNN, laid out as NVIDIA's installer does it, from the files of NVIDIA's wheels."""

import json
import shutil
import subprocess
import sys

from uv import find_uv_bin

PARTS = "cublas,cudart,cufft,cupti,curand,cusolver,cusparse,nvcc,nvjitlink,nvrtc"


def assemble(home, cuda, cudnn):
    wheels, major = home.parent / "wheels", cuda.split(".")[0]
    parts = PARTS if major == "12" else f"{PARTS},nvvm"
    wanted = [f"cuda-toolkit[{parts}]=={cuda}.*", f"nvidia-cudnn-cu{major}=={cudnn}.*"]
    install = [find_uv_bin(), "pip", "install", "-q", "--no-cache", "--system-certs", "--python", sys.executable]
    subprocess.run([*install, "--target", wheels, *wanted], check=True)
    for part in (wheels / "nvidia").iterdir():
        for folder, place in (("lib", "lib64"), ("bin", "bin"), ("include", "include"), ("nvvm", "nvvm")):
            if (part / folder).is_dir():
                shutil.copytree(part / folder, home / place, copy_function=shutil.move, dirs_exist_ok=True)
    shutil.rmtree(wheels)
    (home / "version.json").write_text(json.dumps({"cuda": {"name": "CUDA SDK", "version": f"{cuda}.0"}}))
    if not (home / "bin/nvcc").exists():  # the wheels of CUDA 12 have none, and no framework here runs it
        (home / "bin/nvcc").write_text("#!/bin/sh\nexit 1\n")
        (home / "bin/nvcc").chmod(0o755)
