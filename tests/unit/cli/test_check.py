import json
import subprocess
import sys

import pytest

from gpulab.cli import main


@pytest.mark.parametrize(
    ("line", "status", "verdict", "codes"),
    [
        ("check torch==2.5.1 --gpu 3090", 0, "ok", []),
        ("check torch==2.5.1 --gpu 3090 --gpu 5090", 1, "broken", ["gpu-too-new"]),
        ("check torch==2.5.1 --gpu A100,B200", 1, "broken", ["gpu-too-new"]),
        ("check torch==2.1.0 --with numpy==2.0.0", 1, "broken", ["package-conflict"]),
        ("check torch==9.0", 3, "unknown", ["not-covered"]),
        ("check", 2, "unknown", ["bad-input"]),
        ("check --gpu banana", 2, "unknown", ["bad-input"]),
        ("check --gpus 3090", 2, "unknown", ["bad-input"]),
        ("check torch --gpu RTX 3090", 2, "unknown", ["bad-input"]),
        ("check missing-1.0-py3-none-any.whl", 2, "unknown", ["bad-input"]),
        ("check torch --facts missing.yml", 2, "unknown", ["bad-input"]),
        ("solve --gpu 3090", 2, "unknown", ["bad-input"]),
        ("chek torch", 2, "unknown", ["bad-input"]),
    ],
)
def test_json_is_one_object_whatever_happens(line, status, verdict, codes, capsys):
    assert main([*line.split(), "--json"]) == status
    report = json.loads(capsys.readouterr().out)
    assert (report["verdict"], [finding["code"] for finding in report["findings"]]) == (verdict, codes)
    assert all(list(finding) == ["code", "severity", "message", "fix", "source"] for finding in report["findings"])


def test_solve_adds_the_stack(capsys):
    assert main(["solve", "tensorflow==1.15.5", "--driver", "470", "--json"]) == 0
    stack = {"framework": "tensorflow-gpu==1.15.5", "python": "3.7", "cuda": "10.0", "cudnn": "7.6", "driver": "470"}
    assert json.loads(capsys.readouterr().out)["stack"] == stack


def test_people_get_commands_that_can_be_pasted(capsys):
    assert main(["solve", "jax==0.4.38"]) == 0
    assert "  pip install 'jax[cuda12]==0.4.38'\n" in capsys.readouterr().out


def test_bad_input_goes_to_standard_error(capsys):
    assert main(["check", "tensorflwo"]) == 2
    printed = capsys.readouterr()
    assert printed.out == "" and "Did you mean tensorflow?" in printed.err


def test_check_starts_without_ansible_or_the_heavy_libraries():
    code = "import sys, gpulab.cli as c; c.main(['check', 'torch', '--gpu', '3090']); print(*sys.modules)"
    modules = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "gpulab.check" in modules
    assert not modules & {"ansible", "pydantic", "rattler", "requests", "elftools", "jinja2", "rich"}
