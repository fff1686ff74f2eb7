import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import Code, Finding
from gpulab.printing import report


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("the plan", None),
        ("the files of CUDA 12.4", None),
        ("", None),
        ("the probe; https://example.org/notes", "https://example.org/notes"),
        ("/proc/driver/nvidia/version", "/proc/driver/nvidia/version"),
        ("C:\\tools", "C:\\tools"),
        ("facts.yml", "facts.yml"),
        ("nvidia-smi", "nvidia-smi"),
    ],
)
def test_people_see_only_a_source_that_they_can_open_or_run(source, shown, capsys):
    findings = [Finding(Code.DRIFT, "warning", "It differs.", "Apply.", source)]
    report("ok", findings, as_json=False)
    line = f"  Source: {shown}\n" if shown else ""
    assert capsys.readouterr().out == f"warning [drift] It differs.\n  Fix: Apply.\n{line}\nok\n"
    report("ok", findings, as_json=True)
    assert f'"source": "{source[:2]}' in capsys.readouterr().out
