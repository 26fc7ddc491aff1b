import re
import runpy
from pathlib import Path

import pytest
import riskgrad as rg
import riskgrad.torch
import torch
from torch import func
from torch.autograd import gradcheck

MACHINE = rg.Model.example("machine")


def logits_for(model, *batch):
    generator = torch.Generator().manual_seed(1)
    shape = (*batch, *model.available.shape)
    return torch.randn(shape, generator=generator, dtype=torch.float64, requires_grad=True)


@pytest.mark.parametrize(
    ("model", "objective"),
    [
        (MACHINE, rg.Mean()),
        (MACHINE, rg.CVaR(0.3)),
        (MACHINE, rg.EVaR(0.5)),
        (MACHINE, rg.Semideviation(2, 0.5)),
        (MACHINE, rg.Robust(0.1, "l2", "s", tau=0.1)),
        (rg.Model.example("bandit"), rg.CVaR(0.5)),
        (rg.Model.example("inventory"), rg.MeanCVaR(0.3, 0.5)),
        (rg.Model.example("machine", horizon=4), rg.CVaR(0.3)),
        (rg.Model.example("machine", horizon=4), rg.CVaR(0.3, of="total")),
        (rg.Model.example("machine", horizon=4), rg.Entropic(0.1)),
        (rg.Model.example("four-by-three"), rg.Mean()),
    ],
    ids=repr,
)
def test_gradcheck(model, objective):
    def loss(policy):
        return riskgrad.torch.value(model, objective, policy)

    logits = logits_for(model)
    assert gradcheck(lambda logits: loss(logits.softmax(-1)), logits)
    assert gradcheck(loss, logits.softmax(-1).detach().requires_grad_())


def test_a_batch_has_the_value_and_the_gradient_of_each_policy():
    logits = logits_for(MACHINE, 2, 3)
    policies = logits.masked_fill(~torch.tensor(MACHINE.available), -torch.inf).softmax(-1)
    values = riskgrad.torch.value(MACHINE, rg.CVaR(0.3), policies)
    (2 * values.sum()).backward()
    exact = MACHINE.evaluate(rg.CVaR(0.3), policies[1, 2].detach())
    assert values[1, 2].item() == pytest.approx(exact.value)
    assert logits.grad[1, 2].numpy() == pytest.approx(2 * exact.softmax_gradient)


def loss_of(logits):
    return riskgrad.torch.value(MACHINE, {"kind": "evar", "alpha": 0.5}, logits.softmax(-1))


# PyTorch's forward mode warns of its own use of torch.jit.
forward_mode = pytest.mark.filterwarnings("ignore:.*torch.jit.script")


@forward_mode
def test_every_way_to_a_first_derivative_agrees_with_differences():
    batch = logits_for(MACHINE, 3).detach()
    logits, direction = batch[0], batch[1]
    step = 1e-5 * direction
    slope = ((loss_of(logits + step) - loss_of(logits - step)) / 2e-5).item()
    for found in (
        torch.autograd.functional.jvp(loss_of, logits, direction)[1],
        func.jvp(loss_of, (logits,), (direction,))[1],
        *(
            (each(loss_of)(logits) * direction).sum()
            for each in (func.grad, func.jacrev, func.jacfwd)
        ),
        (func.vmap(func.grad(loss_of))(batch)[0] * direction).sum(),
        (func.grad(lambda batch: func.vmap(loss_of)(batch).sum())(batch)[0] * direction).sum(),
    ):
        assert found.item() == pytest.approx(slope, rel=1e-5)
    assert torch.equal(func.vmap(loss_of, in_dims=2)(batch.movedim(0, 2)), loss_of(batch))


@forward_mode
@pytest.mark.parametrize(
    "second",
    [
        lambda logits: torch.autograd.functional.hessian(loss_of, logits),
        lambda logits: torch.autograd.functional.hvp(loss_of, logits, logits),
        *(
            outer(inner(loss_of))
            for outer in (func.jacrev, func.jacfwd)
            for inner in (func.jacrev, func.jacfwd)
        ),
    ],
)
def test_a_second_derivative_is_refused(second):
    with pytest.raises(RuntimeError, match="no second derivative"):
        second(logits_for(MACHINE).detach())


def test_a_tensor_is_a_policy_or_a_start_and_may_leave_out_the_end():
    table = [[[(1, 1, -1, False)], [(1, 0, -3, True)]], [[(1, 1, -1, True)], [(1, 1, -5, True)]]]
    start = torch.tensor([0.5, 0.5], requires_grad=True)
    model = rg.Model.from_gymnasium(table, discount=1, start=start)
    policy = torch.zeros(2, 2, dtype=torch.bfloat16, requires_grad=True).softmax(-1)
    assert model.evaluate(rg.Mean(), policy).value == pytest.approx(3.25)
    assert riskgrad.torch.value(model, rg.Mean(), policy).item() == pytest.approx(3.25)
    assert model.evaluate(rg.Mean(), torch.tensor([0, 0])).value == pytest.approx(1.5)


def test_a_network_in_single_precision_descends_to_the_optimum():
    torch.manual_seed(1)
    states, actions = MACHINE.available.shape
    network = torch.nn.Sequential(
        torch.nn.Linear(states, 16),
        torch.nn.Tanh(),
        torch.nn.Linear(16, actions),
        torch.nn.Softmax(-1),
    )
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(500):
        optimiser.zero_grad()
        loss = riskgrad.torch.value(MACHINE, rg.Mean(), network(torch.eye(states)))
        loss.backward()
        optimiser.step()
    assert loss.dtype == torch.float32
    assert loss.item() == pytest.approx(MACHINE.solve(rg.Mean()).value, rel=1e-3)


def test_what_is_no_policy_is_refused():
    logits = logits_for(MACHINE)
    for policy, words in [
        (logits, "policy, state"),
        (2 * logits.softmax(-1), "sum to"),
        (logits * torch.nan, "NaN"),
        (logits[0], "shaped"),
        (MACHINE.uniform_policy(), "tensor"),
    ]:
        with pytest.raises(ValueError, match=words):
            riskgrad.torch.value(MACHINE, rg.Mean(), policy)


def test_the_manuals_loop_descends(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    (program := tmp_path / "loop.py").write_text(
        re.search(r"```python\n(import riskgrad.torch.*?)```", manual, re.DOTALL)[1]
    )
    policy = runpy.run_path(str(program), {"rg": rg, "model": MACHINE})["logits"].softmax(-1)
    found = riskgrad.torch.value(MACHINE, rg.CVaR(0.25), policy).item()
    assert found < 0.9 * MACHINE.evaluate(rg.CVaR(0.25), MACHINE.uniform_policy()).value
