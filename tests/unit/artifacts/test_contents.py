"""What a lock's packages hold, with the real solvers and small made wheels."""

import io
import json
import random
import tarfile
from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import (
    Hardware,
    Lock,
    LockRequest,
    PipPackage,
)
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules.model import Stack
from tests import wheel_builder
from tests.unit.artifacts.server import sha256
from tests.wheel_builder import dll, elf, fatbin, shared_object

TORCH = Stack(
    "torch==1.0", "3.9", "12.6", "9.5", None, "torch", "1.0", "gpu", "A test.", ("torch==1.0",), runtime="wheels"
)
TORCH = replace(TORCH, companions=("torchvision",))
CPU = replace(TORCH, device="cpu", cuda=None, cudnn=None, runtime="none")
LINUX, WINDOWS = "py3-none-manylinux2014_x86_64", "py3-none-win_amd64"
EMPTY = elf({})


def machine(*gpus, driver="580"):
    return Hardware(tuple(map(_facts.load().gpu, gpus)), driver)


def ask(*packages, stack=TORCH, on=None, conda=(), **more):
    wish = {"packages": sorted(packages), "conda_packages": sorted(conda)}
    more = {"glibc": "2.35", "hardware": on or machine("RTX 3090"), **more}
    return LockRequest("train", wish, stack, requirements=packages, conda_specs=conda, **more)


def versions(packages):
    return {package.name: package.version for package in packages}


def refusal(call, *arguments):
    with pytest.raises(GpulabError) as raised:
        call(*arguments)
    [finding] = raised.value.findings
    return finding


@pytest.fixture
def publish(server, tmp_path):
    def put(name, version, members=(), requires=(), tag=LINUX):
        extras = {need.rpartition("extra == ")[2].strip("'") for need in requires if "extra == " in need}
        lines = [*(f"Provides-Extra: {extra}" for extra in extras), *(f"Requires-Dist: {need}" for need in requires)]
        stem = name.replace("-", "_")
        members = {**dict(members), f"{stem}-{version}.dist-info/WHEEL": f"Wheel-Version: 1.0\nTag: {tag}\n"}
        path = wheel_builder.wheel(tmp_path, members, stem, version, tag, "\n".join(lines) + "\n")
        data = server.files[f"/files/{path.name}"] = path.read_bytes()
        page = json.loads(server.files.get(f"/simple/{name}/", '{"meta": {"api-version": "1.1"}, "files": []}'))
        entry = {"filename": path.name, "url": f"{server.url}/files/{path.name}", "hashes": {"sha256": sha256(data)}}
        page["files"].append(entry | {"size": len(data), "upload-time": "2020-01-01T12:00:00Z"})
        server.files[f"/simple/{name}/"] = json.dumps(page | {"name": name}).encode()
        server.types[f"/simple/{name}/"] = "application/vnd.pypi.simple.v1+json"
        return PipPackage(name, version, path.name, sha256(data), len(data), "pypi")

    return put


@pytest.fixture
def binary(tmp_path):
    """A real library that links and names these files, and holds this GPU code."""

    def make(links=(), opens=(), sass=(), ptx=()):
        source = "".join(f'const char name{number}[] = "{name}";' for number, name in enumerate(opens))
        if sass or ptx:
            code = ",".join(map(str, fatbin(sass, ptx)))
            source += f'__attribute__((section(".nv_fatbin"))) const unsigned char code[] = {{{code}}};'
        return shared_object(tmp_path, source, links)

    return make


@pytest.fixture(autouse=True)
def nvidia(server, publish):
    server.conda("python", "3.9.1")
    for tool in ("pip", "setuptools", "wheel"):
        server.conda(tool, "50.0", provides=tool)
    made = [
        publish("torch", "1.0", {"torch/_C.so": EMPTY}, ["nvidia-cublas-cu12", "nvidia-cudnn-cu12"]),
        publish("nvidia-cublas-cu12", "12.6.4", {"nvidia/cublas/lib/libcublas.so.12": EMPTY}),
        publish("nvidia-cudnn-cu12", "9.5.1", {"nvidia/cudnn/lib/libcudnn.so.9": EMPTY}),
    ]
    publish("nvidia-cudnn-cu13", "9.20.0", {"nvidia/cudnn/lib/libcudnn.so.9": EMPTY})
    publish("nvidia-cublas", "13.1.0", {"nvidia/cu13/lib/libcublas.so.13": EMPTY})
    publish("nvidia-curand-cu12", "10.3.7", {"nvidia/curand/lib/libcurand.so.10": EMPTY})
    return made


