"""Imports the student's modules, so that their own test code at the top level does no harm."""

from __future__ import annotations

import builtins
import importlib
import io
import os
import sys
import traceback
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType

from . import HARNESS_FOLDER, PROGRAM_FOLDER, SETTINGS
from .top_level import Statement, compile_statements

# A program that looks for files beside itself has been copied into the working folder.
OWN_FOLDER = os.getcwd() if SETTINGS["is_copied"] else PROGRAM_FOLDER
OWN_DEPTH = 20
TRACEBACK_FRAMES = 10


class NoInput(BaseException):
    """Ends a top-level statement that asks for input."""


def refuse_input(*_: object) -> str:
    # A loop with a bare `except:` would ask for ever, so the handler's first line raises too.
    def interrupt(_frame: FrameType, event: str, _argument: object) -> object:
        if event == "line":
            raise NoInput
        return interrupt

    frame: FrameType | None = sys._getframe(1)
    while frame and not frame.f_code.co_filename.startswith(HARNESS_FOLDER):
        frame.f_trace = interrupt
        frame = frame.f_back
    sys.settrace(lambda *_: None)
    raise NoInput


def compile_file(name: str) -> list[Statement]:
    with open(os.path.join(PROGRAM_FOLDER, name), "rb") as file:
        return compile_statements(file.read(), os.path.join(OWN_FOLDER, name))


class Importer:
    """Finds and runs the modules that the student wrote."""

    def __init__(self) -> None:
        self.files: dict[str, str] = SETTINGS["modules"]
        self.compiled = {SETTINGS["entry"]: compile_file(SETTINGS["entry"])}
        self.put_off: dict[int, list[Statement]] = {}
        # The test is of what the file does as it is imported, so every statement runs as usual.
        self.runs_scripts = False
        self.first_error = ""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.files else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = self.files[module.__name__]
        module.__file__ = os.path.join(OWN_FOLDER, name)
        statements = self.compiled.get(name) or compile_file(name)
        if self.runs_scripts:
            for statement in statements:
                exec(statement.code, vars(module))  # noqa: S102
        else:
            self.put_off[id(module)] = [s for s in statements if s.is_put_off]
            self.run_quietly(module, [s for s in statements if not s.is_put_off])

    def run_quietly(self, module: ModuleType, statements: list[Statement]) -> None:
        """Each statement runs even if an earlier one has failed."""
        write = sys.stdout.write
        saved = (sys.stdin, builtins.input)
        # A replay shows the call under test, and not the student's own test code.
        tracer = sys.gettrace()
        sys.settrace(None)
        sys.stdin, builtins.input = io.StringIO(), refuse_input
        # The stream itself stays, since a default argument or a logger may keep hold of it.
        sys.stdout.write = len  # type: ignore[method-assign]
        try:
            for statement in statements:
                try:
                    exec(statement.code, vars(module))  # noqa: S102
                except BaseException as error:  # noqa: BLE001
                    if isinstance(error, Exception) and not self.first_error:
                        self.first_error = traceback_of(error)
                sys.settrace(None)
        finally:
            sys.settrace(tracer)
            sys.stdin, builtins.input = saved
            sys.stdout.write = write  # type: ignore[method-assign]

    def settle(self, module: object, name: str) -> None:
        """Runs the statements that were put off, if a test wants a variable that they set."""
        waiting = self.put_off.get(id(module))
        if not waiting or not isinstance(module, ModuleType) or callable(vars(module).get(name)):
            return
        wanted = {name}
        chosen: list[Statement] = []
        for statement in reversed(waiting[:]):
            if statement.changes & wanted and not statement.only_shows():
                wanted |= statement.mentions
                chosen.insert(0, statement)
                waiting.remove(statement)
        self.run_quietly(module, chosen)

    def install(self) -> None:
        sys.setrecursionlimit(sys.getrecursionlimit() + OWN_DEPTH)
        sys.path.insert(0, OWN_FOLDER)
        sys.meta_path.insert(0, self)
        # The student may have named a file as a module that the harness has loaded.
        for name in self.files:
            sys.modules.pop(name, None)

    def load(self, name: str) -> ModuleType:
        """A student who lacks the module may have put everything in their main file."""
        is_there = any(own == name or own.startswith(name + ".") for own in self.files)
        is_there = is_there or os.path.isdir(os.path.join(PROGRAM_FOLDER, *name.split(".")))
        return importlib.import_module(name if is_there else SETTINGS["module"])


def own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if not frame.filename.startswith((HARNESS_FOLDER, "<"))]


def traceback_of(error: BaseException) -> str:
    """Only the student's part of it."""
    frames = own_frames(error)[-TRACEBACK_FRAMES:]
    for frame in frames:
        frame.filename = frame.filename.replace(OWN_FOLDER + os.sep, "")
    heading = ["Traceback (most recent call last):\n"] if frames else []
    ending = traceback.format_exception_only(type(error), error)
    return "".join(heading + traceback.format_list(frames) + ending)


def has_wrong_arguments(error: BaseException) -> bool:
    """Whether the call failed before the function's first line."""
    return type(error) is TypeError and "argument" in str(error) and not own_frames(error)


importer = Importer()
