"""From NumPy's arrays and SciPy's sparse matrices to a model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arguments import Array, mismatch
from ._core import RawModel
from ._files import table_options
from ._progress import Callback

Indices = NDArray[np.uint32]


class _Sparse(NamedTuple):
    """`SparseArrays` of `src/bindings/python/io.rs`."""

    states: int
    actions: int
    state: Indices
    action: Indices
    ends: Indices
    to: Indices
    probability: Array
    costs: Array
    per: str
    rewards: bool


def _is_sparse(value: object) -> bool:
    return hasattr(value, "tocsr")


def _is_list_of_sparse(value: object) -> bool:
    """Whether it has a sparse matrix for each action, as in pymdptoolbox."""
    if isinstance(value, np.ndarray):
        return value.dtype == object and value.ndim == 1 and any(map(_is_sparse, value))
    return isinstance(value, list | tuple) and any(map(_is_sparse, value))


def _numbers(name: str, value: Any) -> Array:
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill them, as with {name}.filled(0)")
    try:
        array = np.asarray(value.toarray() if _is_sparse(value) else value)
        if array.dtype.kind in "biufO" and array.ndim > 0:
            return np.require(array, np.float64, ["C", "A", "E"])
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers with rows of one length") from error
    raise mismatch(name, "an array", value)


def _indices(name: str, value: object, rows: int) -> Indices:
    array = np.asarray(value)
    if (
        array.shape != (rows,)
        or array.dtype.kind not in "iu"
        or not 0 <= array.min() <= array.max() < 2**32
    ):
        raise mismatch(name, f"an index for each of {rows} rows", value)
    return array.astype(np.uint32)


def _unsigned(indices: NDArray[np.integer]) -> Indices:
    """SciPy's indices, without a copy where they already have 32 bits."""
    return np.require(indices, np.int32, ["C", "A"]).view(np.uint32)


def _rows(name: str, given: Any) -> Any:
    """Sparse `given`, as one matrix in compressed rows with a column for each state."""
    from scipy import sparse

    if _is_list_of_sparse(given):
        shapes = {np.shape(matrix) for matrix in given}
        if len(shapes) > 1 or any(len(set(shape)) > 1 for shape in shapes):
            found = " and ".join(" × ".join(map(str, shape)) for shape in sorted(shapes))
            raise ValueError(f"each matrix of {name} must be states × states, but found {found}")
        return sparse.vstack([sparse.csr_array(matrix) for matrix in given], format="csr")
    if given.ndim != 2:
        raise ValueError(f"sparse {name} must be a matrix, or a list with one for each action")
    return given.tocsr() if _is_sparse(given) else sparse.csr_array(given)


def _from_rows(transitions: Any, name: str, payoffs: Any, options: dict[str, Any]) -> RawModel:
    kernel = _rows("transitions", transitions)
    rows, states = kernel.shape
    if rows == 0 or states == 0:
        raise ValueError(f"transitions is empty: {rows} × {states}")
    pairs = [options.pop(each, None) for each in ("state_indices", "action_indices")]
    axes = options.pop("axes", None) or ("ass" if _is_list_of_sparse(transitions) else "sas")
    if any(each is not None for each in pairs):
        state = _indices("state_indices", pairs[0], rows)
        action = _indices("action_indices", pairs[1], rows)
        if state.max() >= states:
            raise ValueError(f"state_indices has {state.max()}, but there are {states} states")
    elif rows % states:
        raise ValueError(
            f"transitions ({rows} × {states}) needs a row for each state and action, or "
            "state_indices and action_indices"
        )
    elif axes == "ass":
        action, state = np.divmod(np.arange(rows, dtype=np.uint32), np.uint32(states))
    elif axes == "sas":
        state, action = np.divmod(np.arange(rows, dtype=np.uint32), np.uint32(rows // states))
    else:
        raise mismatch("axes", 'one of "ass", "sas"', axes)
    actions = int(action.max()) + 1

    def at_entries(table: Any) -> Array:
        row = np.repeat(np.arange(rows), np.diff(kernel.indptr))
        return np.asarray(table[row, kernel.indices], dtype=np.float64).ravel()

    is_sparse = _is_sparse(payoffs) or _is_list_of_sparse(payoffs)
    table = _rows(name, payoffs) if is_sparse else _numbers(name, payoffs)
    if table.shape == (rows,):
        per, costs = "row", table
    elif table.shape == (states,):
        per, costs = "state", table
    elif table.shape == (states, actions):
        per, costs = "row", _numbers(name, table)[state, action]
    elif table.shape == kernel.shape:
        per, costs = "entry", at_entries(table)
    elif table.shape == (actions, states, states) and axes == "ass":
        per, costs = "entry", at_entries(table.reshape(-1, states))
    else:
        raise ValueError(
            f"{name} must be shaped [{states}], [{states}][{actions}], [{rows}] or like the "
            f"transitions, but found {' × '.join(map(str, table.shape))}"
        )
    ends, to = _unsigned(kernel.indptr), _unsigned(kernel.indices)
    rewards = name == "rewards"
    probability, costs = _numbers("transitions", kernel.data), 0.0 - costs if rewards else costs
    arrays = _Sparse(states, actions, state, action, ends, to, probability, costs, per, rewards)
    return RawModel.from_sparse(arrays, table_options(options))


def read_arrays(
    transitions: object,
    rewards: object,
    costs: object,
    options: Mapping[str, Any],
    report: Callback | None,
) -> RawModel:
    """A model from dense or sparse arrays."""
    if rewards is not None and isinstance(costs, float | int):
        raise ValueError(f"the third argument is costs; give the discount as discount={costs}")
    if rewards is not None and costs is not None:
        raise ValueError("give rewards or costs, and not both")
    if rewards is None and costs is None:
        raise mismatch("rewards or costs", "an array", None)
    name, payoffs = ("costs", costs) if rewards is None else ("rewards", rewards)
    if _is_sparse(transitions) or _is_list_of_sparse(transitions):
        return _from_rows(transitions, name, payoffs, dict(options))
    dense = _numbers("transitions", transitions)
    if options.get("state_indices") is not None:
        return _from_rows(dense, name, payoffs, dict(options))
    arrays = [("transitions", dense), (name, _numbers(name, payoffs))]
    return RawModel.from_dense(arrays, table_options(options), report)
