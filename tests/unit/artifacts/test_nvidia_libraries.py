"""The names and releases here are from the lists of files of NVIDIA's wheels."""

import pytest
from packaging.requirements import Requirement

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.nvidia_libraries import toolkit_has, wheel_for


@pytest.mark.parametrize(
    ("file", "cuda", "project", "has", "lacks"),
    [
        ("libnvJitLink.so.13", "13.0", "nvidia-nvjitlink", "13.0.39", "12.9.86"),
        ("libcufft.so.11", "12.8", "nvidia-cufft-cu12", "11.4.1.4", "12.0.0.15"),
        ("libcufile.so.0", "12.8", "nvidia-cufile-cu12", "1.14.1.1", "0.1"),
        ("libcufile.so.0", "13.0", "nvidia-cufile", "1.15.0.42", "0.1"),
        ("libnvToolsExt.so.1", "12.8", "nvidia-nvtx-cu12", "12.8.90", "12.9.19"),
        ("cupti64_2025.2.1.dll", "12.9", "nvidia-cuda-cupti-cu12", "12.9.79", "13.0.48"),
        ("nvrtc64_120_0.dll", "12.9", "nvidia-cuda-nvrtc-cu12", "12.9.86", "13.0.48"),
    ],
)
def test_the_wheel_for_a_file_has_it(file, cuda, project, has, lacks):
    wheel = Requirement(wheel_for(file, cuda))
    assert (wheel.name, has in wheel.specifier, lacks in wheel.specifier) == (project, True, False)


@pytest.mark.parametrize(
    ("cuda", "has", "lacks"),
    [
        ("11.8", "libnvjpeg.so.11", "libnvjpeg.so.12"),
        ("12.9", "libnvjpeg.so.12", "libnvToolsExt.so.1"),
        ("12.8", "libnvToolsExt.so.1", "libcusparse.so.11"),
        ("12.8", "cusparse64_12.dll", "cusparse64_11.dll"),
        ("13.0", "cusparse64_12.dll", "cusparse64_11.dll"),
        ("13.0", "nvrtc64_130_0.dll", "nvrtc64_120_0.dll"),
    ],
)
def test_a_toolkit_has_only_its_own_files(cuda, has, lacks):
    os = "windows" if has.endswith(".dll") else "linux"
    assert [toolkit_has(cuda, file, _facts.load(), os) for file in (has, lacks)] == [True, False]
