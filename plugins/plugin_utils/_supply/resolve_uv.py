"""Resolving wheels with uv, for Python 3.6 and later."""

from __future__ import annotations

import html
import re
import sys
import tomllib
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from packaging.version import Version
from uv import find_uv_bin

from .._findings import GpulabError
from .build import interpreter, run_tool, scratch
from .download import Downloader, file_name
from .index import Index
from .question import Choice, Conflict, Metadata, Question
from .redact import redact
from .target import Target
from .web import NETWORK_FIX, DownloadError

OLDEST_PYTHON = (3, 6)
_GLIBC_MINORS = (17, 28, *range(31, 41))  # the values of --python-platform
# Building an old source package needs these, in a release that came after the cut-off.
_BUILD_TOOLS = ("setuptools", "wheel")
# uv passes over a release whose wheel it cannot read, and says so only in its log.
_PASSED_OVER = re.compile(r"`([\w.-]+)==(\S+)` has (?:an invalid package format|invalid metadata|inconsistent)")
_TRIES = 3


def resolve(downloader: Downloader, question: Question) -> list[Choice]:
    with scratch(downloader.cache) as folder:
        argv = _prepare(downloader, question, folder)
        # Addresses go by the environment, where other users cannot read their credentials.
        variables = {"UV_DEFAULT_INDEX": downloader.mirrors.pypi, "RUST_LOG": "uv_resolver=warn"}

        def attempt(real: bool) -> tuple[int, str]:
            version = question.target.short_python
            python = str(interpreter(downloader, version)) if real else sys.executable
            # What a setup script says that it needs depends on the Python that ran it, and uv would share the answer.
            # The cache ends with this question, because uv does not notice every kind of damage in it.
            cache = folder / f"uv-{version if real else 'any'}"
            for _ in range(_TRIES):
                _prepare(downloader, question, folder)
                result = run_tool([*argv, "--python", python, "--cache-dir", str(cache)], folder, variables)
                passed_over = sorted(set(_PASSED_OVER.findall(result.stdout)))
                sound = [name for name, release in passed_over if _is_sound(downloader, question, name, release)]
                if not sound:
                    return result.returncode, redact(re.sub(r"(?m)^WARN .*\n", "", result.stdout)).strip()
                argv.extend(f"--refresh-package={name}" for name in sound)
            raise DownloadError(downloader.mirrors.pypi, f"it sent a damaged file, or a web page, for {sound[0]}")

        status, output = attempt(real=False)
        # To uv, an error page is a project with no files. The index is asked again by a client that can tell.
        if lacking := sorted(set(re.findall(r"there (?:is no version|are no versions) of ([\w.-]+)", output))):
            for name in lacking:
                Index(downloader).files(name)
            argv += [f"--refresh-package={name}" for name in lacking]
            status, output = attempt(real=False)
        if "Failed to build" in output or (not status and _has_source(_read(folder, question))):
            status, output = attempt(real=True)
        if not status:
            return _read(folder, question)
        output = re.sub(re.escape(folder.as_uri()) + r"\S*|" + re.escape(str(folder)) + r"\S*", "(given)", output)
    downloader.cache.notice_full_disk(output)
    if re.search(r"\b40[13] (Unauthorized|Forbidden)", output):
        raise DownloadError(downloader.mirrors.pypi, "the index refused access", "Check the credentials for it.")
    if unreadable := re.search(r"(\S+) has an\s+invalid\s+package\s+format", output):
        raise DownloadError(downloader.mirrors.pypi, f"it sent a damaged file, or a web page, for {unreadable[1]}")
    if "Failed to build" not in output and re.search("network timeout|operation timed out", output):
        raise DownloadError(downloader.mirrors.pypi, "the server stalled")
    if "No solution found" in output or "Failed to build" in output:
        raise Conflict(output)
    raise GpulabError(f"The packages cannot be looked up. uv says:\n{output}", NETWORK_FIX)


def _is_sound(downloader: Downloader, question: Question, name: str, version: str) -> bool:
    """Whether uv can read the wheel when it arrives whole. One that was published broken is rightly passed over."""
    for file in question.vendor.get(name) or Index(downloader).files(name):
        if file.version == version and file.package_type == "wheel" and question.target.rank(file.filename) is not None:
            sha256 = file.digests.get("sha256")
            wheel = downloader.fetch(file.url, sha256 and f"sha256:{sha256}", name=file.filename)
            with scratch(downloader.cache) as folder:
                (folder / "wheel.in").write_text(wheel.path.as_uri())
                argv = [find_uv_bin(), "pip", "compile", "wheel.in", "--no-deps", "--offline", "--no-cache"]
                argv += ["--no-config", "--python", sys.executable, "--python-version", question.target.python]
                return not run_tool([*argv, "--python-platform", _platform(question.target)], folder, {}).returncode
    return False


