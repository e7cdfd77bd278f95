"""Runs the `sitecustomize` module that this one shadows, then starts the probe."""

import contextlib
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def run_shadowed_module() -> None:
    """Imports the next `sitecustomize` on `sys.path`, as `site` would have without the probe."""
    search_path = [entry for entry in sys.path if not os.path.isdir(os.path.join(entry, "train_doctor_probe"))]
    spec = PathFinder.find_spec("sitecustomize", search_path)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


try:
    run_shadowed_module()
finally:
    # The probe starts last, so that it wraps a `sys.excepthook` that the other module has set.
    with contextlib.suppress(Exception):
        import train_doctor_probe

        train_doctor_probe.start_probe()
