"""Limits PyTorch's GPU memory to FIX_LOOP_MEMORY_GIB, once the program has imported torch and initialized CUDA."""

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

LIMIT_BYTES = float(os.environ.get("FIX_LOOP_MEMORY_GIB", "0")) * 2**30


def apply_limit(cuda: ModuleType) -> None:
    cuda.set_per_process_memory_fraction(LIMIT_BYTES / cuda.get_device_properties(0).total_memory, 0)


class MemoryLimitFinder:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != "torch":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        if not spec or not spec.loader:
            return None
        load_module = spec.loader.exec_module

        def load_with_limit(module: ModuleType) -> None:
            load_module(module)
            module.cuda._lazy_call(lambda: apply_limit(module.cuda))

        spec.loader.exec_module = load_with_limit  # type: ignore[method-assign]
        return spec


if LIMIT_BYTES > 0:
    sys.meta_path.insert(0, MemoryLimitFinder())
