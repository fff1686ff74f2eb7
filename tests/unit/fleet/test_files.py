"""Bundles, hosts that download for themselves, and the controller's cache."""

import hashlib
import json
import os
import zipfile
from datetime import date
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import CondaPackage, Lock
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.prune import prune_cache
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError, InputError
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine import size
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.executor import converge
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.bundle import archive, contents
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.host_downloads import gather_on_host
from gpulab.cli import main
from tests.nvidia.contents import old_toolkit
from tests.unit.plan.lab import RTX_3090, host


def channel(site, url=None):
    """A lock of two packages that the site serves."""
    (site.folder / "www/noarch").mkdir()
    packages = []
    for name in ("one", "two"):
        data, file = name.encode() * 1000, f"{name}-1-0.conda"
        (site.folder / "www/noarch" / file).write_bytes(data)
        packages.append(CondaPackage(name, "1", "0", "noarch", file, hashlib.sha256(data).hexdigest(), "0" * 32, 3000))
    site.wish(mirrors={"conda-forge": url or site.server.url})
    site.artifacts = Artifacts(site.config.cache, site.config.mirrors, site.say)
    return Lock("work", {}, date.today(), "linux-64", "2.17", None, tuple(packages))


def offline(site, path, name="me"):
    return archive.BundleArtifacts(archive.Bundle(path), site.folder / "empty", Mirrors(), site.say, name)


@pytest.fixture
def packed(site):
    lock = channel(site, site.server.url.replace("//", "//me:secret@"))
    collector = contents.Collector(site.config, site.say, site.run_dir)
    collector.gather(lock)
    collector.download(site.server.url.replace("//", "//me:secret@") + "/noarch/one-1-0.conda", None)
    archive.pack(site.folder / "bundle", [collector.share])
    return site.folder / "bundle", lock


def rewrite(path, change):
    with zipfile.ZipFile(path) as old:
        members = {name: change(name, old.read(name)) for name in old.namelist()}
    with zipfile.ZipFile(path, "w") as new:
        for name, data in members.items():
            new.writestr(name, data)


def test_a_bundle_serves_its_locks_and_nothing_else_and_has_no_password(site, packed):
    path, lock = packed
    artifacts, asked = offline(site, path), len(site.server.requests)
    assert [file.path.read_bytes()[:3] for file in artifacts.gather(lock)] == [b"one", b"two"]
    assert len(list(archive.Bundle(path).unpack_locks(site.run_dir).glob("work.*.lock.txt"))) == 1
    with pytest.raises(GpulabError, match="has no http"):
        artifacts.download(f"{site.server.url}/noarch/two-1-0.conda", None)
    with pytest.raises(GpulabError, match="does not have the checksum"):
        artifacts.download(f"{site.server.url}/noarch/one-1-0.conda", "md5:" + "0" * 32)
    assert len(site.server.requests) == asked
    assert b"secret" not in path.read_bytes()


def test_a_changed_file_is_found_before_the_run_and_in_it(site, packed):
    path, lock = packed
    rewrite(path, lambda name, data: data.replace(b"twotwo", b"twoTWO"))
    for use in (archive.Bundle(path).check, lambda: offline(site, path).gather(lock)):
        with pytest.raises(InputError, match=r"two-1-0\.conda has the wrong checksum"):
            use()
    assert not list((site.folder / "empty").rglob("two-*"))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"format": 2', '"format": 3', "has format 3"),
        ('"format": 2', '"format": 1', "which no release of gpulab writes"),
        ("/one-1-0.conda", "/../../one", "not a file's name"),
        ("name: work", "name: ../work", "a name that no environment"),
        ('"packages"', '"parcels"', "damaged"),
    ],
)
def test_a_manifest_that_cannot_be_used(packed, old, new, said):
    rewrite(packed[0], lambda name, data: data.replace(old.encode(), new.encode()))
    with pytest.raises(InputError, match=said):
        archive.Bundle(packed[0])


def test_files_that_are_not_the_locks_and_a_bundle_cut_short(site, packed):
    path, lock = packed

    def swapped(name, data):
        manifest = json.loads(data) if name == archive.MANIFEST else None
        return json.dumps(manifest | {"packages": {lock.id: manifest["packages"][lock.id][::-1]}}) if manifest else data

    rewrite(path, swapped)
    with pytest.raises(InputError, match="not those of its lock"):
        offline(site, path).gather(lock)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        archive.Bundle(path)


