"""A server's driver and toolkits: the release's bundle, saved audit, records and journals."""

import json
import re
import shutil
import zipfile
from urllib.parse import urlsplit

import pytest

from tests.archive.site import KEYRING, Site
from tests.driver.rig import NEW, OLD, OLD_DRIVER, Rig
from tests.fleet.rig import cut_off, gpulab, statuses
from tests.hosts import Lab
from tests.released.sandbox import SERVER, SERVER_FILES, STORED, Sandbox, narrowed, put_tools, unpack, without_prose

pytestmark = pytest.mark.root

BUNDLE = STORED / "server.bundle"


def manifest(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return json.loads(archive.read("gpulab-bundle.json"))


def downloads(bundle):
    with zipfile.ZipFile(bundle) as archive:
        listed = manifest(bundle)["downloads"]
        return {url: archive.read(f"files/{file.partition('/')[0]}") for url, file in listed.items()}


def test_a_saved_audit_gives_the_same_row_and_a_bundle_with_the_same_downloads(tmp_path):
    """This reads the audit's variables, its packages, and its apt sources with their keys."""
    unpack("server", tmp_path)
    released, site = downloads(BUNDLE), urlsplit((tmp_path / "url").read_text())
    for url, data in released.items():
        path = tmp_path / "www" / ("" if urlsplit(url).netloc == site.netloc else "nvidia") / urlsplit(url).path[1:]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    with Sandbox(tmp_path) as box, box.mirror(site.geturl()):
        row = box.gpulab("audit", "--from", "/srv/server.audit")["hosts"]["server"]
        report = box.gpulab("bundle", "--from", "/srv/server.audit", "-o", "/srv/new.bundle")
    released_row = json.loads((STORED / "server.json").read_text())["server"]
    assert (narrowed(without_prose(row), released_row), report["findings"]) == (released_row, [])
    assert downloads(tmp_path / "new.bundle").items() >= released.items()
    # A run finds the lock of a toolkit's compiler by the same hash under which a new bundle files it.
    assert manifest(tmp_path / "new.bundle")["requests"].keys() >= manifest(BUNDLE)["requests"].keys()


@pytest.mark.slow
@pytest.mark.network
def test_a_bundle_applies_offline_and_the_releases_records_and_journals_then_serve(tmp_path):
    unpack("server", tmp_path)
    with Lab({"server": SERVER}) as lab:
        site = Site(lab)
        site.install("server", *OLD_DRIVER)
        rig, host = Rig(lab, site, None), lab["server"]
        put_tools(host)
        host.put(tmp_path / "keyring.gpg", KEYRING)
        host.run(["sed", "-i", f"s|{lab.url}|{(tmp_path / 'url').read_text()}|", "/etc/apt/sources.list.d/ubuntu.list"])
        shutil.copytree(tmp_path / "inventory", lab.inventory.parent, dirs_exist_ok=True)
        options = ("-i", lab.inventory.parent, "--bundle", BUNDLE, "-e", f"gpulab_cache={tmp_path}/cache")

        def state():
            return rig.loaded(), host.run("readlink -f /usr/local/cuda").stdout.strip()

        with cut_off(lab) as inside:
            assert statuses(gpulab("apply", *options, program=inside)) == {"server": "changed"}
        assert state() == (NEW, "/usr/local/cuda-10.0")
        assert "CUDNN_MAJOR      7" in host.run("cat /usr/local/cuda/include/cudnn.h").stdout

        # The host keeps its packages. All that gpulab wrote gives way to what the release wrote for the same state.
        host.put(tmp_path / "host.tar", "/tmp/host.tar")
        host.run(f"cd / && rm -rf {SERVER_FILES} && tar -xpf /tmp/host.tar && ldconfig")
        with cut_off(lab) as inside:
            plan = gpulab("apply", *options, "--check", program=inside)["hosts"]["server"]
            assert not plan["disruptive"] and not re.search(r"CUDA|cuDNN", " ".join(plan["steps"])), plan["steps"]
            gpulab("rollback", *options, program=inside)
        assert state() == (OLD, "/usr/local/cuda-11.2")
