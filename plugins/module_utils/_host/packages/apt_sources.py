"""Repositories that gpulab adds, and the view of the host's sources that its own apt calls use.

apt refuses to run when one repository is listed twice with different keys, and an old listing often names a key that
has been retired. Other people's files are never edited: gpulab's calls read a copy of them without those listings.

`tree` is empty on a host. The controller gives the folder in which it keeps a copy of a host's apt.
"""

import base64
import os
import pathlib
import re
import tempfile
from typing import Any, Dict, Iterator, List, NamedTuple, Set, Tuple

from ..lib.base import HostError, must, read_json, read_record, read_text, set_link, write_json, write_text
from ..lib.paths import within

RECORDS = "/var/lib/gpulab/repositories"
KEYRINGS = "/etc/apt/keyrings"
SHARED_KEYRINGS = "/usr/share/keyrings"
MAIN_LIST = "/etc/apt/sources.list"
PARTS = "/etc/apt/sources.list.d"
PREFERENCES = "/etc/apt/preferences.d"
COMPONENTS = PARTS + "/gpulab-components.list"

_Entry = NamedTuple("_Entry", [("options", str), ("url", str), ("suite", str), ("components", List[str])])
_LINE = re.compile(r"\s*deb(?:-src)?\s+(?:\[[^\]]*\]\s*)?(\S+)")
_DOWNLOAD_AGAIN = "Run again. If that fails too, check that the mirror serves the key, and not a login or error page."
_ARMOUR = re.compile(rb"BEGIN PGP PUBLIC KEY BLOCK-----.*?\n\s*\n(.*?)(?:\n=\S{4}\s*)?\n-----END", re.S)


def add(
    name: str, urls: List[str], suite: str, components: List[str], keys: List[str], release: str, tree: str = ""
) -> List[str]:
    """List the repository at `urls[0]`, trusted through the key files `keys`. Return the files that list it already."""
    keyring = os.path.join(KEYRINGS, "gpulab-" + name + ".gpg")
    found = [pair for path in keys for pair in _keys(path)]
    write_text(tree + keyring, b"".join(data for _, data in found).decode("utf-8", "surrogateescape"))
    os.chmod(tree + KEYRINGS, 0o755)  # apt checks signatures as an unprivileged user
    line = " ".join(["deb", "[signed-by={}]".format(keyring), urls[0], suite] + components) + "\n"
    write_json(os.path.join(tree + RECORDS, name + ".json"), {"format": 1, "line": line, "urls": urls})

    listing = os.path.join(tree + PARTS, "gpulab-" + name + ".list")
    places = set(map(_place, urls))
    others = [path for path in _lists(tree) if path != listing and _without(path, places) != _without(path, set())]
    if others:
        _unlink(listing)
        return others
    write_text(listing, line if tree else line.replace(keyring, _under_vendors_name(keyring, found), 1))
    if release:
        # Below the distribution's 500: a plain `apt upgrade` must not swap its driver for this repository's.
        pin = "Package: *\nPin: release {}\nPin-Priority: 100\n".format(release)
        write_text(os.path.join(tree + PREFERENCES, "gpulab-" + name), pin)
    return []


def remove(name: str, tree: str = "") -> None:
    for link in within(tree + SHARED_KEYRINGS, "*.gpg"):
        if os.path.islink(link) and os.readlink(link) == os.path.join(KEYRINGS, "gpulab-" + name + ".gpg"):
            os.unlink(link)
    for folder, pattern in ((PARTS, "gpulab-{}.list"), (PREFERENCES, "gpulab-{}"), (KEYRINGS, "gpulab-{}.gpg")):
        _unlink(os.path.join(tree + folder, pattern.format(name)))
    _unlink(os.path.join(tree + RECORDS, name + ".json"))


def enable(suites: List[Tuple[str, str]], components: List[str], tree: str = "") -> bool:
    """List the components that these (URL, suite) pairs lack, with the options of their own entries."""
    wanted = {(_place(url), suite) for url, suite in suites}
    every = (entry for path in _lists(tree) for entry in parse(path, read_text(path) or ""))
    entries = [each for each in every if (_place(each.url), each.suite) in wanted and "-----BEGIN" not in each.options]
    lines = {}
    for entry in entries:
        key = (_place(entry.url), entry.suite)
        listed = [name for other in entries if (_place(other.url), other.suite) == key for name in other.components]
        missing = [name for name in components if name not in listed]
        if missing and "main" in entry.components:
            lines[key] = " ".join(filter(None, ["deb", entry.options, entry.url, entry.suite] + missing)) + "\n"
    if lines:
        write_text(tree + COMPONENTS, (read_text(tree + COMPONENTS) or "") + "".join(sorted(lines.values())))
    return bool(lines)


def view(folder: str, tree: str = "") -> List[str]:
    """Write the sources that gpulab's apt calls read into `folder`, and return the options that select them."""
    if not within(tree + RECORDS, "*.json"):
        return []
    parts, main = os.path.join(folder, "sources.list.d"), os.path.join(folder, "sources.list")
    for path, text in seen(tree).items():
        write_text(main if path == tree + MAIN_LIST else os.path.join(parts, os.path.basename(path)), text)
    return ["-o", "Dir::Etc::sourcelist=" + main, "-o", "Dir::Etc::sourceparts=" + parts]


