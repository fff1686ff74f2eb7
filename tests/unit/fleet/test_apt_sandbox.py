"""The copy of a host's apt, with this machine's real apt and a signed archive on loopback."""

import shutil
from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.packages import apt_sources
from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import apt_state
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.bundle.contents import Collector, collect
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo.host import Package
from ansible_collections.gpulab.stack.plugins.plugin_utils._systems.debian.system import Debian
from ansible_collections.gpulab.stack.plugins.plugin_utils._systems.packages import Change, NoSandbox, Repository
from tests.archive import Deb, drivers, publish
from tests.archive.site import key
from tests.driver.rig import NEW, OLD
from tests.unit.hostinfo.machines import Machine

pytestmark = pytest.mark.skipif(not (shutil.which("apt-get") and shutil.which("gpg")), reason="needs apt and gpg")
HAS = "Package: had\nStatus: install ok installed\nArchitecture: amd64\nVersion: 1\n"


def state(url, **more):
    return {
        "format": 1,
        "architectures": ["amd64"],
        "default_release": "",
        "https": True,
        "sources": [["/etc/apt/sources.list", url, "noble", ["main"], ""]],
        "preferences": {},
        "status": apt_state._packed(HAS),
        "extended_states": apt_state._packed(""),
        "kernels": {},
    } | more


def gathered(site, given):
    collector = Collector(site.wish().config, site.say, site.run_dir)
    with Debian(None).package_sandbox(lambda: given, collector) as sandbox:
        sandbox.download(sandbox.resolve(Change("it", ("tool",))))
    names = (file.partition("/")[2] for file in collector.contents.files)
    return sorted(name for name in names if name.endswith(".deb")), sandbox.unread_sources


def test_it_takes_what_the_host_lacks_by_its_pins_and_only_over_http(site):
    debs = [Deb("tool", "1", "had, bash"), Deb("had", "2"), Deb("bash", "1"), Deb("bash", "2")]
    publish(site.folder / "www/ubuntu", debs, key("ubuntu"), origin="Ubuntu", suite="noble")
    pin = "Package: bash\nPin: version 1\nPin-Priority: 900\n"
    given = state(f"{site.server.url}/ubuntu", preferences={"/etc/apt/preferences.d/../../../../../pin": pin})
    given["sources"].append(["/etc/apt/sources.list", f"file:{site.folder}/www/ubuntu", "noble", ["main"], ""])
    assert gathered(site, given) == (["bash_1_amd64.deb", "tool_1_amd64.deb"], [f"file:{site.folder}/www/ubuntu"])
    assert not list(site.folder.rglob("pin"))


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        ({"status": "AAAA"}, "is damaged"),
        ({"default_release": 'a"; Dir "/'}, "is damaged"),
        ({"architectures": []}, "is damaged"),
        ({"format": 2}, "A newer gpulab"),
    ],
)
def test_a_record_that_cannot_be_used(site, damage, said):
    with pytest.raises(GpulabError, match=said):
        gathered(site, state("", sources=[], **damage))


def test_it_tells_sizes_without_a_download_and_can_go_on_from_a_change(site):
    debs = [Deb("tool", "1", "bash"), Deb("other", "1", "bash"), Deb("bash", "1")]
    publish(site.folder / "www/ubuntu", debs, key("ubuntu"), origin="Ubuntu", suite="noble")
    collector = Collector(site.wish().config, site.say, site.run_dir)
    with Debian(None).package_sandbox(lambda: state(f"{site.server.url}/ubuntu"), collector) as sandbox:
        first = sandbox.resolve(Change("it", ("tool",)))
        sizes = sandbox.sizes(first)
        assert len(sizes) == 2
        assert sizes == {url: (site.folder / f"www{url.removeprefix(site.server.url)}").stat().st_size for url in sizes}
        sandbox.pretend(first)
        assert [move.name for move in sandbox.resolve(Change("it", ("other",))).actions] == ["other"]
    assert not [file for file in collector.contents.files if file.endswith(".deb")]


def test_an_apt_without_https_also_gets_the_packages_for_that(site, tmp_path):
    debs = [Deb("tool", "1"), Deb("apt-transport-https", "1"), Deb("ca-certificates", "1")]
    publish(site.folder / "www/ubuntu", debs, key("ubuntu"), origin="Ubuntu", suite="noble")
    (tmp_path / "key.gpg").write_bytes(key("ubuntu").binary)
    collector = Collector(site.wish().config, site.say, site.run_dir)
    with Debian(None).package_sandbox(lambda: state(f"{site.server.url}/ubuntu", https=False), collector) as sandbox:
        sandbox.add(Repository("secure", site.server.url.replace("http:", "https:"), (str(tmp_path / "key.gpg"),)))
        sandbox.drop("secure")
        urls = sandbox.sizes(sandbox.resolve(Change("it", ("tool",))))
    assert {url.rpartition("/")[2].partition("_")[0] for url in urls} == {deb.name for deb in debs}


