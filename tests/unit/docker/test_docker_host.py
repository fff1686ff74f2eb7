"""daemon.json, the nvidia-docker command, the guard against reloads, and reading CDI. No daemon is asked."""

import json
import os
import subprocess

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.container import docker, docker_settings
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import reloads
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.base import HostError
from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import probe_containers

NVIDIA = {"path": "nvidia-container-runtime"}


@pytest.mark.parametrize("data", [None, b"", b" \n", b"\xef\xbb\xbf{}", b'{"runtimes": null}'])
def test_settings_that_say_nothing(data):
    assert json.loads(docker_settings.with_runtime(data, "f")) == {"runtimes": {"nvidia": NVIDIA}}


def test_every_other_setting_stays_in_its_order():
    mine = {"z": "\u4e2d", "runtimes": {"kata": {"path": "k"}}, "default-runtime": "kata", "a": [2**70, None, 0.1]}
    merged = json.loads(docker_settings.with_runtime(json.dumps(mine, ensure_ascii=False).encode(), "f"))
    assert list(merged) == list(mine)
    assert merged == mine | {"runtimes": {"kata": {"path": "k"}, "nvidia": NVIDIA}}


def test_someones_own_nvidia_runtime_is_not_touched():
    mine = b'{ "runtimes":{"nvidia":{"path":"/opt/own"}} }'
    assert docker_settings.with_runtime(mine, "f") == mine


@pytest.mark.parametrize(
    "data",
    [b'{"a": 1,}', b"// note\n{}", b"{} {}", b"[]", b'{"runtimes": []}', b'{"a": 1, "a": 2}', b'{"a": NaN}', b"\xff"],
)
def test_what_could_not_be_written_back_is_refused(data):
    with pytest.raises(HostError, match=r"^daemon\.json "):
        docker_settings.with_runtime(data, "daemon.json")


def test_the_files_mode_and_a_link_to_it_stay(tmp_path):
    real, link = tmp_path / "real", tmp_path / "daemon.json"
    real.touch(0o600)
    link.symlink_to(real)
    docker_settings.replace(str(link), b"{}")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"{}", 0o600)


@pytest.mark.parametrize(("runtimes", "refused"), [("nvidia runc", False), ("kata runc", True)])
def test_runtimes_among_the_daemons_flags_keep_them_out_of_the_file(tmp_path, monkeypatch, runtimes, refused):
    path = tmp_path / "daemon.json"
    monkeypatch.setattr(docker, "_command_line", lambda: f"dockerd\0--config-file={path}\0--add-runtime\0x=y\0")
    monkeypatch.setattr(docker, "must", lambda *_, **__: f" Runtimes: {runtimes}\n")
    monkeypatch.setattr(docker, "run", None)
    if refused:
        with pytest.raises(HostError, match="from flags"):
            docker.configure()
    else:
        docker.configure()
    assert not path.exists()


@pytest.mark.parametrize(
    ("given", "gpus", "passed"),
    [
        (["run", "image", "run", "a b", ""], "", ["run", "--runtime=nvidia", "image", "run", "a b", ""]),
        (
            ["container", "create"],
            "0 1",
            ["container", "create", "--runtime=nvidia", "-e", "NVIDIA_VISIBLE_DEVICES=0,1"],
        ),
        (["exec", "job", "npm", "run"], "0", ["exec", "job", "npm", "run"]),
        (["secret", "create", "s"], "", ["secret", "create", "s"]),
        (["volume", "create", "v"], "", ["volume", "create", "v"]),
    ],
)
def test_the_nvidia_docker_command(tmp_path, given, gpus, passed):
    echo = tmp_path / "echo"
    echo.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    echo.chmod(0o755)
    env = os.environ | {"NV_DOCKER": str(echo), "NV_GPU": gpus}
    said = subprocess.check_output(["sh", "-c", docker.WRAPPER_TEXT, "nvidia-docker", *given], env=env, text=True)
    assert said.splitlines() == passed


def test_the_probe_names_the_files_that_a_specification_has_lost(tmp_path, monkeypatch):
    mounts = [{"hostPath": "/bin/sh"}, {"hostPath": f"{tmp_path}/libcuda.so.535.54.03"}]
    spec = {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "containerEdits": {"mounts": mounts}}
    (tmp_path / "a.json").write_text(json.dumps(spec))
    (tmp_path / "b.yaml").write_text("cdiVersion: 0.7.0\nkind: nvidia.com/gpu\nmounts:\n- hostPath: /bin/sh\n")
    (tmp_path / "c.yaml").write_text("cdiVersion: 0.7.0\nkind: amd.com/gpu\n")
    monkeypatch.setattr(probe_containers, "_SPECIFICATIONS", (f"{tmp_path}/*",))
    found = [(each["version"], each["gone"]) for each in probe_containers.collect("")["cdi"]]
    assert found == [("0.5.0", [mounts[1]["hostPath"]]), ("0.7.0", [])]


@pytest.mark.parametrize(
    ("cgroup", "gpu", "held"),
    [
        ("/user.slice/session-4.scope", True, False),
        (f"/system.slice/docker-{'3f' * 32}.scope", False, False),
        (f"/docker/{'3f' * 32}", True, False),  # not systemd's to close
        (f"/system.slice/docker-{'3f' * 32}.scope", True, True),
        (f"/machine.slice/libpod-{'3f' * 32}.scope/container", True, True),
    ],
)
def test_systemd_is_reloaded_unless_a_container_would_lose_its_gpu(tmp_path, cgroup, gpu, held):
    guard = reloads.SYSTEMCTL.replace("/proc/", f"{tmp_path}/proc/")
    files = {"guard/systemctl": guard, "real/systemctl": '#!/bin/sh\necho "$@"', "proc/7/cgroup": f"0::{cgroup}\n"}
    for name, text in (files | ({"proc/7/root/dev/nvidiactl": ""} if gpu else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    env = {"PATH": f"{tmp_path}/guard:{tmp_path}/real:/usr/bin:/bin"}
    script = "set -e; systemctl --system daemon-reload; systemctl enable a; systemctl start a"
    passed = ["--no-reload enable a"] if held else ["--system daemon-reload", "enable a"]
    assert subprocess.check_output(["sh", "-c", script], env=env, text=True).splitlines() == [*passed, "start a"]
