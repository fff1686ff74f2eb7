import subprocess
import sys

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._facts.wheels import read_wheel
from tests.wheel_builder import cubin, dll, elf, fatbin, shared_object, tool, wheel

WINDOWS = "cp36-cp36m-win_amd64"


def test_linked_and_opened_libraries(tmp_path):
    source = 'const char *names[] = {"libcusolver.so.10", "cannot load libcufft.so.9 here", "libother.so.1"};'
    members = {
        "demo/_ext.so": shared_object(tmp_path, source, ["libcudart.so.10.1", "libcudnn.so.7", "libhelper.so.2"]),
        "demo/libhelper.so": shared_object(tmp_path, soname="libhelper.so.2"),
    }
    needs = read_wheel(wheel(tmp_path, members))
    assert set(needs.libraries) - {"libc.so.6"} == {"libcudart.so.10.1", "libcudnn.so.7", "libcusolver.so.10"}
    assert (needs.cuda, needs.cudnn, needs.os, needs.pythons) == ("10.1", "7", "linux", ("3.11",))


@pytest.mark.parametrize(
    ("platform", "glibc"), [("manylinux1", "2.25"), ("manylinux2014", "2.25"), ("manylinux_2_28", "2.28")]
)
def test_glibc_is_the_higher_of_tag_and_symbols(tmp_path, platform, glibc):
    source = "#include <sys/random.h>\nint f(char *b) { return getrandom(b, 1, 0); }"  # new in glibc 2.25
    path = wheel(tmp_path, {"demo/a.so": shared_object(tmp_path, source)}, tag=f"cp37-cp37m-{platform}_x86_64")
    assert read_wheel(path).glibc == glibc


@pytest.mark.parametrize("compress", ["-compress-all", "-compress=false"])
def test_what_nvcc_builds(tmp_path, compress):
    nvcc = tool("nvcc")
    if "compute_120" not in subprocess.run([nvcc, "--list-gpu-arch"], capture_output=True, text=True).stdout:
        pytest.skip("needs an nvcc for Blackwell")
    (tmp_path / "k.cu").write_text("__global__ void k(float *x) { x[0] = 1; }")
    targets = ["arch=compute_75,code=[sm_75,compute_75]", "arch=compute_90a,code=sm_90a"]
    library = ["-shared", "-Xcompiler=-fPIC", "-cudart=none", f"-Xfatbin={compress}", "-o", "k.so"]
    subprocess.run([nvcc, "k.cu", *library, *(f"-gencode={target}" for target in targets)], cwd=tmp_path, check=True)
    subprocess.run([nvcc, "k.cu", "-cubin", "-arch=sm_120"], cwd=tmp_path, check=True)
    needs = read_wheel(
        wheel(tmp_path, {f"demo/{name}": (tmp_path / name).read_bytes() for name in ("k.so", "k.cubin")})
    )
    assert (needs.sass, needs.ptx) == (("7.5", "9.0a", "12.0"), ("7.5",))


def test_windows(tmp_path):
    image = dll(["cudart64_90.dll", "MSVCP140.dll", "Own.dll"], b"cudnn64_7.dll\0", fatbin([30, 52], [52]))
    needs = read_wheel(wheel(tmp_path, {"demo/a.pyd": image, "demo/own.DLL": dll()}, tag=WINDOWS))
    assert needs.libraries == ("cudart64_90.dll", "cudnn64_7.dll", "MSVCP140.dll")
    assert (needs.os, needs.cuda, needs.cudnn, needs.glibc) == ("windows", "9.0", "7", None)
    assert (needs.sass, needs.ptx) == (("3.0", "5.2"), ("5.2",))


@pytest.mark.parametrize(("digits", "cuda"), [("75", "7.5"), ("100", "10.0"), ("110", "11"), ("12", "12")])
def test_a_dll_spells_its_version_without_a_dot(tmp_path, digits, cuda):
    assert read_wheel(wheel(tmp_path, {"d/a.pyd": dll([f"cudart64_{digits}.dll"])}, tag=WINDOWS)).cuda == cuda


@pytest.mark.parametrize("padding", [0, 253, 255, (1 << 20) - 3])
def test_gpu_code_and_names_among_other_data(tmp_path, padding):
    accident = fatbin([99])[:30]
    data = bytes(padding) + b"libcudnn.so.8\0" + accident + fatbin([70], [80]) + bytes(padding) + cubin(86, 112)
    needs = read_wheel(wheel(tmp_path, {"demo/a.so": elf({".rodata": data})}))
    assert (needs.sass, needs.ptx, needs.cuda, needs.cudnn) == (("7.0", "8.6"), ("8.0",), "11.2", "8")


def test_a_linked_in_library_does_not_lower_the_oldest_gpu(tmp_path):
    code = fatbin([53], [53]) * 30 + fatbin([30, 75], [75])
    needs = read_wheel(wheel(tmp_path, {"demo/a.so": elf({".nv_fatbin": code})}))
    assert (needs.sass, needs.min_capability) == (("3.0", "5.3", "7.5"), "5.3")


def test_many_optional_kernels_do_not_raise_it(tmp_path):
    code = fatbin([75, 80]) * 10 + fatbin([80]) * 30
    assert read_wheel(wheel(tmp_path, {"demo/a.so": elf({".nv_fatbin": code})})).min_capability == "7.5"


def test_the_list_that_the_build_states_counts_where_the_code_is_there(tmp_path):
    flags = b"-gencode;arch=compute_70,code=sm_70;-gencode;arch=compute_90,code=compute_90\0"
    binary = elf({".rodata": flags, ".nv_fatbin": fatbin([70]) + fatbin([50, 70], [70])})
    needs = read_wheel(wheel(tmp_path, {"demo/a.so": binary}))
    assert (needs.sass, needs.ptx) == (("7.0",), ())


