"""What the methods return. A field that has no meaning for the objective is None."""

import re
from dataclasses import dataclass, field
from functools import cache
from textwrap import indent
from typing import Any, Literal, TypeVar, cast, get_args, get_type_hints

import numpy as np

from ._arguments import Array
from ._plan import Plan

Shortfall = Literal["rounding", "rounds", "work", "unproven"]


class Result:
    """Prints with a field on each line, and with long arrays cut short."""

    def __repr__(self) -> str:
        lines = []
        with np.printoptions(precision=4, threshold=24, edgeitems=3, linewidth=80, suppress=True):
            for name, value in vars(self).items():
                if value is not None and not (isinstance(value, list) and not value):
                    lines.append(f"{name}={_show(value, len(name) + 1)},")
        body = indent("\n".join(lines), "    ")
        return f"{type(self).__name__}(\n{body}\n)"


def _show(value: object, margin: int) -> str:
    if isinstance(value, np.ndarray):
        return np.array2string(value, separator=", ", prefix=" " * margin)
    if isinstance(value, list):
        items = [_show(item, 0) for item in value[:6]] + ["..."] * (len(value) > 6)
        if isinstance(value[0], int):
            return f"[{', '.join(items)}]"
        return "[\n" + indent(",\n".join(items), "    ") + ",\n]"
    return f"{value:.10g}" if isinstance(value, float) else repr(value)


Kind = TypeVar("Kind", bound=Result)


