"""The job scripts, under a real SLURM of two nodes."""

import os
import re
import shutil
import signal
import tempfile
import time
from pathlib import Path

import pytest

from fault_helpers import FEW_WINDOWS, PATIENCE, command, finished_work, results
from helpers import ROOT, run
from recording_files import read_table
from train_helpers import assert_same_run, column

SITE = """
simgen_job=(--nodes=2 --ntasks=2)
train_job=(--nodes=2 --ntasks-per-node={gpus} --gpus-per-node={gpus})
infer_job=(--array=4-5)
eval_job=(--nodes=2 --ntasks=2)
programs='{programs}'
prepare_environment() {{
  export GLOO_SOCKET_IFNAME=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo SLURM_WAIT=20
}}
"""
ON_CPUS = ["--set", "train.device=cpu"]  # the GPUs are mock ones


@pytest.fixture(scope="module", autouse=True)
def _slurm():
    if os.geteuid() != 0 or not shutil.which("sbatch") or not Path("/usr/sbin/slurmd").exists():
        pytest.skip("needs root, and the packages that tools/local-slurm names")
    # Sockets lie there, and their paths must be short.
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder, pytest.MonkeyPatch.context() as patch:
        run(ROOT / "tools/local-slurm", "start", folder)
        patch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        yield
        run(ROOT / "tools/local-slurm", "stop", folder)


@pytest.fixture
def submit(tmp_path, tiny, monkeypatch):
    """Returns the numbers of the jobs. What they say is in tmp_path/log, unless they have logs of their own."""

    def submit_jobs(*arguments, site="", gpus=1, expect=0):
        programs = Path(shutil.which("simgen")).parent
        logging = "" if arguments[0] == "chain" else f"every_job=(--output='{tmp_path}/log')\n"
        (tmp_path / "site.sh").write_text(SITE.format(programs=programs, gpus=gpus) + logging + site)
        printed = tiny.run([ROOT / "jobs/submit", *arguments], expect=expect).stdout
        return [line.split()[1] for line in printed.splitlines()]

    monkeypatch.setenv("CANDLE_SITE", str(tmp_path / "site.sh"))
    yield submit_jobs
    run("scancel", "--partition=local")


def wait_for(condition, pause=0.3):
    deadline = time.monotonic() + 2 * PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def states(*jobs):
    return set(run("squeue", "--noheader", "--states=all", "--format=%T", "--jobs", ",".join(jobs)).stdout.split())


def outcome(*jobs):
    wait_for(lambda: states(*jobs) <= {"COMPLETED", "FAILED", "CANCELLED"})
    return states(*jobs)


def test_the_chain_gives_the_results_of_the_programs_alone(tmp_path, tiny, submit):
    out = tmp_path / "100% a study"
    recordings = tmp_path / "recordings.tsv"
    lines = [f"{file}\t{tiny.folder / 'head.h5'}\n" for file in sorted(tiny.folder.glob("recordings/*"))]
    recordings.write_text("recording\thead\n" + "".join(lines))
    options = ["--recordings", recordings, *ON_CPUS, "--", "--method", "sloreta", *FEW_WINDOWS.split()]
    jobs = submit("chain", "settings.yaml", f"--out={out}", *options, gpus=2)
    assert len(jobs) == 4
    assert outcome(*jobs) == {"COMPLETED"}, [log.read_text() for log in out.glob("logs/*")]

    assert results(out / "data") == results(tiny.folder / "data")
    assert_same_run(out / "run", tiny.folder / "run", processes=4)
    alone = ["--dataset", "data", "--model", out / "run", "--method", "sloreta", "--out", tmp_path / "alone"]
    tiny.run(["candle-eval", "settings.yaml", *alone, *FEW_WINDOWS.split()])
    assert (out / "scores/scores.tsv").read_text() == (tmp_path / "alone/scores.tsv").read_text()
    assert [row["status"] for row in read_table(out / "sources/summary.tsv")] == 3 * ["done"]
    assert sorted(log.read_text().count("Wrote") for log in out.glob("logs/candle-infer-*")) == [1, 2]


def test_the_ablations_train_seven_models_and_score_them(tmp_path, tiny, submit):
    changes = ["--set", "heads.mistakes=[template]", "--set", "heads.subjects=[]", "--set", "heads.atlas=candle994"]
    changes += ["--set", "heads.electrodes=biosemi16", "--set", "train.steps=1", *ON_CPUS]
    tiny.run(["simgen", "settings.yaml", "--out", tmp_path / "data", *changes])
    changes += ["--", "--set", "eval.windows=3", "--set", "eval.tune=false", "--set", "eval.pictures=0"]
    jobs = submit("ablations", "settings.yaml", tmp_path / "data", tmp_path, *changes, site="train_job=(--ntasks=1)")
    assert outcome(*jobs) == {"COMPLETED"}, (tmp_path / "log").read_text()
    assert len({row["method"] for row in read_table(tmp_path / "scores/scores.tsv")}) == 8


def test_a_failed_job_ends_the_chain_and_a_bad_one_is_not_queued(tmp_path, submit):
    chain = ["chain", "settings.yaml", "--out", tmp_path / "out"]
    assert submit(*chain, "--set", "train.stepz=3", expect=2) == []
    assert outcome(*submit(*chain, site="simgen_job=(--hold) eval_job=(--partition=none)", expect=1)) == {"CANCELLED"}

    simulation, training, scoring = submit(*chain)  # asks for GPUs that LibTorch cannot find
    assert [outcome(job) for job in (simulation, training, scoring)] == [{"COMPLETED"}, {"FAILED"}, {"CANCELLED"}]
    assert "there is no GPU" in (tmp_path / f"out/logs/candle-train-{training}.log").read_text()


