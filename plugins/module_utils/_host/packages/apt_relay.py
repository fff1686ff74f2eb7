"""An apt transport that serves what the controller brought, and notes what apt asks for next.

It takes the place of apt's http and https methods and nothing else, so apt checks signatures and hashes as ever.
"""

import json
import os
import sys
from typing import Dict, List, Optional

from ..lib.base import read_text, write_json, write_text

METHODS = "/usr/lib/apt/methods"

# The protocol is apt's "APT Method Interface". apt starts this as a program of its own.
_METHOD = r"""
import hashlib, json, os, signal, sys

signal.signal(signal.SIGINT, signal.SIG_DFL)  # how apt ends it; a traceback would land among apt's errors
folder = os.path.dirname(sys.argv[0])
with open(os.path.join(folder, "files.json")) as stream:
    files = json.load(stream)

def send(head, *fields):
    sys.stdout.write("\n".join((head,) + fields) + "\n\n")
    sys.stdout.flush()

def acquire(uri, target):
    if uri not in files:
        with open(os.path.join(folder, "asked"), "a") as stream:
            stream.write(json.dumps([uri, target]) + "\n")
        return send("400 URI Failure", "URI: " + uri, "Message: Not fetched yet", "FailReason: Timeout")
    if files[uri] is None:
        return send("400 URI Failure", "URI: " + uri, "Message: 404  Not Found", "FailReason: HttpError404")
    sums = {"MD5Sum": hashlib.md5(), "SHA1": hashlib.sha1(), "SHA256": hashlib.sha256(), "SHA512": hashlib.sha512()}
    if os.path.lexists(target):
        os.unlink(target)
    with open(files[uri], "rb") as source, open(target, "wb") as copy:
        for block in iter(lambda: source.read(1 << 20), b""):
            copy.write(block)
            for digest in sums.values():
                digest.update(block)
    size = str(os.path.getsize(target))
    hashes = [name + "-Hash: " + digest.hexdigest() for name, digest in sums.items()]
    hashes.append("Checksum-FileSize-Hash: " + size)
    send("201 URI Done", "URI: " + uri, "Filename: " + target, "Size: " + size, *hashes)

send("100 Capabilities", "Version: 1.0", "Single-Instance: true")
fields = {}
for line in iter(sys.stdin.readline, ""):
    name, _, value = line.rstrip("\n").partition(": ")
    if name:
        fields[name] = value
    elif "URI" in fields:
        try:
            acquire(fields["URI"], fields["Filename"])
        except OSError as error:
            send("400 URI Failure", "URI: " + fields["URI"], "Message: " + str(error))
        fields = {}
"""


def install(folder: str, files: Dict[str, Optional[str]]) -> List[str]:
    """Set the transport up in `folder` and return apt's options for it. A URL that maps to None does not exist."""
    methods = os.path.join(folder, "methods")
    write_json(os.path.join(methods, "files.json"), files)
    for scheme in ("http", "https"):
        write_text(os.path.join(methods, scheme), "#!" + sys.executable + " -I" + _METHOD, 0o755)
    for name in set(os.listdir(METHODS)) - {"http", "https"}:
        os.symlink(os.path.join(METHODS, name), os.path.join(methods, name))
    return ["-o", "Dir::Bin::Methods=" + methods, "-o", "Acquire::Retries=0"]


def asked(folder: str) -> List[str]:
    """Return the URLs that apt wanted and did not get.

    It tries one index in many forms; only its first choice counts.
    """
    first = {}  # type: Dict[str, str]
    for line in (read_text(os.path.join(folder, "methods", "asked")) or "").splitlines():
        url, target = json.loads(line)
        stem, extension = os.path.splitext(target)
        index = stem if extension in (".xz", ".bz2", ".lzma", ".gz", ".lz4", ".zst") else target
        first.setdefault(index.replace("_InRelease", "_Release"), url)
    return sorted(first.values())
