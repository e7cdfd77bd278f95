"""Prints each model's median CPU seconds for a training step, with the probe's mode suspended and active."""

import json
import time
from contextlib import AbstractContextManager, nullcontext
from statistics import median

import torch
import torchvision
from torch import nn

STEP_COUNT = 7


def measure_steps(model: nn.Module, inputs: torch.Tensor, labels: torch.Tensor) -> list[float]:
    """Alternates the two kinds of step in one process, so that the machine's load affects both alike."""
    optimizer = torch.optim.AdamW(model.parameters())

    def measure_step(context: AbstractContextManager[object]) -> float:
        with context:
            start = time.process_time()
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(inputs).flatten(0, -2), labels.flatten()).backward()
            optimizer.step()
            return time.process_time() - start

    contexts = (torch.overrides._pop_mode_temporarily, nullcontext)
    pairs = [[measure_step(create_context()) for create_context in contexts] for _ in range(STEP_COUNT)]
    return [median(durations) for durations in zip(*pairs)]


torch.set_num_threads(1)
ids = torch.randint(0, 8000, (4, 128))
layer = nn.TransformerEncoderLayer(384, 6, 1536, batch_first=True)
transformer = nn.Sequential(nn.Embedding(8000, 384), nn.TransformerEncoder(layer, 6), nn.Linear(384, 8000))
perceptron = nn.Sequential(nn.Linear(784, 128), nn.ReLU(), nn.Linear(128, 10))
cases = {
    "ResNet-18, 8 images of 128 px": (torchvision.models.resnet18(), torch.randn(8, 3, 128, 128), ids[0, :8] % 1000),
    "Transformer, 17 M parameters, 512 tokens": (transformer, ids, ids),
    "Two-layer perceptron, 64 samples": (perceptron, torch.randn(64, 784), ids[0, :64] % 10),
}
print(json.dumps({name: measure_steps(*case) for name, case in cases.items()}))
