"""Finds the labels or ids of a whole dataset, since one batch rarely contains both the smallest and the largest."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Iterator
from typing import Any

MAX_ELEMENT_COUNT = 20_000_000
#: The live iterators of the program's loaders.
loader_iterators: weakref.WeakSet[Any] = weakref.WeakSet()


def find_dataset_values(batch: Any, seen_values: set[int]) -> set[int] | None:
    """
    Returns the distinct values of the in-memory column that `batch` comes from: the only one that contains all
    `seen_values`. It never calls `__getitem__`, which may have side effects.
    """
    columns = [column for iterator in loader_iterators for column in list_columns(iterator._dataset)]
    matches = []
    for column in columns or [batch._base]:
        values = read_distinct_values(column, batch.ndim)
        # A column of sample numbers contains every small label too.
        if seen_values <= values and (batch.ndim > 1 or 2 * len(values) <= len(column)):
            matches.append(values)
    return matches[0] if matches and all(values == matches[0] for values in matches) else None


def list_columns(dataset: Any) -> Iterator[Any]:
    data = sys.modules["torch.utils.data"]
    while isinstance(dataset, data.Subset):
        dataset = dataset.dataset
    attributes = [dataset] if type(dataset) is list else list(getattr(dataset, "__dict__", {}).values())
    for attribute in dataset.tensors if isinstance(dataset, data.TensorDataset) else attributes:
        first = attribute[0] if type(attribute) is list and attribute else None
        if isinstance(first, (tuple, dict)) and all(type(row) is type(first) for row in attribute):
            # Rows such as `(path, label)`.
            rows = (row.values() if isinstance(row, dict) else row for row in attribute)
            yield from map(list, zip(*rows))
        else:
            yield attribute


def read_distinct_values(column: Any, dimension_count: int) -> set[int]:
    """Returns the empty set unless `column` contains integers in `dimension_count` dimensions."""
    if type(column) is list:
        return set(column) if dimension_count == 1 and all(type(item) is int for item in column) else set()
    torch, numpy = sys.modules["torch"], sys.modules.get("numpy")
    if type(column) is torch.Tensor and not column.is_meta:
        element_count, find_unique = column.numel(), torch.unique
    elif numpy and type(column) is numpy.ndarray:
        element_count, find_unique = column.size, numpy.unique
    else:
        return set()
    is_candidate = "int" in str(column.dtype) and column.ndim == dimension_count and element_count <= MAX_ELEMENT_COUNT
    return set(find_unique(column).tolist()) if is_candidate else set()
