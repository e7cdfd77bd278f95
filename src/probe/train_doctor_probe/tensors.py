"""Reports the shape, dtype and device of the tensors in a statement that raises an exception."""

from __future__ import annotations

import ast
import inspect
import linecache
import traceback
from functools import partial
from types import FrameType
from typing import Any

from . import events, operations
from .call_site import CallSite, walk_stack
from .frames import MAX_FRAME_COUNT, describe_frame, is_user_file
from .records import MAX_RECORD_COUNT, MAX_TEXT_LENGTH, isolate_errors, write_record

MAX_TENSOR_COUNT = 8
#: The errors that have been reported. A program may catch the same one in every step.
reported_errors: set[tuple[str, str]] = set()


def install(torch: Any) -> None:
    events.error_callbacks.append(isolate_errors("tensors", partial(report_tensors, torch)))


def report_tensors(torch: Any, error: BaseException) -> None:
    unwound = list(traceback.walk_tb(error.__traceback__))
    stack = [*reversed(unwound), *walk_stack(unwound[0][0].f_back if unwound else None)]
    site = CallSite(stack)
    message = str(error).strip().partition("\n")[0][:MAX_TEXT_LENGTH]
    key = (message, str(site.lines[:1]))
    if key in reported_errors or len(reported_errors) >= MAX_RECORD_COUNT:
        return
    reported_errors.add(key)
    user_stack = [(frame, line or frame.f_lineno) for frame, line in stack if is_user_file(frame.f_code.co_filename)]
    frames = [
        {**describe_frame(frame, line), "tensors": describe_named_tensors(torch, frame, line)}
        for frame, line in user_stack[:MAX_FRAME_COUNT]
    ]
    operation, arguments, keywords = operations.failed_call or (None, (), {})
    # Values are read only after a dtype error. After a CUDA error, that would raise another.
    reads_values = "type" in message and "CUDA error" not in message
    operands = [
        describe_tensor(name, value, reads_values and operations.can_read_values(torch, value))
        for name, argument in [*enumerate(arguments), *keywords.items()]
        for value in (argument[:MAX_TENSOR_COUNT] if type(argument) in (list, tuple) else [argument])
        if isinstance(value, torch.Tensor) and not value.is_nested
    ]
    if operands or any(frame["tensors"] for frame in frames):
        write_record(
            "tensors",
            error=message,
            step=events.step_count,
            frames=frames,
            operation=operation,
            operands=operands[:MAX_TENSOR_COUNT],
            module=site.describe_module(),
        )


def describe_tensor(name: object, tensor: Any, reads_values: bool = False) -> dict[str, Any]:
    dtype = str(tensor.dtype).removeprefix("torch.")
    shape = [int(size) for size in tensor.size()]
    description: dict[str, Any] = {"name": str(name)[:80], "shape": shape, "dtype": dtype, "device": str(tensor.device)}
    if reads_values and dtype in ("float32", "float64") and not tensor.requires_grad:
        description["hasWholeValues"] = bool((tensor == tensor.round()).all())
    return description


def describe_named_tensors(torch: Any, frame: FrameType, line: int) -> list[dict[str, Any]]:
    """Returns the tensors that the statement at `line` reads by a variable, an attribute or a literal subscript."""
    source = "".join(linecache.getlines(frame.f_code.co_filename))
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return []
    # The expressions of a compound statement are its header.
    expressions = [
        child
        for statement in nodes
        if isinstance(statement, (ast.stmt, ast.withitem))
        for child in ast.iter_child_nodes(statement)
        if isinstance(child, ast.expr) and child.lineno <= line <= (child.end_lineno or line)
    ]
    updated = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    variables = {**frame.f_globals, **frame.f_locals}
    lazy_class = torch.nn.parameter.UninitializedTensorMixin
    tensors = {}
    for node in (node for expression in expressions for node in ast.walk(expression)):
        is_read = isinstance(getattr(node, "ctx", None), ast.Load) or node in updated
        value: Any = evaluate_reference(node, variables) if is_read else None
        if issubclass(type(value), torch.Tensor) and not (isinstance(value, lazy_class) or value.is_nested):
            tensors[ast.get_source_segment(source, node)] = value
    return [describe_tensor(name, value) for name, value in tensors.items()][:MAX_TENSOR_COUNT]


def evaluate_reference(node: ast.AST, variables: dict[str, Any]) -> Any:
    """Returns the value of `node`, or None. It runs no property, `__getattr__` or `__getitem__` of the program."""
    if isinstance(node, ast.Name):
        return variables.get(node.id)
    if isinstance(node, ast.Attribute):
        owner = evaluate_reference(node.value, variables)
        for registry_name in ("_parameters", "_buffers", "_modules"):
            registry = inspect.getattr_static(owner, registry_name, None)
            if isinstance(registry, dict) and node.attr in registry:
                return registry[node.attr]
        return inspect.getattr_static(owner, node.attr, None)
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
        container, key = evaluate_reference(node.value, variables), node.slice.value
        if type(container) in (list, tuple):
            return container[key] if isinstance(key, int) and key < len(container) else None
        # A `UserDict`, such as a tokenizer's result, keeps its items in `data`.
        items = container if isinstance(container, dict) else inspect.getattr_static(container, "data", None)
        return dict.get(items, key) if isinstance(items, dict) else None
    return None
