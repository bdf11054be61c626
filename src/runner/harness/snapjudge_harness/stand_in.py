"""The modules that tests import in place of the student's."""

from __future__ import annotations

import dis
import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

from . import solution
from .handles import SPECIAL_METHODS
from .tests_side import TestsSide

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ATTRIBUTE_READS = {dis.opmap.get(name) for name in ("LOAD_ATTR", "LOAD_METHOD")}


class Missing:
    """Stands for a name that the student lacks, so that only the tests that use it fail."""

    def __init__(self, finder: StandInFinder, name: str) -> None:
        vars(self).update(_finder=finder, _name=name)

    def __getattr__(self, name: str) -> object:
        if name.startswith(("_", "pytest")):
            raise AttributeError(name)
        return self._use()

    def _use(self, *_: object, **__: object) -> object:
        if self._finder.is_collecting:  # type: ignore[attr-defined]
            return self
        raise self._finder.lacks(self._name)  # type: ignore[attr-defined]


for method in (*SPECIAL_METHODS, "__ne__", "__instancecheck__", "__setattr__"):
    if method not in ("__hash__", "__repr__"):
        setattr(Missing, method, Missing._use)


class StandIn(ModuleType):
    def __getattr__(self, name: str) -> Any:
        finder: StandInFinder = vars(self)["__loader__"]
        known = solution.MODULES.get(self.__name__)
        if name == "__all__" and known:
            return [*known.public_names, *(name for name in known.imports if "." not in name)]
        is_a_submodule = f"{self.__name__}.{name}" in finder.names
        if name.startswith("__") or is_a_submodule or "__remote__" not in vars(self):
            raise AttributeError(name)
        if known and finder.is_collecting and name in known.imports:
            return importlib.import_module(known.imports[name])
        try:
            return finder.side.attribute(vars(self)["__remote__"], name)
        except AttributeError as error:
            finder.import_error = finder.side.tracebacks.get(id(error), "")
            if finder.is_collecting:
                return Missing(finder, name)
            # `hasattr` and `mock.patch` may ask for what is not there.
            caller = sys._getframe(1)
            if caller.f_code.co_code[caller.f_lasti] in ATTRIBUTE_READS:
                raise finder.lacks(name) from None
            raise

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("__") or isinstance(value, StandIn):
            vars(self)[name] = value
        else:
            setattr(vars(self)["__remote__"], name, value)

    def __delattr__(self, name: str) -> None:
        delattr(vars(self)["__remote__"], name)

    def __dir__(self) -> list[str]:
        return dir(vars(self)["__remote__"])


class StandInFinder:
    def __init__(self, side: TestsSide) -> None:
        self.side = side
        # The test file is being imported, and no test has begun.
        self.is_collecting = True
        self.import_error = ""
        packages = {name.rsplit(".", up)[0] for name in solution.MODULES for up in (1, 2, 3)}
        self.names = packages | solution.MODULES.keys()
        for name in self.names:
            sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)

    def lacks(self, name: str) -> AssertionError:
        if self.side.fault is None:
            self.side.mistake = {"missing": name}
        return self.side.fail(f"the program has no `{name}`")

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.names:
            return None
        is_package = any(other.startswith(name + ".") for other in self.names)
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> StandIn:
        return StandIn(spec.name)

    def exec_module(self, module: StandIn) -> None:
        known = solution.MODULES.get(module.__name__)
        if known:
            runs_script = known.is_a_script and not self.is_collecting
            remote = self.side.request("load", module.__name__, runs_script)
            vars(module).update(__remote__=remote, __doc__=remote.__doc__)

    def check_names(self, test: Any) -> None:
        """Fails a test that names something missing, even if it only passes that on."""
        while hasattr(test, "__wrapped__"):
            test = test.__wrapped__
        for name in getattr(getattr(test, "__code__", None), "co_names", ()):
            value = test.__globals__.get(name)
            if type(value) is Missing:
                raise self.lacks(value._name)  # type: ignore[arg-type]
