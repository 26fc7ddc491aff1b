"""A model as a Gymnasium environment."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from ._arguments import mismatch
from ._error import RiskgradError
from ._model import Model

Table = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


class Environment(gymnasium.Env[Any, Any]):
    """A model's episodes. The discounted sum of an episode's rewards is minus its total cost.

    Observations and actions are indices into the model's. An action that a state lacks plays the first
    one that it has, and `info["action_mask"]` tells which it has. An episode is terminated in a terminal
    state and at the model's horizon.
    """

    def __init__(self, model: Model, render_mode: str | None = None) -> None:
        if render_mode is not None:
            raise mismatch("render_mode", "None, since a model has no picture", render_mode)
        self.model = model
        self.observation_space = gymnasium.spaces.Discrete(len(model.states))
        self.action_space = gymnasium.spaces.Discrete(max(len(model.actions), 1))
        self.initial_state_distrib = model.start
        self._tables = model._tables
        self._is_terminal: NDArray[np.bool_] = ~np.asarray(model.available.any(axis=1))
        self._pairs = model.outcomes.state * len(model.actions) + model.outcomes.action
        self._starts = np.cumsum(model.start)
        self._state: int | None = None
        self._time = 0

    def _draw(self, cumulative: NDArray[np.float64]) -> int:
        return int(cumulative.searchsorted(self.np_random.random() * cumulative[-1], side="right"))

    def _listed(self, state: int, action: int, time: int) -> range:
        """The outcomes that `action` has in a state at a time."""
        pair = state * len(self.model.actions) + action
        first, end = self._pairs.searchsorted([pair, pair + 1])
        times = self._tables.outcomes.time[first:end]
        if first == end or times[0] < 0:
            return range(first, end)
        return range(*(first + times.searchsorted([time, time + 1])))

    def _available(self, state: int, time: int) -> NDArray[np.bool_]:
        available: NDArray[np.bool_] = self._tables.available[state]
        if not self._tables.depends_on_time:
            return available
        return np.array([bool(self._listed(state, at, time)) for at in range(len(available))])

    def _rows(self, state: int, action: int, time: int) -> range:
        """The outcomes of playing `action` in a state that is not terminal."""
        available = self._available(state, time)
        return self._listed(state, action if available[action] else int(available.argmax()), time)

    def _move(self, row: int, is_last: bool) -> tuple[int, float, bool]:
        """Where an outcome leads, its reward, and whether the episode ends with it."""
        tables, outcomes = self._tables, self._tables.outcomes
        state = int(outcomes.next_state[row])
        ends = is_last or bool(self._is_terminal[state])
        cost = tables.state_cost[outcomes.state[row]] + outcomes.cost[row]
        if ends:
            cost += self.model.discount * tables.last_cost[state]
        return state, 0.0 - float(cost), ends

    def _stay(self, state: int) -> tuple[int, float, bool]:
        """The only step of an episode that starts in a terminal state."""
        return state, 0.0 - float(self._tables.state_cost[state]), True

    def _info(self, state: int) -> dict[str, Any]:
        return {
            "action_mask": self._available(state, self._time).astype(np.int8),
            "time": self._time,
        }

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """Draws a state from the model's start."""
        super().reset(seed=seed)
        self._state, self._time = self._draw(self._starts), 0
        return self._state, self._info(self._state)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Plays one action. Once an episode has ended, further steps stay put and pay nothing."""
        if self._state is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if not self.action_space.contains(action):
            raise mismatch("action", f"in {self.action_space}", action)
        if self._time == self.model.horizon or (self._time > 0 and self._is_terminal[self._state]):
            return self._state, 0.0, True, False, self._info(self._state)
        self._time += 1
        if self._is_terminal[self._state]:
            state, reward, ends = self._stay(self._state)
        else:
            rows = self._rows(self._state, int(action), self._time - 1)
            chances = self._tables.outcomes.probability[rows.start : rows.stop]
            row = rows[self._draw(chances.cumsum())]
            state, reward, ends = self._move(row, self._time == self.model.horizon)
        self._state = state
        return state, reward, ends, False, self._info(state)

    @cached_property
    def P(self) -> Table:
        """The transitions as Gymnasium's toy-text environments list them, without the horizon."""
        if self._tables.depends_on_time:
            raise RiskgradError(
                "unsuited-model", "P lists one period, but these transitions depend on the time"
            )
        chances = self._tables.outcomes.probability.tolist()

        def listed(state: int, action: int) -> list[tuple[float, int, float, bool]]:
            if self._is_terminal[state]:
                return [(1.0, *self._stay(state))]
            return [(chances[row], *self._move(row, False)) for row in self._rows(state, action, 0)]

        states, actions = range(len(self.model.states)), range(max(len(self.model.actions), 1))
        return {state: {action: listed(state, action) for action in actions} for state in states}

    def read_back(self, table: Model, is_wrapped: bool) -> Model:
        """The model of the table `P`, with the final costs that the last reward of an episode holds."""
        last = np.where(self._is_terminal, 0.0, self.model.discount * self._tables.last_cost)
        if (
            table.horizon != self.model.horizon
            or not table.horizon
            or not table.discount * last.any()
        ):
            return table
        if is_wrapped:
            raise RiskgradError(
                "unsuited-model", "a wrapper cannot be applied to final costs; give env.unwrapped"
            )
        costs = dict(zip(table.states, last / table.discount, strict=False))
        model = Model.from_json(table.to_json() | {"finalCosts": costs})
        model._notes, model._rewards = table._notes, True
        return model


def make(model: Model, max_episode_steps: int | None) -> gymnasium.Env[int, int]:
    """The environment, with the spec from which Gymnasium can make another."""
    spec = EnvSpec(
        "riskgrad/Model-v0",
        entry_point=f"{__name__}:Environment",
        kwargs={"model": model},
        max_episode_steps=max_episode_steps,
        order_enforce=False,
        disable_env_checker=True,
    )
    return gymnasium.make(spec)
