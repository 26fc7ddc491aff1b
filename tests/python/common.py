import json
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text("utf-8"))


def risky(share):
    """A policy for the bandit."""
    return np.array([[share, 1 - share], [0, 0], [0, 0], [0, 0]])


def value_iteration(P, R, discount):
    """The greatest expected rewards for P[s][a][s′] and R[s][a], found without riskgrad."""
    values = np.zeros(len(R))
    for _ in range(5000):
        values = (R + discount * P @ values).max(axis=1)
    return values
