"""Training the adaptive model, and the shipped one through candle-infer."""

import re

import h5py
import numpy as np
import pytest
from safetensors import safe_open

from bench._windows import dice, localised
from helpers import ROOT, TINY_DATA, arrays, run, settings
from simgen_helpers import simgen
from train_helpers import column, command

SMALL = {
    f"model.adaptive.{key}": value for key, value in {"survey_rounds": 1, "focus_rounds": 2, "region_width": 16}.items()
}
ADAPTIVE = {"model.architecture": "adaptive", "model.rate": 125} | SMALL
CONFIG = ROOT / "configs" / "adaptive.yaml"


@pytest.fixture(scope="module")
def varied_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("varied")
    data = TINY_DATA | {
        "heads.count": 2,
        "heads.atlas": "candle994",
        "heads.electrodes": "biosemi64",
        "sources.maps": "",
    }
    data |= {"dynamics.connectome": "", "sources.backgrounds": 1, "dynamics.duration": 2}
    run("simgen", CONFIG, "--out", folder, *settings(data))
    return folder


def test_it_learns_under_every_condition_and_resumes(tmp_path, varied_data):
    training = {"train.batch": 2, "train.log_every": 1, "train.validation_windows": 2, "train.schedule": "constant"}
    training |= {"conditions.hardship_share": 1, "conditions.coarser_atlas": 0.3}

    def train(out, steps, rate=0.003):
        changes = settings(SMALL, training, {"train.steps": steps, "train.learning_rate": rate})
        run("candle-train", CONFIG, "--dataset", varied_data, "--out", tmp_path / out, "--threads", 1, *changes)
        return column(tmp_path / out, "loss")

    whole = train("whole", 90)
    assert np.mean(np.less(whole, train("frozen", 90, rate=0))[-30:]) > 0.75
    train("parts", 45)  # after the optimiser's bases were first renewed
    assert train("parts", 50) == whole[:50]


def test_its_losses_do_not_depend_on_the_micro_batch(tmp_path, dataset):
    for size in (1, 5):
        run(*command(dataset, tmp_path / str(size), ADAPTIVE, steps=3, micro_batch=size, learning_rate=0.001))
    assert column(tmp_path / "1", "loss") == pytest.approx(column(tmp_path / "5", "loss"), rel=1e-3)


def test_the_shipped_file_is_small_and_was_trained_as_its_configuration_says(varied_data):
    file = ROOT / "models" / "candle.safetensors"
    assert file.stat().st_size < 5e6
    with safe_open(file, "np") as weights, h5py.File(varied_data / "dataset.h5") as data:
        stored, wanted = weights.metadata()["configuration"], data.attrs["configuration"]
    for section in ("scenarios", "noise", "mismatch", "conditions", "model", "train"):
        ours, theirs = (
            re.search(rf"^{section}:\n(( .*\n?)+)", text, re.M)[1].splitlines() for text in (stored, wanted)
        )
        assert set(ours) <= set(theirs)


def test_the_shipped_model_beats_sloreta_and_is_silent_on_background(tmp_path):
    scenarios = {"scenarios.discharge": 1, "scenarios.none": 1, "sources.backgrounds": 6, "conditions.flipped": 0.5}
    run(*simgen(tmp_path, scenarios | {"seed": 5, "sources.count": 20}), "--export", 60)
    samples = arrays(tmp_path / "samples.h5")
    names = [name.decode() for name in samples["channels"]]
    has_source = samples["active"].any(1)
    found = {
        method: localised(tmp_path, samples["X"], names, "--electrodes", "biosemi64", "--method", method)["active"]
        for method in ("candle", "sloreta")
    }
    ours, theirs = (dice(active[has_source], samples["active"][has_source]).mean() for active in found.values())
    assert ours > 2 * theirs
    assert found["candle"][~has_source].any(1).mean() < 0.25
