import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

OWN: Any = sys.modules[__name__]


class Nothing(type):
    def __getattr__(cls, name: str) -> Any:
        return __getattr__(name)

    def __call__(cls, *arguments: Any, **named: Any) -> Any:
        return Empty

    def __getitem__(cls, key: Any) -> Any:
        return Empty


class Empty(Exception, metaclass=Nothing):
    pass


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return Empty


def find_spec(name: str, path: Any, target: Any = None) -> ModuleSpec | None:
    return ModuleSpec(name, OWN, is_package=True) if name.startswith(f"{__name__}.") else None


def create_module(spec: ModuleSpec) -> None:
    return None


def exec_module(module: ModuleType) -> None:
    vars(module)["__getattr__"] = __getattr__


sys.meta_path.append(OWN)
