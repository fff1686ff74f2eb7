"""Runs during `docker build`: installs the environment as on any host, and describes it for the host to come."""

import glob
import os
import re
import shutil
import sys

from ..container.inside_launcher import ENVIRONMENT, HOME, TOOLS
from ..lib import layout
from ..lib.base import HostError, read_json, read_text, write_json
from ..lib.paths import listdir
from ..lib.systems import system
from . import install
from .walk import VERSION_FILES


def main(recipe_path: str) -> None:
    where, recipe = layout.Layout(HOME), read_json(recipe_path)
    try:
        install.fill(where, ENVIRONMENT, recipe)
    except HostError as error:
        sys.exit("{output}\n{message}".format(**error.details))
    [site] = system.site_packages(ENVIRONMENT)
    versions = [path for pattern in VERSION_FILES for path in glob.glob(os.path.join(site, pattern))]
    contents = {
        "programs": [name for name in listdir(ENVIRONMENT + "/bin") if _is_pythons(name)],
        "site": os.path.relpath(site, ENVIRONMENT),
        "records": [name for name in layout.packages(ENVIRONMENT) if not name.endswith(".json")],
        "files": {os.path.relpath(path, site): read_text(path) for path in versions},
    }
    write_json(HOME + "/contents.json", contents)
    # Of all that installed it, only the Python stays, which starts the programs.
    spent = set(glob.glob(where.private + "/*") + glob.glob(TOOLS + "/*")) - {TOOLS, TOOLS + "/bin", TOOLS + "/lib"}
    for path in spent | {TOOLS + "/bin/micromamba", TOOLS + "/bin/uv"}:
        shutil.rmtree(path) if os.path.isdir(path) and not os.path.islink(path) else os.unlink(path)


def _is_pythons(name: str) -> bool:
    """Whether this is the interpreter or a script for it. Others, such as `xz`, must not hide the host's."""
    start = read_text(os.path.join(ENVIRONMENT, "bin", name), 512) or ""
    return bool(re.fullmatch(r"python[\d.]*", name) or (start.startswith("#!") and "/bin/python" in start))


if __name__ == "__main__":
    main(sys.argv[1])
