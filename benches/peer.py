"""Times QuantEcon's modified policy iteration for solve.js, on a CSV file and a discount."""

import json
import statistics
import sys
import time

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix


def read(path: str, discount: float) -> DiscreteDP:
    state, action, to, probability, cost = np.loadtxt(path, delimiter=",", skiprows=1).T
    states, actions = int(state.max()) + 1, int(action.max()) + 1
    pair = (state * actions + action).astype(int)
    kernel = csr_matrix((probability, (pair, to.astype(int))), shape=(states * actions, states))
    reward = -np.bincount(pair, probability * cost)
    return DiscreteDP(reward, kernel, discount, *np.divmod(np.arange(states * actions), actions))


def main() -> None:
    problem = read(sys.argv[1], float(sys.argv[2]))
    times: list[float] = []
    for _ in range(8):
        began = time.perf_counter()
        result = problem.solve("modified_policy_iteration", epsilon=1e-6, max_iter=1_000_000)
        times.append(1e3 * (time.perf_counter() - began))
    # The first solve compiles.
    print(json.dumps({"time": statistics.median(times[1:]), "values": (-result.v).tolist()}))


main()
