"""Stands in for `gradescope_utils`, so that its test files need nothing installed."""

from __future__ import annotations

import functools
import sys
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

PACKAGE = "gradescope_utils.autograder_utils"

# The scores that the running test has given itself.
scores: list[float] = []


def marker(attribute: str, default: object = None) -> Callable[..., Any]:
    def with_value(value: object = default, *_: object, **__: object) -> Callable[[Any], Any]:
        def mark(test: Any) -> Any:
            setattr(test, attribute, value)
            return test

        return mark

    return with_value


def passing(keyword: str, callback: Callable[[Any], None], test: Any) -> Any:
    @functools.wraps(test)
    def with_callback(*args: object, **kwargs: object) -> object:
        return test(*args, **kwargs, **{keyword: callback})

    return with_callback


def partial_credit(weight: float) -> Callable[[Any], Any]:
    return lambda test: marker("__weight__")(weight)(passing("set_score", scores.append, test))


def leaderboard(*_: object, **__: object) -> Callable[[Any], Any]:
    return lambda test: passing("set_leaderboard_value", lambda _: None, test)


def install() -> None:
    contents: dict[str, dict[str, object]] = {
        "gradescope_utils": {},
        PACKAGE: {},
        f"{PACKAGE}.decorators": {
            "weight": marker("__weight__"),
            "visibility": marker("__visibility__"),
            "hide_errors": marker("__hide_errors__", "the test failed"),
            "number": marker("__number__"),
            "tags": marker("__tags__"),
            "partial_credit": partial_credit,
            "leaderboard": leaderboard,
        },
        # The judge has found the student's file already, whatever it is called.
        f"{PACKAGE}.files": {"check_submitted_files": lambda *_, **__: []},
        f"{PACKAGE}.json_test_runner": {"JSONTestRunner": None},
    }
    for name, members in contents.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(members, __path__=[])
        parent, _, own = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], own, module)
