"""Runs a Python script, and records each step that it takes in the student's own files.

The trace is a file of JSON lines, which `src/grader/replay/decode.rs` describes and validates.
The first steps are written as they happen, so that they survive if the program is killed. After
those, only the latest steps are held in memory, and they are written when the program ends or
prints its first wrong byte.
"""

from __future__ import annotations

import sys

# The program's folder comes first on the path, and its files must not hide the modules used here.
del sys.path[0]

import builtins
import io
import json
import opcode
import os
import time
from collections import deque
from itertools import islice
from types import BuiltinFunctionType, FrameType, FunctionType, MethodType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, NoReturn

    # A function's name, its file's number, and its variables.
    Scope = tuple[str, int, tuple[tuple[str, str], ...]]

# How many steps are kept from each stretch of a long run, and how much of the file each may take.
FIRST_STEPS, FIRST_BYTES = 2000, 400_000
LAST_STEPS, LAST_BYTES = 500, 230_000
STEPS_AFTER_A_MISTAKE, BYTES_AFTER_A_MISTAKE = 100, 60_000

# The program is stopped at either of these. If it is known to make a mistake later, it goes on past
# MOST_STEPS, and its steps are only counted until it gets there.
MOST_STEPS, MOST_SECONDS = 50_000, 3.0

MOST_CALLS = 12
MOST_VARIABLES = 30
MOST_ITEMS = 30
MOST_NESTING = 4
VALUE_LENGTH = 200
OUTPUT_OF_A_STEP = 4000

# The tracer's own calls must not be what runs into the limit on recursion.
OWN_DEPTH = 60

IS_A_FUNCTION = 0x1
COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
LOOP_OPERATIONS = ("FOR_ITER", "END_FOR", "SEND", "END_SEND", "YIELD_FROM")
NOT_VARIABLES = (FunctionType, BuiltinFunctionType, MethodType, ModuleType, type)
BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", deque: "[]"}
MODULES_WITH_PLAIN_VALUES = ("datetime", "decimal", "fractions", "pathlib", "re")

real_exit = os._exit
real_set_recursion_limit = sys.setrecursionlimit
kept_streams: list[object] = []


def shortened(text: str, length: int = VALUE_LENGTH) -> str:
    return text if len(text) <= length else text[:length] + "…"


def joined(items: Iterable[str], count: int) -> str:
    """Takes no more of the items than there is room for."""
    taken: list[str] = []
    length = 0
    for item in islice(items, MOST_ITEMS):
        if length > VALUE_LENGTH:
            break
        taken.append(item)
        length += len(item) + 2
    return ", ".join(taken + [f"… {count - len(taken)} more"] * (count > len(taken)))


def describe(value: Any, depth: int = 0) -> str:
    """Like `repr`, but it is short, and never runs the student's code, which might change something."""
    kind = type(value)
    if kind is int:
        return (
            repr(value) if value.bit_length() < 600 else f"<a number of {value.bit_length()} bits>"
        )
    if kind is str or kind is bytes:
        rest = len(value) - VALUE_LENGTH
        return repr(value[:VALUE_LENGTH]) + f"… {rest} more" * (rest > 0)
    if value is None or kind in (bool, float, complex, range):
        return repr(value)
    if depth == MOST_NESTING:
        return "…"
    if issubclass(kind, dict):
        pairs = dict.items(value)
        texts = (f"{describe(key, depth + 1)}: {describe(item, depth + 1)}" for key, item in pairs)
        return "{" + joined(texts, dict.__len__(value)) + "}"
    for base, brackets in BRACKETS.items():
        if issubclass(kind, base):
            return describe_items(value, base, brackets[0], brackets[1], depth)
    if kind.__module__ in MODULES_WITH_PLAIN_VALUES:
        return shortened(repr(value))
    if issubclass(kind, BaseException):
        return f"{kind.__name__}({', '.join(describe(part, depth + 1) for part in value.args[:3])})"
    if issubclass(kind, NOT_VARIABLES):
        return f"<{getattr(value, '__name__', kind.__name__)}>"
    if issubclass(kind, io.IOBase):
        return "<a closed file>" if value.closed else "<an open file>"
    return describe_object(value, depth)


def describe_items(value: Any, base: Any, opening: str, closing: str, depth: int) -> str:
    count = base.__len__(value)
    if count == 0 and opening == "{":
        return "set()"
    items = joined((describe(item, depth + 1) for item in base.__iter__(value)), count)
    return opening + items + "," * (base is tuple and count == 1) + closing


