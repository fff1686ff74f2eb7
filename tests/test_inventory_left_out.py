"""A file of hosts or of settings that Ansible leaves out stops the run, and is named."""

import subprocess
import sys
from pathlib import Path

import pytest
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader

from ansible_collections.gpulab.stack.plugins.action import _inventory
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from tests.fleet.rig import ENVIRONMENT, gpulab, said
from tests.test_inventory_forms import write

HOSTS = "my_lab:\n  hosts:\n    gpu01: {ansible_connection: local}\n    # gpu07:\n"
SETTINGS = "gpulab_scope: system\n"
BROKEN = "robotics:\n  hosts:\n    r1: {ansible_user: ada\n"
FAILS = "#!/bin/sh\necho the database is down >&2\nexit 1\n"
DYNAMIC = """#!/bin/sh\necho '{"cloud": ["c1"], "_meta": {"hostvars": {}}}'\n"""


def lab(folder, files):
    write(folder, {"hosts.yml": HOSTS} | files)
    for name in (name for name in files if name.endswith(".sh")):
        (folder / name).chmod(0o755)
    return folder


def examine(folder, files, *sources):
    lab(folder, files)
    return _inventory.examine(InventoryManager(DataLoader(), [str(folder / each) for each in sources or [""]]))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"robotics.yml": BROKEN}, "line 4"),
        ({"sub/robotics": "[robotics\nr1 user"}, "could not read"),
        ({"cloud.sh": FAILS}, "--list"),
        ({"cloud.sh": "#!/bin/sh\nfalse\n"}, "--list"),
        ({"cloud.py": FAILS}, "chmod"),
        ({"cloud.yml": "plugin: no.such.plugin"}, "could not read"),
        ({"robotics.yml.txt": "robotics: {hosts: {r1: }}"}, "Rename it to robotics.yml"),
        ({"robotics.yml": "robotics: {host: {r1: }}"}, "Did you mean `hosts`"),
        ({"robotics.yml": "robotics: [r1, r2]"}, "under `hosts:`"),
        ({"robotics.yml": "robotics: {hosts: {r1: }}\nrobotics: {hosts: {r2: }}"}, "twice"),
        ({"robotics.yml": "robotics: {hosts: {r1: }, gpulab_scope: user}"}, "under `vars:`"),
        ({"robotics.yml": "robotics: {hosts: {r1: , gpulab_scope: }}"}, "under `vars:`"),
        ({"group_var/my_lab.yml": SETTINGS}, "group_vars"),
        ({"group_vars/my-lab.yml": SETTINGS}, "Rename it to my_lab.yml"),
        ({"group_vars/my-lab.yml": SETTINGS, "group_vars/my_lab.yml": ""}, "Move its settings"),
        ({"group_vars/my-lab/main.yml": SETTINGS, "cloud.sh": DYNAMIC}, "Rename it to my_lab"),
        ({"group_vars/training.yml": SETTINGS}, "no group"),
        ({"group_vars/gpu01.yml": SETTINGS}, "host_vars"),
        ({"host_vars/gpu1.yml": SETTINGS}, "Rename it to gpu01.yml"),
        ({"host_vars/gpu01.example.org.yml": SETTINGS}, "Rename it to gpu01.yml"),
        ({"host_vars/gup01.json": '{"gpulab_scope": "user"}'}, "Did you mean `gpu01`"),
        ({"robotics.yml": "robotics: r1"}, "under `hosts:`"),
        ({"robotics.yml": "- {name: r1, ansible_host: 10.0.0.1}"}, "could not read"),
        ({"group_vars/all.yaml": SETTINGS, "group_vars/all.yml": ""}, "reads only"),
        ({"group_vars/all.yml": SETTINGS, "group_vars/all/main.yml": ""}, "reads only"),
        ({"group_vars/all/main.YML": SETTINGS}, "ends in .yml"),
        ({"group_vars/all.conf": SETTINGS}, "ends in .yml"),
        ({"sub/group_vars/all.yml": SETTINGS}, "-i "),
    ],
)
def test_it_is_named(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        examine(tmp_path, files)
    assert str(tmp_path / next(iter(files)).removesuffix("/main.yml")) in refusal.value.message


def test_a_link_that_leads_nowhere(tmp_path):
    (tmp_path / "group_vars").mkdir()
    (tmp_path / "group_vars/all.yml").symlink_to("/none")
    with pytest.raises(InputError, match=r"all\.yml"):
        examine(tmp_path, {})


@pytest.mark.parametrize(
    ("files", "sources"),
    [
        ({"empty.yml": "---\n# later\n", "a.whl": b"PK\3\4\0\0\xff x", "audit.html": "<p>a b</p>", "a.md": "a b"}, ()),
        ({"group_vars/my_lab.yml": SETTINGS, "group_vars/my_lab.yml.bak": SETTINGS, "hosts.yml.txt": HOSTS}, ()),
        ({"group_vars/web.yml": "port: 80\n# gpulab_scope: user\n", "group_vars/all/notes.txt": SETTINGS}, ()),
        ({"host_vars/gpu07.yml": SETTINGS}, ()),
        ({"staging.ini": "[staging]\ns1\n", "group_vars/staging.yml": SETTINGS}, ("hosts.yml",)),
        ({"more.yml": "spare:\nall: {children: {my_lab: }}", "group_vars/spare/a/b.yml": SETTINGS}, ()),
        ({"more.yml": "a: &a {hosts: {x: }}\nb: {<<: *a}"}, ()),
        ({"README": "Ask Ada, please.", "Makefile": "all:\n\tgpulab apply -i .\n", "ada.pub": "ssh-rsa A a@b"}, ()),
        ({"site.yml": "- import_playbook: gpulab.stack.site", "requirements.yml": "collections: [a.b]"}, ()),
        ({"hooks/drain.yml": "- {name: Drain, ansible.builtin.command: drain}"}, ()),
        ({"audit.json": '{"verdict": "ok", "findings": [], "hosts": {"gpu01": {}}}'}, ()),
        ({"more.yml": "all: {children: {gpulab_nodes: }, hosts: {gpulab_01: {ansible_host: 10.0.0.1}}}"}, ()),
        ({"b.ini": "[b] # x\nn[01:04] # y\n", "host_vars/n03.yml": SETTINGS}, ("hosts.yml",)),
        ({"b.json": '{"b": {"hosts": {"b1": {}}}}', "group_vars/b.yml": SETTINGS}, ("hosts.yml",)),
        ({"b.ini": "gpu01.example.org\n", "host_vars/gpu01.example.org.yml": SETTINGS}, ("hosts.yml",)),
        ({"host_vars/127.0.0.1.yml": SETTINGS}, ()),
    ],
)
def test_what_is_left_out_on_purpose_passes(tmp_path, files, sources):
    assert examine(tmp_path, files, *sources) == []


@pytest.mark.parametrize("name", ["oldbox", "gpu02"])
def test_the_settings_of_a_retired_host_are_a_warning(tmp_path, name):
    [warning] = examine(tmp_path, {f"host_vars/{name}.yml": SETTINGS})
    assert f"{name}.yml" in warning


@pytest.mark.parametrize("folder", ["groupvars", "group-vars", "group_var"])
def test_a_misspelt_folder_beside_a_file_of_hosts(tmp_path, folder):
    with pytest.raises(InputError, match="group_vars") as refusal:
        examine(tmp_path, {f"{folder}/my_lab.yml": SETTINGS}, "hosts.yml")
    assert f"{folder}/my_lab.yml" in refusal.value.message


def test_the_hosts_of_a_dynamic_inventory_come_and_go(tmp_path):
    [warning] = examine(tmp_path, {"cloud.sh": DYNAMIC, "host_vars/c2.yml": SETTINGS})
    assert "c2.yml" in warning


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("audit", {"robotics.yml": BROKEN}),
        ("apply --check", {"group_vars/my-lab.yml": SETTINGS}),
        ("lock", {"cloud.sh": FAILS}),
        ("prune --check --limit cloud", {"cloud.sh": FAILS}),
        ("rollback --check", {"group_vars/all.yml": "gpulab_scope: [\n"}),
    ],
)
def test_a_command_stops(tmp_path, command, files):
    report = gpulab(*command.split(), "-i", lab(tmp_path, files), status=2)
    assert str(tmp_path / next(iter(files))) in said(report)


@pytest.mark.parametrize(
    ("playbook", "files", "cause"),
    [
        ("gpulab.stack.site", {"group_vars/training.yml": SETTINGS}, "training.yml is for no group"),
        ("gpulab.stack.site", {"hosts.yml": BROKEN}, "found no host"),
        (".play.yml", {"group_vars/my-lab.yml": SETTINGS}, "my-lab.yml is for no group"),
    ],
)
def test_a_playbook_stops(tmp_path, playbook, files, cause):
    play = "- {hosts: all, gather_facts: false, roles: [gpulab.stack.cudnn]}"
    lab(tmp_path, files | {".play.yml": play})
    command = [Path(sys.executable).with_name("ansible-playbook"), "-i", tmp_path, "--check", playbook]
    options = {"env": ENVIRONMENT, "cwd": tmp_path, "stdin": subprocess.DEVNULL}
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode and cause in done.stdout + done.stderr