def test_bundled_and_foreign_libraries_add_no_needs(tmp_path):
    members = {
        "demo/a.so": elf({".nv_fatbin": fatbin([70]), ".rodata": b"libcudnn.so.8\0"}),
        "demo/libcudart-1b201d85.so.10.2": elf({}),
        "demo/libcudnn.so.8": elf({".nv_fatbin": fatbin([35])}),
        "demo/arm.so": elf({".rodata": b"libnccl.so.2\0"}, machine=183),
        "demo/link.so": "a.so",
    }
    needs = read_wheel(wheel(tmp_path, members))
    assert needs.bundled == ("libcudart-1b201d85.so.10.2", "libcudnn.so.8")
    assert (needs.libraries, needs.sass, needs.cuda, needs.cudnn) == ((), ("7.0",), "10.2", "8")


@pytest.mark.parametrize(
    ("member", "text", "cuda", "cudnn"),
    [
        ("torch/version.py", "cuda: Optional[str] = '12.4'", "12.4", None),
        ("torch/version.py", "__version__ = '2.1.0'\ncuda = None", None, None),
        ("t/python/platform/build_info.py", "cuda_version_number = '10.0'\ncudnn_version_number = '7'", "10.0", "7"),
        ("t/python/platform/build_info.py", "{'cuda_version': '64_112', 'cudnn_version': '64_8'}", "11.2", "8"),
        ("t/python/platform/build_info.py", "[('cuda_version', '12.5.1'), ('is_cuda_build', False)]", None, None),
        ("paddle/version/__init__.py", "cuda_version = '11.8'\ncudnn_version = '8.6.0'", "11.8", "8.6.0"),
    ],
)
def test_build_records(tmp_path, member, text, cuda, cudnn):
    needs = read_wheel(wheel(tmp_path, {member: text}))
    assert (needs.cuda, needs.cudnn) == (cuda, cudnn)
    assert needs.libraries == ((f"libcudnn.so.{cudnn[0]}",) if cudnn else ())


@pytest.mark.parametrize(
    ("name", "requires", "cuda", "cudnn"),
    [
        ("demo", ["nvidia-cuda-runtime-cu12==12.1.105", "nvidia-cudnn-cu12 (==8.9.2.26)"], "12.1", "8.9.2"),
        ("demo", ["nvidia-nccl-cu12", "not a requirement"], "12", None),
        ("demo", ["nvidia-nccl-cu12; extra == 'a'", "nvidia-nccl-cu13; extra == 'b'"], None, None),
        ("demo-cuda11x", [], "11", None),
    ],
)
def test_names_and_requirements(tmp_path, name, requires, cuda, cudnn):
    needs = read_wheel(wheel(tmp_path, {}, name, metadata="".join(f"Requires-Dist: {line}\n" for line in requires)))
    assert (needs.cuda, needs.cudnn, needs.requires) == (cuda, cudnn, tuple(requires))


@pytest.mark.parametrize(
    ("tag", "pythons", "requires_python"),
    [
        ("cp313-cp313t-linux_x86_64", ("3.13t",), "<4"),
        ("cp39-abi3-linux_x86_64", (), "<4,>=3.9"),
        ("py3-none-any", (), "<4"),
    ],
)
def test_python_tags(tmp_path, tag, pythons, requires_python):
    needs = read_wheel(wheel(tmp_path, {}, tag=tag, metadata="Requires-Python: <4\n"))
    assert (needs.pythons, needs.requires_python) == (pythons, requires_python)


def test_the_type_imports_without_the_parsers():
    code = f"import sys, {read_wheel.__module__}; print({{'elftools', 'pefile'}} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


CONFIG = "tensorflow/include/external/local_config_cuda/cuda/cuda/cuda_config.h"


def config(**versions):
    return "".join(f'#define TF_{name}_VERSION "{version}"\n' for name, version in versions.items())


@pytest.mark.parametrize(
    ("versions", "names"),
    [
        ({"CUDA": "11.8", "CUDART": "11.0", "CUBLAS": "11", "CUSPARSE": "11"}, ("11.0", "11", "11")),  # as 2.12
        ({"CUDA": "10.1", "CUDA_LIB": "10"}, ("10.1", "10", "10")),  # as 2.1
    ],
)
def test_names_that_are_put_together_at_run_time(tmp_path, versions, names):
    openers = ("GetCudaRuntimeDsoHandle", "GetCublasLtDsoHandle", "GetCusparseDsoHandle", "GetNvInferDsoHandle")
    source = "".join(f"void _ZN3tsl8internal9DsoLoader{len(name)}{name}Ev() {{}}\n" for name in openers)
    members = {"tensorflow/libtensorflow_framework.so.2": shared_object(tmp_path, source), CONFIG: config(**versions)}
    needs = read_wheel(wheel(tmp_path, members))
    wanted = {f"lib{stem}.so.{name}" for stem, name in zip(("cudart", "cublasLt", "cusparse"), names, strict=True)}
    assert set(needs.libraries) - {"libc.so.6"} == wanted
    assert [(part.path, set(part.opened)) for part in needs.parts] == [(next(iter(members)), wanted)]


def test_names_that_are_put_together_on_windows(tmp_path):
    members = {"tensorflow/a.pyd": dll(), CONFIG: config(CUDA="64_112", CUDART="64_110", CUSPARSE="64_11")}
    assert read_wheel(wheel(tmp_path, members, tag=WINDOWS)).libraries == ("cudart64_110.dll", "cusparse64_11.dll")
