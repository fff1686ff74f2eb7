"""Find the Python environments that hold a framework, whoever made them. They are read, and never run."""

import glob
import os
import re
import threading
from typing import Any, Dict, List, Sequence

from ..environment.systems import environment_system
from ..environment.walk import MOST_NAMED, SECONDS, USUAL_PLACES, VERSION_FILES, Walk
from ..lib.paths import head, listing, within
from ..lib.systems import system

MOST_ENVIRONMENTS = 500

_RECORD = re.compile(r"([^-]+)-\d.*\.(dist-info|egg-info|egg)$")
_OF_NVIDIA = ("nvidia-", "cuda", "cudnn", "jax")


def find(frameworks: Sequence[str], packages: Sequence[str], places: Sequence[str], prefix: str) -> Dict[str, Any]:
    """Return the environments that hold one of these frameworks.

    `packages` are the others whose versions matter. Names are in pip's normal form.
    """
    environments = []  # type: List[Dict[str, Any]]
    wanted = set(frameworks) | set(packages)
    walk = Walk(list(places or USUAL_PLACES) + [os.path.join(glob.escape(prefix), "envs")])

    def search() -> None:
        for root in walk:
            for site in environment_system.find_sites(root):
                records = _named(walk.listing(site), wanted)
                if any(_normal(record.split("-")[0]) in frameworks for record in records):
                    environments.append(_described(root, site, records, wanted))
            if len(environments) >= MOST_ENVIRONMENTS:
                return

    # In a thread, because a dead NFS server never answers, and what was found until then still counts.
    thread = threading.Thread(target=search, daemon=True)
    thread.start()
    thread.join(SECONDS)
    complete, left, closed = walk.complete, walk.left(), list(walk.closed)
    # The usual places stand for what this account may read. Its home, and places that are named, must be read whole.
    own = os.path.join(os.path.expanduser("~"), "")
    return {
        "environments": list(environments),
        "complete": complete,
        "left": left[:MOST_NAMED],
        "closed": closed[:MOST_NAMED],
        "unread": [path for path in closed if places or path.startswith(own)][:MOST_NAMED],
    }


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _matters(name: str, wanted: Any) -> bool:
    return _normal(name) in wanted or _normal(name).startswith(_OF_NVIDIA)


def _named(names: List[str], wanted: Any) -> List[str]:
    matched = map(_RECORD.match, names)
    return sorted(match.group(0) for match in matched if match and _matters(match.group(1), wanted))


def _described(root: str, site: str, records: List[str], wanted: Any) -> Dict[str, Any]:
    real = environment_system.real_root(root)
    conda = [os.path.basename(path) for path in listing(os.path.join(real, "conda-meta")) if path.endswith(".json")]
    python = os.path.join(root, "bin/python")
    return {
        "path": root,
        "real": real,
        "owner": system.owner(root),
        "site": environment_system.site_name(root, site),
        "python_gone": os.path.islink(python) and _is_gone(python),
        "contained": os.path.isfile(os.path.join(root, "container.json")),
        "records": records,
        "conda": sorted(name for name in conda if _matters(name.rsplit("-", 2)[0], wanted)),
        "files": {
            os.path.relpath(path, site): "\n".join(re.findall(r"(?m)^(?!#).*(?:cuda|hip|__version__).*", head(path)))
            for path in within(site, *VERSION_FILES)
        },
    }


def _is_gone(link: str) -> bool:
    try:
        os.stat(link)
    except OSError as error:
        return isinstance(error, FileNotFoundError)  # not one in a home that this user may not read
    return False
