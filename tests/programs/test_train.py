import os
import shutil
import signal
import subprocess
import time

import h5py
import pytest
import safetensors
import safetensors.numpy

from helpers import DEMO, ROOT, TINY_DATA, TINY_TRAINING, mpirun, refused, run, settings
from train_helpers import await_step, column, command, rows


def stored(file):
    with safetensors.safe_open(file, "numpy") as contents:
        return contents.metadata()


def test_the_loss_falls_and_the_model_of_lowest_hd95_is_kept(tmp_path, dataset):
    run(*command(dataset, tmp_path, steps=60, validate_every=10))
    denoising = column(tmp_path, "denoising_loss")
    assert sum(denoising[-10:]) < 0.7 * sum(denoising[:10])
    best = min(rows(tmp_path, "validation_hd95_mm"), key=lambda row: row["validation_hd95_mm"])
    with safetensors.safe_open(tmp_path / "model.safetensors", "numpy") as model:
        assert model.metadata()["step"] == str(best["after_step"])
        assert model.get_tensor("denoiser.input").shape == (TINY_TRAINING["model.width"], 64)
    assert rows(tmp_path, "step") == rows(tmp_path, "loss") == rows(tmp_path, "processes")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_goes_on_as_if_unbroken(tmp_path, dataset, stop):
    changes = {"steps": 40, "validate_every": 10, "save_minutes": 0 if stop == signal.SIGKILL else 5}
    run(*command(dataset, tmp_path / "whole", **changes))
    words = command(dataset, tmp_path / "broken", **changes)
    with subprocess.Popen(words) as process:
        await_step(process, tmp_path / "broken", 15)
        process.send_signal(stop)
    assert process.returncode != 0
    assert int(stored(tmp_path / "broken" / "state.safetensors")["step"]) >= 14
    run(*words)
    for name in ("metrics.jsonl", "model.safetensors"):
        assert (tmp_path / "broken" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_a_signal_cuts_a_long_validation_short_and_it_is_made_up(tmp_path, dataset):
    words = command(dataset, tmp_path, steps=1, validation_windows=300)
    with subprocess.Popen(words) as process:
        await_step(process, tmp_path, 1)
        time.sleep(0.05)
        process.send_signal(signal.SIGUSR1)
    assert stored(tmp_path / "state.safetensors")["step"] == "1"
    assert column(tmp_path, "after_step") == []
    run(*words)
    assert column(tmp_path, "after_step") == column(tmp_path, "step") == [1]


def test_fine_tuning_starts_from_the_weights_given(tmp_path, dataset, trained):
    run(*command(dataset, tmp_path / "run", start_from=trained, learning_rate=0, steps=1))
    before, after = (
        safetensors.numpy.load_file(folder / "model.safetensors") for folder in (trained, tmp_path / "run")
    )
    assert all((after[name] == tensor).all() for name, tensor in before.items())
    for key, value, naming in (("width", 48, "shape"), ("blocks", 2, "layers"), ("architecture", "convdip", "kind")):
        refused(*command(dataset, tmp_path / key, {f"model.{key}": value}, start_from=trained), naming=[naming])


@pytest.mark.parametrize("architecture", ["deepsif", "convdip"])
def test_a_baseline_trains_and_is_scored(tmp_path, dataset, architecture):
    short = {"model.rate": 125, "signal.window": 0.1, "train.batch": 2, "train.steps": 3, "train.log_every": 1}
    sizes = {"train.validation_windows": 1, "train.test_windows": 1}
    config = ROOT / "configs" / f"{architecture}.yaml"
    run("candle-train", config, "--dataset", dataset, "--out", tmp_path, *settings(short, sizes))
    assert stored(tmp_path / "model.safetensors")["architecture"] == architecture
    assert len(column(tmp_path, "loss")) == 3
    assert 0 < column(tmp_path, "test_hd95_mm")[0] < 300


def test_the_template_ablation_changes_training_alone(tmp_path, dataset):
    refused(*command(dataset, tmp_path / "none", template_head=True), naming=["heads.mistakes", "template"])
    run("simgen", DEMO, "--out", tmp_path / "data", *settings(TINY_DATA, {"heads.mistakes": "[template]"}))
    for ablated in (False, True):
        run(*command(tmp_path / "data", tmp_path / str(ablated), template_head=ablated, learning_rate=0, steps=1))
    plain, ablated = tmp_path / "False", tmp_path / "True"
    assert column(plain, "loss") != pytest.approx(column(ablated, "loss"), rel=1e-3)
    assert column(plain, "validation_dice") == column(ablated, "validation_dice")


def test_windows_come_from_several_data_sets(tmp_path, dataset, trained):
    run(*command(dataset, tmp_path / "twice"), "--dataset", dataset)
    assert column(tmp_path / "twice", "loss") == column(trained, "loss")
    run("simgen", DEMO, "--out", tmp_path / "data", *settings(TINY_DATA, {"heads.electrodes": "biosemi32"}))
    refused(*command(dataset, tmp_path / "run"), "--dataset", tmp_path / "data", naming=["another cap"])


def test_the_curves_can_be_opened_during_the_run(tmp_path, dataset, trained):
    with subprocess.Popen(command(dataset, tmp_path, steps=10**6)) as process:
        await_step(process, tmp_path, 2)
        page = (tmp_path / "curves.html").read_text()
        process.kill()
    assert "denoising_loss" in page
    assert (trained / "curves.html").read_text().count("<svg") == 3


def test_another_run_is_not_overwritten(dataset, trained):
    before = (trained / "model.safetensors").read_bytes()
    refused(*command(dataset, trained, batch=3), naming=[trained, "train.batch"])
    assert (trained / "model.safetensors").read_bytes() == before


def test_a_loss_that_is_not_finite_stops_the_run(tmp_path, dataset):
    assert "not finite" in run(*command(dataset, tmp_path, learning_rate=1e12), expect=1).stderr
    state = safetensors.numpy.load_file(tmp_path / "state.safetensors")
    assert all(abs(tensor).max() < 1e30 for tensor in state.values())


def test_bad_input_writes_nothing(tmp_path, dataset):
    shutil.copytree(dataset, tmp_path / "unfinished")
    with h5py.File(tmp_path / "unfinished" / "dataset.h5", "r+") as file:
        file["complete"][0] = 0
    out = tmp_path / "run"
    refused(*command(tmp_path / "unfinished", out), naming=["dataset.h5", "unfinished"])
    refused(*command(tmp_path / "absent", out), naming=["absent"])
    refused(*command(dataset, out, stepz=3), naming=["train.stepz", "train.steps"])
    refused(*command(dataset, out, {"conditions.shorter": 0.5}), naming=["conditions.shorter", "one length"])
    assert run(*mpirun(2), *command(dataset, out, steps=0), expect=2).stderr.count("train.steps") == 1
    assert not out.exists()


def test_the_demo_runs_from_end_to_end(tmp_path):
    environment = os.environ | {"CANDLE_DEMO_OUT": str(tmp_path)}
    printed = run(ROOT / "tools" / "demo", *settings(TINY_DATA, TINY_TRAINING), env=environment).stdout
    assert printed.count("Dice") == printed.count("HD95") == 2
    assert "sLORETA" in (tmp_path / "simulated" / "report.html").read_text()


def test_a_data_set_that_was_compressed_trains_alike(tmp_path, dataset, trained):
    """As h5repack leaves it. Such arrays cannot be read from the file directly."""
    shutil.copytree(dataset, tmp_path / "data")
    with h5py.File(tmp_path / "data/dataset.h5", "r+") as file:
        for name in ("simulations/activity", "heads/leadfield", "heads/note"):
            file.move(name, "plain")
            file.create_dataset(name, data=file["plain"], compression="gzip").attrs.update(file["plain"].attrs)
            del file["plain"]
    run(*command(tmp_path / "data", tmp_path / "run"))
    assert column(tmp_path / "run", "loss") == column(trained, "loss")
