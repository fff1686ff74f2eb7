"""`gpulab facts`: holds the built-in facts to the wheels that are published."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

import typer

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import Verdict

from .output import JsonOption, console, finish, printable

SUMMARY = "For maintainers: hold the built-in facts to the published wheels."
app = typer.Typer(rich_markup_mode=None, help=SUMMARY)


def _command(*, writing: bool, summary: str) -> Callable[..., None]:
    def command(
        frameworks: Annotated[
            list[str] | None,
            typer.Argument(help="torch for its latest releases, 'torch>=2.5' for all of those. By default, every one."),
        ] = None,
        index_url: Annotated[str | None, typer.Option(metavar="URL", help="A mirror of PyPI's simple index.")] = None,
        as_json: JsonOption = False,
    ) -> None:
        from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import default_cache
        from ansible_collections.gpulab.stack.plugins.plugin_utils._facts_update import Index, run

        def say(text: str) -> None:
            console(stderr=True).print(printable(text), style="dim")

        result = run(frameworks or [], Index(index_url, default_cache()), say, write=writing)
        differences = [difference for change in result.changes for difference in change.differences()]

        def show() -> None:
            for each in differences:
                known = f"{each['facts'] or 'none'} -> " if each["kind"] == "conflict" else ""
                line = f"{each['kind']:<9}{each['build']}: {each['field']} {known}{each['published'] or 'none'}"
                console().print(printable(line))
            for why in result.unread:
                console().print(printable(f"unread   {why}"), style="yellow")
            console().print(f"Wheels read: {result.read}. Entries {'written' if writing else 'that differ'}: ", end="")
            console().print(f"{len(result.changes)}.")

        wrong = not writing and any(each["kind"] == "conflict" for each in differences)
        verdict: Verdict = "broken" if wrong else "unknown" if result.unread else "ok"
        finish(verdict, [], as_json=as_json, more={"differences": differences, "unread": result.unread}, show=show)

    command.__doc__ = summary
    return command


app.command("compare")(_command(writing=False, summary="List new releases, gaps, and facts that a wheel contradicts."))
app.command("update")(_command(writing=True, summary="Write those differences into the facts. The wheel wins."))
