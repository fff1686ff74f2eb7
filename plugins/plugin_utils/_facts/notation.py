"""The YAML in which facts are written. Every scalar is text, so that `3.10` stays what was written."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import yaml

from .base import Document

_MAX_DEPTH = 10
if TYPE_CHECKING or not yaml.__with_libyaml__:
    from yaml import BaseLoader as _TextLoader
else:
    from yaml import CBaseLoader as _TextLoader


class _Loader(_TextLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):  # PyYAML would keep the last value, and say nothing
            raise yaml.YAMLError(f"the entry that begins at line {node.start_mark.line + 1} repeats a key.")
        return mapping


class _Dumper(yaml.SafeDumper):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (nothing needs quotes to stay text)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def parse(text: bytes) -> Document:
    document: Document | None = yaml.load(text, _Loader)
    return {} if document is None else document


def check_limits(text: bytes) -> None:
    """Refuse deep nesting, on which libyaml crashes, and aliases, which can make a small file huge."""
    depth = 0
    for event in yaml.parse(text, _TextLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        line = event.start_mark.line + 1 if event.start_mark else 0
        if depth >= _MAX_DEPTH:
            raise yaml.YAMLError(f"line {line} is nested too deeply.")
        if isinstance(event, yaml.AliasEvent):
            raise yaml.YAMLError(f"line {line} has an alias; write the value out.")


def inline(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, default_flow_style=True, sort_keys=False, width=10**6).strip()