# Conda packages beside a framework's wheels


@pytest.mark.parametrize("its_version", ["1.0", "1.1"])
@pytest.mark.parametrize("conda_name", ["pytorch", "torch-by-another-name"])
def test_a_conda_package_does_not_replace_the_framework(server, supply, publish, conda_name, its_version):
    server.conda(conda_name, its_version, provides="torch")
    server.conda("zlib", "1.0")
    for version in ("2.4", "2.5"):
        server.conda("lightning-conda", version, [conda_name], provides="lightning")
        publish("lightning", version, requires=["torch"])
    request = ask(conda=("lightning-conda=2.4", "zlib"))
    lock = supply().lock(request)
    assert versions(lock.pip).items() >= {("torch", "1.0"), ("lightning", "2.4")}
    assert set(versions(lock.conda)) == {"python", "pip", "setuptools", "wheel", "zlib"}
    assert "comes as the wheel lightning" in lock.notes[0]
    assert "lightning" in supply().examine(lock, request.hardware)


def test_nor_its_backend_or_a_companion(server, supply, publish):
    for name in ("jax", "jaxlib", "optax", "torchvision"):
        publish(name, "1.0", requires={"jax": ["jaxlib"], "optax": ["jax"]}.get(name, ()))
    server.conda("jaxlib", "1.0", provides="jaxlib")
    server.conda("optax", "1.0", ["jaxlib"], provides="optax")
    server.conda("torchvision", "1.0", provides="torchvision")
    jax = replace(TORCH, family="jax", framework="jax==1.0", requirements=("jax==1.0",), companions=())
    assert set(versions(supply().lock(ask(stack=jax, conda=("optax",))).pip)) == {"jax", "jaxlib", "optax"}
    assert "torchvision" in versions(supply().lock(ask(conda=("torchvision",))).pip)


def test_a_conda_package_that_pypi_lacks_is_refused(server, supply, publish):
    server.conda("pytorch", "1.0", provides="torch")
    server.conda("tool", "3.0", ["pytorch"], provides="tool")
    publish("tool", "0.1")  # another project of the same name
    finding = refusal(supply().lock, ask(conda=("tool",)))
    assert finding.code == "package-conflict" and "Take it out of `conda_packages`" in finding.message


def test_condas_cuda_libraries_are_the_frameworks_release(server, supply):
    for cuda in ("12.6", "12.9"):
        server.conda("cuda-version", cuda)
        server.conda("libcublas", f"{cuda}.1", [f"cuda-version {cuda}.*"])
    for cudnn in ("9.5.1", "9.9.0"):
        server.conda("cudnn", cudnn)
    lock = supply().lock(ask(conda=("libcublas", "cudnn")))
    assert versions(lock.conda).items() >= {("libcublas", "12.6.1"), ("cudnn", "9.5.1")}
    finding = refusal(supply().lock, ask(conda=("cudnn=9.9",)))
    assert finding.code == "package-conflict" and "cudnn 9.5.*" in finding.fix


# Two owners of one binary


def test_two_builds_of_cudnn_are_refused(supply, publish):
    publish("second", "1.0", requires=["nvidia-cudnn-cu13"])
    finding = refusal(supply().lock, ask("second"))
    assert finding.code == "package-conflict"
    assert all(word in finding.message for word in ("nvidia-cudnn-cu12", "nvidia-cudnn-cu13", "libcudnn.so.9"))
    assert "second for CUDA 12" in finding.fix


def test_an_older_release_that_shares_the_cuda_is_taken(supply, publish):
    for version in range(1, 8):
        publish("boost", f"{version}.0", requires=[f"nvidia-cudnn-cu{12 if version < 6 else 13}"])
    lock = supply().lock(ask("boost"))
    assert versions(lock.pip)["boost"] == "5.0" and "nvidia-cudnn-cu13" not in versions(lock.pip)
    assert "held at 5.0" in lock.notes[0]
    assert refusal(supply().lock, ask("boost>=6")).code == "package-conflict"


