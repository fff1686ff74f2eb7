"""The program that gpulab leaves on a host, for apt's hooks and for the units that run at boot."""

import json
import subprocess
import sys

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.program import sources

# As a call does, it imports the module from memory. The installed program then only imports: it changes nothing.
INSTALL = """
import importlib, json, sys
sources, module, owner, folder = json.load(sys.stdin)
entry = {"__name__": "entry"}
exec(sources["entry.py"], entry)
sys.meta_path.insert(0, entry["_Importer"](sources))
importlib.import_module("gpulab_host." + module)
main = sys.modules["gpulab_host." + owner]._MAIN
imports = "".join(line for line in main.splitlines(True) if "import " in line)
print(sys.modules["gpulab_host.driver.driver_watch"].install_program(folder, imports + "print('imported')"))
"""


@pytest.mark.parametrize(
    ("module", "owner"),
    [("driver.driver_updates", "driver.driver_updates"), ("driver.driver_change", "driver.driver_watch")],
)
def test_it_runs_by_itself_and_replaces_the_released_one_whole(tmp_path, module, owner):
    program = tmp_path / "program"
    (program / "gpulab_host").mkdir(parents=True)
    for name in ("__init__.py", "driver.py", "driver_updates.py", "base.py"):  # release 0.2 has no folders
        (program / "gpulab_host" / name).write_text("raise SystemExit('old code')")
    given = json.dumps([sources(module), module, owner, str(program)])
    command = subprocess.check_output([sys.executable, "-I", "-c", INSTALL], input=given, text=True)
    assert subprocess.check_output(command, shell=True, text=True) == "imported\n"
    written = {path.relative_to(program / "gpulab_host").as_posix() for path in program.glob("gpulab_host/**/*.py")}
    assert written <= set(sources(module))  # of which the controller takes the program's digest
    assert list(tmp_path.iterdir()) == [program]
