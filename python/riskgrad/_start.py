"""The one reader of a start, in whatever form it is given."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from . import _frames
from ._arguments import as_options, plain
from ._error import RiskgradError

Read = TypeVar("Read")


def _by_name(states: Any, shares: Any) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for state, share in zip(map(str, plain(states)), plain(shares), strict=True):
        if state in named:
            raise RiskgradError(
                "duplicate",
                f'start lists the state "{state}" twice',
                {"field": "start", "found": state},
            )
        named[state] = share
    return named


def _readings(start: Any) -> list[object]:
    """What the start may mean, as the core takes it. The first that fits the model holds."""
    if _frames.is_frame(start):
        frame = _frames.collected(start)
        columns = [frame[name] for name in frame.columns]
        if len(columns) == 2:
            return [_by_name(*columns)]
        if len(columns) != 1:
            raise RiskgradError(
                "bad-shape",
                "a frame as start needs a column of probabilities, or states and those",
                {"field": "start"},
            )
        start = columns[0]
    if _frames.is_labelled_series(start):
        # pandas gives the labels 0, 1, 2… to a series without any, so they need not name states.
        in_order = [plain(start)] * _frames.is_default(start.index)
        return [_by_name(start.index, start), *in_order]
    start = plain(start)
    return [str(start) if isinstance(start, int) else start]


def with_start(options: Mapping[str, Any], read: Callable[[str], Read]) -> Read:
    """Calls a reader with its options as JSON. A state's number stands for its name."""
    *earlier, last = (
        as_options({**options, "start": each}) for each in _readings(options.get("start"))
    )
    for given in earlier:
        with suppress(ValueError):
            return read(given)
    return read(last)