@pytest.mark.parametrize(
    ("named", "needed", "kept"),
    [
        ("opencv-python-headless", "opencv-python", "opencv-python-headless"),
        ("opencv-python", "opencv-python-headless", "opencv-python"),
        ("opencv-python", "opencv-contrib-python", "opencv-contrib-python"),
        ("onnxruntime-gpu", "onnxruntime", "onnxruntime-gpu"),
    ],
)
def test_one_build_stands_for_both(supply, publish, named, needed, kept):
    for name in (named, needed):
        for version in ("4.0", "5.0"):
            publish(name, version, {"module/core.so": EMPTY})
    publish("user", "1.0", requires=[f"{needed}<5"])
    lock = supply().lock(ask(named, "user"))
    assert {name: version for name, version in versions(lock.pip).items() if name in (named, needed)} == {kept: "4.0"}
    assert lock.notes[0].startswith(f"{kept} stands for")


@pytest.mark.parametrize("pair", [("cupy-cuda12x", "cupy-cuda13x"), ("pillow", "pillow-simd")])
def test_two_named_owners_are_refused(supply, publish, pair):
    publish(pair[0], "1.0", {"module/core.so": EMPTY})
    publish(pair[1], "1.0", {f"{pair[1].replace('-', '_')}-1.0.data/platlib/module/core.so": EMPTY})
    finding = refusal(supply().lock, ask(*pair))
    assert finding.code == "package-conflict" and f"Leave out {pair[0]} or {pair[1]}" in finding.fix


def test_a_wheel_does_not_overwrite_a_conda_package(server, supply, publish):
    server.conda("runtime", "1.0", provides="runtime")
    path, buffer = "/conda/linux-64/runtime-1.0-0.tar.bz2", io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as archive:
        archive.addfile(tarfile.TarInfo("lib/python3.9/site-packages/runtime/core.so"))
    listing = "/conda/linux-64/repodata.json"
    old, server.files[path] = sha256(server.files[path]), buffer.getvalue()
    server.files[listing] = server.files[listing].replace(old.encode(), sha256(buffer.getvalue()).encode())
    publish("runtime-gpu", "1.0", {"runtime/core.so": EMPTY})
    finding = refusal(supply().lock, ask("runtime-gpu", conda=("runtime",)))
    assert "the conda package runtime 1.0 and runtime-gpu 1.0" in finding.message


def test_the_frameworks_wheels_are_not_downloaded(server, supply, publish):
    bulk = random.Random(0).randbytes(4 << 20)
    large = publish("torch", "2.0", {"torch/_C.so": bulk})
    publish("small", "1.0")
    artifacts = supply()
    artifacts.lock(ask("small", stack=replace(TORCH, requirements=("torch==2.0",))))
    assert not artifacts.cache.find(large.sha256, large.file)
    assert any(headers["Range"] for headers in server.gets(f"/files/{large.file}"))


# What binaries need


def test_a_missing_library_is_added_and_plugins_are_not(supply, publish, binary):
    members = {
        "runtime/cuda.so": binary(["libcublas.so.12", "libcurand.so.10"], ["libcudnn.so.9", "libnccl.so.2"], [80]),
        "runtime/tensorrt.so": binary(["libnvinfer.so.10", "libcufft.so.11"], sass=[80]),
        "runtime/cutensor.so": binary(["libcutensor.so.2"]),
    }
    publish("runtime", "1.0", members)
    publish("app", "1.0", requires=["runtime", "plain"])
    publish("plain", "1.0", {"plain/core.so": EMPTY})
    request = ask("app")
    lock = supply().lock(request)
    assert "nvidia-curand-cu12" in versions(lock.pip)
    libraries = ("libcublas.so.12", "libcudnn.so.9", "libcurand.so.10")
    assert supply().examine(lock, request.hardware) == {"app": (), "runtime": libraries}


def test_libraries_that_only_an_extra_names(supply, publish, binary):
    publish("arrays-cu12", "1.0", {"arrays/core.so": binary(sass=[80])}, ["cuda-toolkit[curand]; extra == 'ctk'"])
    assert "nvidia-curand-cu12" in versions(supply().lock(ask("arrays-cu12")).pip)


