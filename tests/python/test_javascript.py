"""Python and JavaScript give the same answers, and refuse with the same code, context and words."""

import dataclasses
import json
import math
import pickle
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import riskgrad as rg
from common import FIXTURES, reference, risky

CVAR = {"kind": "cvar", "alpha": 0.5}
TOTAL = {**CVAR, "of": "total"}
BALL = {"kind": "robust", "distance": "l2", "rectangular": "s", "radius": 0.1, "tau": 0.1}
POLICY = risky(0.3).tolist()
AXES = [{"state": "choose", "action": "risky"}]
CSV = "from,action,to,probability,cost\nroad,walk,home,1,3\nroad,bus,home,0.9,1\n"
LOG = "state,action,cost,next_state\nnew,run,1,new\nnew,run,1,old\nold,mend,5,new"


def link(name, *args, **options):
    return [name, list(args), options]


BANDIT, MACHINE = link("example", "bandit"), link("example", "machine")
TIMED = link("example", "machine", horizon=3)

ANSWERED = [
    [link("risk", CVAR, [0.8, 0.2], [0, 1])],
    [BANDIT, link("toJSON")],
    [MACHINE, link("toCSV")],
    [BANDIT, link("evaluate", BALL, POLICY)],
    [BANDIT, link("evaluate", TOTAL, POLICY)],
    [BANDIT, link("certify", CVAR, POLICY, kink="upper")],
    [BANDIT, link("landscape", CVAR, axes=AXES, resolution=11)],
    [BANDIT, link("findTraps", CVAR, starts=5, seed=1)],
    [BANDIT, link("estimateGradient", CVAR, POLICY, seed=1)],
    [BANDIT, link("distribution", POLICY)],
    [BANDIT, link("simulate", POLICY, episodes=50, seed=3)],
    [BANDIT, link("readPolicy", {"choose": "safe"})],
    [TIMED, link("solve", CVAR)],
    [TIMED, link("solve", TOTAL)],
    [TIMED, link("solve", CVAR), link("plan"), link("values", 2)],
    [TIMED, link("solve", TOTAL), link("plan"), link("policy", 1, 2, 0.5)],
    [link("example", "machine", discount=1), link("solve", CVAR)],
    [link("example", "gambler", parameters={"goal": 8}), link("toJSON")],
    [link("fromCSV", CSV + "road,bus,home,0.1,11", discount=0.9), link("notes")],
    [link("fromCSV", CSV[:32] + "caf\u00e9,a,cafe\u0301,1,1", discount=0.9), link("states")],
    [link("fromLog", LOG, discount=0.9), link("solve", {"kind": "confidence", "level": 0.9})],
    [link("fromGymnasium", [[[[1, 0, 5, True]]]], discount=0.9), link("toJSON")],
    [MACHINE, link("train", BALL, algorithm="robust-npg", stepSize=0.1, seed=1), link("step", 3)],
    *(
        [MACHINE, link("train", run["objective"], **run["options"]), link("step", 5)]
        for run in json.loads((FIXTURES / "seeded-runs.json").read_text())
    ),
]

REFUSED = [
    [link("risk", CVAR, [0.8, 0.3], [0, 1])],
    [link("risk", CVAR, [1], [math.nan])],
    [link("risk", BALL, [1], [1])],
    [link("example", "nowhere")],
    [link("example", "garnet", states=0)],
    [link("example", "bandit", horizon=1.5)],
    [link("example", "bandit", discount=2.0)],
    [link("fromJSON", "{")],
    [link("fromJSON", {"format": "riskgrad-model", "version": 9})],
    [link("fromCSV", CSV, discount=0.9)],
    [link("fromCSV", CSV)],
    [link("fromCSV", "", discount=0.9)],
    [link("fromLog", "a,b\n1,2", discount=0.9)],
    [link("fromGymnasium", [[[[1, 7, 5, False]]]], discount=0.9)],
    *(
        [BANDIT, link("solve", objective)]
        for objective in (
            None,
            "cvar",
            3,
            {},
            {"kind": "cvar"},
            {"kind": "interval"},
            {**CVAR, "beta": 1},
        )
    ),
    *(
        [BANDIT, link("solve", {**CVAR, "alpha": alpha})]
        for alpha in (0.0, 2.0, math.nan, "0.5", True)
    ),
    [BANDIT, link("solve", CVAR, tolerance=-math.inf)],
    [BANDIT, link("solve", CVAR, tolerence=1)],
    *(
        [BANDIT, link("evaluate", CVAR, policy)]
        for policy in (
            None,
            [],
            POLICY[:3],
            [[0.5, 0.6], *POLICY[1:]],
            [[-1, 2], *POLICY[1:]],
            [[1], *POLICY[1:]],
            [[math.nan, 1], *POLICY[1:]],
            [["a", 1], *POLICY[1:]],
        )
    ),
    [BANDIT, link("readPolicy", ["risky", "safe"])],
    [BANDIT, link("simulate", POLICY, episodes=0)],
    [BANDIT, link("simulate", POLICY, seed=-1)],
    [BANDIT, link("simulate", POLICY, kernel=[1])],
    [BANDIT, link("landscape", CVAR, axes=[{"state": "x", "action": "y"}])],
    [BANDIT, link("readPolicy", {"choose": "bold"})],
    [BANDIT, link("train", CVAR, algorithm="sgd")],
    [BANDIT, link("train", CVAR, seed=1)],
    [BANDIT, link("train", CVAR, algorithm="robust-npg")],
    [BANDIT, link("train", CVAR, algorithm="mirror-descent", stepSize=-1)],
    [BANDIT, link("train", CVAR, algorithm="mirror-descent"), link("step", -1)],
    [TIMED, link("solve", CVAR), link("plan"), link("policy", 0, 3)],
    [TIMED, link("solve", CVAR), link("plan"), link("policy", -1, 0)],
    [TIMED, link("solve", CVAR), link("plan"), link("policy", 0, 0, math.nan)],
    [TIMED, link("solve", TOTAL), link("plan"), link("values", 0)],
    *(
        [link("fromArrays", discount=0.9, **arrays)]
        for arrays in (
            {"transitions": [[[0.5, 0.4], [0, 1]]], "rewards": [[1], [2]]},
            {"transitions": [[[1, 0], [0, 1]]] * 2, "rewards": [1, 2]},
            {"transitions": [[[1, 0], [0, 1]]], "rewards": [1, 2, 3]},
            {"transitions": [[[1, 0], [0, 1]]], "costs": [1, 2], "axes": "sas"},
            {"transitions": [[[1]]], "rewards": [1], "costs": [1]},
            {"transitions": [[[1]]]},
            {"transitions": 3, "costs": [1]},
        )
    ),
]


