"""Has the released version write the files in stored/. usage: python tests/released/make.py [PART]...

It runs as a script, so that `tests` and `ansible_collections` are those of the release and not of this checkout.
"""

import hashlib
import io
import json
import lzma
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import yaml
from sandbox import GPULAB, HERE, MIRROR, SERVER, SERVER_FILES, STORED, Sandbox, put_tools, without_prose

RELEASE = "b084d4f"
HOSTS = "desk ansible_connection=local ansible_python_interpreter=/usr/bin/python3\n"
PYTHON = """#!/bin/sh
PYTHONPATH=$(echo "$(dirname "$0")"/../lib/python*/site-packages):/srv/tools exec /srv/tools/python -B "$@"
"""
BACKEND = """import shutil
def build_wheel(folder, *_, **__):
    shutil.copy("{0}", folder)
    return "{0}"
"""
COMPILER = """#!/bin/sh
[ "$1" = -dumpversion ] && exec echo 7
for last; do :; done
cat > "$last"
"""
# Each answer depends on one entry of FACTS.
QUESTIONS = [
    ["check", "torch==2.5.1", "--gpu", "Lab Prototype", "--driver", "580"],
    ["check", "labnet==1.0", "--gpu", "GTX 1080 Ti", "--python", "3.9", "--cuda", "12.4"],
    ["solve", "labnet", "--gpu", "RTX 3090"],
    ["check", "torch==2.5.1", "--os", "ubuntu-18.04"],
    ["check", "torch==2.2.0", "--with", "labtools==2.1"],
]
FACTS = """format: 1
gpus:
  - {id: abcd, name: Lab Prototype, chip: GB202}
builds:
  - {name: labnet, version: 1.0, python: 3.10 3.11, cuda: 11.8, cudnn: 8.6, sass: 7.5 8.0, ptx: 8.0}
  - {name: torch, version: 2.5.1, variant: cu124, glibc: 2.28}
pins:
  - {family: torch, versions: "<2.3", bad: labtools>=2, good: labtools<2, effect: the data loader hangs}
"""


def tar(members, compression):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for path, content in members.items():
            data, member = content if isinstance(content, bytes) else content.encode(), tarfile.TarInfo(path)
            member.size, member.mode = len(data), 0o755 if data.startswith(b"#!") else 0o644
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())


def metadata(name, version):
    return f"Metadata-Version: 2.2\nName: {name}\nVersion: {version}\n"


def wheel(name, version):
    module, buffer = name.replace("-", "_"), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(f"{module}.py", f"__version__ = {version!r}\n")
        info = f"{module}-{version}.dist-info"
        archive.writestr(f"{info}/METADATA", metadata(name, version))
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
    return f"{module}-{version}-py3-none-any.whl", buffer.getvalue()


class Index:
    """A conda channel, an index of wheels and PyTorch's index, as plain files."""

    def __init__(self, folder):
        self.folder, self._records = folder, {}
        put(folder / "conda/noarch/repodata.json", '{"info": {"subdir": "noarch"}, "packages": {}}')
        for version in ("3.7.12", "3.11.9"):
            site = f"lib/python{version.rpartition('.')[0]}/site-packages"
            self.conda("python", version, {"bin/python": PYTHON, f"{site}/README.txt": ""})
        for name in ("micromamba", "uv"):
            self.conda(name, "1.0", {f"bin/{name}": f'#!/bin/sh\nexec /srv/tools/python /srv/tools/{name} "$@"\n'})
        self.conda("conda", "1.0", {"bin/conda": "#!/bin/sh\n", "etc/profile.d/conda.sh": ""}, ["python"])
        for name in ("pip", "setuptools", "wheel", "cuda-driver-dev_linux-64"):
            self.conda(name, "1.0")

    def conda(self, name, version, members=(), depends=()):
        record = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": list(depends)}
        members = dict(members)
        listing = {"info/index.json": json.dumps(record), "info/files": "".join(f"{path}\n" for path in members)}
        file, data = f"{name}-{version}-0.tar.bz2", tar(listing | members, "bz2")
        sums = {kind: hashlib.new(kind, data).hexdigest() for kind in ("sha256", "md5")}
        self._records[file] = record | sums | {"size": len(data), "subdir": "linux-64"}
        put(self.folder / "conda/linux-64" / file, data)
        channel = {"info": {"subdir": "linux-64"}, "packages": self._records}
        put(self.folder / "conda/linux-64/repodata.json", json.dumps(channel))

    def offer(self, file, data, page="simple"):
        put(self.folder / "files" / file, data)
        path = self.folder / page / file.partition("-")[0].replace("_", "-") / "index.html"
        link = f'<a href="/files/{file}#sha256={hashlib.sha256(data).hexdigest()}">{file}</a>\n'
        put(path, (path.read_text() if path.exists() else "") + link)


