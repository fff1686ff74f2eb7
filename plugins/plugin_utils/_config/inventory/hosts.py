"""A list of hosts as people keep one: a name a line, ranges, /etc/hosts, or a spreadsheet's export."""

from __future__ import annotations

import csv
import ipaddress
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ..._core.findings import InputError
from ..._core.text import decode

Entry = tuple[str, dict[str, Any]]  # a name, and its variables

_MOST = 100_000
_FORMS = "Write NAME, USER@NAME:PORT, gpu[01-08], or a name with its IP address."
_HOST = re.compile(r"(?:(?P<user>\w[\w.\\@-]*)@)?(?P<name>\w(?:[\w.-]{0,251}\w)?)\.?(?::(?P<port>\d{1,6}))?", re.ASCII)
_RANGE = re.compile(r"\[(\d{1,9}(?:[-:]\d{1,9})?(?:,\d{1,9}(?:[-:]\d{1,9})?)*)\]", re.ASCII)
_WORD = re.compile(r"(?:\[[^\]\s]*\]|[^\s,;|])+")
_COLUMNS = {
    "name": "host|hosts|hostname|hostnames|machine|node|nodename|server|name",
    "ansible_host": "ip|ipaddress|address|ansiblehost",
    "ansible_user": "user|username|login|ansibleuser",
    "ansible_port": "port|sshport|ansibleport",
    "gpulab_lab": "lab|gpulablab",
}


def read_hosts(arguments: Sequence[str], listed: bytes = b"", source: str = "") -> dict[str, dict[str, Any]]:
    """Return each host's variables by its name, in the order given."""
    entries = (entry for argument in arguments for word in _WORD.findall(argument) for entry in _expanded(word, ""))
    text = unicodedata.normalize("NFC", decode(listed))
    hosts: dict[str, dict[str, Any]] = {}
    spelt: dict[str, str] = {}
    for name, variables in (*islice(entries, _MOST + 1), *islice(_listed(text, source), _MOST + 1)):
        name = spelt.setdefault(name.lower(), name)
        if hosts.setdefault(name, variables) != variables:
            raise InputError(f"{name} is listed twice, in different ways.", "Keep one, or give each its own name.")
    if len(hosts) > _MOST:
        raise InputError(f"That is more than {_MOST} hosts.", "Check the ranges.")
    if not hosts:
        raise InputError("No host is given.", "Name them, as in `gpulab init gpu1 gpu2`, or give a list with --from.")
    return hosts


def _listed(text: str, source: str) -> Iterator[Entry]:
    numbered = enumerate(re.split(r"\r\n?|\n", text.replace("\ufeff", "").rstrip("\x1a")), 1)
    lines = [(f"Line {number} of {source}: ", line) for number, line in numbered if not line.lstrip().startswith("#")]
    lines = [(where, line) for where, line in lines if re.search(r"[^\s,;|\"]", line)]
    for at, (_, line) in enumerate(lines[:10]):  # what stands above a table's header is its title
        if header := _header(line, is_first=at == 0):
            yield from _table(lines[at + 1 :], *header)
            return
    for where, line in lines:
        words = [word.strip("\"'") for word in _WORD.findall(re.split(r"\s#", line)[0])]
        addresses = [word for word in words if _is_address(word)]
        names = [word for word in words if word not in addresses]
        if len(addresses) == 1 and names and (len(names) == 1 or words[0] == addresses[0]):
            if not _is_boilerplate(addresses[0], names[0]):
                name, variables = _entry(names[0], where)
                yield name, variables | {"ansible_host": addresses[0]}
        elif len(words) > 1 and len(lines) > 1:  # a title or a remark would become hosts
            fix = "Write one host a line, with # before any remark; or give the table a header with a column `host`."
            raise InputError(f"{where}{line.strip()[:80]!r} is not one host.", fix)
        else:
            yield from (entry for word in words for entry in _expanded(word, where))


