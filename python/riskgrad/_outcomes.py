"""A model's numbers as arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Array
from ._results import Result

Indices = NDArray[np.intp]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Outcomes(Result):
    """Every outcome of every action, in order of state, action and time."""

    state: Indices
    """The index of the state that it leaves."""
    action: Indices
    """The index of its action."""
    next_state: Indices
    """The index of the state that it enters."""
    probability: Array
    """Its probability, given the state and the action."""
    cost: Array
    """Its cost, without the state's own."""
    time: Indices
    """The period in which it applies, or −1 if it applies in all."""


class Tables:
    """The core's flat arrays, with a row for each outcome. All are read-only."""

    def __init__(self, flat: dict[str, NDArray[Any]], actions: int) -> None:
        self.start: Array = flat["start"]
        self.state_cost: Array = flat["state_cost"]
        # What an episode pays if it ends in the state.
        self.last_cost: Array = flat["last_cost"]
        state = np.repeat(np.arange(len(self.start)), np.diff(flat["choices"]))
        self.available: NDArray[np.bool_] = np.zeros((len(self.start), actions), dtype=np.bool_)
        self.available[state, flat["action"]] = True
        self.depends_on_time = len(flat["time"]) > 0
        counts = np.diff(flat["outcomes"])
        self.outcomes = Outcomes(
            state=np.repeat(state, counts),
            action=np.repeat(flat["action"].astype(np.intp), counts),
            next_state=flat["to"].astype(np.intp),
            probability=flat["probability"],
            cost=flat["cost"],
            time=flat["time"].astype(np.intp)
            if self.depends_on_time
            else np.broadcast_to(np.intp(-1), len(flat["to"])),
        )
        for array in (*flat.values(), self.available, *vars(self.outcomes).values()):
            array.flags.writeable = False
