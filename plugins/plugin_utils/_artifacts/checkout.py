"""A git ref as an archive in the cache, so that hosts need neither git nor a way to the repository."""

from __future__ import annotations

import shutil

from .._core.findings import GpulabError
from .._core.redact import redact
from .artifacts import Artifacts
from .build import run_tool, scratch
from .cache import CachedFile


def checkout(artifacts: Artifacts, url: str, ref: str, *, fresh: bool) -> CachedFile:
    """Fetch a git ref into the cache as an archive. A branch is looked up once, and again only with `fresh`."""
    cache, shown = artifacts.cache, redact(url)
    key = f"git {shown} {ref}"
    with cache.only_one(key):
        if not fresh and (known := cache.recall(key)):
            return known
        if not shutil.which("git"):
            raise GpulabError("The controller has no git.", "Install it, or give the source as `archive`.")
        artifacts.say(f"fetching {ref} from {shown}")
        with scratch(cache) as folder:

            def git(*arguments: str) -> str:
                done = run_tool(["git", "--git-dir=git", *arguments], folder, {"GIT_TERMINAL_PROMPT": "0"})
                cache.notice_full_disk(done.stdout)
                if done.returncode:
                    fix = "Check `git` and `ref`; a commit needs its whole id. Or give the source as `archive`."
                    raise GpulabError(f"Could not fetch {ref} from {shown}.", fix, output=redact(done.stdout))
                return done.stdout.strip()

            git("init", "--quiet", "--bare")
            git("fetch", "--quiet", "--depth=1", "--", url, ref)
            commit = git("rev-parse", "FETCH_HEAD^{commit}")
            git("archive", "--prefix=source/", "--output=source.tar.gz", commit)
            return cache.remember(key, cache.take(folder / "source.tar.gz", f"tensorflow-{commit[:12]}.tar.gz"))
