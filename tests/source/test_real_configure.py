"""TensorFlow's own `configure`, in both its forms, against gpulab's answers.

GPULAB_TENSORFLOW_SOURCES names a folder with a tree for each release to try, such as 1.0.0/ and 2.21.0/.
Bazel, the toolkit and cuDNN are stand-ins.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._components.environment.source.answers import (
    answers,
    arguments,
)
from tests.hosts.images import conda_prefix
from tests.nvidia.contents import old_cudnn, old_toolkit, plant
from tests.source.fleet import recipe

SOURCES = os.environ.get("GPULAB_TENSORFLOW_SOURCES")
RELEASES = sorted(os.listdir(SOURCES)) if SOURCES else []
pytestmark = [pytest.mark.network, pytest.mark.skipif(not SOURCES, reason="needs GPULAB_TENSORFLOW_SOURCES")]

BAZEL = """#!/bin/sh
case $* in --version) echo bazel {0} ;; *version) echo Build label: {0} ;; *fetch*) env > fetched-with ;; esac
"""
# A question, as Python prints it; bash prints none without a terminal, and `set -e` then ends the script.
QUESTION = re.compile(r"Please specify.*|Do you (?:wish|want).*|Would you like.*")


def configure(folder, release, device, changes=(), **keys):
    made, tree = recipe(release, device, **keys), folder / "tree"
    shutil.copytree(Path(SOURCES, release), tree, symlinks=True)
    plant(folder, {"bin/bazel": BAZEL.format(made.bazel)})
    homes = (str(folder / "cuda"), str(folder / "cudnn")) if made.needs_toolkit else ()
    if homes:
        major, minor = map(int, made.cuda.split("."))
        headers = {"include/cuda.h": f"#define CUDA_VERSION {major * 1000 + minor * 10}\n", "include/cublas_api.h": ""}
        others = {"extras/CUPTI/include/cupti.h": "", "nvvm/libdevice/libdevice.10.bc": ""}
        plant(homes[0], old_toolkit(f"{made.cuda}.0") | headers | others)
        plant(homes[1], old_cudnn(f"{made.cudnn}.0", made.cuda))
    python = conda_prefix("numpy", f"python={'2.7' if release.startswith('1.') else '3.12'}", "numpy")
    given = answers(made, ["3.5", "6.1"], "/usr/bin/gcc", homes) | dict(changes)
    given |= {"PATH": f"{folder}/bin:{python}/bin:/usr/bin:/bin:/sbin", "PYTHON_BIN_PATH": f"{python}/bin/python"}
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(["bash", "./configure"], cwd=tree, env=given, timeout=300, check=False, **options)
    written = (tree / name for name in (".tf_configure.bazelrc", ".bazelrc", "tools/bazel.rc", "fetched-with"))
    return made, done, "\n".join(path.read_text() for path in written if path.exists())


@pytest.mark.parametrize("device", ["gpu", "cpu"])
@pytest.mark.parametrize("release", RELEASES)
def test_it_asks_nothing_and_takes_the_answers(tmp_path, release, device):
    made, done, written = configure(tmp_path, release, device)
    assert done.returncode == 0, done.stdout
    assert QUESTION.findall(done.stdout) == []
    assert "-Wno-sign-compare" in written
    assert bool(re.search(r'COMPUTE_CAPABILITIES="?3.5,6.1', written)) == (device == "gpu")
    if made.needs_toolkit:
        assert re.search(rf'TF_CUDNN_VERSION="?{made.cudnn[0]}\b(?!\.)', written)
    for name in re.findall(r"--config=(\w+)", " ".join(arguments(made))):
        assert re.search(rf"(?m)^(build|common):{name} ", written)
    package, _, target = arguments(made)[-1].removeprefix("//").partition(":")
    assert f'name = "{target}"' in (tmp_path / "tree" / package / "BUILD").read_text()


@pytest.mark.skipif("1.0.0" not in RELEASES, reason="needs 1.0.0")
def test_the_clusters_cudnn_must_be_written_5(tmp_path):
    cluster = {"cuda": "7.5", "cudnn": "5.0"}
    assert configure(tmp_path / "right", "1.0.0", "gpu", **cluster)[1].returncode == 0
    done = configure(tmp_path / "wrong", "1.0.0", "gpu", {"TF_CUDNN_VERSION": "5.0"}, **cluster)[1]
    assert done.returncode == 1 and "Invalid path to cuDNN" in done.stdout
