"""What all results share. Their classes are written from the core's types."""

import re
from functools import cache
from textwrap import indent
from typing import Any, TypeVar, cast, get_args, get_type_hints

import numpy as np

from ._arguments import Array


class Result:
    """A field without meaning is None. It prints with a field on each line, and arrays cut short."""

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
