"""What must work with the wheel and its own dependencies alone."""

import importlib.util
import sys

import riskgrad as rg

assert rg.__file__.startswith(sys.prefix), rg.__file__
for optional in ("gymnasium", "pandas", "polars", "scipy", "torch"):
    assert importlib.util.find_spec(optional) is None, optional
assert "IPython" not in sys.modules

model = rg.Model.from_arrays([[[1.0]]], costs=[3.0], discount=0.5)
assert abs(model.solve(rg.CVaR(0.25), progress=False).value - 6) < 1e-8
assert "riskgrad-lab" in rg.Lab(model)._esm