def seen(tree: str = "") -> Dict[str, str]:
    """Return each file of sources, with the text that gpulab's apt calls read."""
    # Without its record, a repository is read as the host lists it, until `add` writes that anew.
    whole = filter(read_json, within(tree + RECORDS, "*.json"))
    records = {os.path.basename(path)[:-5]: _record(path) for path in whole}
    places = {_place(url) for record in records.values() for url in record["urls"]}
    texts = {path: _without(path, places) for path in _lists(tree)}
    for name, record in records.items():
        texts[os.path.join(tree + PARTS, "gpulab-" + name + ".list")] = record["line"]
    return texts


def _record(path: str) -> Dict[str, Any]:
    record = read_record(path, 1)  # type: Dict[str, Any]
    if not record:
        raise HostError(path + " is damaged, or was written by a newer gpulab.", "Upgrade gpulab, or delete the file.")
    return record


def _lists(tree: str) -> List[str]:
    found = [tree + MAIN_LIST] + sorted(within(tree + PARTS, "*.list", "*.sources"))
    return [path for path in found if os.path.isfile(path)]


def _place(url: str) -> str:
    """Return what apt compares: neither the scheme nor a final slash counts."""
    return re.sub(r"^[a-z+]+:/*", "", url).rstrip("/")


def _without(path: str, places: Set[str]) -> str:
    text = read_text(path) or ""
    if path.endswith(".sources"):
        return "\n\n".join(part for part in re.split(r"\n\s*\n", text) if not places & set(map(_place, _uris(part))))
    matches = ((line, _LINE.match(line)) for line in text.splitlines(True))
    return "".join(line for line, match in matches if not (match and _place(match.group(1)) in places))


def _uris(stanza: str) -> List[str]:
    return [] if _field(stanza, "Enabled") == ["no"] else _field(stanza, "URIs")


def _field(stanza: str, name: str) -> List[str]:
    field = re.search("^" + name + r":(.*(?:\n[ \t].*)*)", stanza, re.M | re.I)
    return field.group(1).split() if field else []


def parse(path: str, text: str) -> Iterator[_Entry]:
    if not path.endswith(".sources"):
        text = re.sub(r"#.*", "", text)
        for options, url, suite, components in re.findall(r"^[ \t]*deb\s+(\[.*?\])?\s*(\S+)\s+(\S+)(.*)", text, re.M):
            yield _Entry(options, url, suite, components.split())
        return
    for stanza in re.split(r"\n\s*\n", re.sub(r"(?m)^#.*\n", "", text)):
        names = (("signed-by", "Signed-By"), ("arch", "Architectures"), ("trusted", "Trusted"))
        given = " ".join(short + "=" + ",".join(_field(stanza, name)) for short, name in names if _field(stanza, name))
        if "deb" in _field(stanza, "Types"):
            for url in _uris(stanza):
                for suite in _field(stanza, "Suites"):
                    yield _Entry("[" + given + "]" if given else "", url, suite, _field(stanza, "Components"))


def _under_vendors_name(keyring: str, found: List[Tuple[str, bytes]]) -> str:
    """Return the path that the vendor's keyring package would list, so that apt still runs if that is installed."""
    for name, data in (pair for pair in found if pair[0]):
        path = os.path.join(SHARED_KEYRINGS, name)
        if not os.path.lexists(path):
            set_link(path, keyring)  # dpkg replaces it without a word
        if os.path.isfile(path) and data in pathlib.Path(path).read_bytes():
            return path
    return keyring


def _keys(path: str) -> List[Tuple[str, bytes]]:
    """Return a key file, or a package's keyrings with their names, in the binary form, which apt 1.2 needs."""
    with open(path, "rb") as stream:
        data = stream.read()
    packaged = _packaged_keys(path) if data.startswith(b"!<arch>") else []
    if packaged:
        data = packaged[0][1]
    elif _ARMOUR.search(data):
        try:
            data = b"".join(base64.b64decode(block) for block in _ARMOUR.findall(data))
        except ValueError:
            data = b""
    if data[:1] not in (b"\x98", b"\x99", b"\x9a", b"\xc6"):  # the tags of a public-key packet
        raise no_key(os.path.basename(path))
    return packaged or [("", data)]


def no_key(name: str) -> HostError:
    message = "{} is a damaged file, or the wrong one: it holds no OpenPGP public key."
    return HostError(message.format(name), _DOWNLOAD_AGAIN)


def _packaged_keys(path: str) -> List[Tuple[str, bytes]]:
    with tempfile.TemporaryDirectory() as folder:
        must(["dpkg-deb", "--extract", path, folder], "unpack " + os.path.basename(path), _DOWNLOAD_AGAIN)
        keyrings = sorted(pathlib.Path(folder).glob("usr/share/keyrings/*.gpg"))
        return [(keyring.name, keyring.read_bytes()) for keyring in keyrings]


def _unlink(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)
