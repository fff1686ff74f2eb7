"""`gpulab init`: a lab's inventory, from a list of its hosts."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
import zlib
from pathlib import Path

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError

from .options import Parser
from .printing import print_json, report, say

# Ansible takes every file of an inventory's folder for a list of hosts, unless its name begins with a dot.
_SCHEMA = ".gpulab.schema.json"
_VARIABLES = f"""---
# yaml-language-server: $schema=../{_SCHEMA}

# The driver is left alone by default. `auto` installs the best one for each host's GPUs.
# gpulab_driver: auto

"""
_EXAMPLE = """# Each host gets the newest build that its GPU can run.
# gpulab_environments:
#   - name: train
#     framework: torch
#     packages: [torchvision, jupyterlab]
"""


def init(parser: Parser) -> int:
    """Write a lab's inventory from a list of hosts. It reaches none of them, and overwrites nothing."""
    parser.add_argument("hosts", nargs="*", metavar="HOST", help="NAME, USER@NAME:PORT or a range like gpu[01-08].")
    parser.add_argument(
        "--from", dest="source", type=Path, metavar="FILE", help="A list or a CSV table; - is standard input."
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default="inventories/lab",
        metavar="FOLDER",
        help="A new folder. Its name is the lab's.",
    )
    parser.add_argument(
        "--framework", action="append", metavar="REQUIREMENT", help="Add an environment for it. May be repeated."
    )
    parser.add_argument("--schema", action="store_true", help="Only print the JSON Schema of the variables.")
    parser.add_shared("--json")
    given = parser.read()
    import yaml

    from ansible_collections.gpulab.stack.plugins.plugin_utils._config import inventory as _inventory

    if given.schema:
        print_json(_inventory.schema())
        return 0
    named, source, output = given.hosts, given.source, given.output
    if named == ["-"] or not (named or source or sys.stdin is None or sys.stdin.isatty()):
        named, source = [], Path("-")
    for name in named:
        if os.path.isfile(name) and ("/" in name or name.endswith((".txt", ".csv", ".tsv", ".list"))):
            raise InputError(f"{name} is a file, not a host.", f"Write `gpulab init --from {shlex.quote(name)}`.")
    found = _inventory.read_hosts(named, *_read(source))
    # Not `all`: given several inventories, Ansible applies each one's all.yml to the hosts of every other.
    group = re.sub(r"\W", "_", output.resolve().name, flags=re.ASCII)
    if not group[:1].isalpha() or group in ("all", "ungrouped", *found):
        group = f"lab_{group}_{zlib.crc32(os.fsencode(output.resolve().name)):x}"
    config = f"group_vars/{group}.yml"
    inventory = {group: {"hosts": {name: variables or None for name, variables in found.items()}}}
    files = {
        "hosts.yml": "---\n"
        + yaml.safe_dump(inventory, sort_keys=False, allow_unicode=True).replace(": null\n", ":\n"),
        config: _VARIABLES + (_environments(given.framework) if given.framework else _EXAMPLE),
        _SCHEMA: json.dumps(_inventory.schema(), indent=2) + "\n",
    }
    _create(output, files)
    folder = shlex.quote(str(output))
    text = (
        f"Wrote {len(found)} host{'s' * (len(found) > 1)} to {output / 'hosts.yml'}.\n"
        f"See them as they are:  gpulab audit -i {folder}\n"
        f"Say what they need in {output / config}, then:  gpulab apply -i {folder}"
    )
    more = {"inventory": str(output), "added": found}
    return report("ok", [], as_json=given.json, more=more, show=lambda: say(text))


def _read(source: Path | None) -> tuple[bytes, str]:
    try:
        if str(source) == "-":
            return sys.stdin.buffer.read() if sys.stdin else b"", "standard input"
        return (source.read_bytes(), str(source)) if source else (b"", "")
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.", "Give a file with a host on each line.") from None


def _environments(frameworks: list[str]) -> str:
    import yaml

    from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
    from ansible_collections.gpulab.stack.plugins.plugin_utils._rules.requirement import read_framework

    entries: dict[str, str] = {}
    for spec in (read_framework(text, _facts.load()) for text in frameworks):
        entries[f"{spec.name}-{len(entries) + 1}" if spec.name in entries else spec.name] = str(spec)
    environments = [{"name": name, "framework": text} for name, text in entries.items()]
    return yaml.safe_dump({"gpulab_environments": environments}, sort_keys=False)


def _create(folder: Path, files: dict[str, str]) -> None:
    """Write all the files, or none of them."""
    made: list[Path] = []
    folder = Path(os.path.realpath(folder))  # `missing/../lab` does not exist, although `lab` may
    try:
        if folder.exists() and any(not path.name.startswith(".") or path.name in files for path in folder.iterdir()):
            raise InputError(f"{folder} is not empty, so nothing was written.", "Name a new folder with -o.")
        made = [folder / Path(name).parts[0] for name in files] if folder.exists() else [folder]
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("x", encoding="utf-8") as stream:
                stream.write(text)
    except OSError as error:
        for path in () if isinstance(error, FileExistsError) else filter(os.path.exists, made):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise InputError(f"Cannot write {folder}: {error.strerror}.", "Name a new folder with -o.") from None
