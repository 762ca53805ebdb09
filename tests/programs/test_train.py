import json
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


def command(dataset, out, **changes):
    train = {f"train.{key}": value for key, value in changes.items()}
    return ["candle-train", DEMO, "--dataset", dataset, "--out", out, *settings(TINY_TRAINING, train)]


def rows(folder, having):
    lines = (folder / "metrics.jsonl").read_text().splitlines()
    return [row for row in map(json.loads, lines) if having in row]


def column(folder, name):
    return [row[name] for row in rows(folder, name)]


def assert_same_run(folder, reference, processes):
    assert set(column(folder, "processes")) == {processes}
    assert column(folder, "step") == column(reference, "step")
    assert column(folder, "loss") == pytest.approx(column(reference, "loss"), rel=1e-5)
    assert column(folder, "validation_dice") == pytest.approx(column(reference, "validation_dice"), abs=0.005)
    assert column(folder, "sloreta_dice") == column(reference, "sloreta_dice")


@pytest.mark.parametrize(
    ("launcher", "processes"),
    [
        (mpirun(2), 2),
        (["torchrun", "--no-python", "--nproc-per-node", 2, "--master-addr", "127.0.0.1"], 2),
        (mpirun(6), 6),
    ],
    ids=["mpirun", "torchrun", "more processes than windows"],
)
def test_several_processes_give_the_losses_of_one(tmp_path, dataset, trained, launcher, processes):
    run(*launcher, *command(dataset, tmp_path))
    assert_same_run(tmp_path, trained, processes)


def test_two_tasks_of_a_slurm_step_give_the_losses_of_one(tmp_path, dataset, trained):
    step = {"SLURM_STEP_NUM_TASKS": "2", "SLURM_STEP_TASKS_PER_NODE": "2", "SLURM_JOB_ID": str(os.getpid())}
    words = [str(word) for word in command(dataset, tmp_path)]
    tasks = [subprocess.Popen(words, env=os.environ | step | {"SLURM_PROCID": str(rank)}) for rank in range(2)]
    assert [task.wait(300) for task in tasks] == [0, 0]
    assert_same_run(tmp_path, trained, 2)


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
    changes = {"steps": 80, "validate_every": 20}
    run(*command(dataset, tmp_path / "whole", **changes))
    words = [str(word) for word in command(dataset, tmp_path / "broken", **changes)]
    with subprocess.Popen(words) as process:
        metrics = tmp_path / "broken" / "metrics.jsonl"
        while process.poll() is None and not (metrics.exists() and '"step":25' in metrics.read_text()):
            time.sleep(0.005)
        process.send_signal(stop)
    assert process.returncode != 0
    run(*words)
    for name in ("metrics.jsonl", "model.safetensors"):
        assert (tmp_path / "broken" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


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
    assert run(*mpirun(2), *command(dataset, out, steps=0), expect=2).stderr.count("train.steps") == 1
    assert not out.exists()


def test_the_demo_runs_from_end_to_end(tmp_path):
    environment = os.environ | {"CANDLE_DEMO_OUT": str(tmp_path)}
    printed = run(ROOT / "tools" / "demo", *settings(TINY_DATA, TINY_TRAINING), env=environment).stdout
    assert printed.count("Dice") == printed.count("HD95") == 2
    assert "sLORETA" in (tmp_path / "simulated" / "report.html").read_text()