def test_a_job_on_one_node_needs_no_setting_of_mpi(tmp_path, tiny, submit):
    forget = "unset $(compgen -e OMPI_MCA_ | grep -vx OMPI_MCA_memory)"  # ASan needs that one
    site = f"simgen_job=(--nodes=1 --ntasks=2); prepare_environment() {{ {forget}; }}"
    assert outcome(*submit("simgen", "settings.yaml", "--out", tmp_path / "data", site=site)) == {"COMPLETED"}
    assert results(tmp_path / "data") == results(tiny.folder / "data")


def test_a_skipped_subject_does_not_end_the_chain(tmp_path, tiny, submit):
    broken = shutil.copytree(tiny.folder / "subject", tmp_path / "broken")
    os.truncate(broken / "surf/lh.white", 100)
    subjects = ["--set", f"heads.subjects=[subject, {broken}]"]
    assert outcome(*submit("simgen", "settings.yaml", "--out", tmp_path / "data", *subjects)) == {"COMPLETED"}
    assert "Skipped broken" in (tmp_path / "log").read_text()


def interrupt(job, how, has_progressed):
    """Requeues a job in mid-run, as an administrator or its time limit would."""
    wait_for(has_progressed, pause=0.01)
    run(*(["scontrol", "requeue"] if how == "requeue" else ["scancel", "--batch", "--signal=USR1"]), job)
    wait_for(lambda: states(job) not in ({"RUNNING"}, {"COMPLETING"}))
    assert states(job) == {"PENDING"}


def spare_the_wait(job):
    time.sleep(2)  # a node refuses a job in the second in which it revoked it
    run("scontrol", "update", f"JobId={job}", "StartTime=now")


LONGER = {"simgen": ["--set", "dynamics.burn_in=150"], "train": ["--set", "train.steps=400"]}


def test_a_requeued_simgen_equals_an_unbroken_one(tmp_path, tiny, submit):
    out = tmp_path / "out"
    (job,) = submit("simgen", *command("simgen", out)[1:], *LONGER["simgen"])
    for how in ("requeue", "time limit"):
        done = max(6, finished_work("simgen", out))
        interrupt(job, how, lambda done=done: finished_work("simgen", out) > done)
        spare_the_wait(job)
    assert outcome(job) == {"COMPLETED"}
    first, second, third = map(int, re.findall(r"heads and (\d+) simulations on 2 x", (tmp_path / "log").read_text()))
    assert 360 == first > second > third
    tiny.run([*command("simgen", tmp_path / "whole"), *LONGER["simgen"]])
    assert results(out) == results(tmp_path / "whole")


def test_a_requeued_training_equals_an_unbroken_one(tmp_path, submit):
    def train(out):
        return submit("train", *command("train", out)[1:], *LONGER["train"], "--set", "train.validate_every=50")[0]

    def steps_logged():
        return (out / "metrics.jsonl").read_text().count('"loss"') if (out / "metrics.jsonl").exists() else 0

    out = tmp_path / "out"
    job = train(out)
    for how in ("requeue", "time limit"):
        done = steps_logged()
        interrupt(job, how, lambda done=done: steps_logged() > done + 5)
        assert finished_work("train", out) == column(out, "step")[-1]  # no step is lost
        spare_the_wait(job)
    assert outcome(job) == {"COMPLETED"}
    first, second, third = map(int, re.findall(r"from step (\d+) to 400", (tmp_path / "log").read_text()))
    assert 0 == first < second < third < 400
    assert outcome(train(tmp_path / "whole")) == {"COMPLETED"}
    assert results(out) == results(tmp_path / "whole")


def test_a_task_that_dies_ends_its_job(tmp_path, submit):
    (job,) = submit("simgen", *command("simgen", tmp_path / "out")[1:], *LONGER["simgen"])
    wait_for(lambda: finished_work("simgen", tmp_path / "out") > 0, pause=0.01)
    listed = [line.split() for line in run("scontrol", "listpids", f"{job}.0", "127.0.0.2").stdout.splitlines()]
    (task,) = [fields[0] for fields in listed if fields[-1] == "1"]
    os.kill(int(task), signal.SIGKILL)
    assert outcome(job) == {"FAILED"}


@pytest.mark.parametrize("plugin", ["pmi2", "none"])
def test_a_wrong_mpi_plugin_is_caught_before_anything_is_written(tmp_path, submit, plugin):
    site = f"mpi_plugin={plugin} infer_job=(--ntasks=2)"
    for program in ("simgen", "infer", "eval"):
        assert outcome(*submit(program, *command(program, tmp_path / "out")[1:], site=site)) == {"FAILED"}
        assert "2 processes were started, but MPI sees 1" in (tmp_path / "log").read_text()
        assert not (tmp_path / "out").exists()
        (tmp_path / "log").unlink()


def test_training_needs_no_mpi_plugin(tmp_path, tiny, submit):
    assert outcome(*submit("train", *command("train", tmp_path / "run")[1:], site="mpi_plugin=none")) == {"COMPLETED"}
    assert set(column(tmp_path / "run", "processes")) == {2}
