"""A policy and a start mean the same in every form, and to every method."""

import json

import gymnasium
import numpy as np
import pandas as pd
import polars as pl
import pytest
import riskgrad as rg

MEAN = rg.Mean()
MACHINE = rg.Model.example("machine")
LAKE = rg.Model.from_gymnasium(gymnasium.make("FrozenLake-v1"), discount=0.9)


def random_policy(model):
    weights = np.random.default_rng(1).random(model.available.shape) * model.available
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def forms_of(model, rows):
    states = model.states[: len(rows)]
    frame = pd.DataFrame(rows, index=states, columns=model.actions)
    yield from (rows, rows.tolist(), tuple(map(tuple, rows)), frame.to_dict("index"))
    series = {state: row[::-1] for state, row in frame.iterrows()}
    yield from (series, list(series.values()), [pd.Series(row) for row in rows])
    yield from (pd.DataFrame(rows), frame.iloc[::-1, ::-1], frame.stack().iloc[::-1])
    yield frame.rename_axis("where").iloc[::-1]
    yield frame.reset_index(names="state").iloc[::-1]
    columns = frame.iloc[:, ::-1].to_dict("list")
    yield from (pl.DataFrame(rows), pl.DataFrame(columns))
    yield pl.DataFrame({"state": states, **columns}).reverse()


@pytest.mark.parametrize(("model", "count"), [(MACHINE, None), (LAKE, 16), (LAKE, 17)], ids=repr)
def test_rows_are_the_same_policy_in_every_form(model, count):
    rows = random_policy(model)
    expected = model.evaluate(MEAN, rows).value
    for form in forms_of(model, rows[:count]):
        assert model.evaluate(MEAN, form).value == pytest.approx(expected), form
        np.testing.assert_allclose(model.read_policy(form), rows)


@pytest.mark.parametrize(("model", "count"), [(MACHINE, None), (LAKE, 16), (LAKE, 17)], ids=repr)
def test_actions_are_the_same_policy_in_every_form(model, count):
    best = model.solve(MEAN)
    indices = best.policy.argmax(axis=1)[:count]
    names, states = [model.actions[at] for at in indices], model.states[:count]
    for form in (
        *(indices, indices.tolist(), tuple(indices), pl.Series(indices), pd.Series(indices)),
        *(names, np.array(names), pd.Series(names, states)[::-1], pd.Series(indices, states)[::-1]),
    ):
        assert model.evaluate(MEAN, form).value == pytest.approx(best.value), form


def test_every_method_reads_labels():
    rows = random_policy(LAKE)
    shuffled = pd.DataFrame(rows[:16]).iloc[::-1, ::-1]
    axes = [{"state": "0", "action": "0"}]
    for call in (
        lambda policy: LAKE.simulate(policy, seed=1).costs,
        lambda policy: LAKE.distribution(policy, tolerance=0.01).probabilities,
        lambda policy: LAKE.certify(MEAN, policy).gap,
        lambda policy: LAKE.estimate_gradient(MEAN, policy, seed=1).gradient,
        lambda policy: LAKE.train(MEAN, "mirror-descent", policy=policy).step(0).policy,
        lambda policy: LAKE.landscape(MEAN, axes=axes, policy=policy, resolution=3).values,
        lambda policy: rg.Lab(LAKE, policy=policy).policy,
    ):
        np.testing.assert_allclose(call(shuffled), call(rows))


def test_what_is_said_of_a_terminal_state_is_passed_over():
    found = LAKE.evaluate(MEAN, np.full((17, 4), 0.25))
    assert found.value == LAKE.evaluate(MEAN, LAKE.uniform_policy()).value


def test_a_policy_that_does_not_fit_is_refused():
    from_one = rg.Model.from_csv("s,a,sp,p,cost\nx,1,x,1,5\nx,2,x,1,7", discount=0.5)
    assert from_one.evaluate(MEAN, ["1"]).value == pytest.approx(10)
    assert from_one.evaluate(MEAN, np.array([1])).value == pytest.approx(14)
    rows = MACHINE.uniform_policy()
    for model, policy, words in [
        (from_one, [1], "names or their indices"),
        (MACHINE, MACHINE.solve(MEAN), "give its policy or its plan"),
        (MACHINE, pd.DataFrame(rows).iloc[::-1], "no state"),
        (MACHINE, pd.DataFrame(rows[1:]), "needs labels"),
        (LAKE, np.zeros(15, dtype=int), "shaped"),
    ]:
        with pytest.raises(ValueError, match=words):
            model.evaluate(MEAN, policy)


def test_a_start_is_read_by_its_labels(tmp_path):
    table = "from,action,to,probability,cost\na,go,b,1,1\nb,go,c,1,1\nc,go,a,1,1"
    saved = tmp_path / "model.json"
    saved.write_text(json.dumps(rg.Model.from_csv(table, discount=0.9).to_json()))
    labelled = pd.Series({"b": 0.25, "a": 0.75})
    for start in (
        *(labelled, labelled.to_frame(), labelled.reset_index(), (0.75, 0.25, 0)),
        *(pd.Series([0.75, 0.25, 0]), pl.Series([0.75, 0.25, 0])),
        pl.DataFrame({"state": ["b", "a"], "p": [0.25, 0.75]}),
    ):
        for model in (
            rg.Model.from_csv(table, discount=0.9, start=start),
            rg.Model.load(saved, start=start),
        ):
            assert model.start.tolist() == [0.75, 0.25, 0], start
    for start in (pd.Series({2: 0, 1: 0.25, 0: 0.75}), pd.Series({0: 0.75, 1: 0.25})):
        model = rg.Model.from_arrays(np.eye(3)[None], costs=[0, 0, 0], discount=0.9, start=start)
        assert model.start.tolist() == [0.75, 0.25, 0]
    with pytest.raises(ValueError, match='"a" twice'):
        rg.Model.from_csv(table, discount=0.9, start=pd.Series([0.5, 0.5], ["a", "a"]))
