"""setup.py and setup.cfg. The script is read as a syntax tree, and is never run."""

from __future__ import annotations

import ast
import configparser
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from ..._core.findings import InputError
from .declared import Declared, Dependency, dependency, python_range, read_text
from .requirements_file import include, read_lines

_STEPS_LIMIT = 20_000
_NAME_IT = "Name the project's requirements file, or add what is missing with --with."


def read_setup_script(declared: Declared) -> None:
    declared.installable = True
    try:
        with warnings.catch_warnings(action="ignore"):  # of old escapes in its strings
            tree = ast.parse(read_text(declared.path, declared.shown()))
        _Script(declared, tree).read()
    except SyntaxError as error:
        where = f"{declared.shown()}, line {error.lineno or 1}"
        raise InputError(f"{where}: this is not Python 3: {error.msg}.", "Name another dependency file.") from None
    except (RecursionError, MemoryError, ValueError):
        raise InputError(f"{declared.shown()} is too intricate to read.", "Name another dependency file.") from None


def read_setup_cfg(declared: Declared) -> None:
    text, parser = read_text(declared.path, declared.shown()), configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(text, declared.shown())
    except configparser.Error as error:
        raise InputError(f"{' '.join(str(error).split())[:300]}.", "Correct that line.") from None

    def add(value: str, to: list[Dependency]) -> None:
        for line in filter(None, value.splitlines()):
            if line.startswith("file:"):
                for name in line.removeprefix("file:").split(","):
                    include(declared, declared.path.parent / name.strip(), to, declared.shown())
            else:
                read_lines(declared, line, declared.path, to, first=text.count("\n", 0, text.find(line)) + 1)

    declared.name, declared.version = (parser.get("metadata", key, fallback="") for key in ("name", "version"))
    declared.python = python_range(parser.get("options", "python_requires", fallback=""), declared.shown())
    add(parser.get("options", "install_requires", fallback=""), declared.dependencies)
    for extra, value in parser.items("options.extras_require") if "options.extras_require" in parser else ():
        add(value, declared.extras.setdefault(canonicalize_name(extra), []))


