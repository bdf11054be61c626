"""Objects and classes that stay on their own side, and the stand-ins that the other side gets."""

from __future__ import annotations

import abc
import builtins
import enum
import importlib
import sys
import types

from . import SETTINGS
from .values import MUTABLE, CannotCross, Codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "matmul",
    "truediv",
    "floordiv",
    "mod",
    "divmod",
    "pow",
    "lshift",
    "rshift",
    "and",
    "or",
    "xor",
]
COMPARISONS = [f"__{name}__" for name in ("eq", "lt", "le", "gt", "ge")]
OPERATORS = COMPARISONS + [f"__{side}{name}__" for name in ARITHMETIC for side in ("", "r", "i")]
SPECIAL_METHODS = OPERATORS + [
    f"__{name}__"
    for name in [
        "call",
        "len",
        "iter",
        "next",
        "reversed",
        "contains",
        "getitem",
        "setitem",
        "delitem",
        "bool",
        "hash",
        "str",
        "repr",
        "format",
        "int",
        "float",
        "complex",
        "index",
        "abs",
        "neg",
        "pos",
        "invert",
        "round",
        "floor",
        "ceil",
        "trunc",
        "enter",
        "exit",
        "bytes",
        "fspath",
    ]
]

# A subclass of one of these, such as a named tuple, is compared as the plain value that it holds.
IMMUTABLE_BASES = (int, float, str, bytes, tuple, frozenset)
# A stand-in passes `isinstance` for the first of these that its object is an instance of.
DISGUISES: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        *IMMUTABLE_BASES,
        *reversed(MUTABLE.values()),
        types.FunctionType,
        types.GeneratorType,
        types.MethodType,
        property,
    )
}
COMMON_CLASSES: dict[str, type] = {
    **DISGUISES,
    **{kind.__name__: kind for kind in (object, bool, complex, range, type(None))},
}
# The exceptions of other modules could steer the test framework, as `unittest.SkipTest` does.
EXCEPTION_MODULES = "builtins json.decoder statistics decimal queue _queue dataclasses io _csv re"
# Test frameworks ask every object for these, and must not get their answers from the student.
NEVER_FORWARDED = ("_pytest", "pytestmark", "__test__", "__wrapped__", "__bases__", "_is_coroutine")


def is_in_a_shared_module(kind: type) -> bool:
    is_at_top_level = getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
    return kind.__module__ in SETTINGS["shared_modules"] and is_at_top_level


def common_name(kind: type) -> list[str] | None:
    """The module and name of a class that both sides have."""
    if COMMON_CLASSES.get(kind.__name__) is kind:
        return ["", kind.__name__]
    is_standard = issubclass(kind, BaseException) and kind.__module__ in EXCEPTION_MODULES.split()
    return [kind.__module__, kind.__name__] if is_standard or is_in_a_shared_module(kind) else None


def common_class(module: str, name: str) -> type:
    if not module:
        return COMMON_CLASSES[name]
    if module in SETTINGS["shared_modules"] or module in EXCEPTION_MODULES.split():
        found = getattr(importlib.import_module(module), name)
        if isinstance(found, type) and common_name(found):
            return found
    raise CannotCross(f"the class {name} is not one that both sides have")


class RemoteClass(type):
    """The type of a stand-in for a class."""

    def __call__(cls, *args: object, **kwargs: object) -> Any:
        if id(cls) not in Handles.current.remote_numbers:
            raise CannotCross(f"{cls.__name__} inherits from a class that is in another sandbox")
        return Handles.current.call(cls, args, kwargs)

    def __getattr__(cls, name: str) -> Any:
        return Handles.current.attribute(cls, name)

    def __setattr__(cls, name: str, value: object) -> None:
        Handles.current.request("set", cls, name, value)

    def __delattr__(cls, name: str) -> None:
        Handles.current.request("delete", cls, name)

    def __dir__(cls) -> Any:
        return Handles.current.request("dir", cls)

    def __bool__(cls) -> bool:
        return True

    # An enumeration can be iterated over, counted and indexed.
    def __iter__(cls) -> Any:
        return Handles.current.special(cls, "__iter__", ())

    def __len__(cls) -> Any:
        return Handles.current.special(cls, "__len__", ())

    def __getitem__(cls, key: object) -> Any:
        return Handles.current.special(cls, "__getitem__", (key,))


