"""Tells which of a file's top-level statements only try its functions out.

Beginners leave lines such as `print(area(2, 3))` under their functions. Those lines may crash,
never end or ask for input, so they are put off until a test asks for a name that they set.
"""

from __future__ import annotations
import __future__

import ast
import builtins
from types import CodeType

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
TRIAL_CALLS = frozenset(("print", "input", "sleep", "exit", "quit", "_exit"))


class Statement:
    """One top-level statement, compiled by itself."""

    def __init__(self, node: ast.stmt, path: str, flags: int) -> None:
        self.node = node
        self.code = compile(ast.Module([node], []), path, "exec", flags, dont_inherit=True)
        self.mentions = names_in(self.code)
        self.calls: set[str] = set()
        # The names that it assigns to, or whose objects it may change.
        self.changes: set[str] = set()
        self.assigns: set[str] = set()
        self.is_put_off = False
        if not isinstance(node, DEFINITIONS + IMPORTS):
            self.note_effects()

    def note_effects(self) -> None:
        for node in ast.walk(self.node):
            if isinstance(node, ast.Call):
                self.calls.add(getattr(node.func, "id", None) or getattr(node.func, "attr", ""))
                if isinstance(node.func, ast.Attribute):
                    self.calls.add(root_name(node.func))
                    self.changes.add(root_name(node.func))
            elif isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", None), ast.Store):
                self.changes.add(root_name(node))
                self.assigns.add(getattr(node, "id", ""))

    def only_shows(self) -> bool:
        call = self.node.value if isinstance(self.node, ast.Expr) else None
        prints = isinstance(call, ast.Call) and getattr(call.func, "id", "") == "print"
        return prints or isinstance(self.node, ast.Assert)

    def overwrites(self, definitions: dict[str, set[str]]) -> bool:
        """As `area = area(2, 3)` does."""
        targets = self.node.targets if isinstance(self.node, ast.Assign) else []
        names = {target.id for target in targets if isinstance(target, ast.Name)}
        return bool(names & self.calls & definitions.keys())

    def hides_any(self, builtin_names: set[str]) -> bool:
        """As `sum = 0` does, but not `input = sys.stdin.readline`, which gives another function."""
        value = self.node.value if isinstance(self.node, ast.Assign) else None
        is_a_function = isinstance(value, (ast.Lambda, ast.Name, ast.Attribute))
        return bool(self.assigns & builtin_names) and not (is_a_function or "partial" in self.calls)


def root_name(node: ast.expr) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def names_in(code: CodeType) -> set[str]:
    """The globals and attributes that the code uses, with those of the functions inside it."""
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def compile_statements(source: bytes, path: str) -> list[Statement]:
    nodes = ast.parse(source, path).body
    futures = (n for n in nodes if isinstance(n, ast.ImportFrom) and n.module == "__future__")
    flags = sum(
        {getattr(__future__, name.name).compiler_flag for node in futures for name in node.names}
    )
    # Compiled by itself, any string would become the module's docstring.
    nodes[1:] = [
        node
        for node in nodes[1:]
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    ]
    statements = [Statement(node, path, flags) for node in nodes]
    put_off_trials(statements)
    return statements


def put_off_trials(statements: list[Statement]) -> None:
    definitions = {s.node.name: s.mentions for s in statements if isinstance(s.node, DEFINITIONS)}
    called = builtins_called(statements) - definitions.keys()
    trials = [
        statement
        for statement in statements
        if statement.only_shows()
        or statement.calls & (TRIAL_CALLS | definitions.keys())
        or statement.hides_any(called)
    ]
    if not trials:
        return
    needed = set(definitions).union(*definitions.values())
    state = shared_state(statements) & needed - definitions.keys()
    for statement in reversed(statements):
        if statement in trials:
            is_needed = statement.changes & needed or reached(statement, definitions) & state
            is_harmful = statement.only_shows() or statement.overwrites(definitions)
            statement.is_put_off = is_harmful or statement.hides_any(called) or not is_needed
        if not statement.is_put_off:
            needed |= statement.mentions


def builtins_called(statements: list[Statement]) -> set[str]:
    """The built-in functions that the file's definitions call, if the top level assigns to them."""
    assigned = set().union(*(statement.assigns for statement in statements)) & vars(builtins).keys()
    definitions = [s.node for s in statements if assigned and isinstance(s.node, DEFINITIONS)]
    nodes = (node for definition in definitions for node in ast.walk(definition))
    return assigned & {getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call)}


def shared_state(statements: list[Statement]) -> set[str]:
    """The variables that a call could fill in, as `load_words()` might fill a list."""
    state: set[str] = set()
    for statement in statements:
        if isinstance(statement.node, DEFINITIONS):
            for node in ast.walk(statement.node):
                state.update(node.names if isinstance(node, ast.Global) else ())
        elif isinstance(statement.node, (ast.Assign, ast.AnnAssign)):
            is_constant = isinstance(statement.node.value, ast.Constant)
            state.update(() if is_constant else statement.changes)
    return state


def reached(statement: Statement, definitions: dict[str, set[str]]) -> set[str]:
    """The names that a statement uses, directly or through the file's functions and classes."""
    found: set[str] = set()
    waiting = list(statement.mentions)
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting.extend(definitions.get(name, ()))
    return found
