"""Turns values into JSON and back, for the messages between the two sandboxes.

Only the types that are listed here cross by value, and the decoder builds no others. A mutable
container gets a number that both sides know it by, so that a change to it is copied across.
"""

from __future__ import annotations

import collections
import importlib
import operator
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

MOST_DEPTH = 200
SMALL_INT = 2**63
# Of the containers that a test still holds, changes to this many recent ones are copied.
MOST_WATCHED = 256

MUTABLE: dict[str, type] = {
    "list": list,
    "set": set,
    "dict": dict,
    "bytearray": bytearray,
    "deque": collections.deque,
    "Counter": collections.Counter,
    "OrderedDict": collections.OrderedDict,
    "defaultdict": collections.defaultdict,
}
MUTABLE_NAMES = {kind: name for name, kind in MUTABLE.items()}

# Each immutable type by its module and name, with the arguments that make an equal value.
IMMUTABLE: dict[str, Callable[[Any], Iterable[object]]] = {
    "builtins.complex": lambda value: (value.real, value.imag),
    "builtins.range": lambda value: (value.start, value.stop, value.step),
    "builtins.slice": lambda value: (value.start, value.stop, value.step),
    "fractions.Fraction": lambda value: (value.numerator, value.denominator),
    "decimal.Decimal": lambda value: (str(value),),
    "datetime.date": lambda value: (value.year, value.month, value.day),
    "datetime.time": lambda v: (v.hour, v.minute, v.second, v.microsecond, v.tzinfo),
    "datetime.datetime": lambda value: (*value.timetuple()[:6], value.microsecond, value.tzinfo),
    "datetime.timedelta": lambda value: (value.days, value.seconds, value.microseconds),
    "datetime.timezone": lambda value: (value.utcoffset(None),),
    "pathlib.PosixPath": lambda value: (str(value),),
    "pathlib.PurePosixPath": lambda value: (str(value),),
}
CONSTANTS = {"Ellipsis": Ellipsis, "NotImplemented": NotImplemented}


class CannotCross(BaseException):
    """A value or a message is past a limit, or is not one that the other side may send."""


def contents_of(container: Any) -> list[Any]:
    if isinstance(container, dict):
        return [part for pair in container.items() for part in pair]
    return list(container) if type(container) in MUTABLE_NAMES else contents_of(vars(container))


def refill(container: Any, items: list[Any]) -> None:
    if type(container) not in MUTABLE_NAMES:
        # The other side must not replace a method of an object that both sides have.
        names = items[::2]
        if any(name[:2] == "__" or callable(getattr(type(container), name, 0)) for name in names):
            raise CannotCross("an attribute has the name of a method")
        container = vars(container)
    container.clear()
    if isinstance(container, dict):
        for key, value in zip(items[::2], items[1::2]):
            container[key] = value
    elif isinstance(container, set):
        container.update(items)
    else:
        container.extend(items)


