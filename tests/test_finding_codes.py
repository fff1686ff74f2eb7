"""docs/findings.md has every finding code that the source uses."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
DOCUMENTED = set(re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs/findings.md").read_text(), re.MULTILINE))
SOURCES = [path for folder in ("plugins", "src/gpulab") for path in (ROOT / folder).rglob("*.py")]
TABLES = list((ROOT / "plugins").rglob("data/*.yml"))


def texts(node):
    if isinstance(node, ast.IfExp):
        return texts(node.body) | texts(node.orelse)
    return {node.value} if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value else set()


def codes_in_python():
    """Every literal that is given to a parameter, a field or a variable called `code`."""
    nodes = [node for path in SOURCES for node in ast.walk(ast.parse(path.read_text()))]
    places = {"Finding": 0}
    for node in nodes:
        for function in node.body if isinstance(node, ast.ClassDef | ast.Module) else ():
            names = [each.arg for each in function.args.args] if isinstance(function, ast.FunctionDef) else []
            if "code" in names:
                name = node.name if function.name == "__init__" else function.name
                places[name] = names.index("code") - ("self" in names)
    found = set()
    for node in nodes:
        if isinstance(node, ast.Call):
            place = places.get(ast.unparse(node.func).rpartition(".")[2], len(node.args))
            given = node.args[place : place + 1] + [each.value for each in node.keywords if each.arg == "code"]
            found = found.union(*map(texts, given))
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in ("code", "NOT_COVERED"):
            found |= texts(node.value)
    return {text for text in found if re.fullmatch(r"[a-z-]+", text)}


def codes_in_tables():
    found = {code for path in TABLES for code in re.findall(r"(?:^ +|, )code: ([a-z-]+)", path.read_text(), re.M)}
    # A cause without a code of its own gives its id.
    causes = (ROOT / "plugins/plugin_utils/_hostinfo/explain/data/causes.yml").read_text().split("  - id: ")[1:]
    return found | {cause.split()[0] for cause in causes if "\n    code: " not in cause}


def test_every_code_in_the_source_is_documented():
    in_python, in_tables = codes_in_python(), codes_in_tables()
    assert {"nouveau-loaded", "disk-full", "bad-input", "not-covered"} <= in_python
    assert "gpu-too-new" in in_tables
    assert (in_python | in_tables) - DOCUMENTED == set()
