"""One end of the conversation between a test and the student's code.

Each message is a line of JSON: an operation, its values, the containers that have changed, and a
map of side effects such as printed text. Whichever side is waiting for a result serves the other's
requests meanwhile, so a callback can call back.
"""

from __future__ import annotations

import copy
import json
import os

from .folder import WorkingFolder
from .handles import SPECIAL_METHODS, Handles, plain_value
from .values import CannotCross

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MESSAGE_BYTES = 16 << 20
# Past this many containers, changes are copied only when the outermost call ends.
MOST_IN_A_CALLBACK = 1000
# Only these operations can change or read a file.
NEED_FILES = ("load", "call", "special", "return", "raise")

# A test may patch the modules that these come from.
encode_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
decode_json = json.JSONDecoder().decode


class Gone(BaseException):
    """The other side has ended."""


class Peer(Handles):
    def __init__(self, first_number: int) -> None:
        super().__init__(first_number)
        # What is printed or read by accident must not touch the conversation.
        self.reader = open(os.dup(0), "rb")  # noqa: SIM115
        self.writer = open(os.dup(1), "wb")  # noqa: SIM115
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        self.folder = WorkingFolder(os.getcwd())
        # How many requests are under way, from both sides.
        self.depth = 0

    def outgoing_effects(self) -> dict[str, Any]:
        raise NotImplementedError

    def apply_effects(self, effects: dict[str, Any]) -> None:
        raise NotImplementedError

    def send(self, operation: str, values: tuple[object, ...]) -> None:
        effects = self.outgoing_effects()
        copies_changes = self.depth <= 1 or len(self.watched) <= MOST_IN_A_CALLBACK
        changes = self.encode_changes() if copies_changes else []
        encoded = self.encode_all(values)
        if operation in NEED_FILES:
            effects["files"] = self.folder.changes()
        line = encode_json([operation, changes, encoded, effects]).encode()
        if len(line) >= MESSAGE_BYTES:
            raise CannotCross(f"a value is over the limit of {MESSAGE_BYTES >> 20} MiB")
        try:
            self.writer.write(line + b"\n")
            self.writer.flush()
        except OSError:
            raise Gone from None

    def receive(self) -> tuple[str, list[Any]]:
        line = self.reader.readline(MESSAGE_BYTES + 1)
        if not line:
            raise Gone
        self.is_decoding = True
        try:
            operation, changes, encoded, effects = decode_json(line.decode())
            self.forget(effects.get("forget", ()))
            self.decode_changes(changes)
            values = self.decode_all(encoded)
            self.folder.apply(effects.get("files", ()))
        except Exception as error:
            raise CannotCross("a message between the sandboxes cannot be read") from error
        finally:
            self.is_decoding = False
        self.apply_effects(effects)
        return str(operation), values

    def request(self, operation: str, *arguments: object) -> Any:
        self.depth += 1
        try:
            self.send(operation, arguments)
            while True:
                kind, values = self.receive()
                if kind == "return" and len(values) == 1:
                    return values[0]
                if kind == "raise" and values and isinstance(values[0], BaseException):
                    raise self.incoming_error(*values)
                self.serve(kind, values)
        finally:
            self.depth -= 1

    def incoming_error(self, error: BaseException, *_: Any) -> BaseException:
        return error

    def outgoing_error(self, error: BaseException) -> tuple[object, ...]:
        return (error,)

    def serve(self, operation: str, values: list[Any]) -> None:
        self.depth += 1
        try:
            try:
                reply = ("return", (self.perform(operation, *values),))
            except (Gone, CannotCross, MemoryError):
                raise
            except BaseException as error:  # noqa: BLE001
                reply = ("raise", self.outgoing_error(error))  # type: ignore[assignment]
            self.send(*reply)
        finally:
            self.depth -= 1

    def perform(self, operation: str, *values: Any) -> object:
        """Does what the other side asks to one of the objects that it was given."""
        target, *rest = values
        if id(target) not in self.given_numbers:
            raise CannotCross("a request is for an object that was never given")
        if operation == "call":
            return target(*rest[0], **dict(rest[1]))
        if operation == "get":
            return getattr(target, *rest)
        if operation == "set":
            setattr(target, *rest)
            return None
        if operation == "delete":
            delattr(target, *rest)
            return None
        if operation == "dir":
            return tuple(dir(target))
        if operation == "plain":
            return plain_value(target)
        if operation == "copy":
            return copy.deepcopy(target) if rest[0] else copy.copy(target)
        if operation == "special" and rest[0] in SPECIAL_METHODS:
            if not hasattr(type(target), rest[0]):
                raise TypeError(f"{type(target).__name__!r} object has no {rest[0]}")
            return getattr(type(target), rest[0])(target, *rest[1])
        raise CannotCross("a request is of no known kind")
