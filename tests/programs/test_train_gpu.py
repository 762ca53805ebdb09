"""Training on GPUs, against the CPU."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import mpirun, refused, run
from train_helpers import column, command

# The programs can use a GPU only if their LibTorch has CUDA.
COUNT_GPUS = 'ldd "$(command -v candle-train)" | grep -q libtorch_cuda && nvidia-smi --list-gpus'
GPUS = subprocess.run(COUNT_GPUS, shell=True, capture_output=True, text=True, check=False).stdout.count("UUID: GPU")
needs_a_gpu = pytest.mark.skipif(GPUS == 0, reason="needs a GPU")
FIT_FOR_THE_KERNEL = {"model.head_size": 32, "train.learning_rate": 1e-3}


def assert_near(folder, reference, tolerance):
    assert column(folder, "loss") == pytest.approx(column(reference, "loss"), rel=tolerance)
    assert column(folder, "test_dice") == pytest.approx(column(reference, "test_dice"), abs=0.05)


@pytest.mark.skipif(GPUS > 0, reason="there is a GPU")
def test_a_gpu_that_is_not_there_is_refused(tmp_path, dataset):
    refused(*command(dataset, tmp_path / "run", device="cuda"), naming=["train.device", "no GPU"])
    assert not (tmp_path / "run").exists()


@needs_a_gpu
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("kernels", [False, True])
@pytest.mark.parametrize("graphs", [False, True])
def test_a_gpu_gives_the_losses_of_the_cpu(tmp_path, dataset, precision, kernels, graphs):
    run(*command(dataset, tmp_path / "cpu", FIT_FOR_THE_KERNEL))
    gpu = {"device": "cuda", "precision": precision, "cuda_kernels": kernels, "cuda_graphs": graphs}
    run(*command(dataset, tmp_path / "gpu", FIT_FOR_THE_KERNEL, **gpu))
    assert_near(tmp_path / "gpu", tmp_path / "cpu", 2e-3 if precision == "float32" else 2e-2)


@needs_a_gpu
@pytest.mark.parametrize("architecture", ["deepsif", "convdip"])
def test_a_baseline_gives_the_losses_of_the_cpu(tmp_path, dataset, architecture):
    changes = {"model.architecture": architecture, "train.learning_rate": 1e-5, "train.steps": 2}
    for device in ("cpu", "cuda"):
        run(*command(dataset, tmp_path / device, changes, device=device))
    assert_near(tmp_path / "cuda", tmp_path / "cpu", 1e-2)


@pytest.mark.skipif(GPUS < 2, reason="needs two GPUs")
def test_two_gpus_give_the_losses_of_one(tmp_path, dataset):
    for processes in (1, 2):
        run(*mpirun(processes), *command(dataset, tmp_path / str(processes), device="cuda", precision="float32"))
    assert_near(tmp_path / "2", tmp_path / "1", 1e-3)


@needs_a_gpu
@pytest.mark.parametrize("graphs", [False, True])
def test_two_processes_sum_through_nccl(tmp_path, dataset, graphs):
    """NCCL lets them share a GPU if it believes them to be on two hosts."""
    gpu = {"device": "cuda", "precision": "float32", "cuda_graphs": graphs, "timeout": 60}
    run(*command(dataset, tmp_path / "one", **gpu))
    step = os.environ | {"SLURM_STEP_NUM_TASKS": "2", "SLURM_STEP_TASKS_PER_NODE": "2", "SLURM_LOCALID": "0"}
    step |= {"SLURM_JOB_ID": str(os.getpid()), "NCCL_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": "1"}

    def task(rank):
        run(*command(dataset, tmp_path / "two", **gpu), env=step | {"SLURM_PROCID": rank, "NCCL_HOSTID": rank})

    with ThreadPoolExecutor() as pool:
        list(pool.map(task, "01"))
    assert set(column(tmp_path / "two", "processes")) == {2}
    assert_near(tmp_path / "two", tmp_path / "one", 1e-3)


@needs_a_gpu
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, dataset):
    for name, steps in (("whole", 8), ("resumed", 4), ("resumed", 8)):
        run(*command(dataset, tmp_path / name, FIT_FOR_THE_KERNEL, device="cuda", steps=steps))
    assert column(tmp_path / "resumed", "loss") == column(tmp_path / "whole", "loss")


@needs_a_gpu
def test_the_adaptive_model_gives_the_losses_of_the_cpu(tmp_path, dataset):
    changes = {"model.architecture": "adaptive", "model.rate": 125, "train.learning_rate": 1e-4, "train.steps": 2}
    for device in ("cpu", "cuda"):
        run(*command(dataset, tmp_path / device, changes, device=device))
    assert_near(tmp_path / "cuda", tmp_path / "cpu", 1e-2)


@needs_a_gpu
def test_a_finished_run_can_be_tested_again(tmp_path, dataset):
    """Its first use of the GPU is then from several threads at once."""
    first, again = (run(*command(dataset, tmp_path, device="cuda"), "--threads", 8).stdout for _ in range(2))
    assert first == again
