"""The builds that the sweep takes, worked out from the facts."""

from dataclasses import dataclass

from packaging.version import Version

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts, _rules
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules.model import Stack

DRIVER = "580"
CAPABILITIES = (70, 75, 80)


@dataclass(frozen=True)
class Case:
    entry: dict  # of gpulab_environments
    stack: Stack
    sm: int
    cudnn: str | None  # that it was built with

    @property
    def name(self):
        return f"{self.stack.framework} cuda{self.stack.cuda} {self.stack.runtime}"

    @property
    def on_pypi(self):
        return self.stack.source == "pypi"


def cases():
    """Of TensorFlow the last release of each minor version; of the others the last for each CUDA. Each in every way."""
    facts, found = _facts.load(), {}
    for family in ("tensorflow", "mindspore", "jax", "torch"):
        builds = [build for build in facts.builds(family) if build.os == "linux" and build.status == "published"]
        for build in sorted(builds, key=lambda build: (Version(build.version), build.name == family)):
            release = Version(build.version)
            if family == "tensorflow" and release < Version("1.13"):
                continue
            for entry in _entries(family, build):
                if case := _solved(entry, build, facts):
                    stack = case.stack
                    line = release.release[: 2 if family == "tensorflow" else 1 if family == "mindspore" else 0]
                    # A toolkit is costly, so JAX gets one for each major version of CUDA.
                    cuda = build.cuda.split(".")[0] if (family, stack.runtime) == ("jax", "toolkit") else build.cuda
                    found[family, line, cuda, stack.runtime, stack.source] = case
    return list(found.values())


def _entries(family, build):
    if family == "torch":
        return [{"framework": f"torch=={build.version}" + ("" if build.origin == "pypi" else f"+{build.variant}")}]
    if family == "jax":
        return [{"framework": f"jax[{extra}]=={build.version}"} for extra in build.extras[:1] + build.system_extras[:1]]
    entry = {"framework": f"{build.name}=={build.version}"}
    return [entry | {"cuda": build.cuda} if family == "mindspore" else entry]


def _solved(entry, build, facts):
    for sm in CAPABILITIES:
        setup = _rules.Setup(os="linux", gpus=(f"sm_{sm}",), driver=DRIVER, **entry)
        answer = _rules.solve(setup, facts)
        if answer.stack and answer.verdict != "broken" and (build.name != "torch" or answer.stack.cuda == build.cuda):
            return Case(entry, answer.stack, sm, build.cudnn)
    return None
