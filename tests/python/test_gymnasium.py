import gymnasium
import numpy as np
import pytest
import riskgrad as rg
from common import value_iteration
from gymnasium.utils.env_checker import check_env


@pytest.mark.parametrize(
    ("name", "is_grid"), [("FrozenLake-v1", True), ("CliffWalking-v1", True), ("Taxi-v4", False)]
)
def test_an_environment_keeps_its_optimum_start_and_layout(name, is_grid):
    env = gymnasium.make(name)
    table, start = env.unwrapped.P, env.unwrapped.initial_state_distrib
    P, R = np.zeros((len(table), len(table[0]), len(table))), np.zeros((len(table), len(table[0])))
    for state, action in np.ndindex(R.shape):
        for probability, to, reward, terminated in table[state][action]:
            R[state, action] += probability * reward
            P[state, action, to] += 0 if terminated else probability
    model = rg.Model.from_gymnasium(env, discount=0.9)
    assert -model.solve(rg.Mean()).value == pytest.approx(
        start @ value_iteration(P, R, 0.9), abs=1e-7
    )
    assert model.start[:-1] == pytest.approx(start)
    assert ("layout" in model.to_json()) == is_grid


def test_what_the_table_does_not_say_is_noted():
    env = gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), abs)
    notes = " ".join(rg.Model.from_gymnasium(env, discount=0.9).notes)
    assert "horizon=100" in notes
    assert "TransformReward" in notes
    assert rg.Model.from_gymnasium(env.env, discount=1, horizon=100).notes == []
    with pytest.raises(ValueError, match="gymnasium.make"):
        rg.Model.from_gymnasium("FrozenLake-v1", discount=0.9)
    with pytest.raises(ValueError, match="CartPoleEnv has no table"):
        rg.Model.from_gymnasium(gymnasium.make("CartPole-v1"), discount=0.9)


@pytest.mark.parametrize(
    "name", ["bandit", "machine", "inventory", "frozen-lake", "seasonal-inventory"]
)
def test_a_model_passes_the_checker(name):
    check_env(rg.Model.example(name).to_gymnasium())


ENDED = {
    "format": "riskgrad-model",
    "version": 1,
    "discount": 0.5,
    "states": ["on", "off"],
    "actions": ["go"],
    "start": [0.5, 0.5],
    "stateCosts": {"on": 1, "off": 4},
    "transitions": [{"from": "on", "action": "go", "to": "off", "probability": 1, "cost": 2}],
}


@pytest.mark.parametrize(
    "model",
    [
        rg.Model.from_json(ENDED),
        rg.Model.example("four-by-three", discount=0.9),
        rg.Model.example("seasonal-inventory", horizon=2, discount=0.8),
    ],
    ids=repr,
)
def test_returns_in_the_environment_have_the_exact_mean(model):
    best, env, returns = model.solve(rg.Mean()), model.to_gymnasium(), []
    env.reset(seed=1)
    for _ in range(2000):
        (state, info), total, ended = env.reset(), 0.0, False
        while not ended:
            time = info["time"]
            row = best.plan.policy(state, time) if best.plan else best.policy[state]
            state, reward, ended, _, info = env.step(row.argmax())
            total += model.discount**time * reward
        returns.append(total)
    assert abs(np.mean(returns) + best.value) < 4 * np.std(returns) / np.sqrt(len(returns))


def test_the_environment_reads_back_with_the_same_optimum():
    model = rg.Model.example("inventory")
    assert not model.available.all()
    again = rg.Model.from_gymnasium(model.to_gymnasium(), discount=model.discount)
    assert again.solve(rg.CVaR(0.3)).value == pytest.approx(model.solve(rg.CVaR(0.3)).value)


def test_episodes_can_be_truncated_and_actions_are_checked():
    env = rg.Model.example("machine").to_gymnasium(max_episode_steps=2)
    env.reset(seed=1)
    assert [env.step(0)[3] for _ in range(2)] == [False, True]
    with pytest.raises(ValueError, match="action must be"):
        env.step(-1)


def test_a_policy_from_the_environment_needs_no_row_for_the_end():
    lake = rg.Model.from_gymnasium(gymnasium.make("FrozenLake-v1"), discount=0.9)
    best = lake.solve(rg.Mean())
    own = best.policy[:16]
    assert lake.evaluate(rg.Mean(), own).value == pytest.approx(best.value)
    assert np.array_equal(lake.read_policy(own.argmax(axis=1)), best.policy)
    for given, hint in [(own.argmax(axis=1), "read_policy"), (best, "give its policy or its plan")]:
        with pytest.raises(ValueError, match=hint):
            lake.evaluate(rg.Mean(), given)


def test_a_horizon_past_the_time_limit_keeps_its_note():
    env = gymnasium.make("FrozenLake-v1")
    assert rg.Model.from_gymnasium(env, discount=1, horizon=100).notes == []
    assert "100 steps" in rg.Model.from_gymnasium(env, discount=1, horizon=500).notes[0]
