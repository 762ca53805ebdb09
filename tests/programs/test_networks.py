"""Each architecture against PyTorch, in double precision, with the same weights."""

import pytest
import safetensors.torch
import torch
import torch.nn.functional as F
from torch import nn

from helpers import DEMO, run
from peers import torch_paper

SHAPE = {"blocks": 2, "width": 40, "heads": 2, "head_size": 32, "attention_size": 12}


def probe(folder, dataset, **changes):
    """The weights, their gradients, and the probe's other results; signals are [windows, time, features]."""
    run("probe-learn", DEMO, dataset, folder / "out", *(f"{key}={value}" for key, value in changes.items()))
    found = {"": {}, "gradient": {}, "probe": {}}
    for key, tensor in safetensors.torch.load_file(folder / "out").items():
        kind, _, name = key.rpartition(":")
        found[kind][name] = tensor.double()
    for name in ("eeg", "activity", "estimate"):
        found["probe"][name] = found["probe"][name].mT
    return found.values()


def error(actual, expected):
    return ((actual - expected).norm() / expected.norm()).item()


def assert_same_gradients(gradients, parameters, tolerance):
    assert gradients.keys() == parameters.keys()
    for name, parameter in parameters.items():
        assert error(gradients[name], parameter.grad) < tolerance, name


def rms(values):
    return values.square().mean((1, 2), keepdim=True).sqrt()


class Nothing(nn.Module):
    def forward(self, x):
        return 0 * x


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"model.head_size": 8},
        {"model.denoiser": False},
        {"model.null_space_estimator": False},
        {"model.denoising_loss": False},
        {"model.null_space_loss": False},
        {"train.precision": "bfloat16"},
        {"model.rate": 250},  # the activity is then resampled where the batch is
    ],
    ids=str,
)
def test_the_papers_model_has_the_outputs_and_gradients_of_pytorchs(tmp_path, dataset, changes):
    settings = {f"model.{key}": value for key, value in SHAPE.items()} | changes
    weights, gradients, given = probe(tmp_path, dataset, **settings)
    shape = {key: settings[f"model.{key}"] for key in SHAPE}
    model = torch_paper.PaperModel(64, 994, torch_paper.Shape(**shape, recurrence=torch_paper.stepwise_kda)).double()
    if "model.denoiser" in changes:
        model.denoiser = nn.Identity()
    if "model.null_space_estimator" in changes:
        model.null_space_estimator = Nothing()
    model.load_state_dict({name: weights[name] for name in gradients})

    gain_scale = rms(given["gain"]) * 994**0.5
    gain, eeg_scale = given["gain"] / gain_scale, rms(given["eeg"])
    physics = (gain, torch.linalg.pinv(gain, rtol=1e-4))
    losses = model.losses(given["eeg"] / eeg_scale, given["activity"] * gain_scale / eeg_scale, *physics)
    kept = [not any(word in key for key in changes) for word in ("source", "denois", "null_space")]
    losses = losses * torch.tensor(kept)
    losses.sum().backward()
    estimate = model(given["eeg"] / eeg_scale, *physics)[0] * eeg_scale / gain_scale

    # A bfloat16 has eight bits, and the errors of some ten layers add up. Inference never uses it.
    tolerance = 0.1 if "train.precision" in changes else 2e-4
    assert given["losses"].tolist() == pytest.approx(losses.tolist(), rel=tolerance / 4)
    assert_same_gradients(gradients, dict(model.named_parameters()), tolerance)
    assert error(given["estimate"], estimate[0]) < 1e-4


def test_the_rivals_chunks_equal_the_recurrence():
    torch.manual_seed(1)
    q, k, v, g = torch.randn(4, 2, 37, 3, 8, dtype=torch.double)
    inputs = (q, F.normalize(k, dim=-1), v, -5 * g.sigmoid(), torch.rand(2, 37, 3, dtype=torch.double))
    assert error(torch_paper.chunked_kda(*inputs), torch_paper.stepwise_kda(*inputs)) < 1e-12


def test_deepsif_has_the_outputs_and_gradients_of_pytorchs(tmp_path, dataset):
    weights, gradients, given = probe(tmp_path, dataset, **{"model.architecture": "deepsif", "signal.window": 0.1})
    assert sum(gradient.numel() for gradient in gradients.values()) == pytest.approx(22.4e6, rel=0.01)
    spatial = {name: weights[name].requires_grad_() for name in gradients if name.startswith("spatial")}
    lstm = nn.LSTM(500, 994, 3, batch_first=True).double()
    lstm.load_state_dict({name: weights[name] for name in gradients.keys() - spatial.keys()})

    def linear(index, x):
        return F.linear(x, spatial[f"spatial{index}_weights"], spatial[f"spatial{index}_bias"])

    def scaled(x):
        return x / x.abs().amax((1, 2), keepdim=True)

    x = scaled(given["eeg"])
    x = F.elu(x + linear(1, F.elu(linear(0, x))))
    estimate = lstm(F.elu(linear(5, F.elu(linear(4, x) + linear(3, F.elu(linear(2, x)))))))[0]
    loss = F.mse_loss(estimate, scaled(given["activity"] * given["sources"][:, None]), reduction="sum") / 2
    loss.backward()
    assert given["losses"].item() == pytest.approx(loss.item(), rel=1e-5)
    assert_same_gradients(gradients, spatial | dict(lstm.named_parameters()), 1e-4)
    assert error(given["estimate"], estimate[0]) < 1e-4


def test_convdip_has_the_outputs_and_gradients_of_pytorchs(tmp_path, dataset):
    weights, gradients, given = probe(tmp_path, dataset, **{"model.architecture": "convdip"})
    parameters = {name: weights[name].requires_grad_() for name in gradients}
    eeg, dropout = given["eeg"], given["last"]
    assert (dropout == 0).double().mean().item() == pytest.approx(0.2, abs=0.02)
    # Interpolation keeps a constant, on the disc that the cap covers.
    assert weights["image"].sum(1).view(9, 9)[[0, 4, 4], [0, 0, 4]].tolist() == pytest.approx([0, 1, 1], abs=1e-3)

    def forward(factors):
        x = (eeg / eeg.std(-1, correction=0, keepdim=True) @ weights["image"].T).reshape(-1, 1, 9, 9)
        layers = {
            "convolution0": F.conv2d,
            "convolution1": F.conv2d,
            "hidden": lambda y, *p: F.linear(y.flatten(1), *p),
        }
        for (name, layer), factor in zip(layers.items(), factors.split([3136, 1600, 200], -1), strict=True):
            x = layer(x, parameters[f"{name}_weights"], parameters[f"{name}_bias"]).tanh()
            x = x * factor.expand(-1, eeg.shape[1], -1).reshape(x.shape)
        return F.linear(x, parameters["output_weights"], parameters["output_bias"]).unflatten(0, (2, -1))

    loss = 1 - F.cosine_similarity(forward(dropout), given["activity"], -1).mean()
    loss.backward()
    assert given["losses"].item() == pytest.approx(loss.item(), rel=1e-5)
    assert_same_gradients(gradients, parameters, 1e-4)
    assert error(F.normalize(given["estimate"]), F.normalize(forward(torch.ones_like(dropout))[0])) < 1e-4
    assert error((given["estimate"] @ given["gain"][0].T).norm(dim=1), eeg[0].norm(dim=1)) < 1e-4
