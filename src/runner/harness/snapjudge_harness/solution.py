"""What the tests' side knows about the teacher's solution, which it reads but never runs."""

from __future__ import annotations

import ast
import os

from . import PROGRAM_FOLDER, SETTINGS
from .top_level import DEFINITIONS, TRIAL_CALLS, root_name


def returns_a_value(function: ast.AST) -> bool:
    return any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))


class SolutionModule:
    def __init__(self, file: str) -> None:
        with open(os.path.join(PROGRAM_FOLDER, "solution", file), "rb") as source:
            body = ast.parse(source.read()).body
        # What `import *` gives. The student must not choose, or they could replace the tests' names.
        self.public_names: list[str] = []
        # `import *` also passes these modules on, each by its name here.
        self.imports: dict[str, str] = {}
        # Importing it prints or reads, so a test may be of just that.
        self.is_a_script = False
        self.functions = [
            node
            for statement in body
            for node in (statement.body if isinstance(statement, ast.ClassDef) else [statement])
            if isinstance(node, ast.FunctionDef)
        ]
        self.assigned_methods = {
            root_name(target)
            for statement in body
            if isinstance(statement, ast.ClassDef)
            for node in statement.body
            if isinstance(node, ast.Assign)
            for target in node.targets
        }
        for statement in body:
            self.note(statement)

    def note(self, statement: ast.stmt) -> None:
        names = []
        if isinstance(statement, DEFINITIONS):
            names = [statement.name]
        elif isinstance(statement, ast.Import):
            self.imports.update({(name.asname or name.name): name.name for name in statement.names})
        elif isinstance(statement, ast.ImportFrom):
            if statement.level or statement.module in SETTINGS["modules"]:
                names = [name.asname or name.name for name in statement.names if name.name != "*"]
        elif "__name__" not in ast.dump(getattr(statement, "test", ast.Pass())):
            nodes = list(ast.walk(statement))
            stored = (n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
            names = [node.id for node in stored]
            called = {root_name(node.func) for node in nodes if isinstance(node, ast.Call)}
            self.is_a_script |= bool(called & (TRIAL_CALLS | {"main"}))
        self.public_names += [name for name in names if not name.startswith("_")]


MODULES = {name: SolutionModule(file) for name, file in SETTINGS["modules"].items()}
FUNCTIONS = [function for module in MODULES.values() for function in module.functions]
METHOD_NAMES = {function.name for function in FUNCTIONS}.union(
    *(module.assigned_methods for module in MODULES.values())
)


def should_return_a_value(name: str) -> bool:
    return any(function.name == name and returns_a_value(function) for function in FUNCTIONS)
