"""Reading the command line with argparse, and the options that several commands share."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError


def _optional_path(text: str) -> Path | None:
    """Take an empty value, as a script's unset variable gives, for no file."""
    return Path(text) if text else None


_SHARED: dict[str, dict[str, Any]] = {
    "--bundle": {"type": Path, "metavar": "FILE", "help": "Use this bundle, and no network."},
    "--check": {"action": "store_true", "help": "Show the plan, and change nothing."},
    "--facts": {
        "type": _optional_path,
        "metavar": "FILE",
        "help": "A lab's own facts; by default those in GPULAB_FACTS.",
    },
    "--json": {"action": "store_true", "help": "Print one JSON object and nothing else."},
    "--limit": {"metavar": "HOSTS", "help": "Only these hosts or groups."},
    "--worker": {
        "action": "append",
        "dest": "workers",
        "default": [],
        "metavar": "GROUP=NODE",
        "help": "Have NODE run this group's hosts. Give it for each lab.",
    },
    "--yes": {"action": "store_true", "help": "Do not ask before disruptive steps."},
}


class HelpShown(Exception):
    """The help was printed, and nothing else is to be done."""


class Parser(argparse.ArgumentParser):
    """One command's arguments. Wrong usage raises InputError, so that it is reported as any other bad input is."""

    def __init__(self, name: str, description: str | None, arguments: Sequence[str]) -> None:
        text = "\n".join(line.strip() for line in (description or "").splitlines())
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(name, description=text, formatter_class=layout, allow_abbrev=False, add_help=False)
        self._arguments = list(arguments)
        self.add_argument("-h", "--help", action="help", help="Show this message.")

    def has_word_among(self, flags: Sequence[str]) -> bool:
        """Tell whether the arguments begin with a word that is no option, or have one and only these options."""
        words = [each for each in self._arguments if not each.startswith("-")]
        others = {each.partition("=")[0] for each in self._arguments if each not in words} - set(flags)
        return bool(words) and (words[0] == self._arguments[0] or not others)

    def add_shared(self, *flags: str) -> None:
        for flag in flags:
            self.add_argument(flag, **_SHARED[flag])

    def read(self, stray_fix: str = "") -> argparse.Namespace:
        """Parse the arguments, and refuse any that are unknown. `stray_fix` is the fix for a word that is no option."""
        # Only a list of names needs the slower way, in which options may stand between the names.
        takes_list = any(action.nargs == "*" for action in self._actions)
        given, unknown = (self.parse_known_intermixed_args if takes_list else self.parse_known_args)(self._arguments)
        if not unknown:
            return given
        if not unknown[0].startswith("-"):
            raise InputError(f"{unknown[0][:80]!r} belongs to no option.", stray_fix or self._see_help)
        raise self._no_such("option", unknown[0], [flag for action in self._actions for flag in action.option_strings])

    def read_with_ansibles(self) -> tuple[argparse.Namespace, list[str]]:
        """Parse the arguments, and return the unknown ones too, in their order, for ansible-playbook.

        Declare no short option on such a command: argparse would find it in a value such as `-o Port=22`.
        """
        end = [*self._arguments, "--"].index("--")
        given, unknown = self.parse_known_args(self._arguments[:end])
        return given, unknown + self._arguments[end + 1 :]

    def run_command(self, names: Sequence[str], find: Callable[[str], Callable[[Parser], int]]) -> int:
        """Run the command that the first argument names. With none, list the commands."""
        name, *rest = self._arguments or ["--help"]
        if name in ("-h", "--help"):
            summaries = (f"  {each:<11}{(find(each).__doc__ or ' ').splitlines()[0]}" for each in names)
            self.usage, self.epilog = "%(prog)s COMMAND ...", "\n".join(["commands:", *summaries])
            self.print_help()
            return 0
        if name not in names:
            raise self._no_such("option" if name.startswith("-") else "command", name, names)
        command = find(name)
        return command(Parser(f"{self.prog} {name}", command.__doc__, rest))

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[:1].upper()}{message[1:200]}.", self._see_help)

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise HelpShown

    @property
    def _see_help(self) -> str:
        return f"See `{self.prog} --help`."

    def _no_such(self, kind: str, word: str, known: Sequence[str]) -> InputError:
        close = get_close_matches(word.partition("=")[0], known, 1)
        return InputError(f"No such {kind}: {word[:80]}", f"Did you mean {close[0]}?" if close else self._see_help)
