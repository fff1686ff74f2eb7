"""pyproject.toml: the standard's tables (PEP 621), uv's and Poetry's."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from ..._core.findings import InputError
from .declared import Declared, Dependency, dependency, python_range, read_text, refusal
from .requirements_file import include

_PACKAGE_SWITCHES = (("uv", "package"), ("poetry", "package-mode"))


def read_pyproject(declared: Declared) -> None:
    reader = _Reader(declared)
    reader.standard()
    reader.poetry()
    reader.uv()


class _Reader:
    def __init__(self, declared: Declared) -> None:
        self._declared, self._folder = declared, declared.path.parent
        self._text = read_text(declared.path, declared.shown())
        self._document = _parse(self._text, declared.shown())

    def standard(self) -> None:
        declared = self._declared
        declared.name, declared.version = self._get(str, "project", "name"), self._get(str, "project", "version")
        self._add(declared.build_requires, "build-system", "requires")
        refuses = False in (self._get(dict, "tool", tool).get(key, True) for tool, key in _PACKAGE_SWITCHES)
        declared.installable = "build-system" in self._document and not refuses
        declared.python = python_range(self._get(str, "project", "requires-python"), self._where("requires-python"))
        self._add(declared.dependencies, "project", "dependencies")
        for extra in self._get(dict, "project", "optional-dependencies"):
            self._add(self._extra(extra), "project", "optional-dependencies", extra)
        dynamic = ("tool", "setuptools", "dynamic")
        self._add_files(declared.dependencies, self._get(dict, *dynamic, "dependencies").get("file"))
        for extra in self._get(dict, *dynamic, "optional-dependencies"):
            self._add_files(self._extra(extra), self._get(dict, *dynamic, "optional-dependencies", extra).get("file"))

    def poetry(self) -> None:
        declared, optional = self._declared, {}
        declared.name = declared.name or self._get(str, "tool", "poetry", "name")
        declared.version = declared.version or self._get(str, "tool", "poetry", "version")
        # From Poetry 2 on, this table only adds to the standard's list, if there is one.
        standard = bool(declared.dependencies)
        sources = self._indexes("tool", "poetry", "source")
        for name, given in self._get(dict, "tool", "poetry", "dependencies").items():
            for each in given if isinstance(given, list) else [given]:
                found, details = self._poetry_dependency(name, each), each if isinstance(each, dict) else {}
                if str(details.get("source")) in sources:
                    declared.indexes.append(sources[details["source"]])
                if found.name == "python":
                    declared.python = declared.python or found.specifier
                elif details.get("optional"):
                    optional[found.name] = found
                elif not standard:
                    declared.add(found)
        for extra in self._get(dict, "tool", "poetry", "extras"):
            names = map(canonicalize_name, map(str, self._get(list, "tool", "poetry", "extras", extra)))
            self._extra(extra).extend(optional[name] for name in names if name in optional)

    def uv(self) -> None:
        declared = self._declared
        self._add(declared.constraints, "tool", "uv", "constraint-dependencies")
        self._add(declared.overrides, "tool", "uv", "override-dependencies")
        indexes = self._indexes("tool", "uv", "index")
        declared.indexes += [each["url"] for each in self._get(list, "tool", "uv", "index") if not each.get("explicit")]
        for key in ("extra-index-url", "find-links"):
            declared.indexes += map(str, self._get(list, "tool", "uv", key))
        for name, given in self._get(dict, "tool", "uv", "sources").items():
            for source in given if isinstance(given, list) else [given]:
                if not isinstance(source, dict):
                    raise refusal(self._where(name), source, "is not a source", 'Write it like { git = "URL" }.')
                if str(source.get("index")) not in indexes:
                    self._relocate(canonicalize_name(name), source)
                elif extra := source.get("extra"):
                    declared.extra_indexes.setdefault(canonicalize_name(str(extra)), []).append(
                        indexes[source["index"]]
                    )
                else:
                    declared.indexes.append(indexes[source["index"]])

    def _relocate(self, name: str, source: Mapping[str, Any]) -> None:
        declared, place = self._declared, str(source.get("url") or "")
        if git := source.get("git"):
            ref = source.get("rev") or source.get("tag") or source.get("branch")
            place = f"git+{str(git).removeprefix('git+')}" + (f"@{ref}" if ref else "")
        elif path := source.get("path"):
            place = str(self._folder / str(path))
        elif source.get("workspace"):
            place = str(self._member(name))
        if subdirectory := source.get("subdirectory"):
            place += f"#subdirectory={subdirectory}"
        for listed in (declared.dependencies, *declared.extras.values()) if place else ():
            url = dependency(place, self._where(name), self._folder).url
            listed[:] = [replace(each, url=url) if each.name == name else each for each in listed]

    def _member(self, name: str) -> Path:
        """Find a workspace's package. If it is absent, return where it would usually be."""
        patterns = [str(each).strip("./") for each in self._get(list, "tool", "uv", "workspace", "members")]
        for pattern in (each for each in patterns if each and "**" not in each):
            for path in self._folder.glob(f"{pattern}/pyproject.toml"):
                shown = self._declared.shown(path)
                table = _parse(read_text(path, shown), shown).get("project")
                if isinstance(table, dict) and canonicalize_name(str(table.get("name"))) == name:
                    return path.parent
        return self._folder / [*patterns, "*"][0].replace("*", name)

    def _poetry_dependency(self, name: str, given: Any) -> Dependency:
        from poetry.core.factory import Factory  # slow to import

        where = self._where(name)
        if isinstance(given, dict) and "path" in given:  # Poetry would look at the folder
            return replace(dependency(f"./{given['path']}", where, self._folder), name=canonicalize_name(name))
        try:
            text = Factory.create_dependency(name, given).to_pep_508()
        except (ValueError, TypeError, KeyError, AttributeError, AssertionError):
            raise refusal(where, given, "is not a version for Poetry", 'Write it like "^1.24".') from None
        if "||" in text:
            self._declared.notes.append(f"{where}: pip has no `||`, so the version of {name} is left open.")
            text = re.sub(r"\(.*\|\|.*?\)", "", text)
        return dependency(text, where, self._folder)

    def _indexes(self, *keys: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for each in self._get(list, *keys):
            if not isinstance(each, dict) or not isinstance(each.get("url", "" if "poetry" in keys else None), str):
                raise refusal(self._where(keys[-1]), each, "is not an index", "Give it a `name` and a `url`.")
            found |= {str(each.get("name", each["url"])): each["url"]} if "url" in each else {}
        return found

    def _extra(self, name: str) -> list[Dependency]:
        return self._declared.extras.setdefault(canonicalize_name(name), [])

    def _add(self, to: list[Dependency], *keys: str) -> None:
        for text in self._get(list, *keys):
            self._declared.add(dependency(text, self._where(str(text)), self._folder), to)

    def _add_files(self, to: list[Dependency], names: Any) -> None:
        for name in _each(names):
            include(self._declared, self._folder / name, to, self._where(name))

    def _get(self, kind: type, *keys: str) -> Any:
        value: Any = self._document
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None and not isinstance(value, kind):
            wanted = {"str": "a text", "list": "a list", "dict": "a table"}[kind.__name__]
            raise refusal(self._where(keys[-1]), ".".join(keys), f"must be {wanted}", "Correct it.")
        return value or kind()

    def _where(self, text: str) -> str:
        """Name the first line that has this key or value. tomllib keeps no positions."""
        found = re.search(rf"""["']{re.escape(text)}["']|^[ \t]*{re.escape(text)}[ \t]*=""", self._text, re.MULTILINE)
        line = self._text.count("\n", 0, found.start()) + 1 if found else 0
        return self._declared.shown() + (f", line {line}" if line else "")


def _each(names: Any) -> Iterator[str]:
    return map(str, names if isinstance(names, list) else [names] if names else [])


def _parse(text: str, shown: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{shown} is not valid TOML: {str(error)[:200]}.", "Correct that line.") from None
