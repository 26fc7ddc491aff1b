"""The exact objective as a differentiable function for PyTorch. Only this module needs PyTorch."""

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import numpy as np
import torch

from ._arguments import Array, as_numpy
from ._error import RiskgradError
from ._model import Model
from ._objective import ObjectiveLike
from ._policy import may_omit_end

__all__ = ["value"]

# Half precision keeps a softmax's sum only this near to 1.
_SUM_TOLERANCE = 0.01

_Differentiate = Callable[[Array], tuple[float, Array]]
_Pair = tuple[torch.Tensor, torch.Tensor]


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


class _Slope(torch.autograd.Function):
    """The gradient, as a function of the policy whose own derivative is unknown.

    As a constant it would give wrong second derivatives, with only those of the softmax before it.
    """

    generate_vmap_rule = True

    @staticmethod
    def forward(policy: torch.Tensor, gradient: torch.Tensor) -> torch.Tensor:
        return gradient.clone()

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        pass

    @staticmethod
    def backward(ctx: Any, *_: Any) -> NoReturn:
        raise RuntimeError("riskgrad.torch.value has no second derivative")

    jvp = backward


class _Value(torch.autograd.Function):
    """The values of a batch of policies, and their gradients for the derivatives to use."""

    @staticmethod
    def forward(policy: torch.Tensor, differentiate: _Differentiate) -> _Pair:
        batch = as_numpy(policy)
        values, gradients = np.empty(batch.shape[:-2]), np.empty(batch.shape)
        for at in np.ndindex(values.shape):
            values[at], gradients[at] = differentiate(batch[at])
        return policy.new_tensor(values), policy.new_tensor(gradients)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: _Pair) -> None:
        ctx.mark_non_differentiable(output[1])
        ctx.save_for_backward(inputs[0], output[1])
        ctx.save_for_forward(inputs[0], output[1])

    @staticmethod
    def backward(ctx: Any, upstream: torch.Tensor, _: object) -> tuple[torch.Tensor, None]:
        return upstream[..., None, None] * _slope(*ctx.saved_tensors), None

    @staticmethod
    def jvp(ctx: Any, tangent: torch.Tensor, _: object) -> tuple[torch.Tensor, None]:
        return (tangent * _slope(*ctx.saved_tensors)).sum((-2, -1)), None

    @staticmethod
    def vmap(
        info: object, in_dims: tuple[int, None], policy: torch.Tensor, differentiate: _Differentiate
    ) -> tuple[_Pair, tuple[int, int]]:
        return _value(policy.movedim(in_dims[0], 0), differentiate), (0, 0)


_slope: Callable[..., torch.Tensor] = _Slope.apply
_value: Callable[..., _Pair] = _Value.apply


def value(model: Model, objective: ObjectiveLike, policy: torch.Tensor) -> torch.Tensor:
    """The exact objective of a policy, as a loss whose gradient is exact too.

    The probability of an action that a state lacks goes to its other actions, in proportion, and the
    rows of terminal states are ignored. So a plain softmax over all actions is a policy. At a kink the
    gradient is one-sided, and where the value is infinite it is 0. It works under `torch.func`'s
    `grad`, `jvp` and `vmap`. Asking for a second derivative raises `RuntimeError`.

    Args:
        model: The model.
        objective: What is minimised.
        policy: Probabilities shaped (states, actions), or a batch shaped (..., states, actions).

    Returns:
        A scalar, or one for each policy in the batch, on the policy's device and with its dtype.

    Raises:
        RiskgradError: For a bad objective, the wrong shape, or a row that is no distribution.
    """
    if not isinstance(policy, torch.Tensor) or not policy.is_floating_point():
        raise RiskgradError(
            "bad-value", "policy must be a tensor of floating-point numbers", {"field": "policy"}
        )
    if policy.ndim > 1 and may_omit_end(model, policy.shape[-2]):
        policy = torch.nn.functional.pad(policy, (0, 0, 0, 1))
    if (found := tuple(policy.shape))[-2:] != model.available.shape:
        raise RiskgradError(
            "bad-shape",
            f"policy must be shaped {model.available.shape}, but found {found}",
            {"field": "policy"},
        )
    return _value(policy, partial(_differentiate, model, objective))[0]