class Codec:
    """One side's encoder and decoder. Its subclass deals with everything that is not data."""

    def __init__(self, first_number: int) -> None:
        self.next_number = first_number
        # Each container by its number, with its contents when they last crossed.
        self.watched: dict[int, tuple[Any, list[Any]]] = {}
        self.numbers: dict[int, int] = {}

    def new_number(self) -> int:
        """One side's numbers are even, and the other's are odd."""
        self.next_number += 2
        return self.next_number

    def watch(self, number: int, container: object, contents: list[Any]) -> None:
        self.watched[number] = (container, contents)
        self.numbers[id(container)] = number

    def forget(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            del self.numbers[id(self.watched.pop(number)[0])]

    def forget_unused(self) -> list[int]:
        """Stops watching the containers that nothing on this side refers to, and gives their numbers."""
        forgotten = []
        for number in list(self.watched):
            # The two references are the table's, and the argument's.
            if sys.getrefcount(self.watched[number][0]) <= 2:
                self.forget([number])
                forgotten.append(number)
        too_old = list(self.watched)[:-MOST_WATCHED]
        self.forget(too_old)
        return forgotten + too_old

    def encode_changes(self) -> list[Any]:
        changes = []
        for number, (container, before) in list(self.watched.items()):
            now = contents_of(container)
            if len(now) != len(before) or not all(map(operator.is_, now, before)):
                self.watch(number, container, now)
                changes.append([number, self.encode_all(now, 1)])
        return changes

    def decode_changes(self, changes: list[Any]) -> None:
        for number, items in changes:
            self.fill(number, self.watched[number][0], items, 1)

    def fill(self, number: int, container: object, items: list[Any], depth: int) -> None:
        self.watch(number, container, [])
        refill(container, self.decode_all(items, depth))
        self.watch(number, container, contents_of(container))

    def encode_all(self, values: Iterable[object], depth: int = 0) -> list[Any]:
        if depth > MOST_DEPTH:
            raise CannotCross(f"a value is nested more than {MOST_DEPTH} deep")
        return [self.encode(value, depth + 1) for value in values]

    def encode(self, value: Any, depth: int) -> object:
        kind = type(value)
        if kind is int:
            return value if -SMALL_INT < value < SMALL_INT else ["int", hex(value)]
        if kind is str:
            return self.outgoing_text(value)
        if value is None or kind is bool or kind is float:
            return value
        if id(value) in self.numbers:
            return ["same", self.numbers[id(value)]]
        if kind in MUTABLE_NAMES or self.is_shared_object(value):
            number, contents = self.new_number(), contents_of(value)
            self.watch(number, value, contents)
            made_with = getattr(value, "maxlen", getattr(value, "default_factory", None))
            head = self.encode(made_with if kind in MUTABLE_NAMES else kind, depth)
            return [
                MUTABLE_NAMES.get(kind, "shared"),
                number,
                head,
                self.encode_all(contents, depth),
            ]
        if kind is tuple or kind is frozenset:
            return [kind.__name__, self.encode_all(value, depth)]
        if kind is bytes:
            return ["bytes", value.hex()]
        if value is Ellipsis or value is NotImplemented:
            return ["constant", repr(value)]
        module = str(kind.__module__).partition(".")[0]
        parts_of = IMMUTABLE.get(f"{module}.{kind.__name__}")
        if parts_of and kind is getattr(sys.modules.get(module), kind.__name__, None):
            return ["made", f"{module}.{kind.__name__}", self.encode_all(parts_of(value), depth)]
        if module == "numpy" and getattr(value, "shape", None) == ():
            return self.encode(value.item(), depth)
        return self.encode_object(value, depth)

    def decode_all(self, items: list[Any], depth: int = 0) -> list[Any]:
        if depth > MOST_DEPTH or type(items) is not list:
            raise CannotCross(f"a value is nested more than {MOST_DEPTH} deep")
        return [self.decode(item, depth + 1) for item in items]

    def decode(self, item: Any, depth: int) -> Any:
        if type(item) is str:
            return self.incoming_text(item)
        if item is None or type(item) in (int, bool, float):
            return item
        tag, first, *rest = item
        if tag == "int":
            return int(first, 16)
        if tag == "same":
            return self.watched[first][0]
        if tag in MUTABLE or tag == "shared":
            if first in self.watched:
                raise CannotCross("a container was sent twice")
            container = self.empty_container(tag, self.decode(rest[0], depth))
            self.fill(first, container, rest[1], depth)
            return container
        if tag in ("tuple", "frozenset"):
            return (tuple if tag == "tuple" else frozenset)(self.decode_all(first, depth))
        if tag == "bytes":
            return bytes.fromhex(first)
        if tag == "constant":
            return CONSTANTS[first]
        if tag == "made" and first in IMMUTABLE:
            module, name = first.split(".")
            return getattr(importlib.import_module(module), name)(*self.decode_all(rest[0], depth))
        return self.decode_object(tag, [first, *rest], depth)

    def empty_container(self, tag: str, made_with: Any) -> object:
        if tag == "deque":
            return collections.deque(maxlen=made_with)
        if tag == "defaultdict":
            return collections.defaultdict(made_with)
        if tag != "shared":
            return MUTABLE[tag]()
        instance: object = object.__new__(made_with)
        if not self.is_shared_object(instance):
            raise CannotCross("an object is not of a class that both sides have")
        return instance

    def is_shared_object(self, value: object) -> bool:
        """Whether it is an instance of a class from `include`, which both sides have."""
        raise NotImplementedError

    def outgoing_text(self, text: str) -> str:
        return text

    def incoming_text(self, text: str) -> str:
        return text

    def encode_object(self, value: object, depth: int) -> object:
        raise NotImplementedError

    def decode_object(self, tag: str, fields: list[Any], depth: int) -> object:
        raise NotImplementedError
