"""Finds the first output or gradient that is not finite, in the step that makes the loss or a weight so."""

from __future__ import annotations

import atexit
import math
from typing import Any, NamedTuple

from . import events
from .call_site import CallSite
from .operations import after_callbacks, before_callbacks, can_read_values
from .records import isolate_errors, write_record

LOSSES = """binary_cross_entropy binary_cross_entropy_with_logits cross_entropy ctc_loss huber_loss kl_div l1_loss
    mse_loss nll_loss smooth_l1_loss""".split()
#: The operations of layers, and those that can turn finite values into NaN or infinity.
OPERATIONS = """linear conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d lstm gru matmul bmm
    batch_norm layer_norm group_norm instance_norm multi_head_attention_forward scaled_dot_product_attention softmax
    log_softmax log log2 log10 log1p exp sqrt rsqrt pow __pow__ div __truediv__ __rdiv__ reciprocal acos asin atanh
    atan2 einsum mean std var norm linalg_norm linalg_vector_norm cdist""".split()
MAX_SAMPLE_COUNT = 20_000


class Sample(NamedTuple):
    source: str
    operation: str
    site: CallSite
    step: int
    #: The sum of the tensor. It stays on its device, so that a step synchronizes once, not once for each operation.
    total: Any


class NonfiniteTracker:
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.samples: list[Sample] = []
        self.suspect: Sample | None = None
        self.is_reported = False

    def add_sample(self, source: str, operation: str, site: CallSite, tensor: Any) -> None:
        if can_read_values(self.torch, tensor) and tensor.is_floating_point() and tensor.element_size() > 1:
            total = tensor.detach().sum(dtype=self.torch.float32)
            self.samples.append(Sample(source, operation, site, events.step_count, total))
            if len(self.samples) > MAX_SAMPLE_COUNT:
                del self.samples[: MAX_SAMPLE_COUNT // 2]

    def observe_operation(self, name: str, arguments: tuple[Any, ...], _keywords: Any, result: Any) -> None:
        output = result[0] if type(result) is tuple else result
        if self.is_reported or not can_read_values(self.torch, output) or output.grad_fn is None:
            return
        site = CallSite()
        for argument in arguments[: 2 if name in LOSSES else 1]:
            if type(argument) is self.torch.Tensor and not argument.requires_grad:
                self.add_sample("input", name, site, argument)
        self.add_sample("output", name, site, output)

        def observe_gradients(input_gradients: tuple[Any, ...], _output_gradients: Any) -> None:
            for gradient in input_gradients:
                self.add_sample("gradient", name, site, gradient)

        output.grad_fn.register_hook(isolate_errors("nonfinite", observe_gradients))

    def check_loss(self, _name: str, arguments: tuple[Any, ...], _keywords: Any) -> None:
        losses = arguments[0] if type(arguments[0]) in (list, tuple) else arguments[:1]
        if any(can_read_values(self.torch, loss) and not loss.detach().isfinite().all() for loss in losses):
            if suspect := self.find_suspect():
                self.write_sample(suspect)
        elif not self.is_reported and all(can_read_values(self.torch, loss) for loss in losses):
            # Infinities that do not reach the loss, such as masked scores, are harmless.
            self.samples.clear()

    def check_gradients(self, *_call: Any) -> None:
        if not (self.torch.cuda.is_initialized() and self.torch.cuda.is_current_stream_capturing()):
            self.suspect = self.find_suspect() or self.suspect

    def check_weights(self, optimizer: Any) -> None:
        """A gradient is harmless if `GradScaler` skips its step."""
        if self.suspect:
            weights = (weight for group in optimizer.param_groups for weight in group["params"])
            if self.has_nonfinite(weights):
                self.write_sample(self.suspect)
            self.suspect = None

    def report_suspect(self, error: BaseException | None = None) -> None:
        """The program may check its loss itself, and then raise `error` or exit."""
        if "CUDA error" not in str(error):
            suspect = self.find_suspect(includes_vanished=False) or self.suspect
            if suspect:
                self.write_sample(suspect)

    def has_nonfinite(self, tensors: Any) -> bool:
        return any(can_read_values(self.torch, tensor) and not tensor.detach().isfinite().all() for tensor in tensors)

    def find_suspect(self, includes_vanished: bool = True) -> Sample | None:
        """Consumes the samples, and returns the first that is not finite. An infinity that vanishes comes last."""
        samples, self.samples = self.samples, []
        if not samples:
            return None
        totals = self.torch.stack([sample.total.to(samples[0].total.device) for sample in samples]).tolist()
        indices = [index for index, total in enumerate(totals) if not math.isfinite(total)]
        totals.append(math.nan)
        lasting = [index for index in indices if math.isnan(totals[index]) or not math.isfinite(totals[index + 1])]
        candidates = lasting or (indices if includes_vanished else [])
        return samples[candidates[0]] if candidates else None

    def write_sample(self, sample: Sample) -> None:
        if self.is_reported:
            return
        self.is_reported = True
        weights = [weight for module in sample.site.modules[:1] for weight in module.parameters(recurse=False)]
        write_record(
            "nonfinite",
            source="parameter" if sample.source == "output" and self.has_nonfinite(weights) else sample.source,
            operation=sample.operation,
            step=sample.step,
            frames=sample.site.describe_frames(),
            module=sample.site.describe_module(),
        )


def install(torch: Any) -> None:
    tracker = NonfiniteTracker(torch)
    for name in (*OPERATIONS, *LOSSES):
        after_callbacks[name] = isolate_errors("nonfinite", tracker.observe_operation)
    before_callbacks["backward"] = isolate_errors("nonfinite", tracker.check_loss)
    after_callbacks["backward"] = isolate_errors("nonfinite", tracker.check_gradients)
    events.step_callbacks.append(isolate_errors("nonfinite", tracker.check_weights))
    events.error_callbacks.append(isolate_errors("nonfinite", tracker.report_suspect))
    atexit.register(isolate_errors("nonfinite", tracker.report_suspect))
