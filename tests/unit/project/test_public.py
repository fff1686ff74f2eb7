"""Public projects' own files, where the reference data is given. Their meanings are model-labelled."""

import csv
import os
import re
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("GPULAB_REFERENCE_DATA", "/none"), "projects")
INDEX = FOLDER / "index.csv"
ROWS = list(csv.DictReader(INDEX.read_text().splitlines())) if INDEX.exists() else []
# These pin a NumPy that their own framework cannot use, or name their framework only in code that is not given.
WITHOUT_BUILD = {
    "tkipf/gcn": "package-conflict",
    "Stability-AI/generative-models": "package-conflict",
    "openai/gpt-2": "not-covered",
}


@pytest.mark.parametrize("row", [row for row in ROWS if row["stored_here"] == "yes"], ids=lambda row: row["repo"])
def test_a_public_project_means_what_its_label_says(project, row):
    project.path = FOLDER / row["repo"].replace("/", "__") / row["path"]
    report = project.solve("--as-of", row["date"])
    stack = report["stack"]
    if code := WITHOUT_BUILD.get(row["repo"], "README only" in row["framework"] and "not-covered"):
        assert (stack, report["findings"][0]["code"]) == (None, code)
        return
    family, release = re.match(r"([a-z]+)\S* (\d[\d.]*\d)?", row["framework"]).groups("")
    assert re.match(rf"{family}[^=]*=={release}", stack["framework"]), report
    for key in ("python", "cuda"):
        if exact := re.match(r"\d[\d.]*", row[key]):
            assert stack[key].startswith(exact[0])
