"""Where the audit's search looks on Windows, and what it cannot tell there from a path."""

import glob
import os
import re
from typing import List

from ..lib import layout
from ..lib.base import read_text
from . import launchers


def usual() -> List[str]:
    drive, homes = os.environ["SYSTEMDRIVE"] + "\\", os.path.dirname(os.environ["USERPROFILE"])
    # The others are links for old programs, such as "All Users".
    found = [home for home in glob.glob(os.path.join(glob.escape(homes), "*")) if os.path.realpath(home) == home]
    places = ["~"] + [glob.escape(home) for home in found]
    for parent in (drive, os.environ["PROGRAMDATA"], os.environ["PROGRAMFILES"]):
        places += [os.path.join(glob.escape(parent), name) for name in ("*conda*", "*forge*", "Python*")]
    return places


def real(root: str) -> str:
    return launchers.target(root) or os.path.realpath(root)


def site(root: str) -> str:
    """Its site-packages as Linux would name it, which says the Python's version."""
    said = " ".join(layout.listdir(root)) + "\n" + (read_text(os.path.join(root, "pyvenv.cfg"), 1 << 12) or "")
    found = re.search(r"(?m)(?:\bpython(?=\d\d+\.dll)|^version(?:_info)? = )([23])\.?(\d+)", said)
    return "lib/python{}/site-packages".format(".".join(found.groups()) if found else "")
