"""Seeded properties of the rules."""

import re
from contextlib import suppress
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError, errors
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules import Setup, as_chosen, check, solve
from tests.unit.rules.setups import FACTS

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def maybe(*values):
    return st.none() | st.sampled_from(values)


NAMES = [name for framework in FACTS.frameworks for name in framework.names]
RELEASES = sorted({f"{build.name}=={build.version}" for name in NAMES for build in FACTS.builds(name)})
setups = st.builds(
    Setup,
    framework=st.sampled_from(NAMES) | st.sampled_from(RELEASES),
    os=maybe("linux", "ubuntu-16.04", "ubuntu-18.04", "ubuntu-24.04", "windows-10", "wsl2-ubuntu-22.04"),
    gpus=st.lists(st.sampled_from(["K80", "960m", "1080ti", "V100", "T4", "3090", "H100", "5090"]), max_size=2).map(
        tuple
    ),
    driver=maybe("390", "418", "470", "535.183.01", "580", "595"),
    python=maybe("2.7", "3", "3.6.0", "3.8", "3.11", "3.13t"),
    cuda=st.none() | maybe("9.0", "10", "11", "11.2", "11.8", "12", "12.4"),
    cudnn=st.none() | maybe("7", "7.6", "8", "8.9", "9"),
    compiler=st.none() | maybe("gcc-9", "gcc-14"),
    packages=st.sampled_from([(), (), ("numpy>=2",), ("protobuf==3.20.3",)]),
    device=st.sampled_from(["gpu", "gpu", "gpu", "cpu"]),
)
PIECES = [
    "torch",
    "jax",
    "tensorflow",
    "rtx",
    "ubuntu",
    "wsl2",
    "msvc",
    "gcc",
    "cu",
    "cuda",
    "sm_",
    "10de:",
    "==",
    "===",
]
PIECES += [
    ">=",
    "+",
    "-",
    ".",
    "[",
    "]",
    " ",
    "*",
    "t",
    "rc",
    "0",
    "1",
    "2",
    "3",
    "12",
    "118",
    "3090",
    "2022",
    "٣",
    "²",
]
texts = st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
FIELDS = ["framework", "os", "gpus", "driver", "driver_flavor", "python", "cuda", "cudnn", "compiler", "packages"]


@seeded
@given(setups)
def test_what_solve_proposes_passes_check(setup):
    answer = solve(setup, FACTS)
    if answer.verdict == "ok":
        stack = answer.stack
        parts = {key: getattr(stack, key) for key in ("framework", "python", "cuda", "cudnn", "driver", "device")}
        assert check(replace(setup, **parts), FACTS).verdict == "ok"
    else:
        assert answer.findings
        assert answer.verdict == "unknown" or answer.stack is None


OTHERS = [
    "torch",
    "torchaudio",
    "tensorflow",
    "tensorflow==2.15.1",
    "jax",
    "jax[cpu]",
    "cupy-cuda12x",
    "onnxruntime-gpu",
]


@settings(seeded, max_examples=60)
@given(setups, st.lists(st.sampled_from(OTHERS), min_size=1, max_size=2))
def test_the_frameworks_that_solve_puts_together_pass_check(setup, others):
    setup = replace(setup, packages=tuple(others), packages_read=True, compiler=None)
    answer = solve(setup, FACTS)
    assert all(finding.fix for finding in errors(answer.findings))
    if stack := answer.stack:
        parts = {key: getattr(stack, key) for key in ("framework", "python", "cuda", "cudnn", "driver", "device")}
        packages = as_chosen(setup.packages, stack, {}, FACTS)
        assert errors(check(replace(setup, **parts, packages=packages), FACTS).findings) == []


@seeded
@given(setups)
def test_a_build_offered_as_a_fix_fits_all_that_was_given(setup):
    machine = errors(check(replace(setup, framework=None, cuda=None, cudnn=None), FACTS).findings)
    for finding in errors(check(setup, FACTS).findings):
        assert finding.fix and finding.source
        if not machine and (offered := re.search(r"[Tt]ake (\S+): `pip", finding.fix)):
            again = check(replace(setup, framework=offered[1], compiler=None), FACTS)
            assert again.verdict == "ok"


@settings(seeded, max_examples=600)
@given(st.sampled_from(FIELDS), texts, st.sampled_from([check, solve]))
def test_no_text_crashes_the_readers(field, text, ask):
    value = (text,) if field in ("gpus", "packages") else text
    with suppress(InputError):
        answer = ask(replace(Setup("tensorflow==2.10.1", cuda="11.2"), **{field: value}), FACTS)
        assert answer.verdict == "ok" or answer.findings
