"""`make sanity`: run `ansible-test sanity` on the Galaxy archive. Arguments go to ansible-test.

ansible-test downloads pip's bootstrap script and its own tools on the first run.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from ansible.release import __version__

HERE = Path(__file__).parent
# The test `import` wants each controller file to load with only Jinja and PyYAML, without even `packaging`, which
# ansible-core requires. So it runs on the host's code, and tests/test_packaging.py loads the plugins with ansible-core.
RUNS = (("--skip-test", "import"), ("--test", "import", "plugins/modules/", "plugins/module_utils/"))


def main(arguments):
    programs = Path(sys.executable).parent
    with tempfile.TemporaryDirectory() as folder:
        galaxy = (programs / "ansible-galaxy", "collection")
        subprocess.run([*galaxy, "build", "--output-path", folder], cwd=HERE.parents[1], check=True)
        subprocess.run([*galaxy, "install", "--force", "-p", folder, *Path(folder).glob("*.tar.gz")], check=True)
        collection = Path(folder, "ansible_collections/gpulab/stack")
        (collection / "tests/sanity").mkdir(parents=True)
        release = ".".join(__version__.split(".")[:2])
        shutil.copy(HERE / "ignore-2.19.txt", collection / f"tests/sanity/ignore-{release}.txt")
        sanity = (programs / "ansible-test", "sanity", "--python", "{}.{}".format(*sys.version_info))
        runs = [arguments] if arguments else RUNS
        return max(subprocess.run([*sanity, *each], cwd=collection, check=False).returncode for each in runs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
