"""Records of how TensorFlow is built from source."""

from dataclasses import dataclass
from typing import Annotated, Literal

from .base import Checksum, Number, Record, Specifier, Words, Written


@dataclass(frozen=True, kw_only=True)
class SourceRule(Record):
    """Build settings for some releases. All matching rules apply in order: lists add up, and other fields override."""

    FILE, TABLE, KEY = "source", "source_rules", ("tensorflow", "device")

    tensorflow: Specifier
    device: Literal["any", "gpu", "cpu"] = "any"
    bazel: Number | None = None
    gcc: Specifier | None = None  # by major version
    local_compiler: Words = ()  # Bazel downloads a compiler, and takes the host's only with these options
    toolkit: Literal["local", "hermetic"] | None = None  # hermetic: Bazel downloads CUDA and cuDNN by itself
    packages: Words = ()  # that the build's Python imports
    tools: Words = ()  # conda packages
    answers: Words = ()  # NAME=VALUE for `configure`; environment/source/answers.py fills in the {names}
    options: Words = ()  # of `bazel build`
    target: str | None = None
    wheel_house: str | None = None  # where the target leaves the wheel; without it, the target is a program to run


@dataclass(frozen=True, kw_only=True)
class BazelRule(Record):
    FILE, TABLE, KEY = "source", "bazel_rules", ("bazel",)

    bazel: Specifier
    jdk: Number
    gcc: Specifier = ""  # that compiles it unpatched
    bootstrap: Words = ()  # EXTRA_BAZEL_ARGS, by which compile.sh takes the JDK in JAVA_HOME and downloads none


@dataclass(frozen=True, kw_only=True)
class Upstream(Record):
    FILE, TABLE, KEY = "source", "upstreams", ("name",)

    name: str
    url: Annotated[
        str, Written(r"^[a-z]+://\S+$", "https://example.org/tensorflow.git")
    ]  # {version} stands for the release


@dataclass(frozen=True, kw_only=True)
class SourceArchive(Record):
    FILE, TABLE, KEY = "source", "source_archives", ("name", "version")

    name: str
    version: Number
    checksum: Checksum | None = None
    binary: Literal["conda-forge"] | None = None
