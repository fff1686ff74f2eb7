import csv
import json
import os
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo import parse_nvidia, parse_system

TABLE = """\
| NVIDIA-SMI 535.98       Driver Version: 536.23       CUDA Version: 12.2     |
|   0  NVIDIA GeForce RTX 4070      WDDM  | 00000000:0A:00.0  On |                  N/A |
|ERR!   35C    P8              9W / 200W |    512MiB / 12282MiB |      1%      Default |
|  0    1   0   0  |      6MiB /  4864MiB | 14      0 |  1   0    0    0    0 |
|    0   N/A  N/A      1234    C+G   C:\\Windows\\explorer.exe                 N/A      |
"""


@pytest.mark.parametrize(
    ("text", "driver", "max_cuda", "names"),
    [
        (TABLE, "536.23", "12.2", ["NVIDIA GeForce RTX 4070"]),
        (" ".join(TABLE.split(" ")).replace("  ", " "), "536.23", "12.2", ["NVIDIA GeForce RTX 4070"]),
        ("| NVIDIA-SMI 367.57     Driver Version: 367.57    |", "367.57", None, []),
        ("| NVIDIA-SMI 620.10  KMD Version: 620.10  CUDA UMD Version: 13.5 |", "620.10", "13.5", []),
        (
            "index, name, driver_version\n0, Tesla T4, 470.82.01\n1, [N/A], 470.82.01",
            "470.82.01",
            None,
            ["Tesla T4", None],
        ),
        ('"name";"driver_version"\n"Tesla T4";"470.82.01"', "470.82.01", None, ["Tesla T4"]),
        ("Tesla T4, 470.82.01, 15360 MiB\nTesla T4, 470.82.01, 15360 MiB", "470.82.01", None, ["Tesla T4"] * 2),
        ("name, age\nAda, 36", None, None, []),
    ],
)
def test_nvidia_smi(text, driver, max_cuda, names):
    report = parse_nvidia.nvidia_smi(text)
    assert (report.driver, report.max_cuda, [gpu.name for gpu in report.gpus]) == (driver, max_cuda, names)


@pytest.mark.parametrize(
    "text",
    [
        "Name                     DriverVersion\nIntel(R) UHD 630         27.20.100.9664\n"
        "NVIDIA GeForce GTX 1650  31.0.15.3623",
        "DriverVersion  Name\n20.19.15.4624  Intel(R) HD 530\n31.0.15.3623   NVIDIA GeForce GTX 1650",
        "Name                    DriverVersion\n----                    -------------\n"
        "NVIDIA GeForce GTX 1650 31.0.15.3623",
        "DriverVersion=20.19.15.4624\n\nName=Intel HD\n\n\n"
        "DriverVersion=31.0.15.3623\n\nName=NVIDIA GeForce GTX 1650\n",
        '[{\n  "Name": "NVIDIA GeForce GTX 1650",\n  "DriverVersion": "31.0.15.3623"\n}]',
        '[{"Name":"Intel HD","DriverVersion":"20.19.15.4624"},'
        '{"Name":"NVIDIA GeForce GTX 1650","DriverVersion":"31.0.15.3623"}]',
    ],
)
def test_windows_adapters(text):
    report = parse_nvidia.windows_adapters(text)
    assert (report.driver, [gpu.name for gpu in report.gpus]) == ("536.23", ["NVIDIA GeForce GTX 1650"])


def test_windows_drops_a_leading_zero():
    assert parse_nvidia.windows_driver("32.0.16.88") == "600.88"


def test_the_loaders_cache_without_32_bit_libraries():
    text = "\tlibcuda.so.1 (libc6,x86-64) => /lib/x86_64/libcuda.so.1\n\tlibcuda.so.1 (libc6) => /lib/i386/libcuda.so.1"
    assert parse_system.loader_cache(text) == {"libcuda.so.1": ["/lib/x86_64/libcuda.so.1"]}


def test_dkms_keeps_only_the_driver():
    text = "nvidia-fs/2.17.5, 6.8.0-1, x86_64: installed\nnvidia-current/535.261.03: added\nzfs/2.2.2: added"
    assert [(module.name, module.state) for module in parse_system.dkms_status(text)] == [("nvidia-current", "added")]


def captures(kind):
    if "GPULAB_REFERENCE_DATA" not in os.environ:
        pytest.skip("needs the reference data")
    folder = Path(os.environ["GPULAB_REFERENCE_DATA"], "captures")
    rows = [
        row for row in csv.DictReader((folder / "index.csv").read_text().splitlines()) if row["file"].startswith(kind)
    ]
    assert rows
    return [((folder / row["file"]).read_text(), json.loads(row["expect"])) for row in rows]


def test_captured_dkms():
    for text, expected in captures("dkms/"):
        found = [(module.version, module.kernel, module.state) for module in parse_system.dkms_status(text)]
        assert found == [(expected["driver"], kernel, expected["state"]) for kernel in expected["kernels"]]


def test_captured_dpkg():
    for text, expected in captures("dpkg/"):
        assert [package.name for package in parse_system.dpkg_list(text) if package.half_installed] == expected[
            "broken"
        ]


def test_captured_mokutil():
    for text, expected in captures("mokutil/"):
        state = (
            None
            if expected["secure_boot"] is None
            else (expected["secure_boot"], expected.get("shim_validation", True))
        )
        assert parse_system.secure_boot_state(text) == state


def test_captured_modules_and_compilers():
    for text, expected in captures("proc-driver-version/"):
        assert parse_nvidia.loaded_module(text) == (expected["driver"], expected["module"])
    for text, expected in captures("nvcc/"):
        assert parse_nvidia.nvcc_version(text) == expected["nvcc"]


def test_captured_ids_and_capabilities():
    for text, expected in captures("lspci/"):
        assert [gpu.pci_id for gpu in parse_nvidia.lspci(text)] == expected["pci_ids"]
    for kind, parse in (("nvidia-smi-csv/", parse_nvidia.nvidia_smi), ("devicequery/pass", parse_nvidia.device_query)):
        for text, expected in captures(kind):
            assert [gpu.capability for gpu in parse(text).gpus] == expected["compute_capability"]
