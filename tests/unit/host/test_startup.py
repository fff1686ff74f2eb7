"""What the start-up hook gives to a framework: its libraries, XLA's folder and MindSpore's CUDA_HOME."""

import json
import subprocess
import sys
import venv

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.environment import startup
from tests.wheel_builder import shared_object

SHOW = "import json, os; print(json.dumps([dict(os.environ), open('/proc/self/maps').read()]))"


@pytest.fixture
def root(tmp_path):
    venv.create(tmp_path / "my env", symlinks=True)
    for name in ("tensorflow", "jax", "mindspore", "cupy"):
        put(site(tmp_path / "my env") / name / "__init__.py", SHOW.encode())
    put(site(tmp_path / "my env") / "base.pth", b"import sys; sys.base_prefix = sys.prefix")  # as in conda's Python
    return tmp_path / "my env"


def site(root):
    return root / "lib/python{}.{}/site-packages".format(*sys.version_info)


def put(path, content=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def library(path, soname=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    return put(path, shared_object(path.parent, soname=soname or path.name))


def toolkit(home):
    put(home / "bin/ptxas")
    put(home / "nvvm/libdevice/libdevice.10.bc")
    return home


def seen(root, module, **variables):
    """The process environment and the mapped files, as the module finds them."""
    return json.loads(subprocess.check_output([root / "bin/python", "-c", f"import {module}"], env=variables))


@pytest.mark.parametrize("module", ["tensorflow", "jax"])
def test_xla_is_pointed_at_a_separate_toolkit(root, tmp_path, module):
    home = toolkit(tmp_path / "cuda-12.2")
    startup.write(str(root), {"module": module, "library_dirs": [f"{tmp_path}/cudnn/lib64", f"{home}/lib64"]})
    variables, _ = seen(root, module, PATH="/other/cuda/bin", XLA_FLAGS="--xla_dump_to=/x")
    assert variables["XLA_FLAGS"] == f"--xla_dump_to=/x --xla_gpu_cuda_data_dir={home}"
    assert variables["PATH"] == f"{home}/bin:/other/cuda/bin"


def test_the_wheel_with_ptxas_goes_before_condas_libdevice(root):
    put(root / "lib/libdevice.10.bc")
    home = toolkit(site(root) / "nvidia/cuda_nvcc")
    startup.write(str(root), {"module": "tensorflow"})
    variables, _ = seen(root, "tensorflow")
    assert variables["XLA_FLAGS"] == f'--xla_gpu_cuda_data_dir="{home}"'
    assert variables["TF_USE_NVLINK_FOR_PARALLEL_COMPILATION"] == "0"
    own = "--xla_gpu_cuda_data_dir=/mine"
    assert seen(root, "tensorflow", XLA_FLAGS=own)[0]["XLA_FLAGS"] == own


def test_mindspore_is_told_the_environments_cuda_whatever_the_user_has(root, tmp_path):
    library(root / "lib/libcudart.so.11.6.55", "libcudart.so.11.0")
    (root / "lib/libcudart.so.11.0").symlink_to("libcudart.so.11.6.55")
    startup.write(
        str(root), {"module": "mindspore", "libraries": ["libcudart.so.11.0"], "programs": {"mindspore": ["nvcc"]}}
    )
    nvcc = seen(root, "mindspore", CUDA_HOME="/usr/local/cuda-13.0")[0]["CUDA_HOME"] + "/bin/nvcc"
    assert "Cuda compilation tools, release 11.6," in subprocess.check_output([nvcc, "--version"], text=True)

    refused = subprocess.run([nvcc, "a.cu"], env={"PATH": nvcc.removesuffix("/nvcc")}, capture_output=True, text=True)
    assert refused.returncode == 127 and 'gpulab_cuda: ["11.6"]' in refused.stderr
    put(tmp_path / "real one/nvcc", b'#!/bin/sh\necho "compiled $1"').chmod(0o755)
    assert subprocess.check_output([nvcc, "a.cu"], env={"PATH": f"{tmp_path}/real one"}) == b"compiled a.cu\n"


def test_a_further_package_gets_its_libraries_only_when_it_is_imported(root):
    cublas = library(site(root) / "nvidia/cublas/lib/libcublas.so.12")
    startup.write(str(root), {"module": "jax", "packages": {"cupy": ["libcublas.so.12"]}})
    assert str(cublas) in seen(root, "cupy")[1]
    assert str(cublas) not in seen(root, "jax")[1]


def test_cudnn_8_comes_with_the_part_that_it_cannot_open_itself(root):
    folder = site(root) / "nvidia/cudnn/lib"
    library(folder / "libcudnn.so.8")
    part = library(folder / "libcudnn_cnn_infer.so.8")
    startup.write(str(root), {"module": "tensorflow", "libraries": ["libcudnn.so.8"]})
    assert str(part) in seen(root, "tensorflow")[1]


@pytest.mark.parametrize(("release", "helped"), [("2.0.0+cu118", True), ("2.0.1+cu118", False)])
def test_the_one_pytorch_that_does_not_open_that_part_gets_it_too(root, release, helped):
    put(site(root) / "torch/__init__.py", SHOW.encode())
    put(site(root) / f"torch-{release}.dist-info/RECORD")
    part = library(site(root) / "torch/lib/libcudnn_cnn_infer.so.8")
    startup.write(str(root), {"module": "torch"})
    assert (str(part) in seen(root, "torch")[1]) == helped
