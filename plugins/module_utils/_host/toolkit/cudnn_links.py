"""The links among cuDNN's files, for the probe, the plan and the host alike."""

import os
import re
from typing import Dict, Mapping, Optional

from ..lib.versions import order


def wanted_links(kinds: Mapping[str, str]) -> Dict[str, str]:
    """Return the links to make, as name to target, from each name's kind: file, link or dangling."""
    files = [re.fullmatch(r"(libcudnn\w*\.so)\.(\d+(?:\.\d+)*)", name) for name in kinds if kinds[name] == "file"]
    oldest_first = sorted((order(file.group(2)), file.group(1), file.group()) for file in files if file)
    newest = {(stem, version[0]): name for version, stem, name in oldest_first}
    links = {}
    for (stem, major), real in sorted(newest.items()):
        soname = "{}.{}".format(stem, major)
        if real != soname and kinds.get(soname) != "link":
            links[soname] = real
        if kinds.get(stem) != "link":
            links[stem] = soname
    return links


def linked_from(link: str) -> Optional[str]:
    """Return the cuDNN folder that a link made by `cudnn.attach` leads to."""
    found = os.path.islink(link) and re.fullmatch(r"(/.*/cudnn-[\d.]+-cuda-[\d.]+)/\w+/[^/]+", os.readlink(link))
    return found.group(1) if found else None
