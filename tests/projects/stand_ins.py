"""Stand-ins for what public projects take from outside PyPI and conda-forge. They have metadata, and no code.

PyTorch's index has the layout of tests/unit/artifacts/pytorch_index.py. Each of its wheels takes its requirements from
the wheel of the same release on PyPI, without NVIDIA's packages. JAX's page has one build of jaxlib.
"""

import re

from packaging.version import Version
from pypi_simple import PyPISimple

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.cache import Cache
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.catalog import Catalog
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.download import Downloader
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.question import Metadata
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from tests.unit.artifacts.pytorch_index import SAME_SERVER, PytorchIndex
from tests.unit.artifacts.server import archive
from tests.unit.artifacts.test_extensions import commit, git

SETUP = "from setuptools import setup\nsetup(name={!r}, version='1.0')\n"


def pytorch(server, framework, python, cache):
    """Offer one build, such as torch==1.9.1+cu111, with the companions that are made for its release."""
    release, _, variant = framework.partition("==")[2].partition("+")
    index = PytorchIndex(server, links=SAME_SERVER, cuda=variant)
    catalog = Catalog(Downloader(Cache(cache), Mirrors(), lambda _: None))
    tag, day = "cp{}{}".format(*python.split(".")[:2]), None
    for name in ("torch", *_facts.load().framework("torch").companions):
        files = PyPISimple().get_project_page(name).packages
        wheels = {file.version: file for file in files if re.search(f"{tag}.*linux.*x86_64", file.filename)}
        day = day or wheels[release].upload_time
        version = release if name == "torch" else min(wheels, key=lambda v: abs(wheels[v].upload_time - day))
        requires = [x for x in Metadata.parse(catalog.metadata(wheels[version])).requires if "nvidia" not in x]
        index.add(name, f"{Version(version)}+{variant}", requires)


def jax(server, release):
    page = "/jax/jax_cuda_releases.html"
    server.link(page, "jaxlib", f"{release}+cuda12.cudnn89", ["scipy", "numpy", "ml-dtypes"])


def pytorch3d(folder):
    """Return the variables that make git take a stand-in for its repository."""
    commit(folder, {"setup.py": "import torch\n" + SETUP.format("pytorch3d").replace("1.0", "0.7.0"), "ops.cu": ""})
    git(folder, "tag", "v0.7.0")
    real = _facts.load().extension("pytorch3d").repository
    return {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": f"url.{folder}.insteadOf", "GIT_CONFIG_VALUE_0": real}


def github(text, folder, server):
    """Return a dependency file with empty packages in place of those from GitHub and NVIDIA's index."""

    def repository(found):
        path = folder / found["name"]
        if not path.exists():
            commit(path, {"setup.py": SETUP.format(found["name"].lower())})
        return path.as_uri()

    def packed(found):
        server.files[f"/{found['name']}.tar.gz"] = archive({"setup.py": SETUP.format(found["name"])})
        return f"{server.url}/{found['name']}.tar.gz"

    text = re.sub(r"https://github\.com/[\w-]+/(?P<name>[\w-]+)/archive/\w+\.tar\.gz", packed, text)
    if "pypi.nvidia.com" in text:
        server.link("/nvidia/cuml-cu11/", "cuml-cu11", "23.4.1")
        text = text.replace("https://pypi.nvidia.com", f"{server.url}/nvidia")
    text = re.sub(r', rev = "\w+"', "", text)
    return re.sub(
        r'(?:(?<=git\+)|(?<=git = "))https://github\.com/[\w-]+/(?P<name>[\w-]+)(\.git)?(@\w+)?', repository, text
    )
