"""The widget's side in the kernel. `jupyter.spec.js` tests it with a browser."""

import json

import numpy as np
import pytest
import riskgrad as rg
from common import risky

BANDIT = rg.Model.example("bandit")


def run_of(lab):
    return json.loads(lab.experiment)["runs"][0]


def test_setting_a_trait_changes_the_experiment():
    lab, heard = rg.Lab(BANDIT, {"kind": "cvar", "alpha": 0.5}), []
    lab.observe(lambda change: heard.append(change.name), ["model", "objective", "policy"])
    assert (lab.model, lab.objective) == (BANDIT, rg.CVaR(0.5))
    assert (lab.policy == risky(0.5)).all()
    lab.policy = risky(1)
    assert (run_of(lab)["policy"][0], lab.value) == ([1, 0], pytest.approx(0.36))
    lab.objective = rg.Robust(0.1, "l1", "s", tau=0.1)
    assert run_of(lab)["objective"]["kind"] == "robust"
    lab.model = rg.Model.example("bandit", discount=0.5)
    assert (lab.policy == risky(1)).all()
    lab.model = machine = rg.Model.example("machine")
    assert lab.model is machine
    assert (lab.policy == machine.uniform_policy()).all()
    assert heard == ["policy", "objective", "model", "model", "policy"]


def test_bad_input_is_refused_and_changes_nothing():
    lab = rg.Lab(BANDIT)
    before = lab.experiment
    large = rg.Model.example("garnet", states=20_000)
    for name, value in [
        ("policy", risky(2)),
        ("objective", {"kind": "x"}),
        ("model", 3),
        ("model", large),
    ]:
        with pytest.raises(ValueError):
            setattr(lab, name, value)
    assert lab.experiment == before
    with pytest.raises(ValueError, match="stepSize"):
        rg.Lab(BANDIT, step_size=-1)
    with pytest.raises(ValueError, match="read-only"):
        lab.policy[0] = 0


def test_an_unfinished_edit_leaves_the_last_valid_model():
    lab = rg.Lab(BANDIT, policy=risky(0.2))
    experiment = json.loads(lab.experiment)
    experiment["model"]["transitions"][0]["probability"] = 7
    lab.set_state({"_shown": {"experiment": json.dumps(experiment), "policy": risky(0.9).tolist()}})
    assert lab.model is BANDIT
    assert np.array_equal(lab.policy, risky(0.2))
    lab.policy = risky(0.4)
    assert lab.value == BANDIT.evaluate(rg.Mean(), risky(0.4)).value


def test_formulas_and_rewards_are_shown_as_such():
    experiment = json.loads(rg.Lab(rg.Model.example("gambler"), panels="model, policy").experiment)
    assert "system" in experiment["model"]
    assert experiment["view"] == {"panels": ["model", "policy"], "lock": [], "rewards": True}


def test_a_ball_without_entropy_starts_with_an_algorithm_that_can_run():
    model, ball = rg.Model.example("two-roads"), rg.Robust(0.1, "l1", "sa")
    [run] = json.loads(rg.Lab(model, ball).experiment)["runs"]
    assert model.train(ball, run["algorithm"]).step(1).iteration == 1
    with pytest.raises(ValueError, match="lock must be any of model"):
        rg.Lab(model, lock=["foo"])
