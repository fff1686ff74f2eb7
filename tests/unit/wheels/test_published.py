"""The reader on published wheels (about 600 MB)."""

import pypi_simple
import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._facts.wheels import read_wheel

pytestmark = [pytest.mark.network, pytest.mark.slow]

EARLY, LATER = "3.0 3.5 5.2", "3.5 3.7 5.2 6.0 6.1 7.0"
# File: libraries, CUDA, cuDNN, compiled code, PTX, glibc.
WHEELS = {
    "mindspore_gpu-1.0.1-cp37-cp37m-manylinux1_x86_64.whl": (
        "libcudart.so.10.1 libnvrtc.so.10.1 libcublas.so.10 libcurand.so.10 libcusolver.so.10 libcudnn.so.7"
        " libnccl.so.2 libmpi.so.40",
        *("10.1", "7", "3.0 3.5 3.7 5.0 5.2 5.3 6.0 6.1 7.0 7.5", "5.3 7.5", "2.27"),
    ),
    "tensorflow_gpu-1.0.1-cp36-cp36m-manylinux1_x86_64.whl": ("libcudart.so.8.0", "8.0", None, EARLY, EARLY, "2.17"),
    "tensorflow_gpu-1.1.0-cp36-cp36m-manylinux1_x86_64.whl": (
        "libcudart.so.8.0 libcublas.so.8.0 libcufft.so.8.0 libcurand.so.8.0 libcudnn.so.5",
        *("8.0", "5", EARLY, EARLY, "2.17"),
    ),
    "tensorflow_gpu-1.3.0-cp36-cp36m-win_amd64.whl": (
        "cublas64_80.dll cufft64_80.dll curand64_80.dll cusolver64_80.dll cudnn64_6.dll MSVCP140.dll",
        *("8.0", "6", EARLY, EARLY, None),
    ),
    "tensorflow_gpu-1.8.0-cp36-cp36m-win_amd64.whl": (
        "cudart64_90.dll cublas64_90.dll cufft64_90.dll curand64_90.dll cudnn64_7.dll MSVCP140.dll",
        *("9.0", "7", EARLY, EARLY, None),
    ),
    "tensorflow_gpu-1.8.0-cp36-cp36m-manylinux1_x86_64.whl": (
        "libcudart.so.9.0 libcublas.so.9.0 libcusolver.so.9.0 libcudnn.so.7 libnvinfer.so.4",
        *("9.0", "7", LATER, LATER, "2.17"),
    ),
}


@pytest.mark.parametrize("filename", WHEELS)
def test_published_wheel(tmp_path, filename):
    path = tmp_path / filename
    with pypi_simple.PyPISimple() as index:
        packages = index.get_project_page(filename.split("-")[0]).packages
        index.download_package(next(package for package in packages if package.filename == filename), path)
    needs = read_wheel(path)
    path.unlink()
    libraries, *rest = WHEELS[filename]
    assert set(libraries.split()) <= set(needs.libraries)
    assert [needs.cuda, needs.cudnn, " ".join(needs.sass), " ".join(needs.ptx), needs.glibc] == rest
