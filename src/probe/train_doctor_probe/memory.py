"""Reports what occupies the GPU when an allocation fails, and how that grew from step to step."""

from __future__ import annotations

import gc
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from . import events
from .frames import is_user_file
from .records import isolate_errors, write_record

#: PyTorch 2.0 has other arguments for `_record_memory_history`, and another format for a block's frames.
SUPPORTED_VERSION = re.compile(r"2\.[1-9]")
#: An allocation under one of these functions, or in the autograd thread (which has no frames), is an activation.
PASS_FUNCTIONS = frozenset(("_call_impl", "forward", "backward", "_engine_run_backward"))
MAX_LINE_COUNT = 8
MAX_SAMPLE_COUNT = 32


def install(torch: Any) -> None:
    # Both private APIs initialize CUDA, which must be left to the program: it may fork or choose its devices first.
    torch.cuda._lazy_call(isolate_errors("memory", MemoryRecorder(torch).start_recording))


class MemoryRecorder:
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        #: The allocated bytes after every `sample_interval` steps.
        self.samples: list[dict[str, int]] = []
        self.sample_interval = 1
        #: The bytes by line after step 1, and after the latest step whose number is a power of 2.
        self.line_totals: list[Counter[tuple[str, int, str]]] = []
        self.last_step = 0
        self.failure: tuple[list[Any], dict[str, int]] | None = None

    def start_recording(self) -> None:
        if not SUPPORTED_VERSION.match(self.torch.__version__):
            raise RuntimeError(f"Memory inspection needs PyTorch 2.1 or a later 2.x, not {self.torch.__version__}")
        self.torch.cuda.memory._record_memory_history(enabled="state", context="state", stacks="python")
        self.torch._C._cuda_attach_out_of_memory_observer(isolate_errors("memory", self.capture_failure))
        events.step_callbacks.append(isolate_errors("memory", self.sample_step))
        events.error_callbacks.append(isolate_errors("memory", self.report_failure))

    def get_segments(self, device: int) -> list[Any]:
        return [segment for segment in self.torch.cuda.memory._snapshot()["segments"] if segment["device"] == device]

    def sample_step(self, optimizer: Any) -> None:
        step = events.step_count
        self.failure = None
        if step == self.last_step or (step > 1 and step % self.sample_interval):
            return
        self.last_step = step
        indices = [parameter.device.index for group in optimizer.param_groups for parameter in group["params"][:1]]
        device = indices[0] if indices and indices[0] is not None else self.torch.cuda.current_device()
        self.samples.append({"step": step, "bytes": self.torch.cuda.memory_allocated(device)})
        if len(self.samples) > MAX_SAMPLE_COUNT:
            self.sample_interval *= 2
            self.samples[1:] = [sample for sample in self.samples[1:] if sample["step"] % self.sample_interval == 0]
        if step & (step - 1) == 0:
            self.line_totals[1:] = [sum_by_line(self.get_segments(device))]

    def capture_failure(self, device: int, requested_bytes: int, limit_bytes: int, free_bytes: int) -> None:
        """Runs before unwinding frees the activations. It writes nothing: cuDNN may handle this."""
        segments = self.get_segments(device)
        reserved_bytes = sum(segment["total_size"] for segment in segments)
        self.failure = (
            segments,
            {
                "requestedBytes": requested_bytes,
                "capacityBytes": min(limit_bytes, reserved_bytes + free_bytes),
                "peakBytes": self.torch.cuda.max_memory_allocated(device),
            },
        )

    def report_failure(self, error: BaseException) -> None:
        if not (self.failure and "out of memory" in str(error)):
            return
        (segments, sizes), self.failure = self.failure, None
        categories, trainable_addresses, optimizer_names = find_model_state(self.torch)
        totals = dict.fromkeys(("parameters", "gradients", "optimizer", "activations", "other"), 0)
        trainable_bytes = 0
        for address, size, frames in list_blocks(segments):
            is_activation = not frames or any(is_pass_frame(frame) for frame in frames)
            totals[categories.get(address, "activations" if is_activation else "other")] += size
            trainable_bytes += size if address in trainable_addresses else 0
        growth = self.line_totals[-1] - self.line_totals[0] if self.line_totals else Counter()
        write_record(
            "memory",
            step=events.step_count,
            **sizes,
            categories=totals,
            trainableBytes=trainable_bytes,
            optimizers=sorted(optimizer_names)[:4],
            lines=describe_lines(sum_by_line(segments), MAX_LINE_COUNT),
            growingLines=describe_lines(growth, 3),
            samples=self.samples,
        )


def list_blocks(segments: list[Any]) -> Iterator[tuple[int, int, list[Any]]]:
    """Yields the address, size and frames (innermost first) of each allocated block."""
    for segment in segments:
        address = segment["address"]
        for block in segment["blocks"]:
            if block["state"] == "active_allocated":
                yield address, block["size"], block.get("frames", [])
            address += block["size"]


def is_pass_frame(frame: dict[str, Any]) -> bool:
    return frame["name"] in PASS_FUNCTIONS or frame["filename"].replace("\\", "/").endswith("torch/nn/functional.py")


def sum_by_line(segments: list[Any]) -> Counter[tuple[str, int, str]]:
    totals: Counter[tuple[str, int, str]] = Counter()
    for _, size, frames in list_blocks(segments):
        frame = next((frame for frame in frames if is_user_file(frame["filename"])), None)
        if frame:
            totals[frame["filename"], frame["line"], frame["name"]] += size
    return totals


def describe_lines(totals: Counter[tuple[str, int, str]], line_count: int) -> list[dict[str, Any]]:
    largest = totals.most_common(line_count)
    return [{"path": path, "line": line, "function": name, "bytes": size} for (path, line, name), size in largest]


def find_model_state(torch: Any) -> tuple[dict[int, str], set[int], set[str]]:
    """Returns each storage's category by its address, the addresses of optimized parameters, and optimizer classes."""
    categories: dict[int, str] = {}
    trainable_addresses: set[int] = set()
    optimizer_names: set[str] = set()

    def get_address(value: Any) -> int:
        # A `DTensor` wraps its shard. Sparse and uninitialized tensors have no storage.
        with suppress(AttributeError, RuntimeError, ValueError):
            return int(getattr(value, "_local_tensor", value).untyped_storage().data_ptr())
        return 0

    # A first step that fails has called no optimizer hook. `isinstance` would run the `__class__` of lazy proxies.
    for value in gc.get_objects():
        if issubclass(type(value), torch.nn.Module):
            for tensor in [*vars(value).get("_parameters", {}).values(), *vars(value).get("_buffers", {}).values()]:
                categories[get_address(tensor)] = "parameters"
        elif issubclass(type(value), torch.optim.Optimizer) and "param_groups" in vars(value):
            optimizer_names.add(type(value).__name__)
            for parameter in (item for group in value.param_groups for item in group["params"] if item.requires_grad):
                trainable_addresses.add(get_address(parameter))
                categories[get_address(parameter)] = "parameters"
                categories[get_address(parameter.grad)] = "gradients"
                for tensor in value.state.get(parameter, {}).values():
                    categories[get_address(tensor)] = "optimizer"
    return categories, trainable_addresses, optimizer_names
