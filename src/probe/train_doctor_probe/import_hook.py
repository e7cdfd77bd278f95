"""Waits for the program's own import of a module."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def call_after_import(name: str, callback: Callable[[ModuleType], None]) -> None:
    """Calls `callback` with the module `name` when it has been executed."""
    sys.meta_path.insert(0, ImportObserver(name, callback))


class ImportObserver:
    """Delegates to the other finders. It stays installed, since `find_spec` need not lead to an import."""

    def __init__(self, name: str, callback: Callable[[ModuleType], None]) -> None:
        self.name = name
        self.callback = callback
        self.is_searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != self.name or self.is_searching:
            return None
        self.is_searching = True
        try:
            finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self.is_searching = False
        if spec and hasattr(spec.loader, "exec_module"):
            loader: Any = LoaderProxy(spec, self)
            spec.loader = loader
        return spec


class LoaderProxy:
    """Restores the real loader before the module is executed."""

    def __init__(self, spec: ModuleSpec, observer: ImportObserver) -> None:
        self.spec = spec
        self.loader: Any = spec.loader
        self.observer = observer

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self.spec.loader = module.__loader__ = self.loader
        self.loader.exec_module(module)
        self.observer.name = ""
        self.observer.callback(module)