def test_a_library_for_each_cuda(supply, publish, binary):
    sass = {11: [60], 12: [80], 13: [90]}
    publish("bits", "1.0", {f"bits/{cuda}.so": binary([f"libcublas.so.{cuda}"], sass=sass[cuda]) for cuda in sass})
    lock = supply().lock(ask("bits"))
    assert (supply().examine(lock, machine("RTX 3090")), lock.notes) == ({"bits": ("libcublas.so.12",)}, ())
    assert refusal(supply().examine, lock, machine("1080ti")).code == "gpu-too-old"


@pytest.mark.parametrize(
    ("links", "sass", "on", "code", "word"),
    [
        (["libcublas.so.12"], [75], machine("1080ti"), "gpu-too-old", "6.1"),
        (["libcublas.so.12"], [70, 80], machine("H100"), "gpu-too-new", "9.0"),
        (["libcublas.so.13"], [80], machine("RTX 3090", driver="535"), "driver-too-old", "CUDA 13"),
        (["libcublas.so.13", "libcudnn.so.9"], [80], machine("RTX 3090"), "cuda-mismatch", "libcudnn.so.9"),
        (["libcublas.so.12", "libcufft.so.11"], [80], machine("RTX 3090"), "cuda-mismatch", "libcufft.so.11"),
    ],
)
@pytest.mark.parametrize("way", ["named", "dependency", "path"])
def test_what_cannot_work_is_refused(supply, publish, binary, tmp_path, links, sass, on, code, word, way):
    wheel = publish("kernels", "1.0", {"kernels/core.so": binary(links, sass=sass)})
    publish("app", "1.0", requires=["kernels"])
    package = {"named": "kernels", "dependency": "app", "path": str(tmp_path / wheel.file)}[way]
    finding = refusal(supply().lock, ask(package, on=on))
    assert finding.code == code and word in finding.message and "kernels 1.0" in finding.message


@pytest.mark.parametrize("on", [machine("RTX 3090"), machine("RTX 3090", driver="535"), machine("1080ti")])
def test_the_newest_release_that_fits_is_taken(supply, publish, binary, on):
    old, new = binary(["libcublas.so.12"], sass=[60, 80]), binary(["libcublas.so.13"], sass=[80])
    for version, code in (("1.0", old), ("1.1", old), ("1.1.1", old), ("1.2", new), ("1.3", new)):
        publish("runtime", version, {"runtime/core.so": code})
    assert versions(supply().lock(ask("runtime", on=on)).pip)["runtime"] == "1.1.1"


def test_a_pinned_release_gets_the_libraries_of_its_own_cuda(supply, publish, binary):
    publish("runtime", "1.0", {"runtime/core.so": binary(["libcublas.so.13"], sass=[80])})
    assert "nvidia-cublas" in versions(supply().lock(ask("runtime==1.0")).pip)


def test_one_served_gpu_is_enough_and_special_kernels_are_optional(supply, publish, binary):
    publish("server", "1.0", {"server/core.so": binary(sass=[80])}, ["hopper"])
    publish("hopper", "1.0", {"hopper/core.so": binary(sass=[90])})
    request = ask("server", on=machine("RTX 3090", "1080ti"))
    lock = supply().lock(request)
    assert "hopper" in versions(lock.pip) and supply().examine(lock, request.hardware) == {"server": ()}


@pytest.mark.parametrize("package", ["jax", "flax"])
def test_jax_gets_its_plugin(supply, publish, package):
    publish("jax", "0.6.2", requires=["jax-cuda12-plugin; extra == 'cuda12'"])
    publish("flax", "1.0", requires=["jax"])
    if package == "jax":
        assert "CPU only" in supply("before").lock(ask("jax[cpu]")).notes[0]
        assert refusal(supply("before").lock, ask(package)).code == "cpu-only-build"
    else:
        assert "no GPU support" in supply("before").lock(ask(package)).notes[0]
    publish("jax-cuda12-plugin", "0.6.2")
    assert "jax-cuda12-plugin" in versions(supply().lock(ask(package)).pip)


def test_a_gpu_package_in_an_environment_for_the_cpu(supply, publish, binary):
    publish("runtime", "1.0", {"runtime/core.so": binary(["libcurand.so.10"], sass=[90])})
    lock = supply().lock(ask("runtime", stack=CPU, on=Hardware()))
    assert "nvidia-curand-cu12" not in versions(lock.pip) and "does not use or prove" in lock.notes[0]
    assert supply().examine(lock, Hardware()) == {"runtime": ()}


