"""The wheels that an inventory names by path or URL, looked at before the plan is made."""

from __future__ import annotations

import os
import zipfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from urllib.request import url2pathname

from ..._artifacts.artifacts import Artifacts
from ..._artifacts.cache import CachedFile
from ..._artifacts.digests import sha256_of
from ..._config.environment import is_wheel
from ..._config.variables import Config
from ..._core.findings import InputError
from .choice import GivenWheel


def read_given_wheels(config: Config, artifacts: Artifacts) -> dict[str, GivenWheel]:
    given = {}
    for environment in (each for each in config.environments if not each.absent):
        for text in filter(is_wheel, (*environment.packages, environment.framework)):
            file = locate(text, config.base_dir, artifacts)
            needs = None
            if text == environment.framework:
                from ..._facts.wheels import read_wheel_cached

                needs = read_wheel_cached(file.path, config.cache)
            elif not zipfile.is_zipfile(file.path):
                raise InputError(f"{file.name} is damaged: it is not a zip archive.", "Download or build it again.")
            given[text] = GivenWheel(file, needs)
    return given


def locate(text: str, base_dir: Path, artifacts: Artifacts) -> CachedFile:
    """Find a wheel's file. A URL is downloaded, since only the wheel can tell what it needs."""
    url = urlsplit(text)
    if url.scheme in ("http", "https"):
        sha256 = parse_qs(url.fragment).get("sha256")
        return artifacts.download(url._replace(fragment="").geturl(), f"sha256:{sha256[0]}" if sha256 else None)
    path = base_dir / os.path.expanduser(url2pathname(url.path) if url.scheme == "file" else text)
    try:
        with path.open("rb") as stream:
            return CachedFile(path, sha256_of(path, artifacts.cache), os.fstat(stream.fileno()).st_size, path.name)
    except OSError as error:
        fix = "Give its path on the controller, absolute or from the inventory's folder."
        raise InputError(f"Could not read the wheel {path}: {error.strerror}.", fix) from None