def mirrors(url):
    return {"pypi": f"{url}/simple", "conda-forge": f"{url}/conda", "pytorch": f"{url}/whl"}


def set_variables(inventory, **variables):
    put(inventory / "group_vars/all.yml", yaml.safe_dump({f"gpulab_{name}": each for name, each in variables.items()}))


def keep(name, folder, *members, exclude=()):
    options = ["--format=posix", "--numeric-owner", *(f"--exclude={pattern}" for pattern in exclude)]
    subprocess.run(["tar", "-cJf", STORED / f"{name}.tar.xz", *options, "-C", folder, *members], check=True)


def keep_json(name, value):
    put(STORED / f"{name}.json", json.dumps(value, indent=1, sort_keys=True) + "\n")


def save_audit(inventory, path, release):
    """Returns the rows. The folders of this machine that the file names are replaced, and nothing else."""
    options = ("-i", inventory, "--save", path, "-e", "gpulab_cache=/srv/cache", "--json")
    environment = os.environ | {"PYTHONPATH": str(release / "src")}
    inside = ("unshare", "--mount", "sh", "-ec", 'mount -t tmpfs -o mode=755 none /srv; exec "$@"', "sh")
    done = subprocess.run([*inside, *GPULAB, "audit", *options], env=environment, cwd="/", stdout=subprocess.PIPE)
    put(path, path.read_text().replace(str(inventory), "/srv/inventory").replace(str(path.parent), "/srv"))
    return {name: without_prose(row) for name, row in json.loads(done.stdout)["hosts"].items()}


def desk(folder, release):
    """One machine with two environments, and the locks of two GPU frameworks for another."""
    index, lab, gpu = Index(folder / "www"), folder / "lab", folder / "gpu"
    index.conda("labtool", "1.0", {"share/labtool": "from conda"})
    index.conda("cudatoolkit", "10.0.130")
    index.conda("cudnn", "7.6.5.32")
    for name, version in (("listed", "1.0"), ("tensorflow-gpu", "1.15.5"), ("numpy", "1.18.5")):
        index.offer(*wheel(name, version))
    index.offer(*wheel("torch", "2.5.1+cu118"), page="whl/cu118")
    built, data = wheel("fromsource", "1.0")
    project = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    source = {"pyproject.toml": project, "backend.py": BACKEND.format(built), built: data}
    source["PKG-INFO"] = metadata("fromsource", "1.0")
    index.offer("fromsource-1.0.tar.gz", tar({f"fromsource-1.0/{path}": each for path, each in source.items()}, "gz"))
    linked, data = wheel("linked", "1.0")
    put(folder / "www/own" / linked, data)
    for inventory in (lab, gpu):
        put(inventory / "hosts", HOSTS)
    common = {"prefix": "/srv/prefix", "cache": "/srv/cache", "mirrors": mirrors(MIRROR), "conda_init": False}

    def environment(name, version, **more):
        file, data = wheel("tiny", version)
        if not (lab / ".files" / file).exists():
            put(lab / ".files" / file, data)
        return {"name": name, "framework": f".files/{file}", "device": "cpu", "python": "3.11", **more}

    with Sandbox(folder, release / "src") as box, box.mirror():
        packages = {"packages": ["listed", "fromsource", f"{MIRROR}/own/{linked}"], "conda_packages": ["labtool"]}
        for work, held in (("1.0", "1.0"), ("2.0", "2.0"), ("3.0", "2.0")):
            environments = [environment("work", work, **packages), environment("held", held)]
            set_variables(lab, **common, environments=environments)
            box.gpulab("apply", "-i", "/srv/lab")
        box.gpulab("rollback", "-i", "/srv/lab", "--only", "held")
        box.gpulab("bundle", "-i", "/srv/lab", "-o", "/srv/desk.bundle")
        keep_json("desk", box.gpulab("apply", "-i", "/srv/lab")["hosts"]["desk"])

        environments = [
            {"name": "train", "framework": "torch==2.5.1", "cuda": "11.8", "python": "3.11"},
            {"name": "paper", "framework": "tensorflow==1.15.5", "python": "3.7"},
        ]
        put(
            gpu / ".files/facts.yml", f"format: 1\nframeworks: [{{family: torch, index: '{MIRROR}/whl/{{variant}}'}}]\n"
        )
        assumed = {"gpu": "GTX 1080 Ti", "driver": 535}
        set_variables(gpu, **common, environments=environments, assume=assumed, facts=".files/facts.yml")
        box.gpulab("bundle", "-i", "/srv/gpu", "-o", "/srv/gpu.bundle")
    index.offer(*wheel("listed", "2.0"))  # a new lock would take this one
    keep("inventories", folder, "lab", "gpu")
    keep("mirror", folder, "www")
    keep("cache", folder, "cache", exclude=["cache/v1/uv"])
    keep("prefix", folder, "prefix", "home", exclude=["explicit.txt", "home/.ansible", "home/.cache"])
    shutil.copy(folder / "desk.bundle", STORED)


