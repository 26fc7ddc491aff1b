"""The error that bad input raises."""

from collections.abc import Mapping
from typing import Any


class RiskgradError(ValueError):
    """Bad input. Branch on `code` and `context`, since messages may be reworded.

    Attributes:
        code: What kind of thing is wrong, such as "bad-value". The codes are JavaScript's.
        context: The values that the message is about, such as "field", "state" and "found".
    """

    def __init__(self, code: str, message: str, context: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.context = dict(context or {})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, str(self)), vars(self)