def test_a_vendors_toolkit_installs_from_a_bundle(site):
    site.nvidia.runfile("9.0.176", old_toolkit("9.0.176"))
    collector = contents.Collector(site.wish(cuda=["9.0"]).config, site.say, site.run_dir)
    assert contents.collect("me", site.probe(), dict, site.config, site.facts, site.lock_store, collector) == []
    assert not site.prefix.exists()
    archive.pack(site.folder / "bundle", [collector.share])
    site.artifacts, asked = offline(site, site.folder / "bundle"), len(site.server.requests)
    assert not converge(site, "cuda_toolkit").failures
    assert ((site.root / "cuda/bin/nvcc").exists(), len(site.server.requests)) == (True, asked)


def test_a_host_whose_packages_are_not_known_is_left_to_its_own_sources(site):
    collector = contents.Collector(site.wish(driver=580).config, site.say, site.run_dir)
    [gap] = contents.collect("old", host(RTX_3090), dict, site.config, site.facts, site.lock_store, collector)
    assert 'lacks the apt packages for "install driver 580.x"' in gap.message
    (site.folder / "www/InRelease").write_text("another host's")
    collector.download(f"{site.server.url}/InRelease", None, fresh=True)
    archive.pack(site.folder / "bundle", [collector.share])
    served = [offline(site, site.folder / "bundle", name).package_indexes for name in ("old", "other")]
    assert list(map(bool, served)) == [False, True]


def test_all_hosts_of_a_bundle_get_one_index_though_the_archive_moves_on(site):
    site.wish()
    texts = []
    for text in ("monday", "tuesday"):
        (site.folder / "www/InRelease").write_text(text)
        collector = contents.Collector(site.config, site.say, site.run_dir)
        texts.append(collector.download(f"{site.server.url}/InRelease", None, fresh=True).path.read_text())
    assert texts == ["monday", "monday"]


def fetched(site, lock):
    files = gather_on_host(
        site,
        site.artifacts.gatherer(lock, {}, Path()),
        site.artifacts.cache,
        lock,
        str(site.folder / "store"),
        False,
        1,
    )
    on_host = sorted(path.name[:3] for path in site.folder.glob("store/*/*.conda"))
    return on_host, [file.name[:3] for file in files if file.path.exists()]


def test_a_host_downloads_for_itself_and_resumes(site):
    site.server.break_after["one-1-0.conda"] = 500
    assert fetched(site, channel(site)) == (["one", "two"], [])


def test_what_a_host_gets_wrong_comes_from_the_controller(site):
    lock = channel(site)
    site.artifacts.gather(lock)
    (site.folder / "www/noarch/two-1-0.conda").write_bytes(bytes(3000))
    assert fetched(site, lock)[0] == ["one"]


def test_a_mirrors_password_never_goes_to_a_host(site):
    assert fetched(site, channel(site, site.server.url.replace("//", "//me:secret@"))) == ([], ["one", "two"])


def test_the_cache_keeps_what_is_locked_or_new(site):
    lock, files = channel(site), {}
    (site.folder / "work.00000000.lock.txt").write_text(lock.dumps())
    for name in ("old", "new"):
        (site.folder / name).write_text(name)
        files[name] = site.artifacts.add(site.folder / name)
    locked = site.artifacts.gather(lock)
    for file in (*locked, files["old"]):
        os.utime(file.path.parent, (0, 0))
    assert (
        prune_cache(site.artifacts, [site.folder], check=True)
        == prune_cache(site.artifacts, [site.folder], check=False)
        == (1, 3)
    )
    assert [file.path.exists() for file in (*locked, *files.values())] == [True, True, False, True]


def test_a_bundle_from_an_audit_that_has_no_record_of_apt(site, capsys, monkeypatch):
    kept = Path(__file__).parent / "format-1"
    monkeypatch.setenv("XDG_CACHE_HOME", str(site.folder))
    assert main(["bundle", "--from", str(kept / "lab.audit"), "-o", str(site.folder / "new"), "--json"]) == 0
    assert "lacks the apt packages" in capsys.readouterr().out


def test_a_plan_knows_an_installers_size_without_downloading_it(site):
    site.nvidia.runfile("9.0.176", old_toolkit("9.0.176"))
    [runfile] = (path for path in (site.folder / "www").rglob("*") if path.is_file() and "9.0.176" in path.name)
    site.apt_state = dict
    plan = site.wish(cuda=["9.0"]).plan(site.probe())
    assert size.measure(site, "kind", plan)[0] == runfile.stat().st_size
    assert not list((site.folder / "cache").rglob(runfile.name))
    runfile.unlink()
    assert size.measure(site.wish(cuda=["9.0"]), "kind", plan)[1][0] == "install CUDA 9.0 from its runfile"
