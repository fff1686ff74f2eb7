"""Inventories as people write them give the wishes of a clean file, or a message that names the cause."""

import subprocess
import sys
from pathlib import Path

import pytest
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.vars.manager import VariableManager

from ansible_collections.gpulab.stack.plugins.action._base import _plain
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.inventory.files import refuse_misread
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from tests.fleet.rig import ENVIRONMENT, GPULAB

MARK = "\N{ZERO WIDTH NO-BREAK SPACE}"
VARIABLES = """\
gpulab_scope: system
gpulab_driver: "535"
gpulab_reboot: true
gpulab_cuda: ["12.4"]
gpulab_environments:
  - {name: train, framework: torch, python: "3.10", packages: [torchvision], as_of: 2024-12-01}
"""
YAML = "all:\n  hosts: {gpu1: }\n  vars:\n" + "".join(f"    {line}\n" for line in VARIABLES.splitlines())
INI = """\
[lab]
gpu1 gpulab_driver=535 gpulab_reboot=yes
[lab:vars]
gpulab_scope=system
gpulab_cuda=12.4
gpulab_environments=[{name: train, framework: torch, python: 3.10, packages: [torchvision], as_of: 2024-12-01}]
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return str(folder)


def config(folder, files):
    source = write(folder, files)
    refuse_misread([source])
    loader = DataLoader()
    inventory = InventoryManager(loader, [source])
    variables = VariableManager(loader, inventory).get_vars(host=inventory.get_host("gpu1"))
    ours = {name: _plain(value) for name, value in variables.items() if name.lower().startswith("gpulab_")}
    return read_config(ours, Path("/lab"))


@pytest.mark.parametrize(
    "files",
    [
        {"hosts.ini": INI},
        {"hosts.ini": ("# a remark\n" * 50 + INI).replace("\n", "\r\n")},
        {"hosts.ini": INI.replace(", ", ",\N{NO-BREAK SPACE}")},
        {"hosts.yml": MARK + YAML.replace("\n", "\r\n")},
        {"hosts": MARK + YAML},
        {"hosts": "gpu1", "group_vars/all.yml": MARK + VARIABLES.replace("\n", "\r\n")},
        {"hosts.yml": YAML.replace("gpulab_", "GPULAB_").replace("system", "System").replace("name:", "Name:")},
        {"hosts.yml": YAML.replace('"', "")},
        {"hosts.yml": INI},
        {"hosts": "gpu1", "group_vars/all/main.yml": VARIABLES, "group_vars/all/notes.txt": "gpulab_scope=user"},
        {"hosts": "gpu1", "group_vars/all.yml": VARIABLES, "group_vars/all.yml.txt": VARIABLES, "hosts.txt": "x"},
        {"hosts.yml": YAML, "group_vars/all.yml.bak": VARIABLES, "group_vars/ALL.yml": "theirs: 1"},
        {"hosts.yml": YAML, "group_vars/elsewhere.yml": VARIABLES.encode("utf-16")},
        {"hosts": "[lab]\n[Lab]\ngpu1", "group_vars/Lab.yml": VARIABLES},
        {"hosts.yml": YAML.replace("[", "").replace("]", "").replace("- {", "  {")},
        {"hosts.yml": YAML.replace("true", '"Yes"').replace("2024-12-01", "2024/12/01")},
    ],
)
def test_the_same_wishes(tmp_path, files):
    clean = config(tmp_path / "clean", {"hosts.yml": YAML})
    assert (clean.scope, clean.environments[0].python) == ("system", "3.10")
    assert config(tmp_path / "other", files) == clean


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"hosts.ini": MARK + INI}, "byte-order mark"),
        ({"hosts": MARK + "gpu1\n"}, "byte-order mark"),
        ({"hosts.yml": YAML.encode("utf-16")}, "UTF-16"),
        ({"hosts.yml": f"```yaml\n{YAML}```\n"}, "code fence"),
        ({"hosts.YML": YAML}, "Rename it to hosts.yml"),
        ({"hosts.yml.txt": YAML}, "Rename it to hosts.yml"),
        ({"hosts.yml": YAML.replace("  ", "\t"), "more": "gpu1"}, "Line 2 of .* tab"),
        ({"hosts.yml": YAML.replace(": system", ":\xa0system")}, "Line 4 of .* no-break space"),
        ({"hosts": "[lab]\ngpu1\ngpulab_scope=system\n"}, r"(?s)Line 3 of .* under \[lab:vars\]"),
        *(
            ({"hosts": "[lab]\ngpu1", name: VARIABLES}, rf"(?s)skips .*Rename it to \S*/{right}\b")
            for name, right in {
                "group_vars/lab.YML": "group_vars/lab.yml",
                "group_vars/lab.yml.txt": "group_vars/lab.yml",
                "group_vars/lab.ini": "group_vars/lab.yml",
                "group_vars/All.yml": "group_vars/all.yml",
                "group_vars/Lab/main.yml": "group_vars/lab",
                "Group_Vars/lab.yml": "group_vars/lab.yml",
                "host_vars/GPU1.yml": "host_vars/gpu1.yml",
            }.items()
        ),
        *(
            ({"hosts": "gpu1", "group_vars/all.yml": text}, cause)
            for text, cause in {
                VARIABLES.encode("utf-16"): "all.yml is in UTF-16",
                f"# f\xfcr alle\n{VARIABLES}".encode("cp1252"): "all.yml is not in UTF-8",
                VARIABLES.replace("  - ", "\xa0\xa0- "): "Line 6 of .* no-break space",
                "gpulab_scope=system\n": "Write `gpulab_scope: VALUE`",
                "gpulab_scope:system\n": "Write `gpulab_scope: VALUE`",
            }.items()
        ),
        ({"hosts.ini": INI.replace("=system", "=system  # for all")}, "a comment needs a line of its own"),
        ({"hosts.yml": YAML.replace('"535"', "550.120")}, "may have lost a zero"),
        ({"hosts.yml": YAML.replace("[torchvision]", '"torchvision, timm"')}, "Write a list"),
    ],
)
def test_a_message_names_the_cause(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        config(tmp_path, files)


@pytest.mark.parametrize(
    "command", [(Path(sys.executable).with_name("ansible-playbook"), "gpulab.stack.site"), (*GPULAB, "audit")]
)
def test_a_run_stops_before_any_host(tmp_path, command):
    source = write(tmp_path, {"hosts.ini": MARK + "[lab]\nlocalhost ansible_connection=local\n"})
    options = {"env": ENVIRONMENT, "cwd": "/", "stdin": subprocess.DEVNULL}
    done = subprocess.run([*command, "-i", source], capture_output=True, text=True, check=False, **options)
    assert done.returncode and "byte-order mark" in done.stdout + done.stderr and "Traceback" not in done.stderr
