"""Finds the tests in a file, and runs one of them, with unittest or with pytest."""

from __future__ import annotations

import os
import sys
import unittest
from importlib import import_module
from types import CodeType, ModuleType

from . import HARNESS_FOLDER, SETTINGS
from .tests_side import TESTS_FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# Debian's python3-pytest serves any Python, since it has no compiled parts.
SYSTEM_PACKAGES = "/usr/lib/python3/dist-packages"
UNUSED_PLUGINS = """cacheprovider faulthandler junitxml pastebin stepwise doctest unraisableexception
    threadexception setuponly setupplan"""


class FoundTest:
    def __init__(self, name: str, function: Any, owner: Any) -> None:
        self.name = name
        self.function = function
        self.owner = owner
        # It is marked to be skipped, or as expected to fail.
        marks = ("__unittest_skip__", "__unittest_expecting_failure__")
        self.is_skipped = any(self.marked(mark) for mark in marks)

    def marked(self, attribute: str) -> Any:
        return getattr(self.function, attribute, getattr(self.owner, attribute, None))


class Run:
    """One test file's tests. If one is `wanted`, `before` is called with it and it is then run."""

    def __init__(self, file: str, wanted: str | None, before: Callable[[FoundTest], None]) -> None:
        self.path = os.path.join(TESTS_FOLDER, file)
        self.wanted = wanted
        self.before = before
        self.found: list[FoundTest] = []
        self.errors: list[BaseException] = []
        # Set for a test that did not pass, even if no exception is known.
        self.skipped_or_failed: BaseException | None = None
        self.has_passed = False
        sys.path[:0] = [os.path.dirname(self.path), TESTS_FOLDER]

    def with_unittest(self) -> None:
        module = ModuleType(os.path.basename(self.path)[: -len(".py")])
        module.__file__ = self.path
        sys.modules[module.__name__] = module
        exec(compiled.get(self.path) or compile_file(self.path), vars(module))  # noqa: S102
        for test in flattened(unittest.defaultTestLoader.loadTestsFromModule(module)):
            method = test._testMethodName
            found = FoundTest(f"{type(test).__name__}::{method}", getattr(test, method), type(test))
            self.found.append(found)
            if found.name == self.wanted:
                self.before(found)
                unittest.TestSuite([test]).run(UnittestResult(self))
                return

    def with_pytest(self) -> None:
        config = pytest_session.config
        config.pluginmanager.register(self)
        config.args = [self.path]
        config.hook.pytest_collection(session=pytest_session)
        config.hook.pytest_runtestloop(session=pytest_session)

    # pytest calls the methods below by their names.

    def pytest_runtestloop(self, session: Any) -> bool:
        skipping = import_module("_pytest.skipping")

        for item in session.items:
            found = FoundTest(item.nodeid.partition("::")[2], item.function, item.cls)
            self.found.append(found)
            if self.wanted is None:
                found.is_skipped |= bool(
                    skipping.evaluate_skip_marks(item) or skipping.evaluate_xfail_marks(item)
                )
            elif found.name == self.wanted:
                self.before(found)
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
                break
        return True

    def pytest_exception_interact(self, call: Any) -> None:
        error = call.excinfo.value
        # pytest wraps an error in importing the file.
        is_wrapped = type(error).__name__ in ("CollectError", "ConftestImportFailure")
        self.errors.append((error.__cause__ or error) if is_wrapped else error)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not report.passed and not self.errors:
            crash = getattr(report.longrepr, "reprcrash", None)
            words = crash.message if crash else "the test was skipped"
            self.skipped_or_failed = AssertionError(words)
        self.has_passed = self.has_passed or (report.when == "call" and report.passed)

    def failure(self) -> BaseException | None:
        """None if the wanted test ran and passed."""
        not_run = AssertionError("the test did not run")
        if self.errors:
            return self.errors[0]
        return self.skipped_or_failed or (None if self.has_passed else not_run)


class UnittestResult(unittest.TestResult):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run

    def addSuccess(self, _: Any) -> None:
        self.run.has_passed = True

    def addError(self, _: Any, error: Any) -> None:
        self.run.errors.append(error[1])

    def addFailure(self, test: Any, error: Any) -> None:
        self.addError(test, error)

    def addSubTest(self, test: Any, _: Any, error: Any) -> None:
        if error:
            self.addError(test, error)

    def addSkip(self, _: Any, reason: str) -> None:
        self.run.skipped_or_failed = AssertionError(f"the test was skipped: {reason}")


def flattened(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from flattened(test) if isinstance(test, unittest.TestSuite) else [test]


def compile_file(path: str) -> CodeType:
    with open(path, "rb") as file:
        return compile(file.read(), path, "exec", dont_inherit=True)


def prepare_pytest() -> Any:
    """Does once, before the fork, all that pytest would do the same for every test."""
    from pathlib import Path

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.path.append(SYSTEM_PACKAGES)
    rewrite: Any = import_module("_pytest.assertion.rewrite")
    config_module = import_module("_pytest.config")

    arguments = ["-qq", "--tb=line", "--capture=sys", "--no-header", "--basetemp=tmp", "-Wignore"]
    arguments += [f"-pno:{plugin}" for plugin in UNUSED_PLUGINS.split()]
    # With a path outside the tests' folder, no conftest.py is imported until a test is collected.
    arguments += ["-c", os.path.join(HARNESS_FOLDER, "pytest.ini"), f"--rootdir={TESTS_FOLDER}"]
    config = config_module._prepareconfig(
        [*arguments, f"--confcutdir={TESTS_FOLDER}", HARNESS_FOLDER]
    )
    rewrite_file = rewrite._rewrite_test
    rewritten = {}
    for file in SETTINGS["pytest_files"]:
        path = Path(TESTS_FOLDER, file)
        try:
            rewritten[path] = rewrite_file(path, config)
        except (SyntaxError, ValueError):
            continue
    rewrite._rewrite_test = lambda fn, config: rewritten.get(fn) or rewrite_file(fn, config)
    session = import_module("_pytest.main").Session.from_config(config)
    session.exitstatus = 0
    config._do_configure()
    config.hook.pytest_sessionstart(session=session)
    return session


def prepare_unittest() -> dict[str, CodeType]:
    codes = {}
    for file in SETTINGS["unittest_files"]:
        path = os.path.join(TESTS_FOLDER, file)
        try:
            codes[path] = compile_file(path)
        except (SyntaxError, ValueError):
            continue
    return codes


compiled = prepare_unittest()
try:
    pytest_session: Any = prepare_pytest() if SETTINGS["pytest_files"] else None
except ModuleNotFoundError:
    pytest_session = None
