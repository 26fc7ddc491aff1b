"""From a Gymnasium environment to the table that the core reads. This needs no import of Gymnasium."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from ._error import RiskgradError

# The wrappers that `gymnasium.make` adds, and those that only watch. They change no step.
_USUAL = {"OrderEnforcing", "PassiveEnvChecker", "TimeLimit"}
_WATCHING = {"RecordEpisodeStatistics", "RecordVideo", "RenderCollection", "HumanRendering"}
_WATCHING |= _USUAL | {"Wrapper", "ObservationWrapper", "Autoreset", "Monitor"}
# How often a function is called before it is taken to give one answer.
_TRIALS = 100


def _has_own(layer: Any, name: str) -> bool:
    """Older wrappers pass on the attributes of what they wrap, and those do not count."""
    return name in vars(layer) or hasattr(type(layer), name)


def _author(layer: Any, method: str) -> str:
    """The name of the class that a wrapper has this method from."""
    return next(kind.__name__ for kind in type(layer).__mro__ if method in vars(kind))


def _entries(table: Any) -> Iterable[tuple[Any, Any]]:
    return table.items() if isinstance(table, Mapping) else enumerate(table)


def _unknown(layer: Any) -> RiskgradError:
    return RiskgradError(
        "unsuited-model",
        f"the wrapper {type(layer).__name__} may change what a step does, which the table does not "
        "say; give it a table P of its own, or give env.unwrapped to leave the wrappers out",
        {"found": type(layer).__name__},
    )


def _tabulated(layer: Any, method: str, inputs: Iterable[Any]) -> dict[Any, Any]:
    """What a wrapper makes of each action or reward. It must not depend on chance or on the past."""
    change: Callable[[Any], Any] = getattr(copy.copy(layer), method)
    found: dict[Any, Any] = dict.fromkeys(inputs)
    for trial in range(max(2, _TRIALS**2 // max(len(found), _TRIALS))):
        for given, earlier in found.items():
            found[given] = np.asarray(change(given)).item()
            if trial and found[given] != earlier:
                raise _unknown(layer)
    return found


def _through(layer: Any, table: Any) -> Any:
    """The table of a wrapper that changes rewards or actions, from that of what it wraps."""
    rows = {state: dict(_entries(actions)) for state, actions in _entries(table)}
    if _author(layer, "step") == "RewardWrapper":
        outcomes = (each for row in rows.values() for listed in row.values() for each in listed)
        paid = _tabulated(layer, "reward", (reward for _, _, reward, _ in outcomes))
        return {
            state: {
                action: [(chance, to, paid[reward], ends) for chance, to, reward, ends in listed]
                for action, listed in row.items()
            }
            for state, row in rows.items()
        }
    space = layer.action_space
    if _author(layer, "step") != "ActionWrapper" or not hasattr(space, "start"):
        raise _unknown(layer)
    played = _tabulated(layer, "action", range(space.start, space.start + space.n))
    return {
        state: {action: row[inner] for action, inner in played.items() if inner in row}
        for state, row in rows.items()
    }


def _only_start(layer: Any, table: Any) -> int | None:
    """The state in which a copy of the environment always starts, if it draws no random number."""
    if getattr(layer, "render_mode", None) == "human":
        return None
    try:
        trial = copy.deepcopy(layer, {id(table): table})
        before = trial.np_random.bit_generator.state
        (start,) = {trial.reset()[0] for _ in range(_TRIALS)}
        is_certain = trial.np_random.bit_generator.state == before
    except Exception:  # noqa: BLE001 The caller then asks for the start.
        return None
    return int(start) if is_certain and isinstance(start, Integral) else None


class Reading:
    """What an environment and its wrappers say. The outermost table P stands for all that it wraps."""

    def __init__(self, env: Any) -> None:
        self._layers = [env]
        while self._layers[-1] is not env.unwrapped:
            self._layers.append(self._layers[-1].env)
        owners = [at for at, layer in enumerate(self._layers) if _has_own(layer, "P")]
        if not owners:
            raise RiskgradError(
                "unsuited-model",
                f"{type(env.unwrapped).__name__} has no table of transitions, env.unwrapped.P; "
                "record its steps, and use Model.from_log",
            )
        self.owner = self._layers[owners[0]]
        if getattr(self.owner, "fickle_passenger", False):
            raise RiskgradError(
                "unsuited-model",
                "the table does not hold a fickle passenger; make the Taxi without one",
            )
        self.notes: list[str] = []
        self.table = {"P": self.owner.P}
        for layer in reversed(self._layers[: owners[0]]):
            name = type(layer).__name__
            if _author(layer, "step") not in _WATCHING:
                self.table["P"] = _through(layer, self.table["P"])
                self.notes.append(f"The wrapper {name} was applied to the table.")
            elif name not in _USUAL:
                self.notes.append(f"The wrapper {name} was ignored.")
        shape = getattr(getattr(env.unwrapped, "desc", env.unwrapped), "shape", ())
        if np.shape(shape) == (2,) and math.prod(shape) == len(self.owner.P):
            self.table["shape"] = shape

    def start(self) -> object:
        """The start, from the outermost layer that lists one or has a way of its own to reset."""
        for layer in self._layers:
            for name in ("initial_state_distrib", "isd"):
                if _has_own(layer, name) and getattr(layer, name) is not None:
                    return getattr(layer, name)
            if _author(layer, "reset") not in _WATCHING:
                break
        if (state := _only_start(layer, self.owner.P)) is None:
            raise RiskgradError(
                "missing",
                f"{type(layer).__name__} has no initial_state_distrib, so its start is unknown; "
                "give start, as a state or a distribution",
                {"field": "start"},
            )
        self.notes.append(f"The start is state {state}, which every reset gave.")
        return state

    def note_time_limit(self, horizon: int | None) -> None:
        """A time limit truncates an episode and does not end it, so it is no horizon by default."""
        limits = [vars(layer).get("_max_episode_steps") for layer in self._layers]
        limit = min(filter(None, limits), default=None)
        if limit and (horizon is None or horizon > limit):
            self.notes.append(
                f"The time limit of {limit} steps was ignored. To keep it, give horizon={limit}."
            )
