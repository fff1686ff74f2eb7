"""The images of environments, and the base images that gpulab has fetched for them."""

import os
from functools import partial
from typing import List

from ..container import container, images
from ..container.inside_launcher import docker
from ..lib import layout
from ..lib.base import read_json, run
from .sweep import Sweep


def users(where: layout.Layout, name: str) -> List[str]:
    """Return a reason for each container, running or not, that was made from this environment's images."""
    return ["the container {} was made from it".format(each) for tag in _tags(where, name) for each in _made_from(tag)]


def sweep(found: Sweep, where: layout.Layout, name: str) -> List[str]:
    """Remove an environment's images, and return their names."""
    if any(_named(where, name)) and container.present() is None:
        found.keep("The image of " + name, "Docker does not answer this user", "Remove it with `docker rmi`.")
    return [tag for tag in _tags(where, name) if _remove(found, tag)]


def sweep_bases(found: Sweep, where: layout.Layout) -> List[str]:
    pulled = (read_json(images.pulled_record(where.prefix)) or {}).get("images", {})
    gone = []
    for name in (name for name in sorted(pulled) if images.id_of(name) == pulled[name]):
        made = _made_from(name)
        if made:
            found.keep("The image " + name, "the container {} was made from it".format(made[0]))
        elif _remove(found, name):
            gone.append(pulled[name])
    return gone


def _remove(found: Sweep, name: str) -> bool:
    return found.remove("delete the image " + name, partial(images.ask, "delete the image " + name, "rmi", name))


def _named(where: layout.Layout, name: str) -> List[str]:
    roots = (where.generation(name, number) for number in where.numbers(name))
    return [layout.container_of(root).get("image", "") for root in roots if os.path.isdir(root)]


def _tags(where: layout.Layout, name: str) -> List[str]:
    named = set(filter(None, _named(where, name)))
    return sorted(named & set(container.present() or ())) if named else []


def _made_from(image: str) -> List[str]:
    return run(docker("ps", "--all", "--filter=ancestor=" + image, "--format={{.Names}}"), 60).out.split()