def test_a_repository_in_a_deb_is_on_offer_until_the_step_ends(site, tmp_path):
    publish(site.folder / "www/ubuntu", [Deb("bash", "1")], key("ubuntu"), origin="Ubuntu", suite="noble")
    publish(tmp_path / "local", [Deb("cuda-toolkit-8-0", "1", "bash")], key("local"), origin="NVIDIA")
    files = {f"/var/repo/{path.name}": path.read_bytes() for path in (tmp_path / "local").iterdir()}
    (tmp_path / "repo.deb").write_bytes(
        Deb("repo", "1", "", files | {"/var/repo/a.pub": key("local").armoured}).build()
    )
    collector = Collector(site.wish().config, site.say, site.run_dir)
    with Debian(None).package_sandbox(lambda: state(f"{site.server.url}/ubuntu"), collector) as sandbox:
        sandbox.add_local("local", collector.add(tmp_path / "repo.deb"), "cuda-toolkit-8-0")
        sizes = sandbox.sizes(sandbox.resolve(Change("it", ("cuda-toolkit-8-0",))))
        assert [url.rpartition("/")[2] for url in sizes] == ["bash_1_amd64.deb"]
        sandbox.close()
        assert sandbox.offers("cuda-*") == []


def test_without_a_record_it_says_so_only_when_it_is_asked_something(site):
    with Debian(None).package_sandbox(lambda: None, Collector(site.wish().config, site.say, site.run_dir)) as sandbox:
        sandbox.close()
        assert sandbox.unread_sources == []
        with pytest.raises(NoSandbox, match="no record"):
            sandbox.offers("tool")


def test_sources_are_recorded_with_an_inline_key_and_without_a_password(monkeypatch):
    ppa = "Types: deb\nURIs: https://me:secret@ppa.invalid/\nSuites: noble\nComponents: main\nArchitectures: amd64\n"
    ppa += "Signed-By:\n -----BEGIN PGP PUBLIC KEY BLOCK-----\n .\n mQINB\n -----END PGP PUBLIC KEY BLOCK-----\n"
    monkeypatch.setattr(apt_sources, "seen", lambda: {"ppa.sources": ppa})
    assert apt_state.collect()["sources"] == [["ppa.sources", "https://ppa.invalid/", "noble", ["main"], "amd64"]]


@pytest.mark.slow
@pytest.mark.network
def test_the_way_back_is_worked_out_from_the_packages_that_the_change_leaves(site):
    """A server that leaves the desktop's family of packages does not return to it."""
    old = drivers.family(OLD, "1", "-535")
    debs = [*old, *drivers.family(OLD, "1", "-535-server"), *drivers.family(NEW, "1", "-580-server")]
    publish(site.folder / "www/ubuntu", debs, key("ubuntu"), origin="Ubuntu", suite="noble")
    had = [
        deb for deb in old if deb.name in ("nvidia-dkms-535", "nvidia-kernel-source-535", "nvidia-kernel-common-535")
    ]
    had += [Deb("dkms", "3"), Deb("kmod", "1")]
    host = Machine().host()
    host = replace(host, desktop=False, packages=tuple(Package(deb.name, deb.version) for deb in had))
    host = replace(host, driver=replace(host.driver, version=OLD, origin="packages", flavor="proprietary"))
    status = "\n".join(f"{deb.control}Status: install ok installed\n" for deb in had)
    kernels = {host.kernel: {"headers": True, "compiler": None, "initramfs": 0}}
    given = state(f"{site.server.url}/ubuntu", status=apt_state._packed(status), kernels=kernels)
    given["sources"][0][3] = ["main", "restricted", "multiverse"]
    collector = Collector(site.wish(driver=580).config, site.say, site.run_dir)
    assert collect("h", host, lambda: given, site.config, site.facts, site.lock_store, collector) == []
    names = {file.partition("/")[2].partition("_")[0] for file in collector.contents.files}
    assert {name for name in names if "dkms-5" in name and "no-dkms" not in name} == {
        "nvidia-dkms-580-server",
        "nvidia-dkms-535-server",
    }