def test_a_toolkit_on_the_host_has_the_libraries(supply, publish, binary):
    publish("runtime", "1.0", {"runtime/core.so": binary(["libcublasLt.so.12", "libcurand.so.10"], sass=[80])})
    lock = supply().lock(ask("runtime", stack=replace(TORCH, runtime="toolkit")))
    assert (lock.notes, lock.examined[0].libraries) == ((), ("libcublasLt.so.12", "libcurand.so.10"))


def test_windows(supply, publish):
    publish("torch", "1.0", {"torch/lib/cublas64_12.dll": dll()}, tag=WINDOWS)
    publish("nvidia-curand-cu12", "10.3.7", {"nvidia/curand/bin/curand64_10.dll": dll()}, tag=WINDOWS)
    code = dll(["cublas64_12.dll", "curand64_10.dll"], gpu=fatbin([80]))
    publish("runtime", "1.0", {"runtime/Core.dll": code}, tag=WINDOWS)
    publish("other", "1.0", {"runtime/core.dll": dll()}, tag=WINDOWS)
    for name in ("nvidia-cublas-cu12", "nvidia-cudnn-cu12"):
        publish(name, "1.0", tag=WINDOWS)
    windows = {"platform": "win-64", "glibc": None}
    lock = supply().lock(ask("runtime", **windows))
    assert lock.notes == ("curand64_10.dll was added for runtime.",)
    assert refusal(supply().lock, ask("runtime", "other", **windows)).code == "package-conflict"


# Locks that exist


def test_a_lock_answers_with_no_file_and_no_network(server, supply, publish, binary):
    publish("runtime", "1.0", {"runtime/core.so": binary(["libcublas.so.12"], sass=[80])})
    lock = Lock.loads(supply().lock(ask("runtime")).dumps(), "here")
    server.requests.clear()
    assert supply("cold").examine(lock, machine("A100")) == {"runtime": ("libcublas.so.12",)}
    assert refusal(supply("cold").examine, lock, machine("H100")).code == "gpu-too-new"
    assert not server.requests


def test_a_lock_of_the_first_release_is_examined(supply, publish, binary, nvidia):
    def earlier(*wheels):
        lock = replace(supply().lock(ask()), pip=(*nvidia, *wheels), examined=None)
        text = replace(lock, wish={"packages": [wheel.name for wheel in wheels]}).dumps()
        assert "examined" not in text
        return Lock.loads(text, "here")

    sound = earlier(publish("sound", "1.0", {"sound/core.so": binary(["libcublas.so.12"], sass=[80])}))
    assert supply().examine(sound, machine("A100")) == {"sound": ("libcublas.so.12",)}
    assert refusal(supply().examine, sound, machine("1080ti")).code == "gpu-too-old"
    lacking = earlier(publish("lacking", "1.0", {"lacking/core.so": binary(["libcurand.so.10"], sass=[80])}))
    finding = refusal(supply().examine, lacking, machine("A100"))
    assert "libcurand.so.10" in finding.message and "gpulab_upgrade=train" in finding.fix
    both = earlier(*(publish(f"opencv-{name}", "4.0", {"cv2/cv2.so": EMPTY}) for name in ("python", "python-headless")))
    assert len(supply().examine(both, machine("A100"))) == 2
    replaced = replace(earlier(), pip=())
    assert "takes the place of torch==1.0" in refusal(supply().examine, replaced, machine("A100")).message


def test_condas_setuptools_makes_room_for_the_newest_release_of_a_package(server, supply, publish):
    server.conda("setuptools", "82.0", provides="setuptools")
    for version in ("50.0", "82.0"):
        publish("setuptools", version)
    publish("server", "0.2")
    publish("server", "9.0", requires=["setuptools<81"])
    assert versions(supply().lock(ask("server")).packages).items() >= {("server", "9.0"), ("setuptools", "50.0")}


def test_a_conda_package_moves_also_where_conda_has_no_framework_for_this_python(server, supply, publish):
    server.conda("python", "3.8.1")
    server.conda("pytorch", "1.0", ["python 3.8.*"], provides="torch")
    server.conda("lightning", "2.5", ["pytorch"], provides="lightning")
    publish("lightning", "2.5", requires=["torch"])
    lock = supply().lock(ask(conda=("lightning",)))
    assert (lock.python, versions(lock.pip)["lightning"]) == ("3.9.1", "2.5")
