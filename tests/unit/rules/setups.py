"""Short ways to write a set-up."""

import shlex

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import errors
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules import Setup

FACTS = _facts.Facts()


def setup(line, **more):
    """From `torch==2.5.1 gpu:3090 driver:470 with:numpy==2.0`."""
    for word in shlex.split(line):
        key, colon, value = word.partition(":")
        if not colon:
            more["framework"] = word
        elif several := {"gpu": "gpus", "with": "packages"}.get(key):
            more[several] = (*more.get(several, ()), value)
        else:
            more[key] = value
    return Setup(**more)


def outcome(answer):
    """The codes of the errors, or else the verdict."""
    return " ".join(dict.fromkeys(finding.code for finding in errors(answer.findings))) or answer.verdict
