"""`make lint` fails on a call that the host would refuse, and on a reply that it would not give."""

import re
import subprocess
import sys

from tests.hosts.system import CHECKOUT

PROGRAM = """\
from ansible_collections.gpulab.stack.plugins.module_utils._host.environment import prune
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.calls import Remote
def step(remote: Remote) -> None:
    remote.call(prune.prune, prefix="/p", stores=[], dry=True)["generations"]
    remote.call(prune.renamed, prefix="/p")
    remote.call("no_such.module")
    remote.call(prune.prune, prefix="/p", stores=[])
    remote.as_root().call(prune.prune, prefix=1, stores=[], dry=True)
    remote.call(prune.prune, prefix="/p", stores=[], dry=True)["renamed"]
"""


def test_mypy_sees_both_ends_of_a_call(tmp_path):
    (program := tmp_path / "calls.py").write_text(PROGRAM)
    done = subprocess.run([sys.executable, "-m", "mypy", program], cwd=CHECKOUT, capture_output=True, text=True)
    assert set(re.findall(r"(?m)calls\.py:(\d+): error", done.stdout)) == set("56789"), done.stdout + done.stderr