def _prepare(downloader: Downloader, question: Question, folder: Path) -> list[str]:
    stubs = [f"{name} @ {_stub(metadata, folder).as_uri()}" for name, metadata in question.given.items()]
    (folder / "requirements.in").write_text("\n".join(question.requirements), encoding="utf-8")
    (folder / "constraints.in").write_text("\n".join([*question.constraints, *stubs]), encoding="utf-8")
    # uv keeps the versions that it finds in its output file.
    preferred = [
        f'[[packages]]\nname = "{name}"\nversion = "{version}"' for name, version in question.preferred.items()
    ]
    head = ['lock-version = "1.0"', 'created-by = "gpulab"']
    (folder / "pylock.toml").write_text("\n".join([*head, *(preferred or ["packages = []"])]), encoding="utf-8")
    argv = [find_uv_bin(), "pip", "compile", "requirements.in", "--constraints", "constraints.in"]
    argv += ["--output-file", "pylock.toml", "--quiet", "--color", "never", "--no-config", "--no-python-downloads"]
    argv += ["--system-certs", "--python-version", question.target.python]
    argv += ["--python-platform", _platform(question.target)]
    if question.vendor:
        argv += ["--index", _vendor_index(downloader, question, folder).as_uri()]
    if question.cutoff:
        argv += ["--exclude-newer", f"{question.cutoff}T23:59:59Z"]
        exempt = [*question.vendor, *(tool for tool in _BUILD_TOOLS if tool in question.given)]
        argv += [f"--exclude-newer-package={name}=false" for name in exempt]
    return argv


def _platform(target: Target) -> str:
    if target.windows:
        return "x86_64-pc-windows-msvc"
    fitting = [minor for minor in _GLIBC_MINORS if minor <= Version(target.glibc).minor]
    return f"{target.machine}-manylinux_2_{max(fitting, default=_GLIBC_MINORS[0])}"


def _stub(metadata: Metadata, folder: Path) -> Path:
    """A wheel of metadata alone, which stands for something that is settled already."""
    stem = f"{metadata.name.replace('-', '_')}-{metadata.version}"
    lines = ["Metadata-Version: 2.1", f"Name: {metadata.name}", f"Version: {metadata.version}"]
    lines += [f"Requires-Python: {metadata.requires_python}"] if metadata.requires_python else []
    lines += [f"Provides-Extra: {extra}" for extra in metadata.extras]
    lines += [f"Requires-Dist: {requirement}" for requirement in metadata.requires]
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{stem}.dist-info/METADATA", "\n".join(lines) + "\n")
        archive.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{stem}.dist-info/RECORD", "")
    return path


def _vendor_index(downloader: Downloader, question: Question, folder: Path) -> Path:
    """An index of the vendor's own projects only. uv takes a project from the first index that has it."""
    for name, files in question.vendor.items():
        links = []
        for file in files:
            url = downloader.web.with_login(file.url) + (
                f"#sha256={file.digests['sha256']}" if "sha256" in file.digests else ""
            )
            marks = f' data-requires-python="{html.escape(file.requires_python)}"' if file.requires_python else ""
            marks += ' data-core-metadata="true"' if file.has_metadata else ""
            marks += ' data-yanked=""' if file.is_yanked else ""
            links.append(f'<a href="{html.escape(url)}"{marks}>{file.filename}</a>')
        (folder / "vendor" / name).mkdir(parents=True, exist_ok=True)
        (folder / "vendor" / name / "index.html").write_text("\n".join(links), encoding="utf-8")
    return folder / "vendor"


def _read(folder: Path, question: Question) -> list[Choice]:
    packages = tomllib.loads((folder / "pylock.toml").read_text(encoding="utf-8")).get("packages", [])
    return [_choose(package, question.target) for package in packages if package["name"] not in question.given]


def _choose(package: dict[str, Any], target: Target) -> Choice:
    files = [*package.get("wheels", []), *(package[kind] for kind in ("sdist", "archive") if kind in package)]
    named = {file_name(file["url"]): file for file in files if "url" in file}
    ranked = [(rank, name) for name in named if (rank := target.rank(name)) is not None]
    if not ranked or "archive" in package:
        raise Conflict(f"{package['name']} has no file for {target} on an index. List a wheel of it under `packages`.")
    name = min(ranked)[1]
    file = named[name]
    return Choice(
        package["name"], package["version"], name, file["url"], file.get("hashes", {}).get("sha256"), file.get("size")
    )


def _has_source(choices: Iterable[Choice]) -> bool:
    return any(not choice.file.endswith(".whl") for choice in choices)
