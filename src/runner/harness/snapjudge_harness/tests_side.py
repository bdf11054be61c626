"""The tests' end of the conversation. It decides what the student's code may learn and may do."""

from __future__ import annotations

import io
import operator
import os
import random
import reprlib
import sys
import types
import unittest
from time import monotonic

from . import PROGRAM_FOLDER, SETTINGS, solution
from .folder import WORKING_FOLDER, private_files, with_root_replaced
from .handles import ARITHMETIC, COMPARISONS, OPERATORS, SPECIAL_METHODS
from .peer import Gone, Peer
from .values import CannotCross

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TESTS_FOLDER = os.path.join(PROGRAM_FOLDER, "tests")
KEPT_OUTPUT = 8192

# A test's patch of one of these is made on the student's side too. No names means every function.
PATCHABLE = {"builtins": "input print open", "random": "", "time": "time sleep", "os": "getenv"}
# Each of these leads to the tests' own variables.
NEVER_GIVEN = (types.FrameType, types.CodeType, types.ModuleType, unittest.TestCase)
FRAMEWORKS = ("unittest", "_pytest", "pytest")


class Decoy:
    """No honest object equals one of these."""


class BriefRepr(reprlib.Repr):
    """Describes a value without asking the student's side anything."""

    def __init__(self) -> None:
        super().__init__()
        self.maxstring = self.maxother = 80
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = 10

    def repr1(self, x: Any, level: int) -> str:
        if Peer.current.is_remote(x):
            return f"<{x.__name__ if issubclass(type(x), type) else type(x).__name__}>"
        return super().repr1(x, level)


brief = BriefRepr().repr


def apply_operator(name: str, own: object, other: object) -> object:
    word = name.strip("_")
    if word[0] == "r" and word[1:] in ARITHMETIC:
        word, own, other = word[1:], other, own
    function = divmod if word == "divmod" else getattr(operator, f"__{word}__")
    return function(own, other)  # type: ignore[call-overload]


def is_called_by_a_framework() -> bool:
    frame: types.FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return frame is not None and str(frame.f_globals.get("__name__")).startswith(FRAMEWORKS)