def describe_object(value: object, depth: int) -> str:
    name = type(value).__name__
    try:
        attributes = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return f"<{name}>"
    if "_name_" in attributes and "_value_" in attributes:
        return f"{name}.{attributes['_name_']}"
    texts = (f"{key}={describe(item, depth + 1)}" for key, item in attributes.items())
    return f"{name}({joined(texts, len(attributes))})"


def safely_described(value: object) -> str:
    try:
        return shortened(describe(value), 2 * VALUE_LENGTH)
    except Exception:  # noqa: BLE001 - another thread may be changing it
        return f"<{type(value).__name__}>"


def variables_in(frame: FrameType) -> tuple[tuple[str, str], ...]:
    named = (
        (shortened(name, 100), safely_described(value))
        for name, value in list(frame.f_locals.items())
        if type(name) is str
        and name[:2] != "__"
        and name.isidentifier()
        and not issubclass(type(value), NOT_VARIABLES)
        and type(value).__module__ not in ("typing", "__future__")
    )
    return tuple(islice(named, MOST_VARIABLES))


class Step:
    def __init__(self, number: int, kind: str, depth: int, value: str | None) -> None:
        self.head = [number, kind, depth, value]
        self.stack: list[tuple[Scope, int]] = []
        # Records of what is printed and typed before the next step.
        self.notes: list[list[str]] = []
        self.room_for_output = OUTPUT_OF_A_STEP

    def add_text(self, kind: str, text: str) -> None:
        if self.room_for_output <= 0:
            return
        kept = shortened(text, self.room_for_output)
        self.room_for_output -= len(kept)
        if self.notes and self.notes[-1][0] == kind:
            self.notes[-1][1] += kept
        else:
            self.notes.append([kind, kept])


class TraceFile:
    """Decides which steps are kept, and writes them."""

    def __init__(self, name: str) -> None:
        self.descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        self.scope_numbers: dict[Scope, int] = {}
        self.held: deque[Step] = deque()
        self.skipped_output = ""
        self.steps_to_write, self.bytes_to_write = FIRST_STEPS, FIRST_BYTES
        # The last step that was written. Its notes follow once the next step has begun.
        self.open_step: Step | None = None

    def write(self, *records: object) -> None:
        lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        self.bytes_to_write -= os.write(self.descriptor, lines.encode(errors="replace"))

    def close_step(self) -> None:
        if self.open_step and self.open_step.notes:
            self.write(*({kind: text} for kind, text in self.open_step.notes))
        self.open_step = None

    def write_step(self, step: Step) -> None:
        self.close_step()
        records: list[object] = []
        for scope, _ in step.stack:
            if scope not in self.scope_numbers:
                self.scope_numbers[scope] = len(self.scope_numbers)
                records.append({"scope": scope})
        stack = [(self.scope_numbers[scope], line) for scope, line in step.stack]
        self.write(*records, {"step": [*step.head, stack]})
        self.open_step = step

    def add(self, step: Step) -> None:
        self.steps_to_write -= 1
        if self.steps_to_write >= 0 and self.bytes_to_write > 0:
            self.write_step(step)
            return
        self.close_step()
        self.held.append(step)
        if len(self.held) > LAST_STEPS:
            self.skip_oldest()

    def skip_oldest(self) -> None:
        for kind, text in self.held.popleft().notes:
            if kind == "printed":
                self.skip_output(text)

    def skip_output(self, text: str) -> None:
        self.skipped_output = (self.skipped_output + text)[-OUTPUT_OF_A_STEP:]

    def write_held_steps(self) -> None:
        """As many of the latest as there is room for."""
        room, fitting = LAST_BYTES, 0
        counted = set(self.scope_numbers)
        for step in reversed(self.held):
            new_scopes = {scope for scope, _ in step.stack} - counted
            counted |= new_scopes
            room -= (
                len(repr((new_scopes, step.head, step.notes)).encode()) + 20 * len(step.stack) + 20
            )
            if room < 0 and fitting:
                break
            fitting += 1
        while len(self.held) > fitting:
            self.skip_oldest()
        if self.skipped_output:
            self.write({"skipped_output": self.skipped_output})
            self.skipped_output = ""
        while self.held:
            self.write_step(self.held.popleft())

    def keep_the_steps_nearby(self) -> None:
        self.write_held_steps()
        self.steps_to_write = max(self.steps_to_write, STEPS_AFTER_A_MISTAKE)
        self.bytes_to_write = max(self.bytes_to_write, BYTES_AFTER_A_MISTAKE)

    def end(self, how: str) -> None:
        self.write_held_steps()
        self.close_step()
        self.write({"end": how})


