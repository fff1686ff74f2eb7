"""What can be learnt of a framework's GPU support without a GPU. It runs in the interpreter under test, 2.7 too."""

import ctypes
import glob
import importlib
import os
import re
import subprocess
import sys

MYPY = False
if MYPY:
    from typing import Any, List, Optional, Sequence  # noqa: F401

# cuDNN opens its parts when they are first used. These calls of cuDNN 8 and 9 open them, and need no GPU.
_CUDNN_PARTS = ("OpsInfer", "OpsTrain", "CnnInfer", "CnnTrain", "Graph", "Ops", "Cnn")
_OF_MINDSPORES_GPU = re.compile(r"libmindspore_gpu\.|libgpu_queue\.")  # a plugin; before 1.0, only this shows it


def mapped_libraries():
    # type: () -> List[str]
    if sys.platform == "win32":
        kernel, path = ctypes.WinDLL("kernel32"), ctypes.create_unicode_buffer(1024)
        modules, size = (ctypes.c_void_p * 4096)(), ctypes.c_ulong()
        kernel.K32EnumProcessModules(ctypes.c_void_p(-1), modules, ctypes.sizeof(modules), ctypes.byref(size))
        named = (kernel.GetModuleFileNameW(ctypes.c_void_p(module), path, 1024) for module in modules if module)
        return sorted({path.value for length in named if length})
    with open("/proc/self/maps") as stream:
        return sorted({line.split(None, 5)[5].strip() for line in stream if ".so" in line})


def is_gpu_build(name, framework):
    # type: (str, Any) -> Optional[bool]
    """Whether the framework is built with CUDA. None for a package that gpulab cannot ask."""
    if name == "torch":
        return bool(framework.version.cuda)
    if name == "tensorflow":
        return bool(framework.test.is_built_with_cuda())
    if name == "jax":  # a plugin, or before 0.4.26 a part of jaxlib
        jaxlib = importlib.import_module("jaxlib").__path__[0]
        files = _files(os.path.join(os.path.dirname(jaxlib), "jax_plugins")) + _files(jaxlib)
        marks = {"xla_cuda_plugin.so", "cusolver_kernels.so", "_cusolver.so"}
        return bool(marks.intersection(files)) or "_solver.so" in _files(os.path.join(jaxlib, "cuda"))
    if name == "mindspore":
        target = getattr(importlib.import_module("mindspore.default_config"), "__device_target__", ())
        return "gpu" in target or any(map(_OF_MINDSPORES_GPU.match, _files(framework.__path__[0])))
    return None


def built_for(name, framework):
    # type: (str, Any) -> Optional[str]
    """Return the CUDA version that the framework was built for, if it tells."""
    if name == "tensorflow" and hasattr(framework.sysconfig, "get_build_info"):
        return str(framework.sysconfig.get_build_info().get("cuda_version", "")) or None
    plugins = _in_site("jax_plugins", "xla_cuda*") if name == "jax" else []
    return plugins[-1].rpartition("cuda")[2] if plugins else None


def open_libraries(sonames, finds=()):
    # type: (Sequence[str], Sequence[str]) -> None
    """Load these libraries, and cuDNN's parts. For `finds`, see verify.interpreter."""
    for soname in sonames:
        ctypes.CDLL(str(next(iter(_in_site("nvidia", "*", "lib", soname) if "wheels" in finds else ()), soname)))
    for path in mapped_libraries():
        if re.search(r"libcudnn\.so\.(8|9)[\d.]*$", path):
            cudnn, part = ctypes.CDLL(path), os.path.join(os.path.dirname(path), "libcudnn_cnn_infer.so.8")
            if "torch" in sys.modules and os.path.exists(part):
                # As PyTorch does before its first convolution. Otherwise cuDNN aborts if libnvrtc.so is absent.
                ctypes.CDLL(part)
            for check in (getattr(cudnn, "cudnn%sVersionCheck" % each, None) for each in _CUDNN_PARTS):
                if check and check():
                    raise SystemExit("%s cannot open its own parts: %s failed." % (path, check.__name__))


def find_tools(name, tools, finds):
    # type: (str, Sequence[str], Sequence[str]) -> List[str]
    """Find each tool where the framework will look for it, and return their paths."""
    flag = re.search(r"""--xla_gpu_cuda_data_dir=(?:'(.*?)'|"(.*?)"|(\S+))""", os.environ.get("XLA_FLAGS", ""))
    if flag:
        xla = flag.group(1) or flag.group(3) or re.sub(r"\\(.)", r"\1", flag.group(2) or "")
    else:
        wheels = _in_site("nvidia", "*", "nvvm") if "wheels" in finds else []
        xla = os.path.dirname(wheels[0]) if wheels else "/usr/local/cuda" if "toolkit" in finds else ""
    places = {
        "ptxas": (xla, "bin", "ptxas.exe" if os.name == "nt" else "ptxas"),
        "libdevice": (xla, "nvvm", "libdevice", "libdevice.10.bc"),
        "nvcc": (os.environ.get("CUDA_HOME", ""), "bin", "nvcc"),
    }
    paths = [os.path.join(*places[tool]) for tool in tools]
    for tool, path in zip(tools, paths):
        if not (os.path.isabs(path) and os.path.isfile(path)):
            raise SystemExit("%s needs CUDA's %s to use a GPU, and this environment has none." % (name, tool))
        if tool != "libdevice":
            subprocess.check_output([path, "--version"])
    if name == "mindspore" and "nvcc" in tools:
        importlib.import_module("mindspore.context").set_context(device_target="GPU")
        if not any("libmindspore_gpu." in path for path in mapped_libraries()):
            raise SystemExit("mindspore did not load its GPU plugin.")
    return paths


def _in_site(*pattern):
    # type: (str) -> List[str]
    folders = (re.sub(r"([*?[])", r"[\1]", folder) for folder in sys.path)
    return [path for folder in folders for path in sorted(glob.glob(os.path.join(folder, *pattern)))]


def _files(folder):
    # type: (str) -> List[str]
    return [name for _, _, names in os.walk(folder) for name in names]
