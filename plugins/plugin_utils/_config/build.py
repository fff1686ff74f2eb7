"""The `build` key of an environment: TensorFlow from a git ref or an archive."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from .._core.versions import leading, without_zeros
from .declarations import BuildKeys
from .setting import Text
from .toolkit import Installer, read_installer
from .values import AMBIGUOUS_CUDA, AMBIGUOUS_CUDNN, Values

_NAMES = ("tensorflow", "tensorflow-gpu", "tensorflow-cpu")
_VERSION = r"\d{1,3}\.\d{1,3}(\.\d{1,3})?"
# Bazel and TensorFlow's scripts put paths into commands without quoting them.
PLAIN_PATH = re.compile(r"(/[\w.+@=-]+)+/?", re.ASCII)


@dataclass(frozen=True)
class BuildTool:
    """Where the build gets Bazel or Python from."""

    version: str | None = None
    from_source: bool = False
    archive: Installer | None = None


@dataclass(frozen=True)
class BuildConfig:
    release: str  # as 1.0.0; only its first two numbers must be the source's
    ref: str | None = None
    git: str | None = None
    archive: Installer | None = None
    bazel: BuildTool = BuildTool()
    python: BuildTool = BuildTool()
    compiler: str | None = None
    configure: tuple[tuple[str, str], ...] = ()
    options: tuple[str, ...] = ()
    jobs: int | None = None
    scratch: str = BuildKeys.scratch.default


def read_build(environment: Values, base_dir: Path) -> BuildConfig | None:
    raw = environment.raw("build")
    if not isinstance(raw, Mapping):
        word = None if raw is None or isinstance(raw, bool) else environment.text("build")
        if word and word.lower() not in ("true", "false", "yes", "no"):
            raise environment.error("build", f"is {raw!r}", "Write `build: true`, or a mapping such as `{ref: r1.0}`.")
        if not environment.flag("build"):
            return None
    values = (environment.mapping("build") if isinstance(raw, Mapping) else None) or Values({})
    ref, git = BuildKeys.ref.read(values), BuildKeys.git.read(values)
    archive = read_installer(values, base_dir, BuildKeys.archive.name)
    if archive and (ref or git):
        raise values.error("archive", "cannot be used with `git` or `ref`", "Remove one of them.")
    if ref and not re.fullmatch(r"\w[\w./+-]*", ref, re.ASCII):
        raise values.error("ref", f"is {ref!r}", "Write a branch, a tag or a full commit id, such as r1.0.")
    if git and not re.match(r"(https?|ssh|git|file)://\w|file:///|\w[\w.-]*@\w[\w.-]*:", git):
        git = str((base_dir / Path(git).expanduser()).absolute()) if git[0] != "~" or git[:2] == "~/" else ""
        if not Path(git).is_dir() or not git:
            raise values.error("git", "is neither a URL nor a folder on the controller", "Correct it.")
    bazel = _tool(values, BuildKeys.bazel.name, base_dir)
    python = _tool(values, BuildKeys.python.name, base_dir)
    compiler, scratch = _path(values, BuildKeys.compiler), _path(values, BuildKeys.scratch)
    jobs = BuildKeys.jobs.read(values)
    if jobs and not re.fullmatch(r"[1-9][0-9]{0,3}", jobs):
        raise values.error("jobs", f"is {jobs!r}", "Write how many compilers may run at once, such as 8.")
    configure, options = _answers(values), BuildKeys.options.read(values)
    for option in options:
        if not option.startswith("-") or re.search(r"^[^=]*\s|\s--", option):
            raise values.error("options", f"has {option!r}", "Write a list, each as one word: [--config=mkl, -s].")
    values.refuse_unknown()
    release = _release(environment, ref)
    return BuildConfig(
        release=release,
        ref=None if archive else ref or f"v{release}",
        git=git,
        archive=archive,
        bazel=bazel,
        python=python,
        compiler=compiler,
        configure=configure,
        options=options,
        jobs=int(jobs) if jobs else None,
        scratch=scratch or BuildConfig.scratch,
    )


def _release(environment: Values, ref: str | None) -> str:
    """Return the release to build. It must be known before any download, because the plan depends on it."""
    fix = "Name the release of the source, as in `framework: tensorflow==2.21.0`."
    try:
        requirement = Requirement(environment.text("framework") or "")
    except InvalidRequirement:
        raise environment.error("framework", "must name a release when `build` is given", fix) from None
    if requirement.name.lower().replace("_", "-") not in _NAMES:
        problem = f"works only for TensorFlow, not for {requirement.name}"
        raise environment.error("build", problem, "Build its wheel yourself, and name that as `framework`.")
    if requirement.specifier:
        found = re.fullmatch(rf"==({_VERSION})(\.\*)?", str(requirement.specifier))
    else:
        found = re.fullmatch(rf"[rv]({_VERSION})(-\w+)?", ref or "")
    if not found:
        raise environment.error("framework", "does not say which release is built", fix)
    return leading(without_zeros(f"{found[1]}.0"), 3)


def _tool(build: Values, name: str, base_dir: Path) -> BuildTool:
    """Read `source`, a version of Bazel, or a mapping."""
    raw = build.raw(name)
    if raw is None:
        return BuildTool()
    values = build.mapping(name) if isinstance(raw, Mapping) else None
    word = None if values else build.version(name)
    if word == "source":
        return BuildTool(from_source=True)
    if word and name == "python":
        fix = "Write `python: source`. Its version is the environment's own `python`."
        raise build.error(name, f"is {word!r}", fix)
    tool = BuildTool(word)
    if values:
        archive = read_installer(values, base_dir, "archive")
        version = values.text("version") if name == "bazel" else None
        tool = BuildTool(version, values.flag("source") or bool(archive), archive)
        values.refuse_unknown()
    if tool.version and not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3}){2}", tool.version):
        raise build.error(name, f"is {tool.version!r}", "Write a full version, such as 0.4.4, or `source`.")
    return tool


def _path(values: Values, setting: Text) -> str | None:
    path = setting.read(values)
    if path and not PLAIN_PATH.fullmatch(path):
        raise setting.error(values, f"is {path!r}", "Write an absolute path on the host, with no spaces in it.")
    return path


def _ambiguous(name: str) -> str:
    return {"TF_CUDA_VERSION": AMBIGUOUS_CUDA, "TF_CUDNN_VERSION": AMBIGUOUS_CUDNN}.get(name, "")


def _answers(build: Values) -> tuple[tuple[str, str], ...]:
    values, answers = build.mapping("configure"), {}
    if values is None:
        return ()
    for name, value in build.raw("configure").items():
        if not re.fullmatch(r"[A-Za-z_]\w*", str(name), re.ASCII):
            raise build.error("configure", f"has {name!r}", "Write variables, such as `{TF_ENABLE_XLA: 1}`.")
        answers[name] = (
            str(int(value)) if isinstance(value, bool) else values.version(name.lower(), _ambiguous(name)) or ""
        )
    return tuple(sorted(answers.items()))