def compiled(folder, release):
    """A cache with a wheel that a host compiled for `build`. The source and Bazel are stand-ins."""
    from ansible_collections.gpulab.stack.plugins.plugin_utils._plan.builds import Builder

    from tests.source.fleet import Fleet

    # As in the release's own tests, an empty folder takes the place of the locked tools.
    Builder.send = lambda *_: {"files": {"lib/python3.7/site-packages/empty": ""}}
    fleet = Fleet(folder)
    source = fleet.tree() | {"configure": "#!/bin/sh\n", "build.sh": ""}
    put(folder / "tf.tar.gz", tar({f"top/{path}": content for path, content in source.items()}, "gz"))
    fleet.compile(fleet.host("builder", glibc="2.17"))
    build = {"archive": "/srv/tf.tar.gz", "bazel": {"archive": "/srv/dist.zip"}}
    common = {"prefix": "/srv/prefix", "cache": "/srv/cache", "mirrors": mirrors(MIRROR)}
    set_variables(folder / "build", **common, environments=[fleet.environment | {"build": build}])
    put(folder / "build/hosts", HOSTS)
    keep("compiled", folder, "build", "cache", "tf.tar.gz", "dist.zip")


def reports(folder, release):
    """A saved audit of a made-up fleet, a lab's facts file, and what the release concluded from them."""
    from tests.audit import fleet

    wanted = {"gpulab_environments": [{"name": "train", "framework": "torch==2.5.1"}]}
    records = [*fleet.fleet(18), fleet.record("drifted", fleet.machine(), variables=wanted, base_dir="/srv/lab")]
    fleet.write(folder / "fleet.audit", records)
    put(folder / "facts.yml", FACTS)
    with Sandbox(folder, release / "src") as box:
        rows = box.gpulab("audit", "--from", "/srv/fleet.audit", statuses=(1,))["hosts"]
        keep_json("fleet", {name: without_prose(row) for name, row in rows.items()})
        answers = [
            {"arguments": each, "answer": without_prose(box.gpulab(*each, "--facts=/srv/facts.yml", statuses=(0, 1)))}
            for each in QUESTIONS
        ]
    keep_json("facts", answers)
    keep("reports", folder, "fleet.audit", "facts.yml")


