"""Reports that the probe is loaded, and the loaders, precision and libraries that the run really uses."""

from __future__ import annotations

import os
import sys
from functools import partial
from typing import Any

from . import events
from .datasets import loader_iterators
from .frames import describe_frame, find_user_frames
from .operations import before_callbacks
from .records import isolate_errors, write_record

#: Inherited by child processes, whose output the program may parse.
STARTED_VARIABLE = "TRAIN_DOCTOR_PROBE_STARTED"
LIBRARIES = "torch torchvision numpy lightning pytorch_lightning transformers accelerate peft trl deepspeed".split()
#: The first of these that uses trainable weights shows the precision.
LAYER_OPERATIONS = ("linear", "conv1d", "conv2d", "conv3d")

reported_facts: set[str] = set()


def install(torch: Any) -> None:
    if STARTED_VARIABLE not in os.environ:
        os.environ[STARTED_VARIABLE] = "1"
        write_record("start", python=sys.version.split()[0], torch=str(torch.__version__))
    for name in LAYER_OPERATIONS:
        before_callbacks[name] = isolate_errors("run_facts", partial(report_precision, torch))
    events.step_callbacks.append(isolate_errors("run_facts", report_versions))
    events.error_callbacks.append(isolate_errors("run_facts", report_versions))
    iterator_class = torch.utils.data.dataloader._BaseDataLoaderIter
    initialize = iterator_class.__init__

    def initialize_iterator(iterator: Any, loader: Any) -> None:
        isolate_errors("run_facts", report_loader)(loader)
        initialize(iterator, loader)
        loader_iterators.add(iterator)

    iterator_class.__init__ = initialize_iterator


def report_fact(**fields: Any) -> None:
    if str(fields) not in reported_facts:
        reported_facts.add(str(fields))
        write_record("run", **fields)


def report_loader(loader: Any) -> None:
    # Accelerate wraps the batch sampler once more.
    batch_sampler = getattr(loader.batch_sampler, "batch_sampler", loader.batch_sampler)
    sampler = getattr(batch_sampler, "sampler", loader.sampler)
    batch_size = getattr(batch_sampler, "batch_size", None)
    frames = find_user_frames()
    report_fact(
        loader={
            "batchSize": batch_size if type(batch_size) is int else None,
            "workerCount": int(loader.num_workers),
            "isShuffled": "Random" in type(sampler).__name__ or getattr(sampler, "shuffle", False) is True,
            "frame": describe_frame(frames[0]) if frames else None,
        }
    )


def report_precision(torch: Any, _name: str, arguments: tuple[Any, ...], _keywords: Any) -> None:
    weight = arguments[1] if len(arguments) > 1 else None
    if not (isinstance(weight, torch.Tensor) and weight.requires_grad and torch.is_grad_enabled()):
        return
    for name in LAYER_OPERATIONS:
        before_callbacks.pop(name, None)
    if hasattr(torch, "get_autocast_dtype"):
        device = "cuda" if weight.is_meta else weight.device.type
        autocast = torch.is_autocast_enabled(device) and torch.get_autocast_dtype(device)
    elif weight.is_cuda:
        autocast = torch.is_autocast_enabled() and torch.get_autocast_gpu_dtype()
    else:
        autocast = torch.is_autocast_cpu_enabled() and torch.get_autocast_cpu_dtype()
    names = [str(dtype).removeprefix("torch.") if dtype else None for dtype in (weight.dtype, autocast)]
    report_fact(precision={"parameters": names[0], "autocast": names[1]})


def report_versions(_event: object) -> None:
    if "versions" not in reported_facts:
        reported_facts.add("versions")
        versions = [(name, getattr(sys.modules.get(name), "__version__", None)) for name in LIBRARIES]
        write_record("run", versions=[{"name": name, "version": str(version)} for name, version in versions if version])