class Remote:
    """A stand-in for an object. Its class has the special methods that the real class has."""

    def __getattribute__(self, name: str) -> Any:
        if name == "__class__":
            return Handles.current.disguises.get(id(self), type(self))
        if name in SPECIAL_METHODS or name == "__ne__":
            return object.__getattribute__(self, name)
        return Handles.current.attribute(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        Handles.current.request("set", self, name, value)

    def __delattr__(self, name: str) -> None:
        Handles.current.request("delete", self, name)

    def __dir__(self) -> Any:
        return Handles.current.request("dir", self)

    def __copy__(self) -> Any:
        return Handles.current.request("copy", self, False)

    def __deepcopy__(self, _: object) -> Any:
        return Handles.current.request("copy", self, True)


def forwarder(name: str) -> Callable[..., object]:
    def forward(self: object, /, *args: object, **kwargs: object) -> object:
        if name == "__call__":
            return Handles.current.call(self, args, kwargs)
        return Handles.current.special(self, name, args)

    return forward


class Handles(Codec):
    """Numbers the objects that this side has given out, and keeps the stand-ins for the other's."""

    # A process talks to only one other.
    current: Handles

    def __init__(self, first_number: int) -> None:
        super().__init__(first_number)
        Handles.current = self
        self.given: dict[int, object] = {}
        self.given_numbers: dict[int, int] = {}
        self.stand_ins: dict[int, object] = {}
        self.remote_numbers: dict[int, int] = {}
        # These three are by the id of a stand-in.
        self.disguises: dict[int, type] = {}
        self.plain_values: dict[int, object] = {}
        self.hashes: dict[int, int] = {}
        self.is_decoding = False

    def request(self, operation: str, *arguments: object) -> Any:
        raise NotImplementedError

    def is_remote(self, value: object) -> bool:
        return id(value) in self.remote_numbers

    def is_shared_object(self, value: object) -> bool:
        kind = type(value)
        is_plain = kind.__new__ is object.__new__ and hasattr(kind, "__weakref__")
        return is_plain and is_in_a_shared_module(kind)

    def call(self, target: object, args: tuple[object, ...], kwargs: dict[str, object]) -> Any:
        return self.request("call", target, args, tuple(kwargs.items()))

    def attribute(self, target: object, name: str) -> Any:
        if name in ("__copy__", "__deepcopy__") and isinstance(target, Remote):
            return object.__getattribute__(target, name)
        if name.startswith(NEVER_FORWARDED) or self.is_decoding or not self.is_remote(target):
            raise AttributeError(name)
        return self.request("get", target, name)

    def special(self, target: object, name: str, args: tuple[object, ...]) -> Any:
        if name == "__hash__" and id(target) in self.plain_values:
            return hash(self.plain_values[id(target)])
        if not self.is_decoding:
            return self.request("special", target, name, args)
        # A set is being filled, and no request can be made until its message has been read.
        if name not in ("__hash__", "__eq__"):
            raise CannotCross("an object is where only plain data may be")
        return self.hashes[id(target)] if name == "__hash__" else target is args[0]

    def check_may_give(self, value: object) -> None:
        """Raises if the other side must not have a handle on this object."""

    def give(self, value: object) -> int:
        self.check_may_give(value)
        number = self.given_numbers[id(value)] = self.new_number()
        self.given[number] = value
        return number

    def encode_object(self, value: Any, depth: int) -> object:
        if self.is_remote(value):
            return ["yours", self.remote_numbers[id(value)]]
        if id(value) in self.given_numbers:
            return ["known", self.given_numbers[id(value)]]
        kind = type(value)
        if kind is types.TracebackType:
            return None
        if issubclass(kind, type):
            name = common_name(value)
            return ["common", *name] if name else self.encode_class(value, depth)
        if issubclass(kind, enum.Enum) and is_in_a_shared_module(kind):
            return ["member", common_name(kind), value.name]
        if issubclass(kind, BaseException):
            public = tuple(pair for pair in vars(value).items() if not pair[0].startswith("_"))
            parts = (kind, value.args, str(value), public)
            return ["error", self.give(value), self.encode_all(parts, depth)]
        disguise = next((name for name, base in DISGUISES.items() if issubclass(kind, base)), "")
        base = DISGUISES.get(disguise)
        plain = (plain_value(value),) if base in IMMUTABLE_BASES else ()
        try:
            hashed = hash(value)
        except Exception:  # noqa: BLE001
            hashed = 0
        described = self.describe(kind, depth)
        return [
            "object",
            described,
            self.give(value),
            disguise,
            hashed,
            self.encode_all(plain, depth),
        ]

    def describe(self, kind: type, depth: int) -> object:
        """Even a class that both sides have is described, when a stand-in must be made of it."""
        known = self.given_numbers.get(id(kind))
        return self.encode_class(kind, depth) if known is None else ["known", known]

    def encode_class(self, kind: type, depth: int) -> object:
        is_an_error = issubclass(kind, BaseException)
        bases = [
            b for b in kind.__bases__ if b is not object and (is_an_error or not common_name(b))
        ]
        namespaces = [vars(ancestor) for ancestor in kind.__mro__]
        inherited = {name: value for names in reversed(namespaces) for name, value in names.items()}
        methods = [name for name in SPECIAL_METHODS if inherited.get(name) is not None]
        doc = kind.__doc__ if type(kind.__doc__) is str else None
        is_abstract = abc.ABC in kind.__mro__
        encoded_bases = self.encode_all(bases, depth)
        about = [kind.__name__, str(kind.__module__), doc, methods, is_abstract]
        return ["class", self.give(kind), encoded_bases, about]

    def keep(self, number: int, stand_in: object) -> Any:
        if number in self.stand_ins or type(number) is not int:
            raise CannotCross("an object was sent twice")
        self.stand_ins[number] = stand_in
        self.remote_numbers[id(stand_in)] = number
        return stand_in

    def decode_object(self, tag: str, fields: list[Any], depth: int) -> object:
        if tag == "yours":
            return self.given[fields[0]]
        if tag == "known":
            return self.stand_ins[fields[0]]
        if tag == "common":
            return common_class(*fields)
        if tag == "member":
            return common_class(*fields[0]).__members__[fields[1]]  # type: ignore[attr-defined]
        if tag == "class":
            return self.keep(fields[0], new_class(self.decode_all(fields[1], depth), *fields[2]))
        if tag == "error":
            return self.keep(fields[0], new_error(*self.decode_all(fields[1], depth)))
        described, number, disguise, hashed, plain = fields
        kind = self.decode_all([described], depth)[0]
        if tag != "object" or type(kind) is not RemoteClass or not issubclass(kind, Remote):
            raise CannotCross("a message holds a value of no known kind")
        stand_in = self.keep(number, object.__new__(kind))
        self.hashes[id(stand_in)] = int(hashed)
        if disguise:
            self.disguises[id(stand_in)] = DISGUISES[disguise]
        for value in self.decode_all(plain, depth):
            self.plain_values[id(stand_in)] = value
        return stand_in


def plain_value(value: Any) -> object:
    """The built-in value that an instance of a subclass holds, or NotImplemented if it holds none."""
    if isinstance(value, int):
        return int.__int__(value)
    if isinstance(value, float):
        return float.__float__(value)
    if isinstance(value, str):
        return "".join(str.__iter__(value))
    if isinstance(value, (type({}.keys()), type({}.items()))):
        return set(value)
    for kind in (bytes, tuple, frozenset, list, set, dict):
        if isinstance(value, kind):
            return kind(value)  # type: ignore[arg-type]
    return NotImplemented


def new_class(
    bases: list[Any], name: str, module: str, doc: str | None, methods: list[str], is_abstract: bool
) -> type:
    names: dict[str, object] = {"__module__": str(module), "__doc__": doc}
    errors = [base for base in bases if isinstance(base, type) and issubclass(base, BaseException)]
    if errors:
        names["__str__"] = lambda self: vars(self).get("__text__", "")
        names["__getattr__"] = lambda self, name: Handles.current.attribute(self, name)
        return RemoteClass(name, tuple(errors), names)
    names["__hash__"] = None
    names.update({method: forwarder(method) for method in methods if method in SPECIAL_METHODS})
    remote_bases = tuple(base for base in bases if type(base) is RemoteClass)
    kind: type = RemoteClass(name, remote_bases or (Remote,), names)
    if is_abstract:
        abc.ABC.register(kind)
    return kind


def is_public(name: str) -> bool:
    return not name.startswith("_") and not hasattr(BaseException, name)


def new_error(
    kind: type[BaseException], args: tuple[object, ...], text: str, attributes: Any
) -> BaseException:
    if not issubclass(kind, BaseException) or type(args) is not tuple or type(text) is not str:
        raise CannotCross("a message holds an exception that is not one")
    if getattr(builtins, kind.__name__, object) is kind:
        try:
            error: BaseException = kind(*args)
        except TypeError:
            error = kind.__new__(kind)
    else:
        error = kind.__new__(kind)
    error.args = args
    public = {name: value for name, value in attributes if is_public(name)}
    vars(error).update(public, __text__=text)
    return error