class TestsSide(Peer):
    def __init__(self) -> None:
        super().__init__(first_number=0)
        # Why the test has failed, even if it catches the exception.
        self.fault: str | None = None
        self.mistake: dict[str, object] = {}
        self.printed = ""
        # The student's own traceback for each exception that came from their side.
        self.tracebacks: dict[int, str] = {}
        # The name by which the test reached each stand-in.
        self.labels: dict[int, str] = {}
        self.last_call = ""
        self.last_result: object = None
        self.is_serving = False
        # The seconds that have been spent waiting for the student's side.
        self.waited = 0.0
        self.unpatched = {
            (module, name): value
            for module, names in PATCHABLE.items()
            for name, value in vars(sys.modules[module]).items()
            if name in (names.split() or random.__all__) and name != "seed"
        }
        self.patches = dict(self.unpatched)
        self.seeds: list[tuple[object, ...]] = []
        self.own_stdin = sys.stdin
        self.watch_seeds()
        sys.addaudithook(self.audit)

    def watch_seeds(self) -> None:
        set_seed = random.seed

        def seed(*args: Any, **kwargs: Any) -> None:
            set_seed(*args, **kwargs)
            self.seeds = [(*args, *kwargs.values())]

        random.seed = seed

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        """A test may hand over a way to open files, as a mock that wraps `open` is."""
        if self.is_serving and event == "open" and not isinstance(args[0], int):
            path = os.path.realpath(os.fsdecode(args[0]))
            is_an_import = "importlib" in sys._getframe(1).f_code.co_filename
            is_private = path.startswith(PROGRAM_FOLDER) or path.endswith((".py", ".report"))
            if is_private and not is_an_import:
                raise PermissionError(args[0])

    def fail(self, why: str) -> AssertionError:
        self.fault = self.fault or why
        return AssertionError(why)

    def outgoing_text(self, text: str) -> str:
        """A path must be good in the other sandbox, and naming a test's data file shares it."""
        for folder in (self.folder.root, TESTS_FOLDER):
            text = with_root_replaced(text, folder, WORKING_FOLDER)
        if text and not self.is_serving and len(text) < 1000:
            for name in SETTINGS["data_files"]:
                if os.path.basename(text) == os.path.basename(name):
                    self.share_data_file(name)
        return text

    def incoming_text(self, text: str) -> str:
        return with_root_replaced(text, WORKING_FOLDER, self.folder.root)

    def share_data_file(self, name: str) -> None:
        for place in {name, os.path.basename(name)}:
            path = os.path.join(self.folder.root, place)
            private_files.discard(place)
            if not os.path.exists(path):
                self.folder.write(path, self.folder.read(os.path.join(TESTS_FOLDER, name)))

    def outgoing_effects(self) -> dict[str, Any]:
        effects: dict[str, Any] = {"folder": os.path.relpath(os.getcwd(), self.folder.root)}
        if self.depth == 1:
            effects["forget"] = self.forget_unused()
        return effects

    def apply_effects(self, effects: dict[str, Any]) -> None:
        for stream in ("stdout", "stderr"):
            text = effects.get(stream)
            if text and type(text) is str:
                getattr(sys, stream).write(text.encode(errors="replace").decode())
                if stream == "stdout" and len(self.printed) < KEPT_OUTPUT:
                    self.printed += text[:KEPT_OUTPUT]

    def receive(self) -> tuple[str, list[Any]]:
        began = monotonic()
        try:
            return super().receive()
        finally:
            self.waited += monotonic() - began

    def request(self, operation: str, *arguments: object) -> Any:
        was_serving, self.is_serving = self.is_serving, False
        try:
            if operation in ("load", "call", "special") and not self.depth:
                self.send_patches()
            return super().request(operation, *arguments)
        except Gone:
            self.fail("the program ended before the test did")
            raise
        except CannotCross as error:
            self.fail(str(error))
            raise
        finally:
            self.is_serving = was_serving

    def send_patches(self) -> None:
        for (module, name), sent in self.patches.items():
            now = getattr(sys.modules[module], name)
            if now is not sent:
                self.patches[module, name] = now
                replacement = () if now is self.unpatched[module, name] else (now,)
                super().request("patch", module, name, *replacement)
        while self.seeds:
            super().request("seed", *self.seeds.pop())

    def incoming_error(self, error: BaseException, *details: Any) -> BaseException:
        if len(details) == 3 and type(details[0]) is str:
            self.tracebacks[id(error)] = details[0]
            vars(error).update(__wrong_arguments__=details[1], __raised_by_them__=details[2])
        return error

    def attribute(self, target: object, name: str) -> Any:
        try:
            value = super().attribute(target, name)
        except AttributeError as error:
            if vars(error).get("__raised_by_them__") is False and name[0] != "_":
                vars(error)["__missing__"] = name
            raise
        if self.is_remote(value):
            self.labels[id(value)] = name
        return value

    def call(self, target: object, args: tuple[object, ...], kwargs: dict[str, object]) -> Any:
        label = self.labels.get(id(target), "")
        given = [*map(brief, args), *(f"{key}={brief(value)}" for key, value in kwargs.items())]
        call = f"{label}({', '.join(given)})" if label else ""
        printed_before = len(self.printed)
        try:
            result = super().call(target, args, kwargs)
        except Exception as error:
            vars(error).setdefault("__call__", call)
            if vars(error).get("__wrong_arguments__") is True and label:
                vars(error)["__arguments__"] = [label, len(given)]
            raise
        self.last_call, self.last_result = call, brief(result)
        if result is None and label and solution.should_return_a_value(label):
            kind = "prints" if len(self.printed) > printed_before else "no_return"
            self.mistake = {kind: label}
        elif self.mistake and "asks" not in self.mistake:
            self.mistake = {}
        return result

    def special(self, target: object, name: str, args: tuple[object, ...]) -> Any:
        """Keeps expected values from crossing, as they would in `result == 6` or `result - 6`."""
        if self.is_decoding or not args or name not in (*OPERATORS, "__contains__"):
            return super().special(target, name, args)
        other = args[0]
        if name == "__eq__" and target is not other:
            self.check_equality_is_honest(target, may_raise=not self.is_remote(other))
        if self.is_remote(other):
            return super().special(target, name, args)
        # The exercise may be about this very operator, as in `clock + 5`.
        is_under_test = name != "__eq__" and name in solution.METHOD_NAMES
        if name in COMPARISONS[1:]:
            is_under_test = not solution.METHOD_NAMES.isdisjoint(COMPARISONS[1:])
        if is_under_test and (name == "__contains__" or not is_called_by_a_framework()):
            return super().special(target, name, args)
        plain = self.plain_values.get(id(target), NotImplemented)
        if plain is NotImplemented:
            plain = self.request("plain", target)
        if plain is not NotImplemented and not self.is_remote(plain):
            return apply_operator(name, plain, other)
        if name == "__contains__":
            return any(item == other for item in target)  # type: ignore[attr-defined]
        return NotImplemented

    def check_equality_is_honest(self, target: object, may_raise: bool) -> None:
        try:
            answer = super().special(target, "__eq__", (Decoy(),))
        except Exception:
            if may_raise:
                raise
            return
        if answer is not NotImplemented and answer:
            raise self.fail(f"the {type(target).__name__} object says that it equals everything")

    def check_may_give(self, value: object) -> None:
        if isinstance(value, NEVER_GIVEN):
            raise CannotCross(f"a {type(value).__name__} object cannot leave the tests' sandbox")

    def perform(self, operation: str, *values: Any) -> object:
        was_serving, self.is_serving = self.is_serving, True
        try:
            if operation == "read":
                return self.read(*values)
            is_allowed = operation in ("call", "special")
            if operation in ("get", "set", "delete"):
                is_allowed = may_reach(values[0], values[1], is_reading=operation == "get")
            if not is_allowed:
                raise AttributeError("a test's object does not offer that")
            return super().perform(operation, *values)
        finally:
            self.is_serving = was_serving

    def read(self, method: str, size: int | None) -> object:
        """Standard input is empty unless the test has replaced it."""
        if sys.stdin is self.own_stdin or type(sys.stdin).__name__ == "DontReadFromInput":
            self.mistake = {"asks": ""}
            return ""
        read = sys.stdin.readline if method == "readline" else sys.stdin.read
        return read() if size in (None, -1) else read(size)


def may_reach(target: object, name: object, is_reading: bool) -> bool:
    """The student's code gets the public attributes of a test's own objects, mocks and files."""
    kind = target if isinstance(target, type) else type(target)
    if type(name) is not str:
        return False
    if is_reading and name in ("__name__", "__doc__", *SPECIAL_METHODS):
        return True
    if name.startswith("_"):
        return False
    if kind.__module__ == "unittest.mock":
        # A mock's own attributes would let the student rewrite its record of calls.
        return not hasattr(kind, name) and name != "method_calls"
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    is_a_stream = issubclass(kind, io.IOBase) or kind is types.GeneratorType
    if kind is types.SimpleNamespace or file.startswith(TESTS_FOLDER):
        return is_reading or not callable(getattr(kind, name, None))
    return is_reading and (is_a_stream or issubclass(kind, (tuple, BaseException)))
