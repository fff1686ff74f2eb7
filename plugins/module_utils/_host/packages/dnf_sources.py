"""The repositories that gpulab lists for dnf, each in a file of its own. It edits no other."""

import contextlib
import os
import re
from typing import List

from ..lib.base import read_text, write_text
from . import dnf
from .apt_sources import no_key

LISTING = "/etc/yum.repos.d/gpulab-{}.repo"
KEY = "/etc/pki/rpm-gpg/gpulab-{}"
_ARMOUR = re.compile("-----BEGIN PGP PUBLIC KEY BLOCK-----.*-----END PGP PUBLIC KEY BLOCK-----", re.S)
# It ranks below the host's own, whose updates go on if it does not answer. gpulab's calls do not pass over it.
_TEXT = """\
# Written by gpulab.
[gpulab-{name}]
name={name}, added by gpulab
baseurl={url}
enabled=1
priority=100
skip_if_unavailable=1
gpgcheck={packages:d}
repo_gpgcheck={metadata:d}
gpgkey=file://{key}
"""


def add(
    name: str, urls: List[str], keys: List[str], only: List[str], signed_metadata: bool, tree: str = ""
) -> List[str]:
    """List the repository at the first of `urls`. Return instead the repositories that list one of them already.

    With `only`, dnf sees no other package of it.
    """
    texts = [read_text(path) or "" for path in keys]
    dnf.discard(keys)
    places = set(map(_place, urls))
    listed = dnf.ask("repositories", tree=tree)["answer"]
    others = sorted(each for each in listed if each != "gpulab-" + name and places & set(map(_place, listed[each])))
    if others:
        remove(name, tree)
        return others
    armoured = [text.strip() + "\n" for text in texts if _ARMOUR.search(text)]
    if not armoured:
        raise no_key("The signing key of " + urls[0])
    text = _TEXT.format(
        name=name, url=urls[0], packages=not signed_metadata, metadata=signed_metadata, key=tree + KEY.format(name)
    )
    write_text(tree + KEY.format(name), "".join(armoured))
    write_text(tree + LISTING.format(name), text + ("includepkgs={}\n".format(",".join(only)) if only else ""))
    return []


def remove(name: str, tree: str = "") -> None:
    for path in (LISTING.format(name), KEY.format(name)):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(tree + path)


def _place(url: str) -> str:
    return url.partition("://")[2].rpartition("@")[2].rstrip("/")
