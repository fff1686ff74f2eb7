"""The JSON Schema of a file of variables, made from their declarations."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import yaml

from ..declarations import Variables

# gpulab reads a number as a text, and one value as a list of one. Any text may be a template.
_TYPES = {
    "str": ["string", "number", "null"],
    "bool": ["boolean", "string", "integer", "null"],
    "int": ["integer", "string", "null"],
    "list": ["array", "string", "number", "null"],
}


def schema() -> dict[str, Any]:
    options = Variables.argument_spec()
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "gpulab's variables, in group_vars or host_vars",
        "type": ["object", "null"],
        "properties": {name: _option(option) for name, option in sorted(options.items())},
        # Other variables are Ansible's or the lab's own.
        "propertyNames": {"anyOf": [{"enum": sorted(options)}, {"not": {"pattern": "^gpulab_"}}]},
    }


def as_markdown(text: str) -> str:
    """Replace Ansible's markup, such as `V(auto)`, with backticks."""
    return re.sub(r"\b(?:RV|[CVOMP])\(([^)]*)\)", r"`\1`", text)


def _option(option: Mapping[str, Any]) -> dict[str, Any]:
    description = option["description"]
    rule: dict[str, Any] = {"description": as_markdown(description)}
    if option.get("type") in _TYPES:
        rule["type"] = _TYPES[option["type"]]
    if "default" in option:
        rule["default"] = option["default"]
    if "options" in option:  # these apply to a mapping, whether it stands alone or in a list
        keys = {
            "properties": {name: _option(each) for name, each in option["options"].items()},
            "required": [name for name, each in option["options"].items() if each.get("required")],
            "additionalProperties": False,
        }
        return rule | keys | {"items": keys}
    examples = [yaml.safe_load(value) for value in dict.fromkeys(re.findall(r"\bV\(([\w.-]+)\)", description))]
    offered = [each for each in examples if not isinstance(each, float)]  # an editor would write 9.10 as 9.1
    return rule | ({"examples": offered} if offered else {})