def server(folder, release):
    """A test host that gets a driver through apt, two toolkits, cuDNN, and compilers from conda."""
    from tests.archive.site import Site, key
    from tests.driver.rig import OLD_DRIVER
    from tests.fleet.rig import gpulab
    from tests.hosts import Lab
    from tests.nvidia.contents import old_cudnn, old_toolkit
    from tests.nvidia.downloads import Downloads

    with Lab({"server": SERVER}) as lab:
        host, inventory = lab["server"], lab.inventory.parent
        site, nvidia, index = Site(lab), Downloads(lab.www, lab.url), Index(lab.www)
        site.install("server", *OLD_DRIVER)
        put_tools(host)
        for version in ("10.0.130", "11.2.2"):
            nvidia.runfile(version, old_toolkit(version))
        nvidia.cudnn("7.6", "10.0", old_cudnn("7.6.5", "10.0"))
        programs = {f"bin/x86_64-conda-linux-gnu-{name}": COMPILER for name in ("gcc", "g++")}
        index.conda("gxx_impl_linux-64", "7.0", programs)
        index.conda("sysroot_linux-64", "2.17")
        put(inventory / ".files/facts.yml", nvidia.facts.read_text())
        common = {"mirrors": site.mirrors | mirrors(lab.url), "scope": "system", "facts": ".files/facts.yml"}
        cuda = [{"version": "10.0", "cudnn": "7.6", "source": "runfile"}, {"version": "11.2", "source": "runfile"}]
        options = ("-i", inventory, "-e", f"gpulab_cache={folder}/cache")

        set_variables(inventory, **common, cuda=cuda, driver=580, driver_source="distribution")
        keep_json("server", save_audit(inventory, folder / "server.audit", release))
        gpulab("bundle", *options, "-o", STORED / "server.bundle")
        gpulab("apply", *options, "-e", json.dumps({"gpulab_cuda": cuda[1:], "gpulab_driver": "keep"}))
        gpulab("apply", *options)
        settings = "$(grep -rl gpulab etc/profile.d etc/ld.so.conf.d)"
        host.run(f"cd / && tar -cf /tmp/host.tar --format=posix --exclude=explicit.txt {SERVER_FILES} {settings}")
        put(folder / "host.tar", bytes.fromhex(host.run("basenc --base16 -w0 /tmp/host.tar").stdout))
        put(folder / "keyring.gpg", key("ubuntu").binary)
        put(folder / "url", lab.url)
        for name in ("group_vars", ".files"):
            shutil.copytree(inventory / name, folder / "inventory" / name)
        shutil.copytree(lab.www / "conda", folder / "www/conda")
    keep("server", folder, "host.tar", "keyring.gpg", "url", "inventory", "server.audit", "www")


def windows(folder, release):
    """A Windows host under Wine that had CUDA 8.0, and gets CUDA 9.0 and Build Tools, and loses CUDA 9.0 again."""
    from tests.fleet.rig import gpulab
    from tests.hosts import Lab
    from tests.hosts.system import cache_dir
    from tests.windows import site
    from tests.windows.host import DRIVE

    with Lab({"pc": {"os": "windows-10", "gpus": ["1c82"], "driver": site.DRIVER}}) as lab:
        host, inventory = lab["pc"], lab.inventory.parent
        site.publish_all(lab)
        site.install_by_hand(lab, host, "8.0.61")
        common = {"scope": "system", "cache": str(cache_dir()), "facts": str(lab.www / "facts.yml")}
        # The first run brings gpulab's Python. The release writes no journal until a host has that.
        for wanted in ({"cuda": ["8.0"], "visual_studio": False}, {"cuda": ["9.0"]}):
            set_variables(inventory, **common, **wanted)
            gpulab("apply", "-i", inventory)
        journal = f"cat {DRIVE}/*/.gpulab/journal/*.jsonl {DRIVE}/*/*/.gpulab/journal/*.jsonl"
        put(folder / "installed.jsonl", host.run(journal, check=False).stdout)
        set_variables(inventory, scope="system")
        keep_json("pc", save_audit(inventory, folder / "pc.audit", release))
        set_variables(inventory, **common, cuda=[{"version": "9.0", "state": "absent"}])
        gpulab("apply", "-i", inventory)
        put(folder / "removed.jsonl", host.run(journal, check=False).stdout)
    keep("windows", folder, "installed.jsonl", "removed.jsonl", "pc.audit")


def refuse_leaks(*private):
    """Fails if a stored file names a folder of this machine, or a package registry."""
    words = (*private, "anaconda.org", "pypi.org", "pytorch.org", "/var/tmp/gpulab")
    pattern = re.compile(b"|".join(re.escape(str(each).encode()) for each in words))
    for path in STORED.iterdir():
        data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        found = pattern.search(data)
        assert not found, f"{path.name} holds {data[max(0, found.start() - 200) : found.end() + 200]}"


def main(names):
    parts = {part.__name__: part for part in (desk, compiled, reports, server, windows)}
    with tempfile.TemporaryDirectory() as scratch:
        (release := Path(scratch, "release")).mkdir()
        exported = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parents[1], check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "-x", "-C", release], input=exported.stdout, check=True)
        sys.path[:0] = [str(release), str(release / "src")]
        for name in names or parts:
            (folder := Path(scratch, name)).mkdir()
            parts[name](folder, release)
        refuse_leaks(scratch, HERE.parents[1], sys.prefix)


if __name__ == "__main__":
    main(sys.argv[1:])
