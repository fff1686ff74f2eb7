"""The probe's view of what gpulab has done about toolkits and cuDNN, and of what each toolkit holds."""

import glob
import os
from typing import Any, Dict, List

from ..lib.base import read_json, read_text, run
from ..lib.family import is_enterprise
from ..lib.layout import Layout
from ..lib.paths import listdir
from ..toolkit import loader_cache
from ..toolkit.cudnn_links import linked_from
from ..toolkit.toolkit_compiler import proven_with
from ..toolkit.toolkit_contents import MARK
from ..toolkit.toolkit_folders import exposed, left_aside

SYSTEM_ROOT = "/usr/local"
SYSTEM_SCRIPT = "/etc/profile.d/gpulab-cuda.sh"
# Read last, so that it adds libraries and never displaces one that programs load today.
LOADER_CONF = "/etc/ld.so.conf.d/zz-gpulab-cuda.conf"


def user_root(prefix: str) -> str:
    return os.path.join(prefix, "toolkits")


def user_script(prefix: str) -> str:
    return os.path.join(user_root(prefix), "cuda.sh")


def collect(prefix: str, homes: List[str]) -> Dict[str, Any]:
    """Return the evidence about toolkits. `homes` are those that the probe found."""
    roots = (SYSTEM_ROOT, user_root(prefix))
    folders = [path for root in roots for path in glob.glob(glob.escape(root) + "/*-[0-9]*")]
    folders = [path for path in folders if os.path.basename(path).startswith(("cuda-", "cudnn-", "gcc-"))]
    links = [os.path.join(root, "cuda") for root in roots]
    return {
        "folders": {path: _folder(path, Layout(prefix).private) for path in set(homes + folders + ["/usr"])},
        "links": {link: os.path.realpath(link) for link in links if os.path.islink(link)},
        "left_aside": [home for root in roots for home in left_aside(root)],
        "loader_due": os.path.exists(loader_cache.DUE),
        "files": {path: read_text(path) for path in (SYSTEM_SCRIPT, LOADER_CONF, user_script(prefix))},
    }


def _is_in_rpm(home: str) -> bool:
    nvcc = home + "/bin/nvcc"
    return os.path.exists(nvcc) and is_enterprise() and not run(["rpm", "--query", "--file", nvcc], 30).status


def _folder(home: str, state: str) -> Dict[str, Any]:
    places = [os.path.join(home, "lib64"), os.path.join(home, "extras", "CUPTI", "lib64")]
    if home == "/usr":
        places = ["/usr/lib64" if is_enterprise() else "/usr/lib/{}-linux-gnu".format(os.uname().machine)]
    links = glob.glob(glob.escape(home) + "/lib64/libcudnn*") + glob.glob(glob.escape(home) + "/include/cudnn*")
    release = os.path.basename(home)[len("cuda-") :].replace(".", "-")
    lists = ["/var/lib/dpkg/info/cuda-{}-{}.list".format(name, glob.escape(release)) for name in ("nvcc", "core")]
    return {
        "mark": read_json(os.path.join(home, MARK)),
        "real": os.path.realpath(home),
        "exposed": exposed(home),
        "packaged": any(home + "/bin/nvcc\n" in (read_text(path) or "") for path in lists) or _is_in_rpm(home),
        "proven_with": proven_with(state, home),
        "libraries": {place: _libraries(place) for place in places if os.path.isdir(place)},
        "cudnn": {os.path.relpath(link, home): linked_from(link) for link in links},
        # By mode, since the probe may be root, or unable to read them itself.
        "private": [os.path.basename(path) for path in links if _is_private(path)],
    }


def _is_private(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path) and not os.stat(path).st_mode & 0o004


def _libraries(folder: str) -> List[str]:
    names = (name for name in listdir(folder) if name.startswith(("libcu", "libnv", "libnpp")) and ".so." in name)
    return [name for name in names if os.access(os.path.join(folder, name), os.R_OK)]