class Tracer:
    def __init__(self, settings: dict[str, Any], folders: list[str]) -> None:
        self.file = TraceFile(settings["trace_file"])
        self.own_paths = {
            os.path.normpath(os.path.join(folder, name)): number
            for folder in folders
            for number, name in enumerate(settings["files"])
        }
        self.file_numbers: dict[str, int | None] = {}
        self.wrong_byte: int | None = settings["wrong_byte"]
        self.bytes_printed = 0
        self.frames: list[FrameType] = []
        self.deepest = sys.getrecursionlimit()
        self.steps = 0
        self.last_recorded_step = MOST_STEPS
        self.awaits_a_mistake: bool = settings["makes_a_mistake"]
        self.latest: Step | None = None
        self.has_just_returned = False
        # The exception that is on its way up the stack.
        self.raised: BaseException | None = None
        self.is_unwinding = False
        self.has_ended = False

    def file_number(self, frame: FrameType) -> int | None:
        path = frame.f_code.co_filename
        if path not in self.file_numbers:
            self.file_numbers[path] = self.own_paths.get(os.path.abspath(path))
        return self.file_numbers[path]

    def scope_of(self, frame: FrameType) -> Scope:
        name = frame.f_code.co_name
        return (
            "" if name == "<module>" else name,
            self.file_number(frame) or 0,
            variables_in(frame),
        )

    def set_recursion_limit(self, limit: int) -> None:
        real_set_recursion_limit(min(limit + OWN_DEPTH, 2**31 - 1))
        self.deepest = limit

    def record_the_next_steps(self) -> None:
        self.last_recorded_step = max(self.last_recorded_step, self.steps + STEPS_AFTER_A_MISTAKE)

    def record(self, kind: str, value: str | None = None) -> None:
        is_the_calls_result = kind == "return" and len(self.frames) == 1
        if self.awaits_a_mistake and (kind in ("exception", "end") or is_the_calls_result):
            self.record_the_next_steps()
        is_only_counted = self.steps >= self.last_recorded_step
        # Reading the clock takes longer than counting a step.
        reads_the_clock = not is_only_counted or self.steps % 1000 == 0
        is_late = reads_the_clock and time.process_time() > MOST_SECONDS
        if is_late or (is_only_counted and not self.awaits_a_mistake):
            self.end("unfinished")
            real_exit(0)
        self.steps += 1
        self.has_just_returned = kind == "return"
        if is_only_counted:
            self.latest = None
            while self.file.held:
                self.file.skip_oldest()
            return
        self.latest = Step(self.steps, kind, len(self.frames), value)
        for frame in self.frames[:1] + self.frames[1:][1 - MOST_CALLS :]:
            self.latest.stack.append((self.scope_of(frame), frame.f_lineno or 1))
        self.file.add(self.latest)

    def on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        if self.file_number(frame) is None or frame.f_code.co_name in COMPREHENSIONS:
            return None
        if len(self.frames) >= self.deepest:
            message = "maximum recursion depth exceeded"
            self.record("exception", f"RecursionError: {message}")
            raise RecursionError(message)
        self.frames.append(frame)
        return self.on_event

    def on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self.is_unwinding = False
            self.record("line")
        elif event == "exception":
            self.on_exception(frame, argument[1])
        elif event == "return":
            if self.is_unwinding:
                pass
            elif frame.f_code.co_flags & IS_A_FUNCTION:
                self.record("return", safely_described(argument))
            elif frame.f_code.co_name == "<module>" and len(self.frames) == 1:
                self.record("end")
            self.frames.pop()
        return self.on_event

    def on_exception(self, frame: FrameType, error: BaseException) -> None:
        # Loops and generators end by means of these exceptions.
        is_in_a_loop = opcode.opname[frame.f_code.co_code[frame.f_lasti]] in LOOP_OPERATIONS
        if isinstance(error, GeneratorExit) or (isinstance(error, StopIteration) and is_in_a_loop):
            return
        self.is_unwinding = True
        if error is self.raised:
            return
        self.raised = error
        if isinstance(error, SystemExit) and not error.code:
            self.record("end")
            return
        has_own_text = type(error).__str__.__class__ is FunctionType
        text = safely_described(error) if has_own_text else f"{type(error).__name__}: {error}"
        self.record("exception", shortened(text))

    def note_text(self, kind: str, text: str, printed_bytes: int = 0) -> None:
        # In `print(f(x))`, it is the caller's line that prints, and not the last line of `f`.
        if self.has_just_returned and self.frames:
            self.record("resume")
        self.bytes_printed += printed_bytes
        is_wrong = self.wrong_byte is not None and self.bytes_printed > self.wrong_byte
        if is_wrong:
            self.record_the_next_steps()
            if self.latest is None and self.frames:
                self.steps -= 1
                self.record("line")
        if self.latest is None:
            self.file.skip_output(text if kind == "printed" else "")
            return
        self.latest.add_text(kind, text)
        if is_wrong:
            self.wrong_byte, self.awaits_a_mistake = None, False
            self.latest.notes.insert(0, ["wrong", ""])
            self.file.keep_the_steps_nearby()

    def end(self, how: str) -> None:
        sys.settrace(None)
        if not self.has_ended:
            self.has_ended = True
            self.file.end(how)


