"""Frames and series that stand for arrays, put in the order that their labels give."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _frames
from ._arguments import as_json, plain
from ._error import RiskgradError


def _is_labelled(value: object) -> bool:
    return _frames.is_frame(value) or _frames.is_labelled_series(value)


def _names(labels: Any) -> list[str]:
    return [] if labels is None else [str(label) for label in plain(list(labels))]


def _order(name: str, labels: Any, states: list[str]) -> slice | list[int]:
    """Where each entry of an axis lies, if its labels are the indices or the names of the `states`."""
    if _frames.is_default(labels):
        return slice(None)
    places = {label: at for at, label in enumerate(_names(labels))}
    for names in (_names(range(len(labels))), states):
        if len(names) == len(labels) == len(places) and places.keys() == set(names):
            return [places[each] for each in names]
    found = as_json(list(labels[:4]))[1:-1] + "…" * (len(labels) > 4)
    raise RiskgradError(
        "ambiguous",
        f"the labels of {name} ({found}) do not say which index each entry has; label them 0 to "
        f"{len(labels) - 1}, or use .to_numpy() if they are in the model's order",
        {"field": name, "found": found},
    )


def _two_orders(name: str, other: str) -> RiskgradError:
    return RiskgradError(
        "ambiguous",
        f"the rows of {name} are not labelled as those of {other} are; take both from one frame to "
        "match them by label, or use .to_numpy() to match them by position",
        {"field": name},
    )


def states_of(transitions: Any) -> list[str]:
    """The states' labels in the first frame of transitions: in the order of its rows, if it has both."""
    first = transitions[0] if isinstance(transitions, list) and transitions else transitions
    if not _frames.is_frame(first):
        return []
    first = _frames.collected(first)
    rows, columns = _names(_frames.index_of(first)), _names(first.columns)
    return rows if sorted(rows) == sorted(columns) else columns


def in_order(name: str, value: Any, states: list[str], *, rows: Any = None, depth: int = 0) -> Any:
    """The value with an array in place of each frame or series. `rows` labels the pair form's rows."""
    # An array has at most three axes, so a series lies within at most two lists.
    if depth < 2 and isinstance(value, list | tuple) and value and not np.isscalar(value[0]):
        return [in_order(name, each, states, depth=depth + 1) for each in value]
    if not _is_labelled(value):
        return value
    value = _frames.collected(value)
    index = _frames.index_of(value)
    if index is None or rows is None or len(index) != len(rows):
        array = value.to_numpy()[_order(name, index, states)]
    elif _names(index) == _names(rows):
        array = value.to_numpy()
    else:
        raise _two_orders(name, "state_indices")
    if array.ndim == 1:
        return array
    has_actions = depth == 0 and name != "transitions" and len(array) == len(states)
    return array[:, _order(name, value.columns, [] if has_actions else states)]


def require_one_order(columns: Mapping[Any, object]) -> None:
    """Refuses columns that are to be read side by side, but have the same labels in different orders."""
    indices = [
        (str(name), index)
        for name, column in columns.items()
        if _is_labelled(column) and (index := _frames.index_of(column)) is not None
    ]
    for at, (name, index) in enumerate(indices):
        for earlier, other in indices[:at]:
            if not index.equals(other) and set(index) == set(other):
                raise _two_orders(name, earlier)
