"""What all objectives share. Their classes are written from the core's catalogue."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from . import _core
from ._arguments import as_json, as_objective, camel_case
from ._generated.results import Risk
from ._labels import require_one_order
from ._results import read

ObjectiveLike = Mapping[str, Any]


@dataclasses.dataclass(frozen=True, repr=False)
class Objective(Mapping[str, Any]):
    """What is minimised: a risk measure, or the expected cost against an adversary.

    It is checked when it is made. `dict(objective)` is its form in JavaScript and in files, and
    every method takes that too.
    """

    kind: ClassVar[str]

    def __post_init__(self) -> None:
        _core.check_objective(as_objective(self))

    def _fields(self) -> dict[str, Any]:
        return camel_case({"kind": self.kind, **vars(self)})

    def __getitem__(self, name: str) -> Any:
        return self._fields()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields())

    def __len__(self) -> int:
        return len(self._fields())

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return f"{type(self).__name__}({', '.join(given)})"


def risk(objective: ObjectiveLike, probabilities: ArrayLike, costs: ArrayLike) -> Risk:
    """The risk of one distribution of costs, and the adversary's reweighting that attains it.

    Args:
        objective: A risk measure.
        probabilities: The probability of each outcome.
        costs: The cost of each outcome.

    Raises:
        RiskgradError: For a robust objective, lengths that differ, or no distribution.

    >>> round(rg.risk(rg.CVaR(0.5), [0.8, 0.2], [0, 1]).value, 2)
    0.4
    """
    require_one_order({"probabilities": probabilities, "costs": costs})
    return read(Risk, _core.risk(as_objective(objective), as_json(probabilities), as_json(costs)))