def as_array(packed: bytes | tuple[int, bytes]) -> Array:
    """A vector or a matrix from the core."""
    if isinstance(packed, bytes):
        return np.frombuffer(packed).copy()
    rows, entries = packed
    return as_array(entries).reshape(rows, len(entries) // (8 * rows))


@cache
def _parts(kind: type) -> dict[str, type[Result]]:
    """The fields of a result that hold other results, with their classes."""
    return {
        name: part
        for name, hint in get_type_hints(kind).items()
        for part in (hint, *get_args(hint))
        if isinstance(part, type) and issubclass(part, Result)
    }


def _convert(value: object, part: type[Result] | None) -> object:
    if isinstance(value, list):
        return [_convert(item, part) for item in value]
    if isinstance(value, dict) and part:
        return read(part, value)
    return as_array(value) if isinstance(value, bytes | tuple) else value


def read(kind: type[Kind], found: dict[str, Any], **others: object) -> Kind:
    """A result from the fields that the core sent."""
    parts = _parts(cast(type, kind))
    for camel, value in found.items():
        name = re.sub("[A-Z]", r"_\g<0>", camel).lower()
        others[name] = _convert(value, parts.get(name))
    return kind(**others)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Risk(Result):
    """The risk of one distribution."""

    value: float
    """The risk."""
    reweighting: Array
    """ξ: the factor by which the adversary multiplies each probability."""
    slope: Array
    """The derivative of `value` in each probability, up to a constant. It may be +inf."""
    kink: bool
    """Whether `slope` is one-sided here."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Endless(Result):
    """States in which an episode goes on for ever."""

    kept_by: Literal["policy", "adversary"]
    """Who keeps it going."""
    states: list[int]
    """Their indices. Other states are infinite only because they can lead to these."""
    message: str
    """The same in words, with what would cure it."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Solution(Result):
    """The optimum. With a `plan`, the other fields are those of time 0."""

    value: float
    """The least objective from the model's start. It is a cost."""
    values: Array | None = None
    """The least objective from each state. It may be None for the total."""
    policy: Array
    """A policy that attains them, with a row for each state and a column for each action."""
    action_values: Array | None = None
    """Q(s,a), with +inf where a state lacks the action. It is None for the total."""
    error_bound: float
    """A proven bound on the largest error in `values`, or for the total in `value`."""
    converged: bool
    """Whether `error_bound` is within the tolerance."""
    shortfall: Shortfall | None = None
    """If not, why."""
    method: str | None = None
    """The method that finished. It is None for the total."""
    rounds: int | None = None
    """How many times the policy was improved, or the number of periods. It is None for the total."""
    no_best_action: list[int] = field(default_factory=list)
    """The states from which every policy costs +inf. Their rows of `policy` mean nothing."""
    plan: Plan | None = None
    """With a horizon or for the risk of the total, the optimum in every period."""
    endless: list[Endless] = field(default_factory=list)
    """At discount 1 without a horizon: where an episode never ends."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Evaluation(Result):
    """A policy's objective and its exact gradient. A plan that keeps a budget has no gradient."""

    value: float
    """The objective from the model's start. It is a cost."""
    values: Array | None = None
    """The objective from each state."""
    action_values: Array | None = None
    """Q(s,a), with +inf where a state lacks the action. It is None for the total."""
    error_bound: float
    """A proven bound on the largest error in `values`, or for the total in `value`."""
    converged: bool
    """Whether `error_bound` is within the tolerance."""
    shortfall: Shortfall | None = None
    """If not, why."""
    gradient: Array | None = None
    """The derivative in each π(a|s), up to a constant in each row. It may be infinite."""
    softmax_gradient: Array | None = None
    """The derivative in the logits of a softmax policy."""
    occupancy: Array | None = None
    """The discounted visits to each state under the adversary's weights."""
    correction: Array | None = None
    """w: `occupancy` over the occupancy without an adversary, and 0 where that is 0."""
    reweighting: Array | None = None
    """ξ: the factor on the probability of each of `Model.outcomes`."""
    kernel: Array | None = None
    """For a robust objective, the worst-case probability of each of `Model.outcomes`."""
    kinks: list[int]
    """The states where the objective has a kink, so that the gradient is one-sided."""
    endless: list[Endless] = field(default_factory=list)
    """At discount 1 without a horizon: where an episode never ends."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Distribution(Result):
    """The distribution of an episode's discounted total cost."""

    costs: Array
    """The totals, ascending. The last is +inf if an episode can pay for ever."""
    probabilities: Array
    """The probability of each."""
    error_bound: float
    """The furthest that any mass was moved. Up to 10,000 totals it is only rounding."""
    cut_mass: float
    """The mass of the episodes that were cut although their rest is not small."""
    converged: bool
    """Whether `cut_mass` is below 1e-9, and all other mass is within the tolerance of its place."""
    shortfall: Shortfall | None = None
    """If not, why."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Landscape(Result):
    """The objective over a lattice of policies. The first axis changes fastest."""

    resolution: int
    """The number of points along an axis, from 0 to 1."""
    coordinates: list[Array]
    """For each axis, each cell's probability."""
    values: Array
    """The objective at each cell."""
    slopes: list[Array]
    """For each axis, the objective's derivative at each cell."""
    minima: list[int]
    """The cell of each local minimum, best first."""
    basins: Array
    """For each cell, the index in `minima` that lies downhill, or −1 for a plateau."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Diagnosis(Result):
    """What descent meets at a policy, and where."""

    cause: str
    """Such as "optimum", "slope", "minimum" or "plateau". The manual lists them."""
    state: str | None = None
    """The state where it shows most, unless the policy is optimal."""
    action: str | None = None
    """The action that should be played more there."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Certificate(Result):
    """How far a policy can be from optimal (Huang et al., Lemma 5.3)."""

    gap: float
    """The policy's objective less the optimum."""
    bound: float
    """The lemma's bound on `gap`: `mismatch` times the sum of the three terms after it."""
    mismatch: float
    """How much more the optimal policy visits some state. It may be +inf."""
    first_order: float
    """What the gradient says is left to gain. It is 0 at a stationary point."""
    policy_residual: float
    """ε_L."""
    constraint_residual: float
    """ε_U. It is 0 for CVaR and the mean."""
    bellman_bound: float
    """A bound that needs no optimum: the largest one-step gain over 1 − γ."""
    kink: bool
    """Whether a visited state is at a kink, where the split between the terms is not unique."""
    diagnosis: Diagnosis
    """Why descent would stop here."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Estimate(Result):
    """A gradient that was estimated from episodes."""

    gradient: Array
    """The estimated derivative in the logits of a softmax policy."""
    correction: Array
    """The estimate of w, and 0 where no episode went."""
    reweighting: Array
    """The estimate of ξ, and 0 for outcomes that never happened."""
    horizon: int
    """The most decisions in an episode."""
    seed: int
    """The seed that repeats it."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Trap(Result):
    """End points of descent that have the same value."""

    value: float
    """Their objective."""
    share: float
    """The share of starts that end here."""
    optimal: bool
    """Whether this is the optimum."""
    stationary: bool
    """Whether descent came to rest here. Otherwise it ran out of iterations."""
    policy: Array
    """The best of the end points."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Traps(Result):
    """Where descent ends, from many random starts."""

    optimum: float
    """The least objective, which may need a plan."""
    suboptimal: float
    """The share of starts that end above it."""
    groups: list[Trap]
    """The groups of end points, best first."""
    seed: int
    """The seed that repeats it."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Constants(Result):
    """The constants of Huang et al.'s Assumption 6.2 and Theorem 6.3."""

    score: float
    """G, a bound on the length of ∇ ln π."""
    magnitude: float
    """C_max, a bound on V and h."""
    correction_moment: float
    """σ_w², the mean square of the exact w."""
    lipschitz: float
    """L, a bound on the length of the gradient."""
    smoothness: float | None = None
    """β, for the mean."""
    floor: float
    """The theorem's last term at the current errors."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Errors(Result):
    """How wrong a learner's estimates are, as mean squares under the policy's occupancy."""

    gradient_norm: float
    """The squared norm of the exact softmax gradient."""
    correction: float
    """ε_w²."""
    slope: float
    """ε_h²."""
    constants: Constants | None = None
    """For CVaR and the mean, with a discount below 1 and no horizon."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Game(Result):
    """How the game between the policy and the adversary stands."""

    current: float
    """The objective of the current policy under the current kernel."""
    lower: float
    """The least over policies under the current kernel, which the optimum is at least."""
    distance_bound: float
    """A bound on how far the policy is from optimal without the entropy term."""
    work: float
    """Exact evaluations so far, or for a learner that samples, transitions drawn."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Progress(Result):
    """Where a run has got to."""

    iteration: int
    """The number of iterations so far."""
    value: float
    """The exact objective of `policy`, never an estimate."""
    policy: Array
    """The current policy."""
    stationary: bool
    """Whether the run has come to rest."""
    seed: int
    """The seed that repeats it."""
    greedy_policy: Array | None = None
    """For mirror descent, the policy that plays only the actions it rates best."""
    correction: Array | None = None
    """For learners that estimate w, their estimate for each state."""
    reweighting: Array | None = None
    """For learners that estimate ξ, their estimate for each outcome."""
    errors: Errors | None = None
    """For learners that estimate w, how wrong they are."""
    nash_gap: float | None = None
    """For robust algorithms, the most over kernels less the least over policies."""
    kernel: Array | None = None
    """For robust algorithms, the adversary's probability for each outcome."""
    game: Game | None = None
    """For robust algorithms, both players' bounds."""
