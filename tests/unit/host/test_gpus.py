"""Reading which GPUs a verification may use."""

import os
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.environment import gpus

EXCLUSIVE = "<compute_mode>Exclusive_Process</compute_mode>"
PROCESS = "<process_info><pid>{}</pid><type>{}</type><process_name>{}</process_name></process_info>"
SERVER, CLIENT = PROCESS.format(70, "C", "nvidia-cuda-mps-server"), PROCESS.format(4411, "M+C", "python")


def log(state="", uuid="GPU-0"):
    return f"<nvidia_smi_log><gpu><uuid>{uuid}</uuid>{state}</gpu></nvidia_smi_log>"


@pytest.mark.skipif("GPULAB_REFERENCE_DATA" not in os.environ, reason="needs the reference data")
def test_real_output():
    folder = Path(os.environ["GPULAB_REFERENCE_DATA"], "captures")
    listing = (folder / "nvidia-smi-list/590-h100-mig.txt").read_text()
    found = {}
    for path in folder.rglob("*.xml"):
        details = path.read_text()
        [gpu] = gpus.read(details, "")
        # The list of MIG devices was captured on another machine.
        [gpu] = gpus.read(details, listing.replace("GPU-00000000-0000-0000-0000-000000000000", gpu.id))
        found[path.stem] = gpu.busy or gpu.device[:3]
    assert found.pop("rtx-3080-v13") == "only 660 of its 10240 MiB are free"
    assert len(found) >= 7 and found == {name: "MIG" if "a100" in name else "GPU" for name in found}


def test_an_idle_mps_server_is_the_way_to_its_gpu():
    [gpu] = gpus.read(log(f"{EXCLUSIVE}<processes>{SERVER}</processes>"), "")
    assert (gpu.busy, gpu.shared) == ("", True)


@pytest.mark.parametrize("mode", ["", EXCLUSIVE])
def test_a_gpu_with_mps_clients_is_left_alone(mode):
    [gpu] = gpus.read(log(f"{mode}<processes>{SERVER}{CLIENT}</processes>"), "")
    assert gpu.busy == "process 4411 has it through MPS"


def test_a_gpu_without_a_uuid_is_left_to_the_framework():
    assert gpus.read(log(uuid="N/A"), "") == []


def test_lines_around_the_xml_do_not_hide_the_gpus():
    warning = "WARNING: infoROM is corrupted at gpu 0000:B3:00.0\n"
    assert [gpu.id for gpu in gpus.read(f'{warning}<?xml version="1.0" ?>\n{log()}\n{warning}', "")] == ["GPU-0"]


def test_nvidia_smi_is_found_where_old_windows_drivers_put_it(tmp_path, monkeypatch):
    program = tmp_path / "NVIDIA Corporation/NVSMI/nvidia-smi"
    program.parent.mkdir(parents=True)
    program.write_text(f"#!/bin/sh\necho '{log()}'")
    program.chmod(0o755)
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path), "ProgramFiles": str(tmp_path)})
    assert [gpu.id for gpu in gpus.find()] == ["GPU-0"]
