"""The Muon optimizer.

PyTorch's own always works in bfloat16, which is many times slower on most CPUs.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from scrubjay_models.training.precision import product_type

_MOMENTUM = 0.92
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5


class Muon(torch.optim.Optimizer):
    """Momentum, with each matrix's update made nearly orthogonal."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        with torch.no_grad():
            for group in self.param_groups:
                for matrix in group["params"]:
                    self._update(matrix, group["lr"], group["weight_decay"])

    def _update(self, matrix: Tensor, rate: float, decay: float) -> None:
        assert matrix.grad is not None
        state = self.state[matrix]
        if not state:
            state["momentum"] = torch.zeros_like(matrix)
        state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM)
        update = _orthogonalized(matrix.grad.lerp(state["momentum"], _MOMENTUM))
        tallness = max(1.0, matrix.shape[0] / matrix.shape[1])
        matrix.mul_(1 - rate * decay).sub_(update, alpha=rate * tallness**0.5)


def _orthogonalized(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalized(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    x: Tensor = (matrix / (matrix.norm() + 1e-12)).to(product_type(matrix.device))
    for _ in range(_ITERATIONS):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
