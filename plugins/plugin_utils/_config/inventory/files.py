"""Inventory files that Ansible would misread or skip. It would go on with wrong or missing hosts and settings."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..._core.findings import InputError
from ..._core.text import decode

_YAML = (".yml", ".yaml", ".json")
_VARIABLES = ("group_vars", "host_vars")
_MOST = 4 << 20  # bytes of a file that are looked at
_PLAIN = "Save it as UTF-8 without a byte-order mark."


def refuse_misread(sources: Iterable[str], known: Iterable[str] = ()) -> None:
    """Raise InputError for a file that Ansible would misread. `known` names the groups and hosts that it found."""
    paths = [Path(os.path.expanduser(source)) for source in sources]
    texts = [_hosts(file) for path in paths for file in _files(path)]
    names = _Names("\n".join(texts))
    names.words.update(known)
    for folder in dict.fromkeys(path if os.path.isdir(path) else path.parent for path in filter(os.path.exists, paths)):
        for entry in _entries(folder):
            if entry.name.lower() in _VARIABLES:
                _variables(entry, names)


class _Names:
    """The groups and hosts, as far as the text tells: a script or a range gives further ones."""

    def __init__(self, text: str) -> None:
        self.words = {"all", "ungrouped", *re.findall(r"[\w.-]+", re.sub(r"#.*", "", text))}
        self._defined = {name.lower(): name for name in ("all", *re.findall(r"(?m)^[ \t]*\[?([\w.-]+)", text))}

    def spelt(self, name: str) -> str:
        return name if name in self.words else self._defined.get(name.lower(), name)


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.glob("[!.]*"))
    return []


def _read(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(_MOST)
    return b""


def _files(source: Path) -> Iterator[Path]:
    if os.path.isfile(source):
        yield source
    elif os.path.isdir(source):  # notes and tables may lie there too, so only what is named like an inventory
        entries = [path for path in _entries(source) if path.name.lower() not in _VARIABLES]
        if all(path.suffix == ".txt" for path in entries):
            for path in (path for path in entries if path.name.lower().startswith(("hosts.", "inventory."))):
                raise InputError(f"Ansible skips {path}: its name ends in .txt.", f"Rename it to {path.stem}.")
        yield from (path for path in entries if path.suffix.lower() in ("", ".ini", *_YAML) and os.path.isfile(path))


def _hosts(path: Path) -> str:
    """Return the text of a file of hosts, or raise InputError if Ansible would misread it."""
    data = _read(path)
    _refuse_pasted(path, data)
    if data.startswith(codecs.BOM_UTF8) and path.suffix not in _YAML and not _is_mapping(data):
        raise InputError(f"The inventory {path} begins with a byte-order mark, which Ansible misreads in INI.", _PLAIN)
    if path.suffix not in _YAML and path.suffix.lower() in _YAML:
        fix = f"Rename it to {path.stem}{path.suffix.lower()}."
        raise InputError(
            f"Ansible would read the inventory {path} as INI, because its extension has capital letters.", fix
        )
    text = data.decode("utf-8-sig", "replace")
    if text.startswith("#!"):
        return ""
    if re.match(r"(?:[ \t]*(?:#[^\r\n]*)?\r?\n)*(?:---|[\w.-]+:)\s", text):  # which cannot be INI
        _refuse_spacing(path, text)
        if found := re.search(r"(?m)^\t[ \t]*[\w.-]+:", text):
            raise InputError(f"{_line(path, found)} is indented with a tab.", "Indent YAML with spaces.")
    elif path.suffix not in _YAML:
        _refuse_variable_as_host(path, text)
    return text


def _refuse_variable_as_host(path: Path, text: str) -> None:
    section = "all"
    for found in re.finditer(r"(?im)^[ \t]*(?:\[([^\]\s]+)\]|(gpulab_\w+)=)", text):
        section = found[1] or section
        if found[2] and ":" not in section:
            message = f"{_line(path, found)} sets {found[2]} where Ansible reads it as a host name."
            raise InputError(message, f"Put it under [{section}:vars].")


def _variables(folder: Path, names: _Names) -> None:
    for path in _entries(folder):
        [(stem, suffix)] = re.findall(r"(?is)\A(.+?)(\.ya?ml|\.json|\.ini)?(?:\.txt)?\Z", path.name)
        name, suffix = names.spelt(stem), suffix.lower()
        right = folder.with_name(folder.name.lower()) / (name + suffix.replace(".ini", ".yml"))
        files = _entries(path) if os.path.isdir(path) else [path]
        if right == path:
            for file in files if name in names.words else ():
                if file == path or file.suffix in ("", *_YAML):
                    _refuse_unreadable(file)
        # Beside a file that Ansible does read, it is a spare copy; or this file system ignores letter case.
        elif any("gpulab_" in decode(_read(file)).lower() for file in files) and not any(
            os.path.exists(right.with_name(name + other)) for other in ("", *_YAML)
        ):
            fix = f"Rename it to {right}" + (", and write it as YAML." if suffix == ".ini" else ".")
            raise InputError(f"Ansible skips {path}, so its settings would have no effect.", fix)


def _refuse_unreadable(path: Path) -> None:
    """Refuse a broken file of variables where Ansible's own error would name no file or no cause."""
    data = _read(path)
    _refuse_pasted(path, data)
    try:
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(data)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8, so Ansible cannot read it.", _PLAIN) from None
    _refuse_spacing(path, text)
    if found := re.search(r"(?im)^(gpulab_\w+)(?: *=|:(?=\S))", text):
        raise InputError(f"{_line(path, found)} is not YAML.", f"Write `{found[1]}: VALUE`, with the space.")
    if len(data) < _MOST and (problem := yaml_error(text)):
        raise InputError(f"{path} has {problem}.", "Correct it.")


def yaml_error(text: str) -> str | None:
    """Return what is wrong with a text that is neither YAML nor JSON."""
    import json

    import yaml

    with suppress(ValueError):
        json.loads(text)
        return None
    try:
        yaml.compose(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        return f"a YAML error at line {error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}"
    except yaml.YAMLError:
        return "a character that YAML does not allow"
    return None


def _refuse_pasted(path: Path, data: bytes) -> None:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{path} is in UTF-16, which Ansible cannot read.", _PLAIN)
    if data.lstrip().startswith(b"```"):
        raise InputError(f"{path} begins with a code fence.", "Delete the lines with ```.")


def _refuse_spacing(path: Path, text: str) -> None:
    """Web pages indent with no-break spaces, which YAML reads as a part of the key."""
    if "\xa0" in text and (found := re.search(r"(?m)^[ -]*(?:\xa0[\xa0 ]*(?:-\s|[\w.-]+:)|[\w.-]+:\xa0)", text)):
        message = f"{_line(path, found)} has a no-break space, which YAML does not read as a space."
        raise InputError(message, "Replace each with a plain space.")


def _line(path: Path, found: re.Match[str]) -> str:
    number = found.string.count("\n", 0, found.start()) + 1
    return f"Line {number} of {path}"


def _is_mapping(data: bytes) -> bool:
    """Whether a file with no extension is YAML, which may have a byte-order mark."""
    import yaml

    with suppress(yaml.YAMLError):
        return isinstance(yaml.compose(data), yaml.MappingNode)
    return False
