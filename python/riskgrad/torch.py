"""The exact objective as a differentiable function for PyTorch. Only this module needs PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from ._arguments import Array
from ._model import Model
from ._objective import ObjectiveLike

__all__ = ["value"]

# Half precision keeps a softmax's sum only this near to 1.
_SUM_TOLERANCE = 0.01


def _differentiate(model: Model, objective: ObjectiveLike, rows: Array) -> tuple[float, Array]:
    """The objective and its gradient, once each row is scaled to sum to 1 over the state's actions."""
    available = model.available
    offered = np.where(available, rows, 0.0)
    mass = offered.sum(axis=1, keepdims=True)
    # A row that is no distribution is left as it is, for the core to refuse by name.
    is_sound = (np.abs(rows.sum(axis=1, keepdims=True) - 1) <= _SUM_TOLERANCE) & (mass > 0)
    scale = np.where(is_sound, mass, 1.0)
    policy = offered / scale
    found = model.evaluate(objective, policy)
    assert found.gradient is not None
    if not np.isfinite(found.value):
        return found.value, np.zeros_like(rows)
    mean = (policy * np.where(policy > 0, found.gradient, 0.0)).sum(axis=1, keepdims=True)
    return found.value, np.where(available, (found.gradient - mean) / scale, 0.0)


class _Value(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, policy: torch.Tensor, model: Model, objective: ObjectiveLike
    ) -> torch.Tensor:
        batch = policy.detach().cpu().double().numpy()
        values, gradients = np.empty(batch.shape[:-2]), np.empty(batch.shape)
        for at in np.ndindex(values.shape):
            values[at], gradients[at] = _differentiate(model, objective, batch[at])
        ctx.save_for_backward(policy.new_tensor(gradients))
        return policy.new_tensor(values)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, upstream: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        (gradient,) = ctx.saved_tensors
        return upstream[..., None, None] * gradient, None, None


def value(model: Model, objective: ObjectiveLike, policy: torch.Tensor) -> torch.Tensor:
    """The exact objective of a policy, as a loss whose gradient is exact too.

    The probability of an action that a state lacks goes to its other actions, in proportion, and the
    rows of terminal states are ignored. So a plain softmax over all actions is a policy. At a kink the
    gradient is one-sided, and where the value is infinite it is 0. There is no second derivative.

    Args:
        model: The model.
        objective: What is minimised.
        policy: Probabilities shaped (states, actions), or a batch shaped (..., states, actions).

    Returns:
        A scalar, or one for each policy in the batch, on the policy's device and with its dtype.

    Raises:
        ValueError: For a bad objective, the wrong shape, or a row that is no distribution.
    """
    if not isinstance(policy, torch.Tensor) or not policy.is_floating_point():
        raise ValueError("policy must be a tensor of floating-point numbers")
    if (found := tuple(policy.shape))[-2:] != model.available.shape:
        raise ValueError(f"policy must be shaped {model.available.shape}, but found {found}")
    apply: Callable[..., torch.Tensor] = _Value.apply
    return apply(policy, model, objective)
