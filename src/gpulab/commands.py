"""The commands that Typer reads. Each has a file of its own, which imports what is slow only when it runs."""

from __future__ import annotations

from typing import Annotated

import typer

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError

from . import apply, audit, bundle, check, explain, facts, init, lock, matrix, rollback, uninstall
from .runner import PASS_THROUGH

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for name, summary in (check.SUMMARIES | {"explain": explain.SUMMARY}).items():
    app.command(name, help=summary)(lambda: None)  # only listed here: cli.main runs them
app.command("init")(init.init)
app.command("audit", context_settings=PASS_THROUGH)(audit.audit)
for command in (lock.lock, apply.apply, rollback.rollback, rollback.prune, uninstall.uninstall, bundle.bundle):
    app.command(context_settings=PASS_THROUGH)(command)
app.command("matrix")(matrix.matrix)
for each in app.registered_commands:  # or the list of commands would cut each summary off
    each.short_help = (each.help or each.callback.__doc__ or "").splitlines()[0]
app.add_typer(facts.app, name="facts", short_help=facts.SUMMARY)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gpulab {version('gpulab')}")
        raise typer.Exit


@app.callback()
def _gpulab(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    """A working deep-learning stack on every machine of a lab.

    Exit status: 0 ok, 1 broken or failed, 2 wrong usage or unreadable input, 3 unknown.
    """


def run(arguments: list[str]) -> int:
    try:
        return int(app(arguments or ["--help"], prog_name="gpulab", standalone_mode=False) or 0)
    except typer.Abort:
        return 130
    except Exception as error:
        # Typer's usage errors have no public base class in every release that gpulab accepts.
        if not hasattr(error, "format_message"):
            raise
        command = getattr(getattr(error, "ctx", None), "command_path", "gpulab")
        raise InputError(error.format_message(), f"See `{command} --help`.") from None
