"""Observes the tensor operations of the thread that imported `torch`, through a `TorchFunctionMode`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import events
from .records import isolate_errors, write_record

#: By operation name. Called with the name, the arguments and the keywords, before the operation.
before_callbacks: dict[str, Callable[..., None]] = {}
#: By operation name. Called with the same and the result.
after_callbacks: dict[str, Callable[..., None]] = {}
#: The name, arguments and keywords of the operation whose exception is being reported.
failed_call: tuple[str, tuple[Any, ...], dict[str, Any]] | None = None

#: In evaluation, these take a fused path with other rounding, unless a mode is active.
FAST_PATH_MODULES = ("TransformerEncoder", "TransformerEncoderLayer", "MultiheadAttention")


def install(torch: Any) -> None:
    class ProbeMode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(
            self, function: Any, _types: Any, arguments: tuple[Any, ...] = (), keywords: dict[str, Any] | None = None
        ) -> Any:
            keywords = keywords or {}
            name = getattr(function, "__name__", "")
            if name in before_callbacks:
                before_callbacks[name](name, arguments, keywords)
            try:
                result = function(*arguments, **keywords)
            except (RuntimeError, LookupError, ValueError, TypeError) as error:
                report_failed_call((name, arguments, keywords), error)
                # Since Python 3.11, this removes the probe's frame from the traceback.
                error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
                raise
            if name in after_callbacks:
                after_callbacks[name](name, arguments, keywords, result)
            return result

    mode = ProbeMode()
    fast_path_classes = [getattr(torch.nn, name) for name in FAST_PATH_MODULES]
    compile_model = torch.compile

    def call_module(module: Any, *arguments: Any, **keywords: Any) -> Any:
        with suspend_mode(torch, None if module.training else mode):
            return torch.nn.Module.__call__(module, *arguments, **keywords)

    def uninstall() -> None:
        if torch.compile is compile_without_mode:
            torch.compile = compile_model
        for module_class in fast_path_classes:
            del module_class.__call__
        fast_path_classes.clear()
        modes = [torch.overrides._pop_mode() for _ in range(torch._C._len_torch_function_stack())]
        for other in reversed(modes):
            if other is not mode:
                torch.overrides._push_mode(other)
        write_record("disabled", part="operations", reason="The program calls torch.compile")

    @functools.wraps(compile_model)
    def compile_without_mode(*arguments: Any, **keywords: Any) -> Any:
        """Dynamo would trace the mode into the graph."""
        if fast_path_classes:
            isolate_errors("operations", uninstall)()
        return compile_model(*arguments, **keywords)

    torch.compile = compile_without_mode
    for module_class in fast_path_classes:
        module_class.__call__ = call_module
    mode.__enter__()


@contextmanager
def suspend_mode(torch: Any, mode: Any) -> Iterator[None]:
    if mode and torch.overrides._get_current_function_mode() is mode:
        with torch.overrides._pop_mode_temporarily():
            yield
    else:
        yield


def report_failed_call(call: tuple[str, tuple[Any, ...], dict[str, Any]], error: Exception) -> None:
    global failed_call
    failed_call = call
    try:
        events.report_error(error)
    finally:
        failed_call = None


def get_argument(arguments: tuple[Any, ...], keywords: dict[str, Any], index: int, name: str) -> Any:
    return arguments[index] if index < len(arguments) else keywords.get(name)


def can_read_values(torch: Any, value: Any) -> bool:
    """Returns whether `value` is an ordinary tensor that the probe can compute with, unseen by any tracer."""
    return (
        type(value) in (torch.Tensor, torch.nn.Parameter)
        # Reading a value of a lazy backend such as XLA would split its graph.
        and value.device.type in ("cpu", "cuda", "mps", "xpu")
        and value.layout is torch.strided
        and not (value.is_nested or torch.jit.is_tracing())
        and not (torch._C._len_torch_dispatch_stack() or torch._C._are_functorch_transforms_active())
        and not (value.is_cuda and torch.cuda.is_current_stream_capturing())
    )
