"""Sampled episodes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Array
from ._generated import results
from ._outcomes import Indices, Tables
from ._results import Result


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Trajectory(Result):
    """One episode of n steps. Its total is Σ γᵗ costs[t] + γⁿ final_cost."""

    states: Indices
    """The n + 1 states that it was in."""
    actions: Indices
    """The n actions that it played."""
    costs: Array
    """The cost of each step, with that of the state that it left. They are not discounted."""
    final_cost: float
    """What its last state paid, as a terminal state or at the model's horizon."""
    truncated: bool
    """Whether it was cut short."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Simulation(results.Simulation):
    """Episodes that were sampled under a policy."""

    trajectories: list[Trajectory] | None = None
    """The episodes themselves, if they were asked for."""


def trajectories_of(record: dict[str, NDArray[Any]], tables: Tables) -> list[Trajectory]:
    """The episodes that the core recorded. Their arrays are views of three long ones."""
    drawn, outcomes = record["outcomes"], tables.outcomes
    ends = record["ends"].tolist()
    begins = [0, *ends[:-1]]
    states = np.insert(outcomes.next_state[drawn], begins, record["first"])
    actions = outcomes.action[drawn]
    costs = (tables.state_cost[outcomes.state] + outcomes.cost)[drawn]
    episodes = zip(begins, ends, record["last_cost"].tolist(), strict=True)
    return [
        Trajectory(
            states=states[begin + number : end + number + 1],
            actions=actions[begin:end],
            costs=costs[begin:end],
            final_cost=0.0 if math.isnan(last) else last,
            truncated=math.isnan(last),
        )
        for number, (begin, end, last) in enumerate(episodes)
    ]
