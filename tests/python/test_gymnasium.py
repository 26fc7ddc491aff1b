import gymnasium
import numpy as np
import pytest
import riskgrad as rg
from common import value_iteration
from gymnasium.spaces import Discrete
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import (
    NormalizeReward,
    RecordEpisodeStatistics,
    StickyAction,
    TimeLimit,
    TransformAction,
    TransformReward,
)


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


class Corridor(gymnasium.Env):
    """Three cells. Action 1 moves on at a cost of 1, action 0 stays at a cost of 2, and the last ends."""

    shape = 3

    def __init__(self, first=lambda random: 1):
        self.observation_space, self.action_space = Discrete(3), Discrete(2)
        self.first = first
        self.P = {
            at: {0: [(1.0, at, -2, False)], 1: [(1.0, min(at + 1, 2), -1, at == 2)]}
            for at in range(3)
        }

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.first(self.np_random), {}


def optimum(env, **options):
    return rg.Model.from_gymnasium(env, discount=1, **options).solve(rg.Mean())


def test_a_start_that_is_not_listed_is_found_or_asked_for():
    assert optimum(Corridor()).value == pytest.approx(2)
    rarely_elsewhere = Corridor(lambda random: int(random.random() < 1e-6))
    with pytest.raises(ValueError, match="give start"):
        optimum(rarely_elsewhere)
    assert optimum(rarely_elsewhere, start=0).value == pytest.approx(3)

    class Elsewhere(gymnasium.Wrapper):
        def reset(self, **options):
            return 14, self.env.reset(**options)[1]

    lake = Elsewhere(gymnasium.make("FrozenLake-v1"))
    with pytest.raises(ValueError, match="Elsewhere has no initial_state_distrib"):
        optimum(lake)


def test_the_shortest_time_limit_is_noted():
    lake = gymnasium.make("FrozenLake-v1")
    for env, limit in [(TimeLimit(Corridor(), 7), 7), (TimeLimit(lake, 500), 100), (lake, 100)]:
        assert f"horizon={limit}." in rg.Model.from_gymnasium(env, discount=0.9).notes[-1]


def test_wrappers_change_the_table_or_are_refused():
    class Toll(gymnasium.Wrapper):
        def step(self, action):
            state, reward, *rest = self.env.step(action)
            return state, reward - 4, *rest

    assert optimum(TransformReward(Corridor(), lambda r: 10 * r)).value == pytest.approx(20)
    swapped = optimum(TransformAction(Corridor(), lambda action: 1 - action, None))
    assert swapped.policy[:3].argmax(axis=1).tolist() == [0, 0, 0]
    for env in (Toll(Corridor()), StickyAction(Corridor(), 0.1), NormalizeReward(Corridor())):
        with pytest.raises(ValueError, match=f"wrapper {type(env).__name__} may change"):
            optimum(env)
    tolled = Toll(Corridor())
    tolled.P = {at: {1: [(1.0, min(at + 1, 2), -5, at == 2)]} for at in range(3)}
    assert optimum(RecordEpisodeStatistics(tolled)).value == pytest.approx(10)
    with pytest.raises(ValueError, match="fickle"):
        optimum(gymnasium.make("Taxi-v4", fickle_passenger=True))


def test_what_has_no_table_is_refused():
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


@pytest.mark.parametrize("discount", [1, 0.8])
def test_the_environment_reads_back_with_its_horizon_and_final_costs(discount):
    document = rg.Model.example("machine", horizon=3, discount=discount).to_json()
    final = {state: 10 * at for at, state in enumerate(document["states"])}
    model = rg.Model.from_json(document | {"finalCosts": final})
    env = gymnasium.make(model.to_gymnasium().spec, render_mode=None)
    for options in ({}, {"discount": discount}):
        again = rg.Model.from_gymnasium(env, **options)
        assert again.horizon == 3
        assert again.solve(rg.CVaR(0.3)).value == pytest.approx(model.solve(rg.CVaR(0.3)).value)


def test_episodes_can_be_truncated_and_actions_are_checked():
    env = rg.Model.example("machine").to_gymnasium(max_episode_steps=2)
    env.reset(seed=1)
    assert [env.step(0)[3] for _ in range(2)] == [False, True]
    with pytest.raises(ValueError, match="action must be"):
        env.step(-1)


def test_a_horizon_past_the_time_limit_keeps_its_note():
    env = gymnasium.make("FrozenLake-v1")
    assert rg.Model.from_gymnasium(env, discount=1, horizon=100).notes == []
    assert "100 steps" in rg.Model.from_gymnasium(env, discount=1, horizon=500).notes[0]
