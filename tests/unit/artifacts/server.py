"""A loopback web server that misbehaves on request, and small real packages to put on it."""

import base64
import hashlib
import io
import json
import random
import re
import tarfile
import threading
import zipfile
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

import zstandard


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class Server:
    """`faults[path]` lists what goes wrong with the next requests for that path, one entry each."""

    def __init__(self, context=None):
        self.files = {}
        self.types = {}
        self.faults = defaultdict(list)
        self.requests = []  # method, path, headers
        self.sent = 0
        self.login = None
        self.ranges = True
        self.redirects = {}  # path: URL
        self.token = None  # as anaconda.org takes it: /t/TOKEN before the path
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"site": self}))
        self._server.handle_error = lambda *_: None  # clients hang up on bad answers
        if context:
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if context else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def gets(self, path):
        return [headers for method, asked, headers in self.requests if (method, asked) == ("GET", path)]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        site, path = self.site, unquote(urlsplit(self.path).path)
        site.requests.append((self.command, path, self.headers))
        if site.token and path.startswith("/conda/"):
            return self.answer(401)
        path = path.removeprefix(f"/t/{site.token}")
        if path in site.redirects:
            return self.answer(302, {"Location": site.redirects[path]})
        fault = site.faults[path].pop(0) if site.faults[path] else None
        if site.login and self.headers["Authorization"] != f"Basic {base64.b64encode(site.login.encode()).decode()}":
            return self.answer(401)
        if isinstance(fault, int):
            return self.answer(fault, {"Retry-After": "7"} if fault == 429 else {})
        if fault == "page":
            return self.answer(200, {}, b"\n<!DOCTYPE html><html><body>Please log in</body></html>")
        if path not in site.files:
            return self.answer(404)
        data = site.files[path]
        headers = {"ETag": f'"{sha256(data)[:16]}"', "Content-Type": site.types.get(path, "application/octet-stream")}
        if path.endswith(".msgpack.zst"):
            headers["Cache-Control"] = "public, max-age=30"
        if fault == "wrong":
            data = bytes(len(data))
        status, start = 200, 0
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")
        if site.ranges:
            headers["Accept-Ranges"] = "bytes"
        if asked and site.ranges and self.headers["If-Range"] in (None, headers["ETag"]):
            status, start = 206, int(asked[1]) + (fault == "offset")
            if start >= len(data):
                return self.answer(416, {"Content-Range": f"bytes */{len(data)}"})
            size, data = len(data), data[: int(asked[2]) + 1] if asked[2] else data
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{size}"
        stop = {"break": len(data) * 99 // 100, "stall": len(data) // 2, "drip": start + len(data) // 10}.get(fault)
        self.answer(status, headers, data[start:], 0 if fault == "silence" else stop and stop - start)
        if fault in ("stall", "silence"):
            site.closing.wait()
        return None

    do_HEAD = do_GET

    def answer(self, status, headers=(), body=b"", stop=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.site.sent += len(body[:stop])
            self.wfile.write(body[:stop])


def metadata(name, version, requires=()):
    extras = {extra for need in requires for extra in re.findall(r"extra == '(\w+)'", need)}
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    lines += [f"Provides-Extra: {extra}" for extra in extras] + [f"Requires-Dist: {need}" for need in requires]
    return "\n".join(lines).encode() + b"\n"


def wheel(name, version, requires=(), tag="py2.py3-none-any", ballast=0):
    stem, buffer = f"{name.replace('-', '_')}-{version}", io.BytesIO()
    members = {
        "METADATA": metadata(name, version, requires),
        "WHEEL": f"Wheel-Version: 1.0\nTag: {tag}\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(buffer, "w") as archive:
        if ballast:
            archive.writestr(zipfile.ZipInfo("ballast"), random.Random(stem).randbytes(ballast))
        for member, data in members.items():
            archive.writestr(zipfile.ZipInfo(f"{stem}.dist-info/{member}"), data)
    return f"{stem}-{tag}.whl", buffer.getvalue()


def archive(files, top="source"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as packed:
        for path, text in files.items():
            member = tarfile.TarInfo(f"{top}/{path}")
            member.size = len(text.encode())
            packed.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def _msgpack(value):
    if isinstance(value, int):
        return b"\xce" + value.to_bytes(4)
    if isinstance(value, str):
        return b"\xdb" + len(value.encode()).to_bytes(4) + value.encode()
    if isinstance(value, bytes):
        return b"\xc6" + len(value).to_bytes(4) + value
    if isinstance(value, list):
        return b"\xdd" + len(value).to_bytes(4) + b"".join(map(_msgpack, value))
    return b"\xdf" + len(value).to_bytes(4) + b"".join(_msgpack(key) + _msgpack(item) for key, item in value.items())


class Repository(Server):
    """A conda channel at /conda, an index in JSON (PEP 691, 700) at /simple, and HTML pages of links (PEP 503)."""

    def __init__(self, context=None):
        super().__init__(context)
        self._records = {}
        self._projects = defaultdict(list)
        self.files["/conda/noarch/repodata.json"] = b'{"info": {"subdir": "noarch"}, "packages": {}}'

    def conda(self, name, version, depends=(), provides=None, requires=()):
        members = {"info/index.json": json.dumps({"name": name, "version": version}).encode()}
        if provides:
            depends = ["python", *depends]
            members[f"site-packages/{provides}-{version}.dist-info/METADATA"] = metadata(provides, version, requires)
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:bz2") as archive:
            for path, data in members.items():
                member = tarfile.TarInfo(path)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        file, data = f"{name}-{version}-0.tar.bz2", buffer.getvalue()
        self._records[file] = {"name": name, "version": version, "build": "0", "build_number": 0, "size": len(data)}
        self._records[file] |= {"depends": list(depends), "sha256": sha256(data), "md5": hashlib.md5(data).hexdigest()}
        for subdir in ("linux-64", "win-64"):
            self.files[f"/conda/{subdir}/{file}"] = data
            listing = {"info": {"subdir": subdir}, "packages": self._records}
            self.files[f"/conda/{subdir}/repodata.json"] = json.dumps(listing).encode()

    def shard(self):
        """Offer the channel's records only in shards, as conda-forge does beside repodata.json (CEP 16)."""
        for subdir in ("linux-64", "noarch"):
            shards, records = {}, json.loads(self.files.pop(f"/conda/{subdir}/repodata.json"))["packages"]
            for name in {record["name"] for record in records.values()}:
                own = {file: record | {"subdir": subdir} for file, record in records.items() if record["name"] == name}
                data = zstandard.compress(_msgpack({"packages": own, "packages.conda": {}}))
                self.files[f"/conda/{subdir}/shards/{sha256(data)}.msgpack.zst"] = data
                shards[name] = hashlib.sha256(data).digest()
            index = {"info": {"subdir": subdir, "base_url": "", "shards_base_url": "./shards/"}, "shards": shards}
            self.files[f"/conda/{subdir}/repodata_shards.msgpack.zst"] = zstandard.compress(_msgpack(index))

    def pypi(self, name, version, requires=(), day="2020-01-01", tag="py2.py3-none-any"):
        self.publish(name, *wheel(name, version, requires, tag), day)

    def publish(self, name, file, data, day="2020-01-01"):
        self.files[f"/files/{file}"] = data
        entry = {"filename": file, "url": f"{self.url}/files/{file}", "hashes": {"sha256": sha256(data)}}
        self._projects[name].append(entry | ({"upload-time": f"{day}T12:00:00Z", "size": len(data)} if day else {}))
        page = {"meta": {"api-version": "1.0"}, "name": name, "files": self._projects[name]}
        self.files[f"/simple/{name}/"] = json.dumps(page).encode()
        self.types[f"/simple/{name}/"] = "application/vnd.pypi.simple.v1+json"

    def link(self, page, name, version, requires=(), hashed=True):
        file, data = wheel(name, version, requires)
        self.files[f"/vendor-files/{file}"] = data
        href = f"/vendor-files/{quote(file)}" + (f"#sha256={sha256(data)}" if hashed else "")
        self.files[page] = self.files.get(page, b"") + f'<a href="{href}">cu/{file}</a><br>'.encode()
        self.types[page] = "text/html"
