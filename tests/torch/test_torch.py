import re
import runpy
from pathlib import Path

import pytest
import riskgrad as rg
import riskgrad.torch
import torch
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
