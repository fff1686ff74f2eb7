"""What `configure` and `bazel build` are told. Both forms of `configure` take their answers from the environment."""

from __future__ import annotations

from collections.abc import Sequence
from posixpath import basename

from ...._core.versions import leading, numbers
from .recipe import Recipe


def answers(recipe: Recipe, capabilities: Sequence[str], compiler: str, homes: Sequence[str]) -> dict[str, str]:
    """Return the answers. `homes` are the toolkit's and cuDNN's, for a release that takes them from the host."""
    facts, published, clang = recipe.facts, recipe.published, "clang" in basename(compiler)
    cuda_home, cudnn_home = homes or ("", "")
    toolkit = facts.cuda(recipe.cuda) if recipe.cuda else None
    cudnns = facts.cudnn_archives(recipe.cudnn, recipe.cuda) if recipe.cudnn else []
    cudnn = cudnns[-1].version if cudnns else f"{recipe.cudnn}.0"
    known = {
        "python": "{}.{}".format(*numbers(recipe.python)),
        "compiler": compiler,
        "clang": int(clang),
        "gcc": int(not clang),
        "cuda": recipe.cuda,
        "cuda_home": cuda_home,
        "cudnn_major": (recipe.cudnn or "").split(".")[0],
        "cudnn_home": cudnn_home,
        "capabilities": ",".join(capabilities),
        # Left empty, they mean the ones that the source itself names, which it is sure to know.
        "cuda_release": toolkit.version if toolkit and recipe.cuda != published.cuda else "",
        "cudnn_release": leading(cudnn, 3) if recipe.cudnn != published.cudnn else "",
    }
    pairs = (word.partition("=") for word in recipe.all("answers"))
    return {"CC": compiler} | {name: value.format_map(known) for name, _, value in pairs} | dict(recipe.wish.configure)


def arguments(recipe: Recipe) -> list[str]:
    jobs = [f"--jobs={recipe.wish.jobs}"] if recipe.wish.jobs else []
    local = recipe.all("local_compiler") if recipe.wish.compiler else []
    return ["build", *recipe.all("options"), *local, *jobs, *recipe.wish.options, recipe.one("target")]
