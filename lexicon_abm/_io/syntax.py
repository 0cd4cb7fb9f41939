"""Reading a function's source: its syntax tree, the names that it uses, and those it modifies.

What this returns enters the digests of `sources.py`, and so must not vary between Pythons.
"""

import ast
import copy
import dis
import inspect
import symtable
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Literal

MUTATING_METHODS = ("append", "appendleft", "extend", "insert", "add", "update", "setdefault")
_WITHOUT_EFFECT = ("ctx", "kind", "type_comment", "annotation", "returns")

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Place = Literal["variable", "attribute", "attribute of self"]


@dataclass(frozen=True)
class Syntax:
    """One function as it was written.

    Attributes:
        tree: The same whatever the layout, the comments and the version of Python.
        global_names: The variables of its module that it uses.
        member_names: The names that it may look up in a module.
        imports: The modules that it may import for itself, relative ones with their dots.
        modified: What it assigns to, or adds to, outside itself.
    """

    tree: str
    global_names: frozenset[str]
    member_names: frozenset[str]
    imports: tuple[str, ...] = ()
    modified: frozenset[tuple[Place, str]] = frozenset()


def _is_only_text(node: object) -> bool:
    """A docstring, or the empty text that some versions of Python put into an f-string."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    return isinstance(node, ast.Constant) and node.value == ""


def _tree(node: object) -> object:
    """Unlike `ast.dump`, it leaves out empty fields, which new versions of Python add."""
    if isinstance(node, list):
        return [_tree(member) for member in node]
    if not isinstance(node, ast.AST):
        return node
    parts = {}
    for name, part in ast.iter_fields(node):
        if isinstance(part, list) and (name == "body" or isinstance(node, ast.JoinedStr)):
            part = [member for member in part if not _is_only_text(member)]
        if name not in _WITHOUT_EFFECT and part is not None and part != []:
            parts[name] = _tree(part)
    return type(node).__name__, sorted(parts.items())


def _first_line(definition: Definition) -> int:
    return min(node.lineno for node in [definition, *getattr(definition, "decorator_list", ())])


def _definitions(code: CodeType) -> list[Definition]:
    """Its definition. There are several if lambdas share a line, and none without a source."""
    try:
        file = Path(code.co_filename)
        source = file.read_bytes() if file.is_file() else "".join(inspect.findsource(code)[0])
        module = ast.parse(source)
    except (OSError, SyntaxError):
        return []
    same_name = [
        node
        for node in ast.walk(module)
        if isinstance(node, Definition) and getattr(node, "name", "<lambda>") == code.co_name
    ]
    in_place = [node for node in same_name if _first_line(node) == code.co_firstlineno]
    return in_place or same_name  # lines move if the file is edited while it runs


class _EvaluateAnnotations(ast.NodeTransformer):
    """Makes the annotation of a variable use its names, as it did before Python 3.14."""

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        return [ast.Expr(node.annotation), node]


def _globals_in(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global())
    for inner in scope.get_children():
        yield from _globals_in(inner)


def _global_names(definition: Definition, enclosed: tuple[str, ...]) -> Iterator[str]:
    """The globals in its body. It is put inside a function whose parameters are `enclosed`."""
    source = ast.unparse(_EvaluateAnnotations().visit(copy.deepcopy(definition)))
    text = f"def _({', '.join(enclosed)}):\n{textwrap.indent(source, ' ')}"
    for scope in symtable.symtable(text, "", "exec").get_children()[-1].get_children():
        if scope.get_name() != "__annotate__":  # Python 3.14's scope for its signature
            yield from _globals_in(scope)


def _modified_by(node: ast.AST, outside: set[str]) -> Iterator[tuple[Place, str]]:
    target: ast.AST
    if isinstance(getattr(node, "ctx", None), ast.Store):
        target = node
    elif isinstance(node, ast.Attribute) and node.attr in MUTATING_METHODS:
        target = node.value
    else:
        return
    while isinstance(target, ast.Subscript):
        target = target.value
    if isinstance(target, ast.Name) and target.id in outside:
        yield "variable", target.id
    elif isinstance(target, ast.Attribute):
        is_of_the_instance = target is node and ast.unparse(target.value) == "self"
        yield ("attribute of self" if is_of_the_instance else "attribute"), target.attr


def _imports_of(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield "." * node.level + (node.module or "")


def _unfolded(constant: object) -> list[object]:
    """The numbers of an index such as [1:3, 0], which from Python 3.14 is one constant."""
    if isinstance(constant, slice):
        return [constant.start, constant.stop, constant.step]
    if isinstance(constant, tuple) and any(isinstance(part, slice) for part in constant):
        return [number for part in constant for number in _unfolded(part)]
    return [constant]


def _constants(code: CodeType) -> list[object]:
    """`co_consts` as it was before Python 3.14, which moved small integers into instructions."""
    if sys.version_info < (3, 14):
        return list(code.co_consts)
    found = [code.co_consts[0]] if code.co_flags & inspect.CO_HAS_DOCSTRING else []
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            found += _unfolded(instruction.argval)
    return list({repr(constant): constant for constant in found}.values())


def _without_source(code: CodeType) -> Syntax:
    """Of code that was piped in, or made by `exec`, only its names and constants are known."""
    inner = [_without_source(part) for part in code.co_consts if isinstance(part, CodeType)]
    constants = [part for part in _constants(code) if isinstance(part, int | float | str | tuple)]
    names = frozenset(code.co_names).union(*(part.global_names for part in inner))
    return Syntax(repr((code.co_names, constants, [part.tree for part in inner])), names, names)


@lru_cache(maxsize=1024)
def syntax_of(code: CodeType) -> Syntax:
    definitions = _definitions(code)
    if not definitions:
        return _without_source(code)
    nodes = [node for definition in definitions for node in ast.walk(definition)]
    global_names = {name for one in definitions for name in _global_names(one, code.co_freevars)}
    outside = global_names.union(code.co_freevars)
    modified = {place for node in nodes for place in _modified_by(node, outside)}
    if code.co_name in ("__init__", "__post_init__"):  # what it gives its object are parameters
        modified = {place for place in modified if place[0] != "attribute of self"}
    trees = [_tree(definition) for definition in definitions]
    if len(trees) > 1:
        trees.append(_without_source(code).tree)  # to tell which of them it is
    members = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    members |= {node.name for node in nodes if isinstance(node, ast.alias)}
    imports = tuple(name for node in nodes for name in _imports_of(node))
    return Syntax(
        repr(trees), frozenset(global_names), frozenset(members), imports, frozenset(modified)
    )
