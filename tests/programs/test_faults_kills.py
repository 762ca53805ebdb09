"""SIGKILL, for each program and for one of its ranks. CANDLE_FAULTS=50 makes it thorough."""

import contextlib
import itertools
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from fault_helpers import (
    COMMANDS,
    KILLS,
    PATIENCE,
    assert_as_if_undisturbed,
    assert_nothing_misleads,
    command,
    finished_work,
    results,
)
from helpers import mpirun


@pytest.fixture(autouse=True)
def _own_scratch(tmp_path, monkeypatch):
    """Killed MPI processes leave files."""
    for name in ("OMPI_MCA_btl_sm_backing_directory", "TMPDIR"):
        monkeypatch.setenv(name, str(tmp_path))


@pytest.mark.parametrize("program", COMMANDS)
def test_kills_at_random_moments(tmp_path, tiny, program):
    reference = tiny.reference(program)
    start = time.monotonic()
    tiny.run(command(program, tmp_path / "timed"))
    seconds = time.monotonic() - start
    draws, out = random.Random(program), tmp_path / "out"
    kills = done = 0
    while kills < KILLS:
        with tiny.start(command(program, out)) as process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(seconds * draws.triangular(0, 1, 0.8))  # the start is only loading
            process.kill()
            said = process.stderr.read()
        if process.returncode == -signal.SIGKILL:
            kills += 1
            assert finished_work(program, out) >= done
            done = finished_work(program, out)
            assert_nothing_misleads(program, out, reference)
            continue
        assert process.returncode == 0, said
        assert_as_if_undisturbed(out, reference)
        shutil.rmtree(out)
        seconds *= 1 if done else 0.9
        done = 0
    tiny.run(command(program, out))
    assert_as_if_undisturbed(out, reference)


def kill_at_renaming(tiny, words, count):
    """Returns whether the program came to its `count`th renaming, and so was killed."""
    if not shutil.which("strace") or tiny.attempt(["strace", "true"])[0] != 0:
        pytest.skip("needs strace, and the right to trace")
    inject = ["-e", "trace=/^rename", "-e", f"inject=/^rename:signal=KILL:when={count}", "-o", os.devnull]
    # LeakSanitizer cannot run under strace.
    status, said = tiny.attempt(["strace", *inject, "-E", "LSAN_OPTIONS=detect_leaks=0", *words])
    assert status in (0, -signal.SIGKILL), said
    return status != 0


@pytest.mark.parametrize("program", ["simgen", "train"])
def test_a_kill_as_each_of_the_first_files_takes_its_name(tmp_path, tiny, program):
    for count in range(1, KILLS + 2):
        if not kill_at_renaming(tiny, command(program, tmp_path / str(count)), count):
            break
        tiny.run(command(program, tmp_path / str(count)))
        assert_as_if_undisturbed(tmp_path / str(count), tiny.reference(program))
    assert count > 2


@pytest.mark.parametrize(("program", "mark"), [("infer", "r15/sources.h5"), ("eval", "scores.tsv")])
def test_a_kill_while_results_are_replaced_never_mixes_two_runs(tmp_path, tiny, program, mark):
    old, new = tiny.reference(program, other=True), tiny.reference(program)
    part = Path(mark).parent
    for count in (1, 2, 4, 7):
        out = shutil.copytree(old, tmp_path / str(count))
        assert kill_at_renaming(tiny, [*command(program, out), "--overwrite"], count)
        if (out / mark).exists():
            assert results(out / part) in (results(old / part), results(new / part))
        tiny.run([*command(program, out), "--overwrite"])
        assert_as_if_undisturbed(out, new)


def test_a_kill_while_a_head_is_replaced_keeps_the_old_one(tmp_path, tiny):
    old, new = tiny.reference("head", other=True), tiny.reference("head")
    for count in itertools.count(1):
        out = shutil.copytree(old, tmp_path / str(count))
        if not kill_at_renaming(tiny, command("head", out), count):
            break
        tiny.run(command("head", out))
        assert results(new).items() <= results(out).items()
        assert results(old)["head.h5"] == results(shutil.move(out / "head.h5.~1~", out / "old.h5").parent)["old.h5"]
    assert count > 3


def children_of(pid):
    return [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]


@pytest.mark.parametrize("program", ["simgen", "train", "infer", "eval"])
@pytest.mark.parametrize("victim", [0, 1])
def test_a_rank_that_dies_ends_the_job_and_a_rerun_finishes(tmp_path, tiny, program, victim):
    def on_two_ranks(out):
        return [*map(str, mpirun(2)), *command(program, out)]

    reference = tiny.reference(program)
    if program == "train":  # its rounding depends on the number of processes
        reference = tmp_path / "whole"
        tiny.run(on_two_ranks(reference))
    for attempt in range(20):  # the job may be over before the blow lands
        out = tmp_path / str(attempt)
        with tiny.start(on_two_ranks(out)) as job:
            while job.poll() is None and not out.exists():
                time.sleep(0.002)
            with contextlib.suppress(IndexError, OSError):
                os.kill(sorted(children_of(job.pid))[victim], signal.SIGKILL)
            try:
                job.communicate(timeout=PATIENCE)
            finally:
                job.terminate()
        if job.returncode != 0:
            break
    assert job.returncode != 0
    assert_nothing_misleads(program, out, reference)
    tiny.run(on_two_ranks(out))
    assert_as_if_undisturbed(out, reference)
