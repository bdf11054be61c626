"""Runs one test in the tests' sandbox, or lists a file's tests, and writes a report for the judge.

`src/grader/case/python_test.rs` writes the request and reads the report.
"""

from __future__ import annotations

import json
import os
import random
import sys
import traceback
import unittest

from . import SETTINGS, frameworks, gradescope
from .folder import private_files
from .frameworks import FoundTest, Run
from .stand_in import StandInFinder
from .tests_side import TESTS_FOLDER, TestsSide

MESSAGE_LENGTH = 1500
RANDOM_SEED = 20_240_301

# A test may leave any of these patched.
write_bytes, open_file, leave = os.write, os.open, os._exit


def place_of(error: BaseException) -> str | None:
    """The innermost line of the teacher's files that the error passed through."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    own = [(file, line) for file, line in places if file.startswith(TESTS_FOLDER)]
    return f"{own[-1][0][len(TESTS_FOLDER) + 1 :]}:{own[-1][1]}" if own else None


def in_words(error: BaseException, side: TestsSide) -> str:
    name = type(error).__name__
    text = str(error).strip()
    if id(error) in side.tracebacks and vars(error).get("__call__"):
        return f"`{vars(error)['__call__']}` raised {name}: {text}".rstrip(": ")
    if name == "FixtureLookupError":
        return f"there is no fixture named {getattr(error, 'argname', '')}"
    if name not in ("AssertionError", "Failed", "CannotCross"):
        return f"{name}: {text}".rstrip(": ")
    result = str(side.last_result)
    if side.last_call and result in text and side.last_call.partition("(")[0] + "(" not in text:
        return f"`{side.last_call}` returned {result}: {text}"
    return text or "an assertion failed"


def report_on_failure(error: BaseException, finder: StandInFinder) -> dict[str, object]:
    side = finder.side
    details = vars(error)
    mistake = side.mistake
    missing = details.get("__missing__")
    if isinstance(error, ImportError) and error.name in finder.names and "'" in str(error):
        missing = str(error).split("'")[1]
    if missing and side.fault is None:
        finder.lacks(missing)
        mistake = side.mistake
    elif "__arguments__" in details:
        mistake = {"arguments": details["__arguments__"]}
    is_theirs = side.fault is not None or "__raised_by_them__" in details
    return {
        "message": (side.fault or in_words(error, side))[:MESSAGE_LENGTH],
        "place": place_of(error),
        "crashed": is_theirs,
        "traceback": side.tracebacks.get(id(error)) or finder.import_error,
        "mistake": mistake or None,
    }


def describe(test: FoundTest) -> dict[str, object]:
    function = test.function
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    weight = test.marked("__weight__")
    return {
        "name": test.name,
        "line": getattr(getattr(function, "__code__", None), "co_firstlineno", 1),
        "weight": None if weight is None else float(weight),
        "visibility": test.marked("__visibility__"),
        "is_skipped": test.is_skipped,
    }


def perform(file: str, wanted: str | None) -> dict[str, object]:
    uses_pytest = file in SETTINGS["pytest_files"]
    if uses_pytest and frameworks.pytest_session is None:
        return {"lacks_pytest": True}
    side = TestsSide()
    finder = StandInFinder(side)

    def before(test: FoundTest) -> None:
        finder.is_collecting = False
        finder.check_names(test.function)

    run = Run(file, wanted, before)
    try:
        run.with_pytest() if uses_pytest else run.with_unittest()
    except BaseException as error:  # noqa: BLE001
        run.errors.append(error)
    if wanted is None and not run.errors:
        return {"passed": True, "tests": [describe(test) for test in run.found]}
    error_found = run.failure() or (AssertionError(side.fault) if side.fault else None)
    report: dict[str, object] = {
        "passed": error_found is None,
        "printed": side.printed,
        "waited_ms": int(1000 * side.waited),
    }
    if error_found is not None:
        report.update(report_on_failure(error_found, finder))
    test = run.found[-1] if run.found else None
    if test and error_found and test.marked("__hide_errors__"):
        report.update(message=str(test.marked("__hide_errors__")), traceback="", printed="")
    if test and gradescope.scores and side.fault is None and test.marked("__weight__"):
        report["share"] = float(gradescope.scores[-1]) / float(test.marked("__weight__"))
    return report


def main() -> None:
    with open(".test", encoding="utf-8") as file:
        request = json.load(file)
    report_path = os.path.abspath(".report")
    for name in SETTINGS["data_files"]:
        for place in {name, os.path.basename(name)}:
            if not os.path.lexists(place):
                os.makedirs(os.path.dirname(place) or ".", exist_ok=True)
                with (
                    open(os.path.join(TESTS_FOLDER, name), "rb") as data,
                    open(place, "wb") as copy,
                ):
                    copy.write(data.read())
                private_files.add(place)
    random.seed(RANDOM_SEED)
    sys.setrecursionlimit(2 * sys.getrecursionlimit())
    sys.stderr = sys.stdout
    gradescope.install()
    # A file may end by calling this, with no guard.
    unittest.main = lambda *_, **__: None  # type: ignore[assignment]
    report = json.dumps(perform(request["file"], request["test"]), ensure_ascii=False)
    report_file = open_file(report_path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    write_bytes(report_file, report.encode(errors="replace"))
    leave(0)
