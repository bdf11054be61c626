"""Serves one test's requests in the student's sandbox. Nothing that it says is trusted."""

from __future__ import annotations

import importlib
import io
import os
import sys

from .folder import WORKING_FOLDER, with_root_replaced
from .loading import has_wrong_arguments, importer, own_frames, traceback_of
from .peer import Gone, Peer
from .values import CannotCross

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A test is given this many of the characters that one call prints.
MOST_PRINTED = 4 << 20


class Output(io.TextIOBase):
    """Holds what is printed until the next message."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.length = 0

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.length < MOST_PRINTED:
            self.pieces.append(text)
            self.length += len(text)
        return len(text)

    def take(self) -> str:
        text = "".join(self.pieces)[:MOST_PRINTED]
        self.pieces, self.length = [], 0
        return text


class Input(io.TextIOBase):
    """Reads from whatever the test has made its own standard input."""

    encoding = "utf-8"

    def __init__(self, peer: Peer) -> None:
        self.peer = peer

    def readable(self) -> bool:
        return True

    def readline(self, size: int | None = -1, /) -> str:  # type: ignore[override]
        return str(self.peer.request("read", "readline", size))

    def read(self, size: int | None = -1, /) -> str:
        return str(self.peer.request("read", "read", size))


class StudentSide(Peer):
    def __init__(self) -> None:
        super().__init__(first_number=1)
        self.stdout, self.stderr = Output(), Output()
        sys.stdin, sys.stdout, sys.stderr = Input(self), self.stdout, self.stderr
        self.tests_folder = "."
        self.unpatched: dict[tuple[str, str], object] = {}

    def outgoing_effects(self) -> dict[str, Any]:
        return {"stdout": self.stdout.take(), "stderr": self.stderr.take()}

    def apply_effects(self, effects: dict[str, Any]) -> None:
        """Follows a test that changes its folder, and otherwise lets the student's code choose."""
        if effects["folder"] != self.tests_folder and not effects["folder"].startswith(".."):
            self.tests_folder = effects["folder"]
            os.chdir(os.path.join(self.folder.root, self.tests_folder))

    def outgoing_text(self, text: str) -> str:
        return with_root_replaced(text, self.folder.root, WORKING_FOLDER)

    def incoming_text(self, text: str) -> str:
        return with_root_replaced(text, WORKING_FOLDER, self.folder.root)

    def outgoing_error(self, error: BaseException) -> tuple[object, ...]:
        is_from_their_code = bool(own_frames(error))
        words = traceback_of(error) if is_from_their_code else importer.first_error
        return (error, words, has_wrong_arguments(error), is_from_their_code)

    def perform(self, operation: str, *values: Any) -> object:
        if operation == "load":
            name, importer.runs_scripts = values
            if importer.runs_scripts:
                sys.modules.pop(name, None)
            module = importer.load(name)
            importer.runs_scripts = False
            return module
        if operation == "patch":
            self.patch(*values)
            return None
        if operation == "seed":
            return importlib.import_module("random").seed(*values)
        if operation == "get":
            importer.settle(*values)
        return super().perform(operation, *values)

    def patch(self, module_name: str, name: str, *replacement: object) -> None:
        """Without a replacement, this undoes the patch."""
        module = importlib.import_module(module_name)
        original = self.unpatched.setdefault((module_name, name), getattr(module, name))
        setattr(module, name, replacement[0] if replacement else original)


def main() -> None:
    side = StudentSide()
    importer.install()
    try:
        while True:
            side.serve(*side.receive())
    except Gone:
        os._exit(0)
    except (CannotCross, MemoryError) as error:
        os.write(2, f"{str(error) or type(error).__name__}\n".encode())
        os._exit(1)
