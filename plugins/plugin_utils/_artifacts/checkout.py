"""A git ref as an archive in the cache, so that hosts need neither git nor a way to the repository."""

from __future__ import annotations

import hashlib
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs

from .._core.findings import GpulabError
from .._core.redact import redact
from .build import run_tool, scratch
from .cache import Cache, CachedFile
from .trees import Source, pack, tracked

_ADDRESS = re.compile(
    r"(?:git\+)?(?P<url>(?:\w+://[^/]*|[\w.-]+@[\w.-]+:)[^@#]*)(?:@(?P<ref>[^#]*))?(?:#(?P<more>.*))?"
)
_DEPENDENCY_FILE = re.compile(
    r"([^/]+/){0,3}(setup\.(py|cfg)|pyproject\.toml|[^.]*(requi|env|conda)[^.]*\.(txt|in|ya?ml))"
)
_MOST_DATED = 100


@dataclass(frozen=True)
class Repository:
    url: str
    ref: str = "HEAD"
    subdirectory: str = ""

    @classmethod
    def at(cls, address: str) -> Repository | None:
        """Read `git+URL@REF#subdirectory=PATH`, of which only the URL is needed. Return None for a path."""
        if not (found := _ADDRESS.fullmatch(address)):
            return None
        return cls(found["url"], found["ref"] or "HEAD", parse_qs(found["more"]).get("subdirectory", [""])[0])

    def __str__(self) -> str:
        """The address without credentials."""
        more = f"#subdirectory={self.subdirectory}" if self.subdirectory else ""
        return f"git+{redact(self.url)}@{self.ref}{more}"

    def source(self, archive: CachedFile) -> Source:
        """Describe an archive that `checkout` has made."""
        commit = archive.name.removesuffix(".tar.gz").rpartition("-")[2]
        digest = hashlib.sha256(f"git {commit} {self.subdirectory}".encode()).hexdigest()
        return Source(archive, digest, self.subdirectory, commit)


def checkout(
    cache: Cache, say: Callable[[str], None], url: str, ref: str, *, fresh: bool, shallow: str = ""
) -> CachedFile:
    """Fetch a ref with its submodules. A branch is looked up once, and again only with `fresh`.

    The archive's name ends in the commit, and its dependency files have the times of their last changes. A repository
    whose history is too large for that is `shallow`, which is then the beginning of the name.
    """
    shown = redact(url)
    key = f"git {shown} " if shallow else f"git history {shown} "
    with cache.only_one(key):
        if (known := cache.recall(key + ref)) and (not fresh or known.name.endswith(f"-{ref}.tar.gz")):
            return known
        if not shutil.which("git"):
            raise GpulabError("The controller has no git.", "Install it, or give the source as an archive.")
        say(f"fetching {ref} from {shown}")
        with scratch(cache) as folder:
            git = _Git(cache, folder, url, ref)
            commit = git.fetch_shallow() if shallow else git.clone()
            git.check_out(commit)
            names, times = tracked(folder), {"": git.time_of()}
            for name in [] if shallow else list(filter(_DEPENDENCY_FILE.fullmatch, names))[:_MOST_DATED]:
                times[name] = git.time_of(name) or times[""]  # a submodule's file has no commit here
            archive = pack(cache, folder, names, f"{shallow or 'git'}-{commit}", times)
        cache.remember(key + commit, archive)
        return cache.remember(key + ref, archive)


@dataclass(frozen=True)
class _Git:
    cache: Cache
    folder: Path
    url: str
    ref: str

    def fetch_shallow(self) -> str:
        self._run("init", "--quiet")
        self._run("remote", "add", "--", "origin", self.url)
        return self._fetch("--depth=1")

    def clone(self) -> str:
        self._run("clone", "--quiet", "--no-checkout", "--filter=blob:none", "--", self.url, ".")
        for name in (f"refs/tags/{self.ref}", f"refs/remotes/origin/{self.ref}", self.ref):
            asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
            if commit := self._run(*asked, may_fail=True):
                return commit
        return self._fetch()

    def check_out(self, commit: str) -> None:
        self._run("checkout", "--quiet", "--detach", commit)
        # A repository on another machine must not be able to name one on this machine.
        local = ["-c", "protocol.file.allow=always"] if self.url.startswith(("/", "file:")) else []
        self._run(*local, "submodule", "update", "--quiet", "--init", "--recursive")

    def time_of(self, *paths: str) -> int:
        return int(self._run("log", "-1", "--no-show-signature", "--format=%ct", "--", *paths) or 0)

    def _fetch(self, *options: str) -> str:
        self._run("fetch", "--quiet", *options, "--", "origin", self.ref)
        return self._run("rev-parse", "FETCH_HEAD^{commit}")

    def _run(self, *arguments: str, may_fail: bool = False) -> str:
        """Return the last line that git prints."""
        done = run_tool(["git", *arguments], self.folder, {"GIT_TERMINAL_PROMPT": "0"})
        self.cache.notice_full_disk(done.stdout)
        if done.returncode and not may_fail:
            fix = "Check the URL, the login and the ref; a commit may need its whole id. Or give an archive."
            raise GpulabError(f"Could not fetch {self.ref} from {redact(self.url)}.", fix, output=redact(done.stdout))
        return "" if done.returncode else done.stdout.strip().rpartition("\n")[2]
