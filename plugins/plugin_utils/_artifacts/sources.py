"""Packages that come as source. Most become wheels on the controller, so that hosts need no compiler and no network.

One that is compiled against the framework is left to a host, and its metadata is read without running it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from .._config.project.package import Package, read_package
from .._core.findings import GpulabError
from .._core.redact import redact
from .._core.versions import admits, version_or_none
from .._facts import Facts, Python, load
from .._rules.choices import to_date
from .._rules.model import Stack
from .build import interpreter, run_tool, scratch
from .cache import Cache, CachedFile, safe_name
from .download import Downloader
from .question import Metadata
from .target import WheelTarget
from .trees import UNDATED, Source, unpack

_GRACE = timedelta(days=180)  # for the build tools to learn of a new Python


class BuildFailed(GpulabError):
    """A source gave no wheel for the target."""


def describe(cache: Cache, source: Source) -> Package:
    key = f"package {source.digest} {source.subdirectory}"
    with cache.only_one(key):
        with suppress(ValueError, TypeError, AttributeError):
            noted = json.loads(cache.read_note(key) or "")
            values: dict[str, Any] = {name: tuple(x) if isinstance(x, list) else x for name, x in noted.items()}
            return Package(**values)
        with scratch(cache) as folder:
            found = read_package(unpack(source, folder))
        cache.write_note(key, json.dumps(asdict(found)))
        return found


def is_extension(package: Package, stack: Stack | None, facts: Facts) -> bool:
    """Tell whether it must be compiled against the framework."""
    if stack and (known := facts.extension(package.name)):
        is_plain = known.plain and version_or_none(package.version) and admits(known.plain, package.version)
        return known.kind in ("source", "wheel") and bool(known.family) and not is_plain
    return bool(stack and stack.family in package.frameworks)


def stated_metadata(package: Package, name: str, version: str) -> Metadata:
    return Metadata.of_requirements(name, version, package.requires)


def built_key(digest: str, subdirectory: str, target: WheelTarget) -> str:
    return f"built {digest} {target.short_python} {target.platform} {subdirectory}".rstrip()


def build_wheel(downloader: Downloader, source: Source, target: WheelTarget, label: str) -> CachedFile:
    cache, key = downloader.cache, built_key(source.digest, source.subdirectory, target)
    with cache.only_one(key):
        if known := cache.recall(key):
            return known
        python, outputs = interpreter(downloader, target.short_python), []
        downloader.say(f"Building a wheel from {label}")
        for way in range(3):
            with scratch(cache) as folder:
                (folder / "source").mkdir()
                root = unpack(source, folder / "source")
                command, variables = _command(way, downloader, python, root, target)
                result = run_tool(command, folder, variables)
                cache.notice_full_disk(result.stdout)
                outputs.append(result.stdout.replace(str(root), "."))
                wheel = next(folder.glob("*.whl"), None)
                if result.returncode or not wheel or wheel.name.upper().startswith("UNKNOWN-"):
                    continue
                if target.rank(wheel.name) is None:
                    problem = f"builds into {wheel.name} on the controller, which does not run on {target}"
                    break
                return cache.remember(key, cache.take(wheel, safe_name(wheel.name)))
        else:
            problem = "does not build on the controller:\n" + redact("\n".join(outputs[1].splitlines()[-25:]))
    raise BuildFailed(
        f"{label} has no wheel for Python {target.short_python}, and {problem}",
        "Choose a version that has a wheel (for a project, with `--with`), take the package from conda-forge, "
        "or list a wheel of your own.",
    )


def _command(
    way: int, downloader: Downloader, python: Path, root: Path, target: WheelTarget
) -> tuple[list[str], dict[str, str]]:
    """Return one of three ways to build a wheel.

    The first has no compiler and no network, so a package whose C part is optional then runs on any host. The second
    is pip's usual one. The third takes the build tools of the source's own day, since later ones drop what it uses.
    """
    from uv import find_uv_bin

    variables = {
        "SOURCE_DATE_EPOCH": str(UNDATED),  # the same bytes from each build
        "PATH": f"{python.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
    }
    pip = [str(python), "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", str(root)]
    if way == 0:
        return [*pip, "--no-build-isolation", "--no-index"], variables | {"CC": "false", "CXX": "false"}
    if way == 1:
        return pip, variables | {"PIP_INDEX_URL": downloader.mirrors.pypi}
    command = [find_uv_bin(), "build", "--wheel", "--out-dir", ".", "--python", str(python), "--cache-dir", "cache"]
    command += ["--no-config", "--system-certs", "--exclude-newer", str(max(_days(root, target)) + _GRACE), str(root)]
    return command, variables | {"UV_DEFAULT_INDEX": downloader.mirrors.pypi}


def _days(root: Path, target: WheelTarget) -> Iterator[date]:
    """Yield the days of a source's files, and the day of the Python."""
    yield from (date.fromtimestamp(min(path.lstat().st_mtime, 1 << 33)) for path in root.iterdir() if path.is_file())
    yield from (to_date(row.released) for row in load().rows(Python) if row.version == target.short_python)
    yield date.fromtimestamp(UNDATED)
