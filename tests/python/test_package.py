"""Objectives, results, trajectories, help and types."""

import ast
import dataclasses
import doctest
import inspect
import subprocess
import sys
import types
import typing

import numpy as np
import pytest
import riskgrad as rg
from common import ROOT, risky

BANDIT = rg.Model.example("bandit")


def test_every_objective_of_the_catalogue_has_a_class():
    classes = {each.kind: each for each in rg.Objective.__subclasses__()}
    for entry in rg._core.catalogue()["objectives"]:
        kind = classes[entry["name"]]
        assert getattr(rg, kind.__name__) is kind
        assert entry["summary"] in kind.__doc__
        assert len(dataclasses.fields(kind)) == len(entry["parameters"])
    assert {"CVaR", "MeanCVaR", "EVaR", "VaR", "WorstCase", "Interval", "Confidence"} < set(
        rg.__all__
    )


def fits(value, hint):
    """Whether a value has a declared type, with all that it holds."""
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, part) for part in parts)
    if origin is typing.Literal:
        return value in parts
    if origin is list:
        return type(value) is list and all(fits(item, *parts) for item in value)
    if dataclasses.is_dataclass(value):
        hints = typing.get_type_hints(type(value))
        return type(value) is hint and all(fits(vars(value)[name], hints[name]) for name in hints)
    return type(value) is (origin or hint)


def test_results_have_the_types_that_they_declare():
    machine, cvar = rg.Model.example("machine"), rg.CVaR(0.5)
    ball, policy = rg.Robust(0.1, "l1", "s", tau=0.1), machine.uniform_policy()
    for result in (
        rg.risk(cvar, [1], [1]),
        machine.solve(cvar),
        rg.Model.example("machine", discount=1).solve(cvar),
        rg.Model.example("machine", horizon=3).solve(rg.CVaR(0.5, of="total")),
        machine.evaluate(ball, policy),
        machine.certify(cvar, policy),
        machine.estimate_gradient(cvar, policy),
        machine.train(ball, "robust-npg").step(),
        machine.train(cvar, "reweighted-actor-critic").step(),
        BANDIT.simulate(risky(0.5), trajectories=True),
        BANDIT.distribution(risky(0.5)),
        BANDIT.find_traps(cvar, starts=3),
        BANDIT.landscape(cvar, axes=[{"state": "choose", "action": "risky"}]),
    ):
        assert fits(result, getattr(rg, type(result).__name__)), result
    assert not fits(dataclasses.replace(result, minima=[0.5]), rg.Landscape)


def test_an_objective_is_its_dict():
    assert dict(rg.VaR(0.1)) == {"kind": "var", "alpha": 0.1, "of": "total"}
    assert dict(rg.Confidence(0.9, worst_cost=5)) == {
        "kind": "confidence",
        "level": 0.9,
        "worstCost": 5,
    }
    assert repr(rg.CVaR(0.25, of="total")) == "CVaR(alpha=0.25, of='total')"
    assert len({rg.CVaR(0.5), rg.CVaR(np.float32(0.5)), rg.EVaR(0.5)}) == 2
    with pytest.raises(ValueError, match="alpha must be"):
        rg.CVaR(2)
    with pytest.raises(ValueError, match="call it"):
        BANDIT.solve(rg.Mean)


def test_anything_that_is_not_data_is_refused():
    loop = []
    loop.append(loop)
    for junk in (
        loop,
        object(),
        print,
        {1},
        1j,
        b"x",
        10**400,
        "\ud800",
        np.array([None]),
        np.eye(2),
    ):
        for call in (
            BANDIT.solve,
            rg.CVaR,
            rg.Model.example,
            rg.Model.from_json,
            rg.Model.from_gymnasium,
            rg.Model.from_csv,
            BANDIT.read_policy,
            BANDIT.distribution,
            BANDIT.train(rg.Mean(), "mirror-descent").step,
            lambda junk: rg.Model.from_arrays(junk, junk, discount=0.9),
        ):
            with pytest.raises(ValueError):
                call(junk)


def test_results_hold_their_own_arrays_and_print_briefly():
    best = BANDIT.solve(rg.CVaR(0.5))
    assert (best.policy.shape, best.values.dtype, best.plan) == ((4, 2), np.float64, None)
    best.policy[0] = 0.5
    assert "    value=0.36,\n" in repr(best)
    large = rg.Model.example("garnet", states=1000)
    for result in (
        large.solve(rg.Mean()),
        large.simulate(large.uniform_policy(), trajectories=True),
    ):
        assert repr(result).count("\n") < 70


