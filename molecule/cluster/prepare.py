"""The desktop runs on a driver that is too old for CUDA 8.0.61. The cluster has a gcc 4.9 on its login node alone."""

import sys
import uuid

import yaml

from tests import source
from tests.archive import drivers
from tests.archive.site import Site
from tests.hosts import Lab
from tests.nvidia import packages
from tests.nvidia.contents import old_cudnn, old_toolkit, tensorflow_imports
from tests.nvidia.lab import downloads_for, start_desktop

lab, symbols = Lab(name=sys.argv[1]), tensorflow_imports()
downloads = downloads_for(lab)
downloads.runfile("8.0.61", old_toolkit("8.0.61", symbols))
downloads.cudnn("5.1", "8.0", old_cudnn("5.1.10", "8.0", symbols))
downloads.runfile("7.5.18", old_toolkit("7.5.18"))
downloads.cudnn("5.0", "7.5", old_cudnn("5.0.5", "7.5"))

# The reference inventory names neither address, so the facts lead to the stand-ins.
lab["login"].run("chown alice /shared")
bazel = source.real_bazel(lab.folder / "shared/.bazel")
dist = source.dist_archive(lab.www / "bazel-0.4.4-dist.zip", f'exec /shared/{bazel.name}/bin/bazel "$@"', java="1.8")
# At the address of an earlier run, its wheel would come from the cache and nothing would be compiled.
folder = lab.folder / f"tensorflow-{uuid.uuid4().hex}"
repository = source.repository(folder, source.tree("1.0.1", source.published()), "r1.0")
facts = yaml.safe_load(downloads.facts.read_text())
facts["upstreams"] = [{"name": "bazel", "url": f"{lab.url}/{dist.name}"}]
facts["source_archives"] = [{"name": "bazel", "version": "0.4.4", "checksum": f"sha256:{source.sha256(dist)}"}]
facts["upstreams"].append({"name": "tensorflow", "url": repository.as_uri()})
downloads.facts.write_text(yaml.safe_dump(facts))
for deb in packages.old_compiler("4.9.4"):
    for path, script in deb.files.items():
        lab["login"].write(path, script, mode=0o755)

site = Site(lab, ubuntu=[*packages.old_compiler("5.4.0"), *drivers.xenial("361.42", "0ubuntu2")])
site.install("desktop", "nvidia-361", "libcuda1-361")
start_desktop(lab["desktop"])
