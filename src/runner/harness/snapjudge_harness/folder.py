"""Keeps the two sandboxes' working folders alike, so that tests and the student share files."""

from __future__ import annotations

from io import FileIO
from os import lstat, makedirs, remove, rmdir, scandir
from os.path import dirname, join
from stat import S_ISDIR
from time import time_ns

from .values import CannotCross

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The tests' side might import such a file.
CODE = (".py", ".pyc", ".pyw", ".pth", ".so", ".zip", ".egg")
FOLDER = (-1, -1)
TICK_NS = 20_000_000
# Stands for the working folder in a path that crosses, since each sandbox may have its own.
WORKING_FOLDER = "/.working-folder"
# The tests' own data files, which the other side is neither sent nor allowed to replace.
private_files: set[str] = set()


def with_root_replaced(text: str, old: str, new: str) -> str:
    is_inside = text.startswith(old) and text[len(old) : len(old) + 1] in ("", "/")
    return new + text[len(old) :] if is_inside else text


class WorkingFolder:
    """Hidden files, code and private files are each side's own."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.recent: dict[str, str] = {}
        self.known = self.remembered(self.listing())

    def listing(self, folder: str = "") -> dict[str, tuple[int, int]]:
        """Each file's size and time, with a folder before what it holds."""
        found = {}
        with scandir(join(self.root, folder)) as entries:
            for entry in entries:
                name = folder + entry.name
                if entry.name[0] == "." or entry.name.endswith(CODE) or name in private_files:
                    continue
                if entry.is_dir():
                    found[name] = FOLDER
                    found.update(self.listing(name + "/"))
                elif entry.is_file():
                    details = entry.stat()
                    found[name] = (details.st_size, details.st_mtime_ns)
        return found

    def read(self, name: str) -> str:
        with FileIO(join(self.root, name)) as file:
            return file.readall().decode("latin-1")

    def changes(self) -> list[Any]:
        """Pairs of a name and its text, which is True for a folder and None for what has gone."""
        now = self.listing()
        gone = [[name, None] for name in reversed(self.known) if name not in now]
        changed = [
            name
            for name, state in now.items()
            if self.known.get(name) != state
            or (name in self.recent and self.recent[name] != self.read(name))
        ]
        self.known = self.remembered(now)
        return gone + [[name, now[name] == FOLDER or self.read(name)] for name in changed]

    def apply(self, changes: list[Any]) -> None:
        for name, text in changes:
            path = join(self.root, name)
            is_hidden = any(part[:1] in ("", ".") for part in name.split("/"))
            if is_hidden or name.endswith(CODE):
                raise CannotCross("a file is not in the working folder")
            if name not in private_files:
                self.write(path, text)
        if changes:
            self.known = self.remembered(self.listing())

    def remembered(self, listing: dict[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
        """A file can change again within one tick of the clock, so a recent one's text is kept."""
        self.recent = {
            name: self.read(name)
            for name, (_, changed) in listing.items()
            if changed > time_ns() - TICK_NS
        }
        return listing

    def write(self, path: str, text: str | bool | None) -> None:
        if text is None:
            try:
                (rmdir if S_ISDIR(lstat(path).st_mode) else remove)(path)
            except OSError:
                pass
        elif text is True:
            makedirs(path, exist_ok=True)
        elif isinstance(text, str):
            makedirs(dirname(path), exist_ok=True)
            with FileIO(path, "w") as file:
                file.write(text.encode("latin-1"))