@pytest.mark.parametrize(
    "model",
    [
        rg.Model.example("seasonal-inventory"),
        rg.Model.example("four-by-three", discount=0.9),
        rg.Model.example("machine"),
    ],
    ids=repr,
)
def test_trajectories_are_the_episodes_whose_costs_are_given(model):
    policy, options = model.uniform_policy(), {"episodes": 40, "horizon": 15, "seed": 2}
    sampled = model.simulate(policy, trajectories=True, **options)
    assert (sampled.costs == model.simulate(policy, **options).costs).all()
    assert sum(each.truncated for each in sampled.trajectories) == sampled.truncated
    outcomes = model.outcomes
    moves = set(zip(outcomes.state, outcomes.action, outcomes.next_state, strict=True))
    for total, episode in zip(sampled.costs, sampled.trajectories, strict=True):
        paid = np.append(episode.costs, episode.final_cost)
        assert paid @ model.discount ** np.arange(len(paid)) == pytest.approx(total)
        assert model.start[episode.states[0]] > 0
        assert (
            set(zip(episode.states[:-1], episode.actions, episode.states[1:], strict=True)) <= moves
        )


def test_a_plan_reads_back():
    model, total = rg.Model.example("betting"), rg.CVaR(0.2, of="total")
    best = model.solve(total)
    assert model.evaluate(total, model.read_policy(best.plan.to_json())).value == pytest.approx(
        best.value
    )


def test_a_policy_may_be_any_array():
    for policy in (
        risky(0.25).astype(np.float32),
        np.asfortranarray(risky(0.25)),
        risky(0.25).tolist(),
    ):
        assert BANDIT.evaluate(rg.Mean(), policy).value == pytest.approx(0.25 * 0.18 + 0.75 * 0.45)


def test_all_that_is_public_has_help_whose_examples_work():
    for name in rg.__all__:
        owner = getattr(rg, name)
        members = vars(owner).items() if inspect.isclass(owner) else ()
        for each in (owner, *(each for name, each in members if name[0] != "_" and callable(each))):
            assert each.__doc__, each
    assert "mirror-descent" in rg.Model.train.__doc__
    for module in (rg, rg._model, rg._objective):
        found = doctest.testmod(module, extraglobs={"rg": rg})
        assert (found.failed, found.attempted > 0) == (0, True)


TYPED = """
import numpy as np
import riskgrad as rg

model = rg.Model.from_arrays(np.ones((1, 1, 1)), rewards=[1], discount=0.9)
value: float = model.train(rg.CVaR(0.25), algorithm="mirror-descent", step_size=1).step(9).value
model.solve({"kind": "mean"}, tolerance=1e-6, progress=True).policy.sum()
rg.Lab(model, rg.Mean()).policy.sum()
rg.CVaR("half")  # type: ignore[arg-type]
model.train(rg.Mean(), "sgd")  # type: ignore[arg-type]
model.solve(rg.Mean(), tolerence=1)  # type: ignore[call-arg]
"""


def test_the_types_accept_a_right_call_and_refuse_a_wrong_one(tmp_path):
    cache = ["--cache-dir", ROOT / "target" / "mypy-user"]
    subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", *cache, "-c", TYPED], cwd=tmp_path, check=True
    )


def test_the_stub_of_the_extension_lists_its_members():
    stub = ast.parse((ROOT / "python" / "riskgrad" / "_core.pyi").read_text())
    declared = {each.name: each for each in stub.body if hasattr(each, "name")}
    assert declared.keys() == set(rg._core.__all__)
    for name in ("RawModel", "RawPlan", "RawRun"):
        members = {each for each in dir(getattr(rg._core, name)) if each[0] != "_"}
        assert {each.name for each in declared[name].body} - {"__new__"} == members


def test_a_state_has_no_action_before_an_episode_can_be_there():
    system = {"start": {"x": "0"}, "actions": {"u": ["0", "1"]}, "next": {"x": "x + u"}}
    document = {"format": "riskgrad-model", "version": 2, "discount": 1, "horizon": 2}
    model = rg.Model.from_json(document | {"system": system})
    plan = model.solve(rg.Mean()).plan
    assert model.known_from == [0, 1, 2]
    assert [plan.policy(1, time).sum() for time in (0, 1)] == [0, 1]
    assert plan.values(0).tolist() == [0, np.inf, np.inf]
    with pytest.raises(ValueError, match="horizon of at most 2"):
        rg.Model.from_csv(model.to_csv(), discount=1, horizon=3, start="x=0")
