"""Makes one call of a table of calls, and writes what came of it. `src/calls/reply.rs` reads that."""

from __future__ import annotations

import ast
import json
import numbers
import os
import sys
from collections.abc import Mapping
from collections.abc import Set as AbstractSet

from . import SETTINGS
from .loading import has_wrong_arguments, importer, own_frames, traceback_of
from .top_level import names_in

MOST_DEPTH = 100
SMALL_INT = 2**53


def encode(value: object, depth: int = 0) -> object:
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.encode(value, errors="replace").decode()
    if isinstance(value, numbers.Integral):
        number = int(value)
        return number if abs(number) < SMALL_INT else ["int", str(number)]
    if isinstance(value, float):
        return ["float", float.__repr__(value)]
    if depth == MOST_DEPTH:
        return ["object", "..."]
    if isinstance(value, Mapping):
        return ["dict", *(encode(part, depth + 1) for pair in value.items() for part in pair)]
    for name, kind in (("list", list), ("tuple", tuple), ("set", AbstractSet)):
        if isinstance(value, kind):
            return [name, *(encode(item, depth + 1) for item in value)]
    return ["object", shown(value)]


def shown(value: object) -> str:
    """An address would differ between runs."""
    text = repr(value).encode(errors="replace").decode()
    return f"<{type(value).__name__} object>" if " at 0x" in text and text[0] == "<" else text


def run(source: str, names: dict[str, object]) -> object:
    statement = ast.parse(source).body[0]
    if isinstance(statement, ast.Expr):
        return eval(compile(ast.Expression(statement.value), "<test>", "eval"), names)
    exec(compile(source, "<test>", "exec"), names)  # noqa: S102
    return None


def perform(own_names: list[str], steps: list[list[str]]) -> dict[str, object]:
    """`src/calls/request.rs` describes the arguments. The last step is the one under test."""
    module = importer.load(SETTINGS["module"])
    for name in own_names:
        importer.settle(module, name)
        if name not in vars(module):
            print(importer.first_error, end="", file=sys.stderr)
            return {"missing": name}
    # The student's `len` or `sorted` may be a variable of theirs, and is not what the test means.
    used = set().union(*(names_in(compile(source, "<test>", "exec")) for source, *_ in steps))
    builtin_names = vars(sys.modules["builtins"])
    names = {
        name: value
        for name, value in vars(module).items()
        if name in used and (name in own_names or name not in builtin_names)
    }
    write = sys.stdout.write
    sys.stdout.write = len  # type: ignore[method-assign]
    for source, may_raise, _ in steps[:-1]:
        try:
            run(source, names)
        except Exception as error:  # noqa: BLE001
            if not may_raise:
                return {**failure(error), "early": True}
    sys.stdout.write = write  # type: ignore[method-assign]
    try:
        value = run(steps[-1][0], names)
        getattr(sys, "set_int_max_str_digits", int)(0)
        return {"returned": encode(value), "shown": shown(value)}
    except MemoryError:
        raise
    except Exception as error:  # noqa: BLE001
        return failure(error)


def failure(error: Exception) -> dict[str, object]:
    print(traceback_of(error), end="", file=sys.stderr)
    reply: dict[str, object] = {
        "raised": [kind.__name__ for kind in type(error).__mro__],
        "message": str(error).encode(errors="replace").decode(),
        "wrong_arguments": str(error) if has_wrong_arguments(error) else None,
        "asked": isinstance(error, EOFError),
    }
    is_the_tests_own = isinstance(error, (AttributeError, NameError)) and not own_frames(error)
    if is_the_tests_own and "'NoneType'" not in str(error):
        reply["missing"] = getattr(error, "name", None)
    return reply


def main() -> None:
    with open(".call", encoding="utf-8") as file:
        request = json.load(file)
    os.remove(".call")
    with open(".reply", "w", encoding="utf-8") as file:
        importer.install()
        json.dump(perform(*request), file)
    sys.stdout.flush()
    sys.stderr.flush()
    # A thread that is still running is no part of the call.
    os._exit(0)
