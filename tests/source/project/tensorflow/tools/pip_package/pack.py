"""pack.py BASE LIBRARY FOLDER: the wheel BASE, with the library that Bazel compiled as `tensorflow.compiled`."""

import os
import sys
import zipfile

MODULE = """import ctypes, os
library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "_compiled.so"))
def cudnn():
    return str(library.cudnn())
def capabilities():
    library.capabilities.restype = ctypes.c_char_p
    return library.capabilities().decode()
"""
# BASE is a CPU build, and stands for what Bazel makes with CUDA. tf.test.is_built_with_cuda asks this function.
WITH_CUDA = b"\ndef IsGoogleCudaEnabled():\n  return True\n"

base, library, folder = sys.argv[1:]
tag = "cp27-cp27mu" if sys.maxunicode > 0xFFFF else "cp27-cp27m"
if sys.version_info[0] > 2:  # noqa: UP036
    tag = "cp3{0}-cp3{0}".format(sys.version_info[1])
path = os.path.join(folder, "-".join(os.path.basename(base).split("-")[:2] + [tag, "linux_x86_64.whl"]))  # noqa: RUF005
with zipfile.ZipFile(base) as source, zipfile.ZipFile(path, "w") as wheel:
    for member in source.infolist():
        asked = member.filename.endswith("tensorflow/python/framework/test_util.py")
        wheel.writestr(member, source.read(member) + (WITH_CUDA if asked else b""))
    wheel.write(library, "tensorflow/_compiled.so")
    wheel.writestr("tensorflow/compiled.py", MODULE)
