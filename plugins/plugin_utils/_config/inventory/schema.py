"""The JSON Schema of a file of variables, made from the roles' argument specs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

_ROLES = Path(__file__).parents[4] / "roles"
# gpulab reads a number as a text, and one value as a list of one. Any text may be a template.
_TYPES = {
    "str": ["string", "number", "null"],
    "bool": ["boolean", "string", "integer", "null"],
    "int": ["integer", "string", "null"],
    "list": ["array", "string", "number", "null"],
}


def schema() -> dict[str, Any]:
    options: dict[str, Any] = {}
    for path in sorted(_ROLES.glob("*/meta/argument_specs.yml")):
        options = _merged(options, yaml.safe_load(path.read_text("utf-8"))["argument_specs"]["main"]["options"])
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "gpulab's variables, in group_vars or host_vars",
        "type": ["object", "null"],
        "properties": {name: _option(option) for name, option in sorted(options.items())},
        # Other variables are Ansible's or the lab's own.
        "propertyNames": {"anyOf": [{"enum": sorted(options)}, {"not": {"pattern": "^gpulab_"}}]},
    }


def as_markdown(text: str) -> str:
    """Ansible's markup, as in `V(auto)`, becomes backticks."""
    return re.sub(r"\b[CVOMP]\(([^)]*)\)", r"`\1`", text)


def _merged(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Several roles may describe one variable, each with the keys that it reads. The first description stays."""
    merged = {**second, **first}
    for name in first.keys() & second.keys():
        if isinstance(first[name], Mapping) and isinstance(second[name], Mapping):
            merged[name] = _merged(first[name], second[name])
    return merged


def _option(option: Mapping[str, Any]) -> dict[str, Any]:
    said = option["description"]
    description = said if isinstance(said, str) else " ".join(said)
    rule: dict[str, Any] = {"description": as_markdown(description)}
    if option.get("type") in _TYPES:
        rule["type"] = _TYPES[option["type"]]
    if "default" in option:
        rule["default"] = option["default"]
    if "options" in option:  # these hold of a mapping, whether it stands alone or in a list
        keys = {
            "properties": {name: _option(each) for name, each in option["options"].items()},
            "required": [name for name, each in option["options"].items() if each.get("required")],
            "additionalProperties": False,
        }
        return rule | keys | {"items": keys}
    examples = [yaml.safe_load(value) for value in dict.fromkeys(re.findall(r"\bV\(([\w.-]+)\)", description))]
    offered = [each for each in examples if not isinstance(each, float)]  # an editor would write 9.10 as 9.1
    return rule | ({"examples": offered} if offered else {})
