"""conda's environment.yml."""

from __future__ import annotations

import yaml

from ..._core.findings import InputError
from ..._facts.notation import check_limits
from .conda_spec import conda_dependency
from .declared import Declared, read_text
from .requirements_file import read_lines

_FIX = "List the packages under `dependencies:`, each as `- NAME`, and those of pip under `- pip:`."


def read_conda_file(declared: Declared) -> None:
    text = read_text(declared.path, declared.shown())
    try:
        check_limits(text.encode())
        # Nodes know their lines, and keep `1.10` as it is written.
        top = _mapping(yaml.compose(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = declared.shown() + (f", line {mark.line + 1}" if mark else "")
        raise InputError(f"{where}: this is not valid YAML: {getattr(error, 'problem', error)}.", _FIX) from None
    if "dependencies" not in top:
        raise InputError(f"{declared.shown()} has no `dependencies`.", _FIX)
    declared.name = top["name"].value if isinstance(top.get("name"), yaml.ScalarNode) else ""
    declared.channels = [_text(declared, node) for node in _items(declared, top.get("channels"))]
    for node in _items(declared, top["dependencies"]):
        if "pip" not in (inner := _mapping(node)):
            declared.add(conda_dependency(_text(declared, node), _where(declared, node)))
        for line in _items(declared, inner.get("pip")):
            first = line.start_mark.line + 1
            read_lines(declared, _text(declared, line), declared.path, declared.dependencies, first=first)


def _where(declared: Declared, node: yaml.Node) -> str:
    return f"{declared.shown()}, line {node.start_mark.line + 1}"


def _mapping(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}


def _items(declared: Declared, node: yaml.Node | None) -> list[yaml.Node]:
    if node is None or node.value == "":
        return []
    if not isinstance(node, yaml.SequenceNode):
        raise InputError(f"{_where(declared, node)}: a list is expected.", _FIX)
    return [each for each in node.value if each.value != ""]


def _text(declared: Declared, node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise InputError(f"{_where(declared, node)}: one name is expected.", _FIX)
    return str(node.value)
