"""The sweep's cases, and the three faults that only the bed shows."""

import json
import subprocess
import sys

import pytest

from tests.bed.cases import cases
from tests.hosts.system import CHECKOUT


def test_the_sweep_takes_each_minor_release_each_cuda_and_each_way():
    stacks = [case.stack for case in cases() if case.on_pypi]
    minors = {stack.version.rpartition(".")[0] for stack in stacks if stack.family == "tensorflow"}
    assert minors >= {"1.13", "1.14", "1.15", *(f"2.{minor}" for minor in range(23))}
    assert {stack.cuda for stack in stacks if stack.family == "torch"} >= {"10.2", "11.7", "12.8", "13.0", "13.2"}
    assert {stack.runtime for stack in stacks if stack.family == "tensorflow"} == {"conda", "wheels", "toolkit"}


@pytest.mark.slow
@pytest.mark.root
@pytest.mark.network
@pytest.mark.parametrize(
    ("pattern", "stage"),
    [("==2.12.1 cuda11.8 conda", "XLA"), ("==2.16.1 .* toolkit", "XLA"), ("mindspore==2.* cuda11.6", "graph")],
)
def test_a_real_framework_reaches_its_gpu(tmp_path, pattern, stage):
    command = [sys.executable, "-m", "tests.bed.sweep", pattern, "--logs", tmp_path]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert stage in json.loads(done.stdout.splitlines()[0])["reached"]
