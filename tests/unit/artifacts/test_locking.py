"""The real solvers, on a loopback channel and index of tiny packages."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import LockRequest
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.web import Web
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError, InputError
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules.model import Stack
from tests.unit.artifacts.server import Server, metadata, sha256, wheel

STACK = Stack("torch==1.0", "3.9", None, None, None, "torch", "1.0", "gpu", "A test.", ("torch==1.0",))
VENDOR = replace(
    STACK,
    framework="torch==1.0+cu118",
    requirements=("torch==1.0+cu118",),
    source="index",
    location="https://download.pytorch.org/whl/cu118",
    companions=("torchvision", "torchaudio"),
)
CONDA = replace(STACK, requirements=(), conda_specs=("pytorch-cpu",), companions=("torchvision",), device="cpu")
both_resolvers = pytest.mark.parametrize("python", ["3.9", "2.7"])


@pytest.fixture(autouse=True)
def packages(server):
    server.conda("zlib", "1.0", ["__glibc >=2.17"])
    server.conda("zlib", "2.0", ["__glibc >=2.28"])
    for version in ("2.7.15", "3.9.1"):
        server.conda("python", version)
    for tool in ("pip", "setuptools", "wheel"):
        server.conda(tool, "50.0", provides=tool)
    server.pypi("torch", "1.0", ["numpy", "setuptools", "colorama; sys_platform == 'win32'"])
    server.pypi("colorama", "1.0")
    server.pypi("numpy", "1.0")
    server.pypi("numpy", "2.0", day="2024-01-01")


def ask(stack=STACK, *requirements, **more):
    return LockRequest("train", stack=stack, requirements=requirements, **{"glibc": "2.35", **more})


def versions(packages):
    return {package.name: package.version for package in packages}


def conflict(artifacts, request):
    with pytest.raises(GpulabError) as refusal:
        artifacts.lock(request)
    [finding] = refusal.value.findings
    assert finding.code == "package-conflict"
    return finding.message


@both_resolvers
def test_a_lock_and_a_warm_cache_need_no_network(server, supply, python):
    lock = supply().lock(ask(python=python))
    assert versions(lock.pip) == {"torch": "1.0", "numpy": "2.0"}
    assert lock.conda[0].name == "python"
    files = supply("another cache").gather(lock)
    assert [sha256(file.path.read_bytes()) for file in files] == [package.sha256 for package in lock.packages]
    server.requests.clear()
    assert supply("another cache").gather(lock) == files
    assert not server.requests


def test_like_hosts_read_each_page_of_the_index_once(server, supply):
    lock = supply().lock(ask())
    server.requests.clear()
    with ThreadPoolExecutor(10) as hosts:
        assert len(set(map(tuple, hosts.map(lambda _: supply("cold").gather(lock), range(10))))) == 1
    asked = [path for _, path, _ in server.requests]
    assert "/simple/numpy/" in asked and len(asked) == len(set(asked))


@both_resolvers
def test_markers_are_the_targets(supply, python):
    lock = supply().lock(ask(python=python, platform="win-64", glibc=None))
    assert ("colorama" in versions(lock.pip), lock.glibc) == (True, None)


@pytest.mark.parametrize(("glibc", "version", "needed"), [("2.23", "1.0", "2.17"), ("2.39", "2.0", "2.28")])
def test_both_kinds_fit_the_targets_glibc(server, supply, glibc, version, needed):
    server.pypi("fast", "1.0", tag="cp39-cp39-manylinux2014_x86_64")
    server.pypi("fast", "2.0", tag="cp39-cp39-manylinux_2_28_x86_64")
    for request in (ask(STACK, "fast", glibc=glibc), ask(None, conda_specs=("zlib",), glibc=glibc)):
        lock = supply().lock(request)
        found = versions(lock.packages)
        assert (found.get("fast") or found["zlib"], lock.glibc) == (version, needed)


@both_resolvers
def test_adding_a_package_upgrades_nothing_else(server, supply, python):
    first = supply().lock(ask(python=python, conda_specs=("zlib",)))
    server.pypi("numpy", "3.0")
    server.conda("zlib", "3.0")
    request = ask(STACK, "colorama", python=python, conda_specs=("zlib",))
    assert versions(supply("b").lock(request, first).packages) == versions(first.packages) | {"colorama": "1.0"}
    assert versions(supply("b").lock(request).packages).items() >= {("numpy", "3.0"), ("zlib", "3.0")}
    moved = supply("b").lock(replace(request, requirements=("numpy>2.0",)), first)
    assert versions(moved.packages) == versions(first.packages) | {"numpy": "3.0"}


@both_resolvers
@pytest.mark.parametrize("limit", [{"cutoff": date(2020, 1, 1)}, {"constraints": ("numpy<2",)}], ids=str)
def test_old_releases_get_old_dependencies(supply, python, limit):
    lock = supply().lock(ask(replace(STACK, **limit), python=python))
    assert (versions(lock.pip)["numpy"], lock.notes) == ("1.0", ())


@both_resolvers
def test_an_exact_pin_of_the_stack_may_be_younger_than_the_cutoff(server, supply, python):
    server.pypi("nvcc", "1.0", day="2025-01-01")
    stack = replace(STACK, requirements=("torch==1.0", "nvcc==1.0"), cutoff=date(2021, 1, 1))
    lock = supply().lock(ask(stack, python=python))
    assert (versions(lock.pip), lock.notes) == ({"torch": "1.0", "nvcc": "1.0", "numpy": "1.0"}, ())


def test_setuptools_is_of_its_day_too(server, supply):
    for version, day in (("50.0", "2020-01-01"), ("82.0", "2026-01-01")):
        server.pypi("setuptools", version, day=day)
        server.conda("setuptools", version, provides="setuptools")
    for limit, version in (
        ({}, "82.0"),
        ({"cutoff": date(2021, 1, 1)}, "50.0"),
        ({"constraints": ("setuptools<60",)}, "50.0"),
    ):
        assert versions(supply().lock(ask(replace(STACK, **limit))).conda)["setuptools"] == version


@both_resolvers
@pytest.mark.parametrize(
    ("needs", "numpy", "note"), [("numpy", "1.0", "need: young 1.0."), ("numpy>=2", "2.0", "numpy 2.0")]
)
def test_a_package_younger_than_the_cutoff(server, supply, python, needs, numpy, note):
    server.pypi("young", "1.0", [needs], day="2025-01-01")
    lock = supply().lock(ask(replace(STACK, cutoff=date(2021, 1, 1)), "young", python=python))
    assert versions(lock.pip) == {"torch": "1.0", "young": "1.0", "numpy": numpy}
    assert note in lock.notes[0]


@both_resolvers
def test_a_mirror_without_dates_or_sizes(server, supply, python):
    server.pypi("old", "1.0", ["proto"], day=None)
    for version in ("3.0", "4.0"):
        server.pypi("proto", version, day=None)
    stack = replace(STACK, requirements=("old",), cutoff=date(2021, 1, 1), constraints=("proto<4",))
    lock = supply().lock(ask(stack, python=python))
    assert versions(lock.pip) == {"old": "1.0", "proto": "3.0"}
    assert "no upload dates" in lock.notes[0]
    assert [file.size for file in supply().gather(lock)] == [package.size for package in lock.packages]


@both_resolvers
def test_a_refusal_names_what_collides(server, supply, python):
    server.pypi("picky", "1.0", ["torch>=2"])
    message = conflict(supply(), ask(STACK, "picky", python=python))
    assert all(part in message for part in ("picky", "torch>=2", "torch==1.0"))
    assert "misspelt" in conflict(supply(), ask(STACK, "misspelt", python=python)).partition("\n")[2]


def test_a_conda_refusal_names_the_glibc(supply):
    assert "__glibc >=2.28" in conflict(supply(), ask(None, conda_specs=("zlib 2.*",), glibc="2.23"))


@both_resolvers
def test_extras_of_a_requirement(server, supply, python):
    server.pypi("jax", "1.0", ["numpy<2; extra == 'cuda'", "colorama; extra == 'other'"])
    assert versions(supply().lock(ask(STACK, "jax[cuda]", python=python)).pip) == {
        "torch": "1.0",
        "jax": "1.0",
        "numpy": "1.0",
    }


@both_resolvers
@pytest.mark.parametrize("layout", ["index", "folder", "links"])
def test_only_the_framework_and_companions_come_from_the_vendor(server, supply, python, layout):
    def offer(name, *details):
        page = {"index": f"/whl/cu118/{name}/", "folder": "/whl/cu118/", "links": "/whl/stable.html"}[layout]
        server.link(page, name, *details, hashed=layout == "index")

    offer("torch", "1.0+cu118", ["numpy"])
    offer("torchvision", "0.5+cu118", ["torch==1.0"])
    offer("torchvision", "0.5+rocm", ["torch==1.0"])
    offer("torchvision", "0.6+cu118", ["torch==2.0"])
    offer("numpy", "9.0")
    server.pypi("torchvision", "0.5.1", ["torch"])
    server.pypi("timm", "1.0", ["torchvision"])
    stack = replace(VENDOR, cutoff=date(2021, 1, 1))
    if layout == "links":
        stack = replace(stack, source="links", location="https://download.pytorch.org/whl/stable.html")
    lock = supply().lock(ask(stack, "timm", python=python))
    assert {package.name: (package.version, package.source) for package in lock.pip} == {
        "torch": ("1.0+cu118", "vendor"),
        "torchvision": ("0.5+cu118", "vendor"),
        "numpy": ("1.0", "pypi"),
        "timm": ("1.0", "pypi"),
    }
    assert not lock.notes
    assert [file.name for file in supply("cold").gather(lock)] == [package.file for package in lock.packages]


def test_a_vendor_mirror_without_the_framework(supply):
    with pytest.raises(GpulabError, match="lists no file of torch"):
        supply().lock(ask(VENDOR))


def test_mirrors_and_credentials_stay_out_of_the_lock(server, supply, said, tmp_path):
    server.login = "ann:s3cr@t"
    url = server.url.replace("://", "://ann:s3cr%40t@")
    server.link("/whl/cu118/torch/", "torch", "1.0+cu118", ["numpy"])
    lock = supply(url=url).lock(ask(VENDOR))
    assert len(supply("cold", url).gather(lock)) == len(lock.packages)
    shown = lock.dumps() + conflict(supply(url=url), ask(VENDOR, "torch>5")) + str(said)
    assert not [part for part in ("s3cr", "127.0.0.1", str(tmp_path)) if part in shown]
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"s3cr" in path.read_bytes()]
    with pytest.raises(GpulabError, match="401") as refusal:
        supply("denied", url.replace("ann", "bob")).lock(ask(VENDOR))
    assert "s3cr" not in str(refusal.value)


@pytest.fixture
def conda_torch(server):
    server.conda("pytorch", "1.1", ["numpy", "fsspec"], provides="torch")
    server.conda("pytorch-cpu", "1.1", ["pytorch 1.1"])
    server.conda("torchvision", "0.4", ["pytorch"], provides="torchvision")
    server.conda("fsspec", "1.0", provides="fsspec", requires=["colorama; extra == 'http'"])
    for version in ("1.0", "2.0"):
        server.conda("numpy", version, provides="numpy")
    server.pypi("torchvision", "0.5", ["torch"])


@pytest.mark.usefixtures("conda_torch")
@pytest.mark.parametrize("extra", ["torchvision", "timm"])
def test_what_conda_provides_is_not_installed_twice(server, supply, extra):
    server.pypi("timm", "1.0", ["torch", "torchvision", "numpy"])
    lock = supply().lock(ask(CONDA, extra))
    assert set(versions(lock.pip)) == {extra} - {"torchvision"}
    assert versions(lock.conda)["torchvision"] == "0.4"
    assert (lock.stack.framework, lock.stack.version) == ("torch==1.1", "1.1")


@pytest.mark.usefixtures("conda_torch")
@pytest.mark.parametrize("extras", [("picky",), ("numpy<2", "fsspec[http]")])
def test_conda_packages_make_room_for_wheels(server, supply, extras):
    server.pypi("picky", "1.0", ["numpy<2", "fsspec[http]"])
    lock = supply().lock(ask(CONDA, *extras))
    assert versions(lock.conda)["numpy"] == "1.0"
    assert set(versions(lock.pip)) - {"picky"} == {"colorama"}


@pytest.mark.usefixtures("conda_torch")
def test_a_conflict_with_a_conda_framework_is_named(server, supply):
    server.pypi("picky", "1.0", ["torch>=2"])
    assert "torch>=2" in conflict(supply(), ask(CONDA, "picky"))


@both_resolvers
def test_a_local_wheel_is_found_again(supply, tmp_path, python):
    name, data = wheel("mind", "1.0", ["numpy<2"])
    path = tmp_path / "my wheels" / name
    path.parent.mkdir()
    path.write_bytes(data)
    stack, wish = replace(STACK, source="wheel", requirements=()), {"framework": f"my wheels/{name}"}
    lock = supply().lock(ask(stack, wish=wish, wheel=supply().add(path), base_dir=tmp_path, python=python))
    assert versions(lock.pip) == {"mind": "1.0", "numpy": "1.0"}
    assert str(tmp_path) not in lock.dumps()
    assert sha256(data) in [file.sha256 for file in supply("cold").gather(lock, base_dir=tmp_path)]
    path.write_bytes(data + b"rebuilt")
    assert sha256(data) in [file.sha256 for file in supply().gather(lock, base_dir=tmp_path)]
    with pytest.raises(GpulabError, match="has changed since it was locked"):
        supply("colder").gather(lock, base_dir=tmp_path)


def test_wheels_by_url(server, supply):
    (mind, data), (tool, other) = wheel("mind", "1.0+gpu"), wheel("tool", "1.0", ["colorama; extra == 'tty'"])
    server.files |= {f"/{mind}": data, f"/{tool}": other}
    stack = replace(STACK, source="url", location=f"{server.url}/{mind}", sha256=sha256(data), requirements=())
    extra = f"tool[tty] @ {server.url}/{tool}?key=s3cr"
    lock = supply().lock(ask(stack, extra, wish={"packages": [extra]}))
    assert {package.name: package.source for package in lock.pip} == {"mind": "url", "tool": "url", "colorama": "pypi"}
    assert "s3cr" not in lock.dumps()
    assert lock.answers({"packages": (extra,)})
    assert len(supply("cold").gather(lock)) == len(lock.packages)


def test_a_wheel_for_another_python(supply, tmp_path):
    name, data = wheel("mind", "1.0", tag="cp37-cp37m-linux_x86_64")
    (tmp_path / name).write_bytes(data)
    assert "not built for Python 3.9.1" in conflict(supply(), ask(STACK, name, base_dir=tmp_path))


@pytest.mark.parametrize("text", ["--index-url x", "numpy\n-r x", "./folder", "a @ hg+ssh://127.0.0.1/a", "absent.whl"])
def test_what_is_no_requirement(supply, text):
    with pytest.raises(InputError):
        supply().lock(ask(STACK, text))


@pytest.mark.parametrize("spec", ["other::zlib", "zlib[channel=other]", "zlib >=>1", "*", "zlib git tmux htop"])
def test_what_is_no_conda_forge_package(supply, spec):
    with pytest.raises(InputError):
        supply().lock(ask(None, conda_specs=(spec,)))


def test_a_file_that_left_the_index(server, supply):
    lock = supply().lock(ask())
    del server.files["/simple/numpy/"]
    with pytest.raises(GpulabError, match=r"(?s)numpy-2\.0.*gpulab_upgrade"):
        supply("cold").gather(lock)


@both_resolvers
def test_an_index_that_refuses_is_no_conflict(server, supply, python):
    server.faults["/simple/torch/"] = [401] * 9
    with pytest.raises(GpulabError, match="credentials") as refusal:
        supply().lock(ask(python=python))
    assert not refusal.value.findings


@pytest.mark.parametrize(("fault", "cause"), [("wrong", "wrong checksum"), ("page", "web page")])
def test_a_wheel_that_arrives_damaged_is_no_reason_to_lock_an_older_one(server, supply, fault, cause):
    newest = "/files/numpy-2.0-py2.py3-none-any.whl"
    server.faults[newest] = [fault] * 2
    assert versions(supply().lock(ask()).pip)["numpy"] == "2.0"
    server.faults[newest] = [fault] * 50
    with pytest.raises(GpulabError, match=cause):
        supply("cold").lock(ask())


def test_nor_is_damaged_metadata_but_a_wheel_that_was_published_broken_is(server, supply):
    path, page = "/files/numpy-2.0-py2.py3-none-any.whl", json.loads(server.files["/simple/numpy/"])
    page["files"][1]["core-metadata"] = True
    server.files |= {"/simple/numpy/": json.dumps(page).encode(), f"{path}.metadata": metadata("numpy", "2.0")}
    server.faults[f"{path}.metadata"] = ["page"]
    assert versions(supply().lock(ask()).pip)["numpy"] == "2.0"
    server.faults[f"{path}.metadata"] = ["page"] * 50
    assert versions(supply("cold").lock(ask()).pip)["numpy"] == "2.0"

    page["files"][1] |= {"core-metadata": False, "hashes": {"sha256": sha256(b"broken")}, "size": 6}
    server.files |= {"/simple/numpy/": json.dumps(page).encode(), path: b"broken"}
    assert versions(supply("colder").lock(ask()).pip)["numpy"] == "1.0"


@pytest.mark.parametrize("path", ["/simple/numpy/", "/files/numpy-2.0-py2.py3-none-any.whl"])
def test_an_index_that_stalls_while_uv_locks(server, supply, monkeypatch, path):
    monkeypatch.setenv("UV_HTTP_TIMEOUT", "1")
    monkeypatch.setattr(Web, "tries", 2)
    server.faults[path] = ["silence"] * 50
    with pytest.raises(GpulabError, match="the server stalled"):
        supply().lock(ask())


def test_a_channel_that_sends_rubbish(server, supply):
    server.files["/conda/linux-64/repodata.json"] = b"<html>Please log in</html>"
    with pytest.raises(GpulabError, match=r"(?s)web page.*gpulab_mirrors"):
        supply().lock(ask())


@pytest.mark.parametrize("rubbish", [b"", b"\xff rubbish" * 50], ids=["emptied", "overwritten"])
def test_a_cache_with_every_file_damaged(supply, tmp_path, rubbish):
    lock = supply().lock(ask())
    files = supply().gather(lock)
    for path in (tmp_path / "cache").rglob("*"):
        if path.is_file():
            path.write_bytes(rubbish)
    assert supply().lock(ask()) == lock
    assert [sha256(file.path.read_bytes()) for file in supply().gather(lock)] == [file.sha256 for file in files]


def test_credentials_from_netrc(server, supply, tmp_path, monkeypatch):
    server.login = "ann:s3cr"
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login ann password s3cr\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    lock = supply().lock(ask())
    assert len(supply().gather(lock)) == len(lock.packages)


def test_the_solvers_trust_a_private_authority(supply, private, monkeypatch):
    server, certificate = private
    for name in ("python", "pip", "setuptools", "wheel"):
        server.conda(name, "3.9.1")
    server.pypi("torch", "1.0")
    with pytest.raises(GpulabError, match="SSL_CERT_FILE"):
        supply(url=server.url).lock(ask())
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert versions(supply(url=server.url).lock(ask()).pip) == {"torch": "1.0"}


def test_the_solvers_use_the_proxy(server, supply, monkeypatch):
    origin = Server()
    monkeypatch.setenv("http_proxy", server.url)
    assert versions(supply(url=origin.url).lock(ask()).pip) == {"torch": "1.0", "numpy": "2.0"}
    origin.close()
    assert not origin.requests


def test_no_falling_back_on_an_ancient_companion(server, supply):
    server.pypi("torchvision", "0.1", ["torch"], day="2017-01-01")
    server.pypi("torchvision", "0.9", ["torch==2.0"])
    stack = replace(STACK, companions=("torchvision",))
    assert "No release of torchvision is made for torch==1.0" in conflict(supply(), ask(stack, "torchvision"))
    assert versions(supply().lock(ask(stack, "torchvision==0.1")).pip)["torchvision"] == "0.1"


def test_a_page_of_links_that_only_an_extra_leads_to(server, supply):
    server.pypi("jax", "1.0", ["numpy", "jaxlib==1.0+cuda12.cudnn89; extra == 'cuda12-pip'"])
    server.pypi("jaxlib", "1.0")
    for name, version in (("jaxlib", "1.0+cuda11.cudnn86"), ("jaxlib", "1.0+cuda12.cudnn89"), ("numpy", "9.0")):
        server.link("/whl/jax.html", name, version, hashed=False)
    stack = replace(STACK, requirements=("jax[cuda12-pip]==1.0",), source="links", cutoff=date(2021, 1, 1))
    lock = supply().lock(ask(replace(stack, location="https://download.pytorch.org/whl/jax.html")))
    assert versions(lock.pip) == {"jax": "1.0", "jaxlib": "1.0+cuda12.cudnn89", "numpy": "1.0"}
    assert len(supply("cold").gather(lock)) == len(lock.packages)


def test_a_framework_wheel_gets_the_stacks_extras(supply, tmp_path):
    name, data = wheel("mind", "1.0", ["numpy; extra == 'cuda'"])
    (tmp_path / name).write_bytes(data)
    stack = replace(STACK, source="wheel", requirements=(), extras=("cuda",))
    assert "numpy" in versions(supply().lock(ask(stack, wheel=supply().add(tmp_path / name))).pip)