class _Script:
    def __init__(self, declared: Declared, tree: ast.Module) -> None:
        self._declared, self._nodes, self._steps = declared, list(ast.walk(tree)), 0
        self._values: dict[str, list[ast.expr]] = defaultdict(list)  # all that a variable is given, outside functions
        self._keyed: dict[str, dict[str, ast.expr]] = defaultdict(dict)  # of `extras["dev"] = ...`
        self._functions = {node.name: node for node in self._nodes if isinstance(node, ast.FunctionDef)}
        self._conditional: list[ast.expr] = []
        self._collect(tree.body, conditional=False)

    def read(self) -> None:
        declared = self._declared
        calls = (node for node in self._nodes if isinstance(node, ast.Call))
        call = next((node for node in calls if ast.unparse(node.func).split(".")[-1] == "setup"), None)
        if call is None:
            declared.gap(declared.shown(), "It has no call of setup().", _NAME_IT)
            return
        given = self._items(call)
        declared.name, declared.version = self._text(given.get("name")), self._text(given.get("version"))
        declared.python = python_range(self._text(given.get("python_requires")), self._where(call))
        if "install_requires" in given:
            self._list(given["install_requires"], declared.dependencies, ())
        gaps = len(declared.gaps)
        for extra, node in self._items(given.get("extras_require")).items():
            self._list(node, declared.extras.setdefault(canonicalize_name(extra), []), ())
        if "setup_requires" in given:
            self._list(given["setup_requires"], declared.build_requires, ())
        del declared.gaps[gaps:]  # neither is needed to run it

    def _collect(self, body: list[ast.stmt], *, conditional: bool) -> None:
        for node in body:
            if isinstance(node, ast.If):
                inside = conditional or "__main__" not in ast.unparse(node.test)
                self._collect([*node.body, *node.orelse], conditional=inside)
            elif isinstance(node, ast.With | ast.Try):
                for item in node.items if isinstance(node, ast.With) else ():
                    if isinstance(item.optional_vars, ast.Name):
                        self._values[item.optional_vars.id] = [item.context_expr]
                self._collect(node.body, conditional=conditional)
            elif found := _assignment(node):
                target, value, adds = found
                self._conditional += [value] if conditional else []
                if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Constant):
                    self._keyed[ast.unparse(target.value)][str(target.slice.value)] = value
                elif isinstance(target, ast.Name):
                    again = any(isinstance(each, ast.Name) and each.id == target.id for each in ast.walk(value))
                    keeps = adds or again or conditional
                    self._values[target.id] = [*(self._values[target.id] if keeps else ()), value]

    def _list(self, node: ast.expr, to: list[Dependency], seen: tuple[str, ...]) -> None:
        """Add the requirements that an expression stands for."""
        declared = self._declared
        self._steps += 1
        if self._steps > _STEPS_LIMIT:
            raise RecursionError
        if node in self._conditional:
            declared.gap(self._where(node), "These requirements depend on a condition, and are left out.", _NAME_IT)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            read_lines(declared, node.value, declared.path, to, first=node.lineno)
        elif parts := _parts(node):
            for part in parts:
                self._list(part, to, seen)
        elif isinstance(node, ast.Name) and self._values.get(node.id):
            for value in self._values[node.id] if node.id not in seen else ():
                self._list(value, to, (*seen, node.id))
        elif isinstance(node, ast.Subscript) and (value_of_key := self._items(node.value).get(self._text(node.slice))):
            self._list(value_of_key, to, seen)
        elif not isinstance(node, ast.List | ast.Tuple) and not self._computed(node, to):
            declared.gap(self._where(node), "Code computes these requirements, and gpulab runs none of it.", _NAME_IT)

    def _computed(self, node: ast.expr, to: list[Dependency]) -> bool:
        """Recognise code that reads a requirements file, or that looks names up in a list of requirements."""
        declared, folder = self._declared, self._declared.path.parent
        for texts in (list(_texts(node)), [text for each in self._reached(node) for text in _texts(each)]):
            joined = (f"{first}/{second}" for first in texts[:20] for second in texts[:20])
            names = (name for name in (*joined, *texts) if re.fullmatch(r"[\w./-]{1,200}\.(txt|in)", name))
            if name := next((name for name in names if (folder / name).is_file()), None):
                include(declared, folder / name, to, self._where(node))
                return True
        keys = node.args if isinstance(node, ast.Call) else [node.slice] if isinstance(node, ast.Subscript) else []
        table = [each for part in self._reached(node) if isinstance(part, ast.List) for each in part.elts]
        known = {re.split(r"[^\w.-]", self._text(each))[0]: each for each in table if self._text(each)}
        if not keys or not all(self._text(key) in known for key in keys):
            return False
        for entry in (known[self._text(key)] for key in keys):
            declared.add(dependency(self._text(entry), self._where(entry), folder), to)
        return True

    def _reached(self, node: ast.AST) -> list[ast.AST]:
        """List the values and functions that an expression uses, directly or not."""
        found, seen = [node], set()
        for part in found:
            for name in (each.id for each in ast.walk(part) if isinstance(each, ast.Name)):
                if name not in seen:
                    seen.add(name)
                    found += [*self._values.get(name, ()), *filter(None, [self._functions.get(name)])]
        return found

    def _items(self, node: ast.expr | None) -> dict[str, ast.expr]:
        """Return the entries of a dictionary, or the keyword arguments of a call."""
        items: dict[str, ast.expr] = {}
        if isinstance(node, ast.Name):
            for value in self._values.get(node.id, ()):
                items |= self._items(value)
            return items | self._keyed[node.id]
        if isinstance(node, ast.Dict):
            return {self._text(key): value for key, value in zip(node.keys, node.values, strict=True) if key}
        for each in node.keywords if isinstance(node, ast.Call) else ():
            items |= {each.arg: each.value} if each.arg else self._items(each.value)
        return items

    def _text(self, node: ast.expr | None) -> str:
        if isinstance(node, ast.Name) and self._values.get(node.id):
            node = self._values[node.id][-1]
        return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""

    def _where(self, node: ast.expr) -> str:
        return f"{self._declared.shown()}, line {node.lineno}"


def _assignment(node: ast.stmt) -> tuple[ast.expr, ast.expr, bool] | None:
    """Return a statement's target, its value, and whether it adds to what the target has."""
    if isinstance(node, ast.Assign):
        return node.targets[0], node.value, False
    if isinstance(node, ast.AnnAssign | ast.AugAssign) and node.value:
        return node.target, node.value, isinstance(node, ast.AugAssign)
    call = node.value if isinstance(node, ast.Expr) else None
    if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.args:
        return (call.func.value, call.args[0], True) if call.func.attr in ("append", "extend") else None
    return None


def _parts(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return node.elts
    if isinstance(node, ast.Starred):
        return [node.value]
    is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)
    if isinstance(node, ast.BinOp) and is_sum and not isinstance(node.left, ast.Constant):
        return [node.left, node.right]
    return []


def _texts(node: ast.AST) -> Iterator[str]:
    return (each.value for each in ast.walk(node) if isinstance(each, ast.Constant) and isinstance(each.value, str))
