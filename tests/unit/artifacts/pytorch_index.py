"""A stand-in for PyTorch's index, after `S3Index` in pytorch/test-infra, s3_management/manage_v2.py (commit 61a7757).

From there: a CUDA's page lists the wheels of its own folder and those directly in whl/. Links start at a server's root,
on one of three servers, and spell + as %2B. A wheel may have a checksum, and a metadata file with a checksum.
"""

from urllib.parse import quote

from tests.unit.artifacts.server import metadata, sha256, wheel

R2 = "https://download-r2.pytorch.org"
CLOUDFRONT = "https://d21usjoq99fcb9.cloudfront.net"
SAME_SERVER = ""


class PytorchIndex:
    """A copy of whl/ at `folder` of `server`, whose pages are as the vendor wrote them."""

    def __init__(self, server, folder="/whl", links=R2, cuda="cu118", hashes=True, metadata_files=True):
        self._server, self._folder, self._links, self._cuda = server, folder, links, cuda
        self._hashes, self._metadata_files = hashes, metadata_files
        self._anchors = {}

    def add(self, name, version, requires=(), **details):
        """Returns the wheel's path on the server."""
        file, data = wheel(name, version, requires, **details)
        key = f"{self._cuda}/{file}" if "+" in version else file
        path = f"{self._folder}/{key}"
        self._server.files[path] = data
        href = f"{self._links}/whl/{quote(key)}" + (f"#sha256={sha256(data)}" if self._hashes else "")
        marks = ' data-upload-time="2025-01-01T00:00:00Z"'
        if self._metadata_files:
            about = self._server.files[f"{path}.metadata"] = metadata(name, version, requires)
            marks += "".join(f' data-{mark}-metadata="sha256={sha256(about)}"' for mark in ("dist-info", "core"))
        self._anchors.setdefault(name, []).append(f'<a href="{href}"{marks}>{file}</a><br/>')
        page = f"{self._folder}/{self._cuda}/{name}/"
        body = "\n".join([f"<h1>Links for {name}</h1>", *self._anchors[name]])
        self._server.files[page] = f"<!DOCTYPE html>\n<html><body>{body}</body></html>".encode()
        self._server.types[page] = "text/html"
        return path
