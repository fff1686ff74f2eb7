"""What the commands do to a file that is there already."""

import os
import stat
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_files import save
from gpulab.cli import main
from tests.fleet.rig import ENVIRONMENT, GPULAB

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's owners and ACLs")
SAVED = Path(__file__).parents[1] / "fleet/format-1/lab.audit"
NOBODY = 65534
COMMANDS = {
    "page.html": ["audit", "--from", str(SAVED), "--html"],
    "table.csv": ["audit", "--from", str(SAVED), "--csv"],
    "matrix.html": ["matrix", "-o"],
    "lab.bundle": ["bundle", "--from", str(SAVED), "-o"],
}
each_command = pytest.mark.parametrize("name", COMMANDS)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


def write(name, path):
    return main([*COMMANDS[name], str(path)])


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@each_command
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path, name):
    (path := tmp_path / name).touch(0o600)
    (link := tmp_path / f"link-{name}").symlink_to(path)
    for _ in range(2):
        assert write(name, link) != 2
        assert (mode(path), link.is_symlink(), path.stat().st_size > 0) == (0o600, True, True)
    assert not list(tmp_path.glob("*.bak"))


@each_command
def test_an_unrelated_file_is_refused_also_through_a_link(tmp_path, name, capsys):
    (path := tmp_path / "thesis.tex").write_text("mine")
    (tmp_path / name).symlink_to(path)
    assert (write(name, path), write(name, tmp_path / name), path.read_text()) == (2, 2, "mine")
    assert "that gpulab wrote" in capsys.readouterr().err


@each_command
def test_what_another_program_wrote_under_such_a_name_is_kept(tmp_path, name, capsys):
    (path := tmp_path / name).touch(0o640)
    for text, kept in (("first", f"{name}.bak"), ("second", f"{name}.1.bak")):
        path.write_text(text)
        assert write(name, path) != 2
        assert ((tmp_path / kept).read_text(), mode(tmp_path / kept), mode(path)) == (text, 0o640, 0o640)
        assert kept in "".join("".join(capsys.readouterr()).split())


def test_a_new_file_and_a_new_lock_follow_the_umask(tmp_path):
    before = os.umask(0o077)
    try:
        write("page.html", tmp_path / "page.html")
        save(tmp_path / "a.lock.txt", "text")
    finally:
        os.umask(before)
    assert (mode(tmp_path / "page.html"), mode(tmp_path / "a.lock.txt")) == (0o600, 0o600)


def test_a_second_name_of_the_file_gets_the_new_text(tmp_path):
    (tmp_path / "table.csv").touch()
    os.link(tmp_path / "table.csv", tmp_path / "published")
    write("table.csv", tmp_path / "table.csv")
    assert (tmp_path / "published").read_text().startswith("lab,host")


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_the_owner_and_the_acl_stay_and_another_users_files_are_refused(tmp_path):
    (path := tmp_path / "table.csv").touch(0o600)
    os.chown(path, NOBODY, NOBODY)
    # Version 2, then tag, rights and id: the owner, user 7, the group, the mask, and others.
    entries = ((1, 6, -1), (2, 4, 7), (4, 0, -1), (16, 4, -1), (32, 0, -1))
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)
    os.setxattr(path, "system.posix_acl_access", acl)
    write("table.csv", path)
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_size > 0) == (NOBODY, NOBODY, True)
    assert os.getxattr(path, "system.posix_acl_access") == acl

    path.write_text("a colleague's results")
    assert (write("table.csv", path), path.read_text()) == (2, "a colleague's results")
    tmp_path.chmod(0o1777)
    (link := tmp_path / "link.csv").symlink_to(tmp_path / "elsewhere")
    os.lchown(link, NOBODY, NOBODY)
    assert (write("table.csv", link), (tmp_path / "elsewhere").exists()) == (2, False)


@pytest.mark.parametrize(("option", "start"), [("--csv", "lab,host"), ("--save", '{"kind": "gpulab-audit"')])
def test_standard_output_that_is_a_log_is_added_to(tmp_path, option, start):
    (log := tmp_path / "log").write_text("earlier\n")
    source = ["--from", SAVED] if option == "--csv" else ["-egpulab_audit_paths=/none"]
    with log.open("a") as stream:
        command = [*GPULAB, "audit", *source, option, "/dev/stdout"]
        subprocess.run(command, stdout=stream, stdin=subprocess.DEVNULL, env=ENVIRONMENT, timeout=300, check=False)
    assert log.read_text().startswith(f"earlier\n{start}") and "1 host" in log.read_text()


def test_init_sees_a_folder_that_is_named_in_a_roundabout_way(tmp_path):
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/notes").write_text("mine")
    assert main(["init", "gpu01", "-o", f"{tmp_path}/missing/../lab"]) == 2
    assert os.listdir(tmp_path / "lab") == ["notes"]
