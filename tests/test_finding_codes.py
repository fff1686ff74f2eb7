"""docs/findings.md has every finding code, and the tables and the host's code use no other."""

import ast
import re
from pathlib import Path

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import Code
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo.explain.signatures import causes

ROOT = Path(__file__).parent.parent


def test_the_manual_has_each_code_and_no_other():
    documented = re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs/findings.md").read_text(), re.MULTILINE)
    assert set(documented) == set(Code)


def test_the_tables_use_only_these_codes():
    texts = [path.read_text() for path in (ROOT / "plugins").rglob("data/*.yml")]
    found = {code for text in texts for code in re.findall(r"(?:^ +|, )code: ([a-z-]+)", text, re.MULTILINE)}
    assert "gpu-too-new" in found
    assert found | {cause.code for cause in causes().values()} <= set(Code)


def test_a_hosts_errors_use_only_these_codes():
    found = set()
    for path in (ROOT / "plugins/module_utils").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "HostError":
                given = node.args[2:3] + [each.value for each in node.keywords if each.arg == "code"]
                found |= {each.value for each in given if isinstance(each, ast.Constant) and each.value}
    assert "disk-full" in found
    assert found <= set(Code)