def watch_standard_streams(tracer: Tracer) -> None:
    class Screen(io.FileIO):
        def write(self, data: Any, /) -> int:
            written = super().write(data)
            tracer.note_text("printed", bytes(data[:written]).decode(errors="replace"), written)
            return written

    class Keyboard(io.TextIOWrapper):
        def note(self, text: str) -> str:
            if text:
                tracer.note_text("typed", text)
            return text

        def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
            return self.note(super().readline(size))

        def read(self, size: int | None = -1, /) -> str:
            return self.note(super().read(size))

    stdin, stdout = sys.stdin, sys.stdout
    sys.stdin = Keyboard(stdin.buffer, stdin.encoding, stdin.errors)
    screen = Screen(stdout.fileno(), "w", closefd=False)
    sys.stdout = io.TextIOWrapper(screen, stdout.encoding, stdout.errors, write_through=True)
    # A program may wrap the buffers again. The wrappers that it replaces must live on, or they would close them.
    kept_streams.extend((stdin, stdout, sys.stdin, sys.stdout))


def watch_a_tests_streams(tracer: Tracer) -> None:
    """In a unittest or pytest test, the harness has streams of its own."""
    harness: Any = __import__("snapjudge_harness.student").student
    write: Callable[[object, str], int] = harness.Output.write

    def write_and_note(output: object, text: str) -> int:
        written = write(output, text)
        if output is sys.stdout:
            tracer.note_text("printed", text)
        return written

    harness.Output.write = write_and_note


def forget_hidden_modules(own_folder: str) -> None:
    """The program's own `json.py` or `types.py` must be what it imports."""
    own_names = {entry.partition(".")[0] for entry in os.listdir(own_folder)}
    for name in own_names & sys.modules.keys() - {"__main__", *sys.builtin_module_names}:
        del sys.modules[name]


def main() -> None:
    sys.argv = sys.argv[1:]
    script = os.path.abspath(sys.argv[0])
    program_folder = os.path.dirname(os.path.abspath(__file__))
    folders = [program_folder, os.path.realpath(program_folder), os.getcwd()]
    tracer = Tracer(json.loads(os.environ.pop("SNAPJUDGE_TRACE")), folders)
    with open(script, "rb") as source:
        code = compile(source.read(), script, "exec", dont_inherit=True)

    def end_and_exit(status: int) -> NoReturn:
        tracer.end("finished")
        real_exit(status)

    os._exit = end_and_exit
    if os.path.basename(script) == ".run-student.py":
        watch_a_tests_streams(tracer)
    else:
        watch_standard_streams(tracer)
    if not os.path.basename(script).startswith("."):
        forget_hidden_modules(os.path.dirname(script))
    module = ModuleType("__main__")
    vars(module).update(__file__=script, __builtins__=builtins)
    # This module's globals would be cleared if nothing referred to it any more.
    sys.modules["snapjudge_tracer"] = sys.modules["__main__"]
    sys.modules["__main__"] = module
    sys.path.insert(0, os.path.dirname(script))
    tracer.set_recursion_limit(tracer.deepest)
    vars(sys).update(setrecursionlimit=tracer.set_recursion_limit)
    sys.settrace(tracer.on_call)
    try:
        exec(code, vars(module))  # noqa: S102
    except Exception:  # noqa: BLE001
        tracer.end("crashed")
    except SystemExit as stop:
        if stop.code:
            tracer.end("crashed")
    finally:
        end_and_exit(0)


main()
