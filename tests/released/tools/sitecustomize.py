"""Makes this machine's Python stand in for the one of a conda environment. PYTHONPATH begins with its packages."""

import os
import site
import sys

packages = os.path.realpath(os.environ["PYTHONPATH"].split(":")[0])
sys.prefix = sys.base_prefix = packages.rpartition("/lib/")[0]
site.addsitedir(packages)
