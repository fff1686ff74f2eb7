"""The `gpulab` command. A new command is registered in commands.py."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError

from . import check, explain
from .printing import show_error


def main(arguments: Sequence[str] | None = None) -> int:
    own_process = arguments is None
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["--"]:
        del arguments[0]
    try:
        # Typer takes longer to start than `check` takes to answer.
        if arguments and arguments[0] in check.SUMMARIES:
            if own_process:  # it ends in a moment, so collecting garbage is wasted, on the way out too
                gc.disable()
                atexit.register(gc.freeze)
            return check.run(arguments[0], arguments[1:])
        if arguments[:1] == ["explain"]:
            return explain.run(arguments[1:])
        from . import commands

        return commands.run(arguments)
    except GpulabError as error:
        return show_error(error, as_json="--json" in arguments)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `gpulab ... | head`; Python would complain again while it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
