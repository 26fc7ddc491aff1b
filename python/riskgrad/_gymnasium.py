"""What a Gymnasium environment knows of itself. This needs no import of Gymnasium."""

import math
from typing import Any

# The wrappers that `gymnasium.make` adds.
USUAL_WRAPPERS = {"OrderEnforcing", "PassiveEnvChecker", "TimeLimit"}


def table_of(env: Any) -> dict[str, Any]:
    """The environment's transitions and start, and the shape of its grid if its states are cells."""
    inner = env.unwrapped
    if not hasattr(inner, "P"):
        raise ValueError(
            f"{type(inner).__name__} has no table of transitions, env.unwrapped.P; record its "
            "steps, and use Model.from_log"
        )
    table = {"P": inner.P, "start": getattr(inner, "initial_state_distrib", None)}
    shape = getattr(getattr(inner, "desc", inner), "shape", ())
    if len(shape) == 2 and math.prod(shape) == len(inner.P):
        table["shape"] = shape
    return table


def notes_on(env: Any, horizon: int | None) -> list[str]:
    """What the environment and its wrappers do, and its table does not say."""
    notes = []
    limit = getattr(env.spec, "max_episode_steps", None)
    if limit and (horizon is None or horizon > limit):
        notes.append(
            f"The time limit of {limit} steps was ignored. To keep it, give horizon={limit}."
        )
    if getattr(env.unwrapped, "fickle_passenger", False):
        notes.append("The fickle passenger was ignored, since the table does not hold it.")
    while env is not env.unwrapped:
        if (name := type(env).__name__) not in USUAL_WRAPPERS:
            notes.append(f"The wrapper {name} was ignored.")
        env = env.env
    return notes
