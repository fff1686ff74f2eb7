"""Resolving wheels with uv, for Python 3.6 and later."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from packaging.version import Version
from pypi_simple import DistributionPackage
from uv import find_uv_bin

from .._core.findings import GpulabError
from .._core.redact import redact
from .._core.versions import version_or_none
from .build import run_tool, scratch
from .catalog import Catalog
from .local_index import serving
from .question import ChosenFile, Conflict, Metadata, Question
from .target import WheelTarget

OLDEST_PYTHON = (3, 6)
_GLIBC_MINORS = (17, 28, *range(31, 41))  # the values of --python-platform
_REFUSED = 1  # uv's exit status when nothing fits; its own failures are 2


def resolve(catalog: Catalog, question: Question) -> list[ChosenFile]:
    """Run uv once. Its cache ends with the run, because uv does not notice every kind of damage in it."""
    cache = catalog.downloader.cache
    with scratch(cache) as folder:
        argv = [*_prepare(question, folder), "--python", sys.executable, "--cache-dir", "cache"]
        with serving(catalog, question) as index:
            result = run_tool(argv, folder, _variables(index.url), index.idle_time)
        if not result.returncode:
            lines = (folder / "requirements.txt").read_text(encoding="utf-8").splitlines()
            pins = [re.split(r"==| @ ", line, maxsplit=1) for line in lines if line.strip()]
            return [_choose(catalog, question, name, pin) for name, pin in pins if name not in question.given]
        output = re.sub(
            re.escape(folder.as_uri()) + r"\S*|" + re.escape(str(folder)) + r"\S*", "(given)", result.stdout
        )
        output = redact(output.replace(index.url, "(the index)")).strip()
    cache.notice_full_disk(output)
    if result.returncode == _REFUSED:
        raise Conflict(output)
    raise GpulabError(
        f"uv stopped with status {result.returncode} while it chose the packages:\n{output}",
        "Correct what it names, and run again.",
    )


def _variables(index: str) -> dict[str, str]:
    """Give uv the index's address in its environment, where other users cannot read it."""
    direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
    return {
        "UV_DEFAULT_INDEX": index,
        "NO_PROXY": direct,
        "no_proxy": direct,
        # The local index does the waiting and the retrying, and one answer may take a whole download.
        "UV_HTTP_TIMEOUT": str(30 * 86400),
        "UV_HTTP_RETRIES": "0",
        "UV_CONCURRENT_DOWNLOADS": "16",
    }


def _prepare(question: Question, folder: Path) -> list[str]:
    stubs = [f"{name} @ {_stub(metadata, folder).as_uri()}" for name, metadata in question.given.items()]
    (folder / "requirements.in").write_text("\n".join(question.requirements), encoding="utf-8")
    (folder / "constraints.in").write_text("\n".join([*question.constraints, *stubs]), encoding="utf-8")
    # uv keeps the versions that it finds in its output file. For a pylock.toml, it would download files to hash them.
    preferred = [f"{name}=={version}" for name, version in question.preferred.items()]
    (folder / "requirements.txt").write_text("\n".join(preferred), encoding="utf-8")
    argv = [find_uv_bin(), "pip", "compile", "requirements.in", "--constraints", "constraints.in"]
    argv += ["--output-file", "requirements.txt", "--no-header", "--no-annotate"]
    argv += ["--quiet", "--color", "never", "--no-config", "--no-python-downloads", "--system-certs"]
    argv += ["--python-version", question.target.python, "--python-platform", _platform(question.target)]
    if question.overrides:
        (folder / "overrides.in").write_text("\n".join(question.overrides), encoding="utf-8")
        argv += ["--overrides", "overrides.in"]
    return argv


def _platform(target: WheelTarget) -> str:
    if target.windows:
        return "x86_64-pc-windows-msvc"
    fitting = [minor for minor in _GLIBC_MINORS if minor <= Version(target.glibc).minor]
    return f"{target.machine}-manylinux_2_{max(fitting, default=_GLIBC_MINORS[0])}"


def _stub(metadata: Metadata, folder: Path) -> Path:
    """Write a wheel with only metadata, which stands for a package that is already chosen."""
    path = folder / f"{metadata.name.replace('-', '_')}-{metadata.version}-py3-none-any.whl"
    path.write_bytes(metadata.stub())
    return path


def _choose(catalog: Catalog, question: Question, name: str, pin: str) -> ChosenFile:
    """The best file of the release that uv chose. `pin` is its version, or else a URL that some wheel requires."""
    ranked = [
        ((file.is_yanked, rank), file)
        for file in catalog.files(question, name)
        if _is_release(file, pin) and (rank := question.rank(file)) is not None
    ]
    if not ranked:
        raise Conflict(f"{name} has no file for {question.target} on an index. List a wheel of it under `packages`.")
    file = min(ranked, key=lambda entry: entry[0])[1]
    return ChosenFile(name, pin, file.filename, file.url, file.digests.get("sha256"), file.size)


def _is_release(file: DistributionPackage, version: str) -> bool:
    found = version_or_none(file.version)
    return found is not None and found == version_or_none(version)
