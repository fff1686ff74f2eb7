"""gpulab's lines in the profile script and the loader's list, apart from the lines that someone has added."""

import re
from typing import List

HEAD = "# Written by gpulab.\n"
ON_PATH = 'case ":$PATH:" in *":$CUDA_HOME/bin:"*) ;; *) export PATH="$CUDA_HOME/bin:$PATH" ;; esac\n'
RUN_PATH = 'export LD_RUN_PATH="$CUDA_HOME/lib64${LD_RUN_PATH:+:$LD_RUN_PATH}"\n'

_SCRIPT = re.compile("(?m)^export CUDA_HOME=.*\n{}({})?".format(re.escape(ON_PATH), re.escape(RUN_PATH)))
_LOADER = re.compile(r"(?m)^(/.*)/lib64\n\1/extras/CUPTI/lib64\n")


def added_lines(text: str) -> str:
    """Return the text without what gpulab wrote into it."""
    if not text.startswith(HEAD):
        return text
    return _LOADER.sub("", _SCRIPT.sub("", text[len(HEAD) :], count=1))


def loader_homes(text: str) -> List[str]:
    """Return the toolkits that gpulab has listed."""
    return _LOADER.findall(text) if text.startswith(HEAD) else []


def loader_text(homes: List[str], before: str) -> str:
    """Return the loader's list with these toolkits, and with the lines that someone had added `before`."""
    own = "".join("{0}/lib64\n{0}/extras/CUPTI/lib64\n".format(home) for home in homes)
    own += added_lines(before)
    return HEAD + own if own else ""
