"""dnf's version locks, and what the controller fetches for a host's dnf."""

import hashlib
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.driver.driver_pins import locks_for
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.base import HostError
from ansible_collections.gpulab.stack.plugins.module_utils._host.packages import dnf_locks, dnf_sources
from ansible_collections.gpulab.stack.plugins.module_utils._host.packages.apt_names import matches
from ansible_collections.gpulab.stack.plugins.module_utils._host.packages.rpm_names import KERNELS, name_of
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._facts import load
from ansible_collections.gpulab.stack.plugins.plugin_utils._systems.enterprise import relay
from ansible_collections.gpulab.stack.plugins.plugin_utils._systems.repositories import driver_patterns
from tests.hosts import serve

THEIRS = "# Added lock on Monday\nslurm-0:24.05.4-1.el9.*\n"
PRIMARY = b"the packages"
INDEX = """<repomd xmlns="http://linux.duke.edu/metadata/repo">
<data type="primary"><checksum type="sha256">{}</checksum><location href="{}"/></data>
<data type="other"><checksum type="sha256">00</checksum><location href="repodata/other.xml.gz"/></data></repomd>"""


@pytest.fixture
def locks(tmp_path, monkeypatch):
    listed = tmp_path / "versionlock.list"
    listed.write_text(THEIRS)
    (tmp_path / "versionlock.conf").write_text(f"[main]\nenabled = 1\nlocklist = {listed}\n")
    monkeypatch.setattr(dnf_locks, "_SETTINGS", str(tmp_path / "versionlock.conf"))
    monkeypatch.setattr(dnf_locks, "OWN", str(tmp_path / "gpulab-{}.locks"))
    return listed


def test_only_gpulabs_own_locks_are_replaced_and_removed(locks):
    own = dnf_locks.OWN.format("driver")
    dnf_locks.write(own, ["nvidia-driver-3:570.211.01-*.*", "slurm-0:24.05.4-1.el9.*"])
    dnf_locks.write(own, ["nvidia-driver-3:580.95.05-*.*"])
    assert locks.read_text() == THEIRS + "nvidia-driver-3:580.95.05-*.*\n"
    assert dnf_locks.held(["slurm", "nvidia-driver"]) == ["slurm"]
    dnf_locks.remove(own)
    assert (locks.read_text(), dnf_locks.own_lists()) == (THEIRS, [])


def test_the_locks_cover_all_that_is_numbered_after_the_driver():
    installed = {
        "nvidia-driver-libs": "3:580.95.05-1.el9",
        "nvidia-driver-libs:i686": "3:580.95.05-1.el9",
        "nvidia-settings": "3:580.95.05-1.el9",
        "nvidia-fabricmanager": "580.95.05-1",
        "nvidia-container-toolkit": "1.20.0-1",
        "kernel-core-5.14.0-570.el9.x86_64": "5.14.0-570.el9",
    }
    assert locks_for(installed, list(driver_patterns(load()))) == [
        "nvidia-driver-libs-3:580.95.05-*.*",
        "nvidia-fabricmanager-0:580.95.05-*.*",
        "nvidia-settings-3:580.95.05-*.*",
    ]


def test_the_locks_cover_rpm_fusions_driver_whose_packages_need_the_tools_at_their_version():
    names = ["akmod-nvidia", "nvidia-modprobe", "xorg-x11-drv-nvidia", "xorg-x11-drv-nvidia-cuda"]
    installed = dict.fromkeys(names, "3:580.95.05-1.el9") | {"nvidia-gpu-firmware": "20250314-1.el9"}
    assert list(map(dnf_locks.name_in, locks_for(installed, list(driver_patterns(load()))))) == names


def test_almas_build_is_locked_exactly_and_with_the_kernels_that_it_fits():
    installed = dict.fromkeys(["kmod-nvidia-open", "nvidia-driver"], "3:580.95.05-2.el9")
    lines = locks_for(installed, [], ["5.14.0-570.el9.aarch64+64k"])
    assert lines[:2] == ["nvidia-driver-3:580.95.05-*.*", "kmod-nvidia-open-3:580.95.05-2.el9.*"]
    assert "kernel-64k-core-0:5.14.0-570.el9.*" in lines


@pytest.mark.parametrize("variant", ["kernel", "kernel-64k"])
def test_a_kernel_is_told_from_its_headers(variant):
    def is_kernel(part):
        return matches(name_of(variant + part, "5.14.0-570.el9", "aarch64"), KERNELS)

    assert all(map(is_kernel, ["", "-core", "-modules", "-modules-core"]))
    assert not any(map(is_kernel, ["-devel", "-devel-matched", "-headers"]))


@pytest.fixture
def fetch(tmp_path):
    (tmp_path / "www/os/repodata").mkdir(parents=True)
    (tmp_path / "www/os/repodata/primary.xml.gz").write_bytes(PRIMARY)
    with serve(tmp_path / "www") as server:
        mirrors = read_config({"gpulab_mirrors": {"epel": server.url}}, Path("/lab")).mirrors

        def fetch(index, listing=None):
            (tmp_path / "www/os/repodata/repomd.xml").write_text(index)
            (tmp_path / "www/list").write_text((listing or "").format(url=server.url))
            urls, artifacts = [] if listing else [f"{server.url}/os/"], Artifacts(tmp_path / "cache", mirrors, print)
            failed = {"id": "os", "error": "", "urls": urls, "mirrors": f"{server.url}/list?arch=x86_64"}
            return relay.fetch_metadata(artifacts, failed)[1]

        yield fetch


@pytest.mark.parametrize(
    "listing",
    [None, "# Rocky\n{url}/os/\n", '<resources><url protocol="http">{url}/os/repodata/repomd.xml</url></resources>'],
    ids=["baseurl", "mirrorlist", "metalink"],
)
def test_the_metadata_that_dnf_loads_is_fetched(fetch, listing):
    files = fetch(INDEX.format(hashlib.sha256(PRIMARY).hexdigest(), "repodata/primary.xml.gz"), listing)
    assert list(files) == ["repodata/repomd.xml", "repodata/primary.xml.gz"]
    assert files["repodata/primary.xml.gz"].path.read_bytes() == PRIMARY


@pytest.mark.parametrize(
    ("index", "why"),
    [
        ("<settings/>", "is not a repository for dnf"),
        ("Please log in", "is not a repository for dnf"),
        (INDEX.format(hashlib.sha256(PRIMARY).hexdigest(), "../primary.xml.gz"), "cannot check the metadata"),
    ],
)
def test_what_is_no_repository_is_not_passed_on(fetch, index, why):
    with pytest.raises(GpulabError, match=why):
        fetch(index)


@pytest.mark.parametrize("text", ["", "<html>Please log in", "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nmQINB"])
def test_a_damaged_key_is_named_and_lists_no_repository(tmp_path, monkeypatch, text):
    (tmp_path / "store").mkdir()
    (key := tmp_path / "store/key").write_text(text)
    monkeypatch.setattr(dnf_sources.dnf, "ask", lambda *_, **__: {"answer": {}})
    with pytest.raises(HostError, match=r"signing key of http://mirror/cuda is a damaged file"):
        dnf_sources.add("cuda", ["http://mirror/cuda"], [str(key)], [], False, str(tmp_path))
    assert not list(tmp_path.rglob("gpulab-*"))
