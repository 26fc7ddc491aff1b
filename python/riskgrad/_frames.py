"""Frames and series, of pandas or of polars. Neither library is imported here."""

from typing import Any, Protocol, TypeGuard

from ._arguments import mismatch


class Frame(Protocol):
    """A `DataFrame` of pandas or of polars."""

    @property
    def columns(self) -> Any: ...


def is_frame(value: object) -> TypeGuard[Any]:
    """Whether it is a table with named columns."""
    return hasattr(type(value), "columns") and any(
        hasattr(type(value), method) for method in ("to_csv", "write_csv", "sink_csv")
    )


def is_labelled_series(value: object) -> TypeGuard[Any]:
    """Whether it is a series of pandas. One of polars has no labels, so it counts as an array."""
    return hasattr(type(value), "to_frame") and hasattr(type(value), "index")


def collected(frame: Any) -> Any:
    """The frame itself, or the result of a lazy one."""
    return frame.collect() if hasattr(type(frame), "collect") else frame


def index_of(table: Any) -> Any:
    """The labels of the rows, or None for polars."""
    return table.index if hasattr(type(table), "index") else None


def is_default(labels: Any) -> bool:
    """Whether these may be the labels that a frame gets when it is given none."""
    if labels is None or isinstance(labels, list):
        return all(label == f"column_{at}" for at, label in enumerate(labels or ()))
    is_range = type(labels).__name__ == "RangeIndex"
    return is_range and labels.name is None and (labels.start, labels.step) == (0, 1)


def csv_of(frame: Any) -> str:
    """The frame as the CSV that the core reads. An index counts as columns if it has a name."""
    if (index := index_of(frame)) is not None:
        return str(frame.to_csv(index=any(name is not None for name in index.names)))
    frame = collected(frame)
    for name, kind in frame.schema.items():
        if kind.is_nested():
            raise mismatch(f'the column "{name}"', "one value in each row", str(kind))
    return str(frame.write_csv())
