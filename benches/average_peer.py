"""Times the average cost of a CSV file's model to 1e-6, in SciPy and in MDPSolver.

It prints the milliseconds that each takes, and SciPy's gain. A method that is stopped for taking too
long is given the time that it had.
"""

import json
import multiprocessing
import sys
import time

import mdpsolver
import numpy as np
from scipy.sparse import csr_matrix

SECONDS = 10.0
TOLERANCE = 1e-6

state, action, to, probability, cost = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1).T
states, actions = int(state.max()) + 1, int(action.max()) + 1
pairs, row = np.unique((state * actions + action).astype(int), return_inverse=True)
kernel = csr_matrix((probability, (row, to.astype(int))), shape=(len(pairs), states))
costs = np.bincount(row, probability * cost)
firsts = np.searchsorted(pairs // actions, np.arange(states))


def relative_value_iteration() -> tuple[float, float | None]:
    began, bias = time.perf_counter(), np.zeros(states)
    while time.perf_counter() - began < SECONDS:
        backed_up = np.minimum.reduceat(costs + kernel @ bias, firsts)
        change = backed_up - bias
        low, high = change.min(), change.max()
        if high - low <= 2 * TOLERANCE:
            return time.perf_counter() - began, (low + high) / 2
        bias = backed_up - backed_up[0]
    return SECONDS, None


def by_state(by_pair: list) -> list:
    return [by_pair[first:end] for first, end in zip(firsts, [*firsts[1:], None], strict=True)]


def by_row(entries: np.ndarray) -> list:
    return by_state([part.tolist() for part in np.split(entries, kernel.indptr[1:-1])])


def time_mdpsolver(algorithm: str) -> float:
    model = mdpsolver.model()
    model.mdp(
        rewards=by_state((-costs).tolist()),
        tranMatProbs=by_row(kernel.data),
        tranMatColumns=by_row(kernel.indices),
    )
    began = time.perf_counter()
    model.solve(algorithm, 2 * TOLERANCE, criterion="average", parallel=False)
    return time.perf_counter() - began


def within_limit(algorithm: str) -> float:
    with multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(time_mdpsolver, [algorithm]).get(SECONDS)
        except multiprocessing.TimeoutError:
            return SECONDS


if __name__ == "__main__":
    seconds, gain = relative_value_iteration()
    if seconds < 1:
        seconds = min(relative_value_iteration()[0] for _ in range(3))
    quickest = min(map(within_limit, ["mpi", "vi"]))
    found = {"scipy": 1e3 * seconds, "mdpsolver": 1e3 * quickest}
    print(json.dumps(found if gain is None else {**found, "gain": gain}))
