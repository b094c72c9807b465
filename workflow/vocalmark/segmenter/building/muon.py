"""Muon (Jordan and others, 2024): each layer steps along the orthogonal matrix nearest to its momentum.

Torch's own takes no convolutions, and computes in bfloat16, which crawls on many processors.
"""

from typing import Any

import torch
from torch import nn

MOMENTUM = 0.9
ITERATION = (3.4445, -4.775, 2.0315)  # a polynomial that drives all singular values to about 1


class Muon(torch.optim.AdamW):
    """The `matrices` get Muon's step, at the size of AdamW's. The other parameters get AdamW's."""

    def __init__(self, network: nn.Module, matrices: list[nn.Parameter], rate: float, decay: float) -> None:
        others = [each for each in network.parameters() if not any(each is matrix for matrix in matrices)]
        groups: list[dict[str, Any]] = [{"params": others}, {"params": matrices, "weight_decay": decay}]
        super().__init__(groups, rate, weight_decay=0)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[1]
        for matrix in group["params"]:
            state = self.state[matrix]
            state.setdefault("step", torch.zeros(()))  # which AdamW looks for in a checkpoint
            momentum = state.setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            step = matrix.grad.lerp(momentum, MOMENTUM).flatten(1)
            step /= step.norm() + 1e-9
            for _ in range(5):
                gram = step @ step.T
                step = ITERATION[0] * step + (ITERATION[1] * gram + ITERATION[2] * gram @ gram) @ step
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(step.view_as(matrix), alpha=0.2 * group["lr"] * max(step.shape) ** 0.5)
            matrix.grad = None  # so that AdamW passes over it
        return super().step(closure)