def _header(line: str, is_first: bool) -> tuple[str, dict[str, int], int] | None:
    """Return the delimiter, the place of each column that matters, and how many columns there are."""
    delimiter = max(",;\t|", key=line.count)
    delimiter = (
        delimiter if delimiter in line or len(line.split()) < 2 or line.lower().split() == ["host", "name"] else " "
    )
    titles = [re.sub(r"[\W_]", "", cell.lower()) for cell in _cells(line, delimiter)]
    places = {
        key: titles.index(title)
        for key, known in _COLUMNS.items()
        for title in reversed(known.split("|"))  # so that `host` wins over `name`
        if title in titles
    }
    # Alone on its line, `server` or `node` may well be a host.
    ambiguous = ("server", "node", "machine")
    plain = len(places) > 1 or (delimiter != " " and len(titles) > 1) or (is_first and titles[0] not in ambiguous)
    return (delimiter, places, len(titles)) if plain and places.keys() & {"name", "ansible_host"} else None


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = (
            line.split() if delimiter == " " else next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        )
    except csv.Error:
        cells = [line]
    return [cell.strip() for cell in cells]


def _table(lines: Sequence[tuple[str, str]], delimiter: str, places: dict[str, int], width: int) -> Iterator[Entry]:
    for where, line in lines:
        cells = _cells(line, delimiter)
        if _header(line, is_first=False) == (delimiter, places, width):
            continue
        if any(cells[width:]) or (delimiter == " " and len(cells) < width):
            raise InputError(f"{where}it has {len(cells)} cells, and the header {width}.", "Save the table as CSV.")
        given = {key: cells[place] for key, place in places.items() if place < len(cells) and cells[place]}
        word = given.pop("name", None) or given.pop("ansible_host", "")
        variables: dict[str, Any] = dict(given)
        if "ansible_host" in given:
            name, more = _entry(given["ansible_host"], where)
            variables |= more | {"ansible_host": name}
        if "ansible_port" in given:
            variables["ansible_port"] = _port(given["ansible_port"].removesuffix(".0"), where)
        for key, form in (("ansible_user", r"\w[\w.\\@ -]*"), ("gpulab_lab", r"[^{}\x00-\x1f\ufffd]+")):
            if key in given and not re.fullmatch(form, given[key]):  # Ansible would run a template
                raise InputError(f"{where}{given[key][:80]!r} is not a {key.partition('_')[2]}'s name.", "Correct it.")
        entries = [_entry(word, where)] if "ansible_host" in given else _expanded(word, where)
        yield from ((name, own | variables) for name, own in entries)


def _expanded(word: str, where: str) -> Iterator[Entry]:
    """Expand a range: Ansible's gpu[01:08], or Slurm's gpu[01-08,12]."""
    if not (found := _RANGE.search(word[:300])):
        yield _entry(word, where)
        return
    for part in found[1].split(","):
        first, *rest = re.split("[-:]", part)
        numbers = range(int(first), int(rest[0] if rest else first) + 1)
        if not numbers:
            raise InputError(f"{where}the range in {word[:80]!r} runs backwards.", _FORMS)
        for number in numbers:
            yield from _expanded(f"{word[: found.start()]}{number:0{len(first)}}{word[found.end() :]}", where)


def _entry(word: str, where: str) -> Entry:
    user, _, rest = word.removeprefix("ssh://").rpartition("@")
    six = re.fullmatch(r"\[([\w:]+)\](:\d+)?|([\w:]+)", rest) if rest.count(":") > 1 else None
    address = six and _is_address(six[1] or six[3]) and (six[1] or six[3])
    # An IPv6 address has colons of its own, so a plain word stands in for it.
    found = _HOST.fullmatch(f"{user}{'@' * bool(user)}" + (f"six{six[2] or ''}" if six and address else rest))
    name = address or (found["name"] if found else "")
    if not found or name in ("all", "ungrouped") or (re.fullmatch(r"\d+\.[\d.]*", name) and not _is_address(name)):
        raise InputError(f"{where}{word[:80]!r} is not a host.", _FORMS)
    variables: dict[str, Any] = {"ansible_user": found["user"]} if found["user"] else {}
    if found["port"]:
        variables["ansible_port"] = _port(found["port"], where)
    return name, variables or ({"ansible_connection": "local"} if name == "localhost" else {})


def _port(text: str, where: str) -> int:
    if not re.fullmatch(r"[0-9]{1,5}", text) or not 0 < int(text) < 65536:
        raise InputError(f"{where}{text[:80]!r} is not a port.", "Write a number from 1 to 65535.")
    return int(text)


def _is_address(word: str) -> bool:
    try:
        ipaddress.ip_address(word)
    except ValueError:
        return False
    return True


def _is_boilerplate(address: str, name: str) -> bool:
    """Whether this is one of the lines that every /etc/hosts has."""
    return ipaddress.ip_address(address).is_loopback or name.startswith("ip6-") or name == "broadcasthost"