def snake_case(name):
    return re.sub("[A-Z]+", r"_\g<0>", name).lower()


def in_python(chain):
    subject = rg if chain[0][0] == "risk" else rg.Model
    for name, args, options in chain:
        subject = getattr(subject, snake_case(name))
        if callable(subject):
            subject = subject(*args, **{snake_case(name): each for name, each in options.items()})
    return subject


def in_javascript(chains):
    text = re.sub(r"-?Infinity|NaN", r'{"nonFinite": "\g<0>"}', json.dumps(chains))
    script = Path(__file__).with_name("javascript.js")
    printed = subprocess.run(
        ["node", script], input=text.encode(), stdout=subprocess.PIPE, check=True
    )
    return json.loads(
        printed.stdout,
        object_hook=lambda each: float(each["nonFinite"]) if "nonFinite" in each else each,
    )


def assert_alike(ours, theirs, place):
    """The platforms' exp and ln may differ in their last bit."""
    if isinstance(ours, rg.Plan):
        ours = ours.to_json()
    if dataclasses.is_dataclass(ours):
        theirs = {snake_case(name): each for name, each in theirs.items()}
        ours = {
            name: each
            for name, each in vars(ours).items()
            if name in theirs or not (each is None or isinstance(each, list) and not each)
        }
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys(), place
        for name in theirs:
            assert_alike(ours[name], theirs[name], f"{place}.{name}")
    elif isinstance(theirs, list):
        for at, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_alike(*pair, f"{place}[{at}]")
    elif isinstance(theirs, float | int):
        assert ours == pytest.approx(theirs, rel=1e-7, abs=1e-7), place
    else:
        assert ours == theirs, place


def assert_same_answers(chains):
    for chain, theirs in zip(chains, in_javascript(chains), strict=True):
        place = str(chain[-2:])[-200:]
        if "message" in theirs:
            with pytest.raises(ValueError) as refusal:
                in_python(chain)
            ours = pickle.loads(pickle.dumps(refusal.value))
            assert {**vars(ours), "message": str(ours)} == theirs, place
        else:
            assert_alike(in_python(chain), theirs["result"], place)


def test_every_method_gives_what_javascript_gives():
    assert [each["message"] for each in in_javascript(ANSWERED) if "message" in each] == []
    assert_same_answers(ANSWERED)


def test_bad_input_is_refused_in_the_same_words():
    assert all("message" in each for each in in_javascript(REFUSED))
    assert_same_answers(REFUSED)


@pytest.mark.parametrize("name", ["risk", "robust", "episodes", "intervals", "total", "edge-cases"])
def test_the_reference_cases_agree(name):
    chains = []
    for entry in reference(name):
        model = link("fromJSON", entry["model"])
        for case in entry.get("cases", [entry]):
            chains.append([model, link("solve", case["objective"]), link("value")])
            if entry.get("policy"):
                evaluate = link("evaluate", case["objective"], entry["policy"])
                chains += [[model, evaluate, link(field)] for field in ("value", "values")]
    assert_same_answers(chains)


@pytest.mark.parametrize("name", ["risk", "robust", "episodes", "intervals"])
def test_the_optimum_is_that_of_the_independent_solver(name):
    for entry in reference(name):
        model = rg.Model.from_json(entry["model"])
        for case in entry["cases"]:
            expected = np.array(case["optimalValues"], dtype=float)
            np.testing.assert_allclose(model.solve(case["objective"]).values, expected, atol=1e-6)


def test_everything_that_javascript_exports_is_here():
    surface = json.loads((FIXTURES / "surface.json").read_text())
    owners = {"Model": rg.Model, "model": rg.Model, "run": rg.Run, "plan": rg.Plan, "module": rg}
    lacking = {
        name
        for group, owner in owners.items()
        for name in surface[group]
        if not hasattr(owner, name) and not hasattr(owner, snake_case(name))
    }
    # Python loads the core on import, frees a model with its last reference, and its readers take workbooks.
    assert lacking == {"init", "dispose", "readWorkbook"}
