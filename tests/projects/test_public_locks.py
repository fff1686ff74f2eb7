"""Public projects' own files, locked against the real PyPI and conda-forge, where the reference data is given."""

import json
import re
import shutil

import pytest

from tests.fleet.rig import ENVIRONMENT, GPULAB
from tests.hosts.system import run
from tests.projects import stand_ins
from tests.unit.artifacts.server import Repository
from tests.unit.project.test_public import FOLDER, ROWS

pytestmark = [pytest.mark.slow, pytest.mark.network]
# Each with its code, and words of the reason.
REFUSED = {
    "tkipf/gcn": ("package-conflict", "numpy"),
    "Stability-AI/generative-models": ("package-conflict", "numpy"),
}
# Only their code or their README names the framework.
WITH = {
    "openai/gpt-2/requirements.txt": "tensorflow",
    "CorentinJ/Real-Time-Voice-Cloning/requirements.txt": "torch",
}


@pytest.fixture
def server():
    running = Repository()
    yield running
    running.close()


def ask(command, *arguments, **variables):
    done = run(*GPULAB, command, *arguments, "--json", env=ENVIRONMENT | variables, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "row", [x for x in ROWS if x["stored_here"] == "yes"], ids=lambda x: f"{x['repo']}/{x['path']}"
)
def test_a_public_project_locks_or_is_refused_for_its_reason(row, server, tmp_path, tmp_path_factory):
    # Only the file is there, so a project that is a package has no code to build.
    file = shutil.copytree(FOLDER / row["repo"].replace("/", "__"), tmp_path / "project") / row["path"]
    if re.search(rb"github.com|pypi.nvidia", file.read_bytes()):
        file.write_text(stand_ins.github(file.read_text(), tmp_path / "github", server))
    for each in (tmp_path / "project").glob("pyproject.toml"):
        each.write_text(re.sub(r"(?m)^\[build-system\]", "[tool.unused]", each.read_text()))
    options = [file, "--as-of", row["date"], "--gpu", "V100" if row["date"] < "2023" else "A100"]
    options += ["--with", added] if (added := WITH.get(f"{row['repo']}/{row['path']}")) else []
    meant = ask("solve", *options)["stack"]
    if meant and "+" in meant["framework"]:
        stand_ins.pytorch(server, meant["framework"], meant["python"], tmp_path_factory.getbasetemp() / "metadata")
    if meant and meant["framework"].startswith("jax"):
        stand_ins.jax(server, meant["framework"].partition("==")[2])
    mirrors = (
        f"--mirror={source}={server.url}/{path}"
        for source, path in (("pytorch", "whl"), ("pyg", "pyg"), ("jax", "jax"))
    )
    report = ask(
        "lock", *options, *mirrors, "--mirror", f"dao-ailab={server.url}/dao", **stand_ins.pytorch3d(tmp_path / "p3d")
    )
    print(json.dumps(report, indent=1))
    if row["repo"] in REFUSED:
        code, words = REFUSED[row["repo"]]
        assert [x for x in report["findings"] if x["code"] == code and words in x["message"]], report
        return
    assert report["verdict"] == "ok", "\n".join(f"{x['code']}: {x['message']}" for x in report["findings"])
    [lock] = report["locks"]
    family, release = re.match(r"([a-z]+)\S* (\d[\d.]*\d)?", row["framework"]).groups("")
    assert re.match(rf"{family}[^=]*=={release.removesuffix('.x')}", lock["stack"]["framework"])
