"""Checks labels and indices before the kernel runs, since no value can be read after a device-side assert."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from . import events
from .call_site import CallSite
from .datasets import find_dataset_values
from .operations import before_callbacks, can_read_values, get_argument
from .records import isolate_errors, write_record

LOSSES = ("cross_entropy", "nll_loss")
EMBEDDINGS = ("embedding", "embedding_bag")
#: Their parameters are `input`, `dim` and `index`.
INDEXING = ("gather", "scatter", "scatter_", "scatter_add", "scatter_add_", "index_select", "index_add", "index_add_")
SUBSCRIPTS = ("__getitem__", "__setitem__")
#: Of a larger tensor in range, only the minimum and the maximum are read.
MAX_LISTED_COUNT = 4096
MAX_SITE_COUNT = 256


class IndexHistory:
    """The values that one operation has received at one line."""

    def __init__(self) -> None:
        self.values: set[int] = set()
        self.sample_count = 0
        self.is_reported = False


histories: dict[tuple[object, ...], IndexHistory] = {}


def install(torch: Any) -> None:
    for name in (*LOSSES, *EMBEDDINGS, *INDEXING, *SUBSCRIPTS, "one_hot"):
        before_callbacks[name] = isolate_errors("indices", partial(check_operation, torch))


def check_operation(torch: Any, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    for role, indices, limit in list_indices(torch, name, arguments, keywords):
        if isinstance(limit, int) and limit >= 0 and can_read_values(torch, indices) and is_index(torch, indices):
            ignored = keywords.get("ignore_index", -100) if name in LOSSES else None
            check_range(name, role, indices, limit, ignored)


def is_index(torch: Any, value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.dtype in (torch.int64, torch.int32)


def list_indices(
    torch: Any, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Iterator[tuple[str, Any, Any]]:
    """Yields the role, the tensor and the exclusive limit of each index argument. The arguments may be invalid."""

    def get_size(tensor: Any, dimension: Any) -> Any:
        is_valid = isinstance(tensor, torch.Tensor) and not tensor.is_nested and isinstance(dimension, int)
        return tensor.shape[dimension] if is_valid and -tensor.ndim <= dimension < tensor.ndim else None

    get = partial(get_argument, arguments, keywords)
    first = get(0, "input")
    if name in LOSSES:
        yield "label", get(1, "target"), get_size(first, 1) or get_size(first, 0)
    elif name == "one_hot":
        yield "label", first, get(1, "num_classes")
    elif name in EMBEDDINGS:
        yield "embedding", first, get_size(get(1, "weight"), 0)
    elif name in INDEXING:
        yield "index", get(2, "index"), get_size(first, get(1, "dim"))
    else:
        for dimension, item in enumerate(arguments[1] if type(arguments[1]) is tuple else arguments[1:2]):
            if is_index(torch, item):
                yield "index", item, get_size(first, dimension)
            elif type(item) not in (slice, int):
                # `None`, `...` and masks change which dimension the next item selects.
                return


def check_range(name: str, role: str, indices: Any, limit: int, ignored: int | None) -> None:
    lowest = -limit if name in SUBSCRIPTS else 0
    if indices.numel() <= MAX_LISTED_COUNT:
        values = set(indices.flatten().tolist()) - {ignored}
    else:
        kept = indices if ignored is None else indices[indices != ignored]
        values = {int(bound) for bound in kept.aminmax()} if kept.numel() else set()
        if any(not lowest <= value < limit for value in values):
            values = set(kept.unique().tolist())
    is_valid = not values or (lowest <= min(values) and max(values) < limit)
    if is_valid and role == "index":
        return
    site = CallSite()
    key = (name, limit, *site.lines[:1])
    if len(histories) >= MAX_SITE_COUNT and key not in histories:
        histories.clear()
    history = histories.setdefault(key, IndexHistory())
    history.values |= values
    history.sample_count += len(indices) if indices.ndim else 1
    if is_valid or history.is_reported:
        return
    history.is_reported = True
    dataset_values = None if role == "index" else find_dataset_values(indices, history.values)
    all_values = (dataset_values or history.values) - {ignored}
    invalid_values = [value for value in all_values if not lowest <= value < limit]
    write_record(
        "index",
        operation=name,
        role=role,
        minimum=min(all_values),
        maximum=max(all_values),
        limit=limit,
        distinctCount=len(all_values),
        invalidCount=len(invalid_values),
        sampleCount=history.sample_count,
        coversDataset=dataset_values is not None,
        step=events.step_count,
        frames=site.describe_frames(),
        module=site.describe_module(),
    )
