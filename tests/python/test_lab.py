"""The widget's side in the kernel. `jupyter.spec.js` tests it with a browser."""

import gzip
import json

import numpy as np
import pytest
import riskgrad as rg
from common import risky

BANDIT = rg.Model.example("bandit")


def run_of(lab):
    return json.loads(lab.experiment)["runs"][0]


def part(key, document):
    return {"key": key, "packed": memoryview(gzip.compress(json.dumps(document).encode()))}


def edit(lab, key, policy, model=None):
    """Sends what the browser does when its reader moves the policy, or edits the model."""
    experiment = {
        name: each for name, each in json.loads(lab.experiment).items() if name != "model"
    }
    rest = {"_shown_rest": part(key, {"experiment": experiment, "policy": policy.tolist()})}
    lab.set_state(rest | ({"_shown_model": part(key, model)} if model else {}))


def sizes_sent_by(lab):
    sizes = []
    lab._send = lambda message, buffers=(): sizes.append(
        len(json.dumps(message)) + sum(map(len, buffers))
    )
    return sizes


def test_a_large_model_is_sent_once_and_fits_in_a_message():
    model = rg.Model.example("garnet", states=2000, actions=4, branching=12)
    lab = rg.Lab(model)
    sizes = sizes_sent_by(lab)
    lab.send_state()
    lab.policy = best = model.solve(rg.Mean()).policy
    lab.objective = rg.CVaR(0.5)
    assert len(model.outcomes.cost) == 96_000
    assert sizes[0] < 8 << 20
    assert len(sizes) == 3 and max(sizes[1:]) < 50_000
    assert json.loads(lab.experiment)["model"]["transitions"] == model.to_json()["transitions"]
    assert (lab.policy == best).all()


def test_a_drag_on_a_model_that_python_has_replaced_is_dropped():
    lab = rg.Lab(BANDIT)
    key = lab._shown_model["key"]
    edit(lab, key, risky(0.9))
    assert (lab.policy == risky(0.9)).all()
    lab.model = machine = rg.Model.example("machine")
    sizes = sizes_sent_by(lab)
    edit(lab, key, risky(0.8))
    assert (lab.policy == machine.uniform_policy()).all()
    assert len(sizes) == 1


def test_what_the_browser_could_not_send_is_not_read_as_the_old_value():
    lab = rg.Lab(BANDIT)
    key = lab._shown_model["key"]
    lab.set_state({"_shown_rest": {"key": key, "packed": None}})
    for name in ("policy", "value", "iteration", "experiment"):
        with pytest.raises(ValueError, match="too large to send"):
            getattr(lab, name)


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
    document = BANDIT.to_json()
    document["transitions"][0]["probability"] = 7
    edit(lab, "edited", risky(0.9), document)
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
