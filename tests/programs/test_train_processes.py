"""Several processes, on one node and on two."""

import os
import shutil
import signal
import subprocess

import pytest

from helpers import mpirun, run
from train_helpers import assert_same_run, await_step, column, command

FIRST_NODE = "10.213.0.1"


@pytest.fixture
def nodes():
    """Two network namespaces, joined by one cable and to nothing else."""
    names = [f"candle-{os.getpid()}-{index}" for index in range(2)]
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", names[0]], check=False).returncode != 0:
        pytest.skip("needs iproute2, and the right to make network namespaces")
    try:
        run("ip", "netns", "add", names[1])
        run("ip", "link", "add", "cable", "netns", names[0], "type", "veth", "peer", "cable", "netns", names[1])
        for index, name in enumerate(names):
            run("ip", "-n", name, "address", "add", f"10.213.0.{index + 1}/24", "dev", "cable")
            for link in ("lo", "cable"):
                run("ip", "-n", name, "link", "set", link, "up")
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], check=False)


@pytest.fixture
def start():
    """Starts a process, and ends it after the test."""
    started = []

    def start_process(words, **variables):
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        started.append(subprocess.Popen(list(map(str, words)), env=environment, stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield start_process
    for process in started:
        process.kill()
        process.wait()


def slurm_step(start, words, nodes=None):
    """Two tasks, as srun would start them."""
    step = {"SLURM_STEP_NUM_TASKS": 2, "SLURM_STEP_TASKS_PER_NODE": 2, "SLURM_JOB_ID": os.getpid()}
    if not nodes:
        return [start(words, **step, SLURM_PROCID=rank) for rank in range(2)]
    step |= {"SLURM_STEP_TASKS_PER_NODE": "1(x2)", "SLURM_STEP_NODELIST": "10.213.0.[1-2]", "SLURM_LOCALID": 0}
    return [
        start(["ip", "netns", "exec", node, *words], **step, SLURM_PROCID=rank, GLOO_SOCKET_IFNAME="cable")
        for rank, node in enumerate(nodes)
    ]


def finish(processes, expect=0):
    messages = [process.communicate(timeout=200)[1] for process in processes]
    assert [process.returncode for process in processes] == [expect] * len(processes), messages
    return messages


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


def test_two_tasks_of_a_slurm_step_give_the_losses_of_one(tmp_path, dataset, trained, start):
    finish(slurm_step(start, command(dataset, tmp_path)))
    assert_same_run(tmp_path, trained, 2)


def test_dropout_does_not_depend_on_the_processes(tmp_path, dataset, start):
    convdip = {"model.architecture": "convdip", "train.learning_rate": 1e-4, "train.steps": 3}
    run(*command(dataset, tmp_path / "one", convdip))
    finish(slurm_step(start, command(dataset, tmp_path / "two", convdip)))
    assert_same_run(tmp_path / "two", tmp_path / "one", 2)


def test_two_nodes_of_two_processes_give_the_losses_of_one(tmp_path, dataset, trained, nodes, start):
    torchrun = ["torchrun", "--no-python", "--nnodes", 2, "--nproc-per-node", 2, "--master-addr", FIRST_NODE]
    words = [*command(dataset, tmp_path), "--threads", 1]
    finish(
        [
            start(["ip", "netns", "exec", node, *torchrun, "--node-rank", rank, *words], GLOO_SOCKET_IFNAME="cable")
            for rank, node in enumerate(nodes)
        ]
    )
    assert_same_run(tmp_path, trained, 4)


def test_a_pulled_cable_ends_the_job_on_both_nodes_and_it_can_go_on(tmp_path, dataset, nodes, start):
    words = command(dataset, tmp_path, steps=10**6, timeout=5, schedule="constant")
    tasks = slurm_step(start, [*words, "--threads", 1], nodes)
    await_step(tasks[0], tmp_path, 6)
    run("ip", "-n", nodes[1], "link", "set", "cable", "down")
    assert all("has lost another" in message for message in finish(tasks, expect=1))
    steps = column(tmp_path, "step")[-1] + 1
    run(*command(dataset, tmp_path, steps=steps, schedule="constant"))
    assert column(tmp_path, "step") == list(range(1, steps + 1))


@pytest.mark.parametrize(("victim", "blow"), [(0, signal.SIGKILL), (1, signal.SIGSTOP)], ids=["killed", "frozen"])
def test_a_dead_process_ends_the_job(tmp_path, dataset, start, victim, blow):
    tasks = slurm_step(start, command(dataset, tmp_path, steps=10**6, timeout=5))
    await_step(tasks[0], tmp_path, 2)
    tasks[victim].send_signal(blow)
    assert "has lost another" in finish([tasks[1 - victim]], expect=1)[0]


def test_a_signal_to_one_process_stops_all_at_a_checkpoint(tmp_path, dataset, start):
    tasks = slurm_step(start, command(dataset, tmp_path, steps=10**6))
    await_step(tasks[0], tmp_path, 2)
    tasks[1].send_signal(signal.SIGUSR1)
    messages = "".join(finish(tasks, expect=1))
    assert f"after step {column(tmp_path, 'step')[-1]};" in messages


def test_processes_that_see_different_folders_are_refused(tmp_path, dataset, trained, start):
    step = {"SLURM_STEP_NUM_TASKS": 2, "SLURM_STEP_TASKS_PER_NODE": 2, "SLURM_JOB_ID": os.getpid()}
    folders = [shutil.copytree(trained, tmp_path / "first"), tmp_path / "second"]
    tasks = [start(command(dataset, out), **step, SLURM_PROCID=rank) for rank, out in enumerate(folders)]
    assert "all must see one folder" in "".join(finish(tasks, expect=2))
    assert (folders[0] / "state.safetensors").read_bytes() == (trained / "state.safetensors").read_bytes()


def test_soap_keeps_one_model_on_processes_of_unequal_threads(tmp_path, dataset, start):
    """At step 40 the bases are renewed. The saved weights are the first process's, and must score as both did."""
    step = {"SLURM_STEP_NUM_TASKS": 2, "SLURM_STEP_TASKS_PER_NODE": 2, "SLURM_JOB_ID": os.getpid()}
    losses = []
    for other_threads in (2, 1):
        words = command(dataset, tmp_path / str(other_threads), optimiser="soap", steps=50, validate_every=50)
        threads = (2, other_threads)
        finish([start([*words, "--threads", threads[rank]], **step, SLURM_PROCID=rank) for rank in range(2)])
        losses.append(column(tmp_path / str(other_threads), "loss"))
    assert losses[0] == pytest.approx(losses[1], rel=1e-4)
