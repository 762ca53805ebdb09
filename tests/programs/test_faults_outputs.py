"""Outputs that are full, unwritable or someone else's."""

import os
import random
import re
import shutil
import subprocess

import h5py
import pytest

from fault_helpers import (
    COMMANDS,
    PATIENCE,
    TRIES,
    assert_as_if_undisturbed,
    assert_nothing_misleads,
    command,
    finished_work,
    results,
)
from helpers import arrays, mpirun, run
from recording_files import read_table

PAGE = 4096
NO_ROOM = re.compile("No space left|is the disk full|GB free|cannot be written")


class Disk:
    def __init__(self, folder):
        self.folder = folder

    def remount(self, options):
        run("mount", "-o", f"remount,{options}", self.folder)

    def leave_free(self, size):
        self.remount(f"size={shutil.disk_usage(self.folder).used + max(PAGE, int(size))}")


@pytest.fixture
def disk(tmp_path):
    """A real file system of its own."""
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100m", "candle-test", folder], check=False).returncode != 0:
        pytest.skip("needs the right to mount a file system")
    yield Disk(folder)
    run("umount", "--lazy", folder)


def size_of(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


@pytest.mark.parametrize("program", COMMANDS)
def test_a_full_disk_is_reported_and_a_rerun_finishes(tiny, disk, program):
    reference, draws = tiny.reference(program), random.Random(program)
    for attempt in range(TRIES):
        out = disk.folder / str(attempt)
        disk.leave_free(size_of(reference) * 0.9 * (attempt + draws.random()) / TRIES)
        status, said = tiny.attempt(command(program, out))
        assert status in (1, 2, 3), said
        assert NO_ROOM.search(said), said
        assert_nothing_misleads(program, out, reference)
        disk.leave_free(1e8)
        tiny.run(command(program, out))
        assert_as_if_undisturbed(out, reference)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_disk_that_fills_under_simgen_keeps_the_finished_records(tiny, disk, ranks):
    reference, draws = tiny.reference("simgen"), random.Random(ranks)
    for attempt in range(TRIES):
        # The file has no room yet for its simulations, as after its creation.
        out = shutil.copytree(reference, disk.folder / str(attempt))
        with h5py.File(out / "dataset.h5", "r+") as file:
            file["simulations/seal"][:] = 0
            start, size = file["simulations/activity"].id.get_offset(), file["simulations/activity"].nbytes
        run("fallocate", "--punch-hole", "--offset", start, "--length", size, out / "dataset.h5")
        # The last try lacks only a part of the last record.
        disk.leave_free(size - 3 * PAGE if attempt == TRIES - 1 else size * draws.uniform(0.3, 0.9))
        status, said = tiny.attempt([*map(str, mpirun(ranks)), *command("simgen", out)])
        assert status == 1, said
        assert NO_ROOM.search(said), said
        assert not arrays(out / "dataset.h5")["complete"][0]
        missing = finished_work("simgen", reference) - finished_work("simgen", out)
        assert 0 < missing < 300
        disk.leave_free(1e8)
        assert f"0 heads and {missing} simulations" in tiny.run(command("simgen", out)).stderr
        assert_as_if_undisturbed(out, reference)


@pytest.mark.parametrize("program", ["head", "infer", "eval"])
def test_a_full_disk_leaves_the_results_that_were_to_be_replaced(tiny, disk, program):
    out = shutil.copytree(tiny.reference(program, other=True), disk.folder / "out")
    before = results(out)
    before.pop("summary.tsv" if program == "infer" else "", None)
    disk.leave_free(5 * PAGE)
    tiny.run([*command(program, out), *([] if program == "head" else ["--overwrite"])], expect=1)
    assert before.items() <= results(out).items()


@pytest.mark.parametrize("program", COMMANDS)
def test_an_unwritable_output_is_refused(tmp_path, tiny, disk, program):
    (tmp_path / "file").write_text("mine")
    disk.remount("ro")
    for out in (disk.folder, tmp_path / "file"):
        assert str(out) in tiny.run(command(program, out), expect=2).stderr
    assert (tmp_path / "file").read_text() == "mine"


def race(tiny, program, out):
    """The exit codes and messages of two different runs that start together."""
    runs = [tiny.start(command(program, out, other)) for other in (False, True)]
    said = [process.communicate(timeout=PATIENCE)[1] for process in runs]
    return [process.returncode for process in runs], said


@pytest.mark.parametrize("program", ["simgen", "train", "eval"])
def test_of_two_runs_into_one_folder_one_is_refused(tmp_path, tiny, program):
    statuses, said = race(tiny, program, tmp_path)
    assert sorted(statuses) == [0, 2], said
    winner = statuses[1] == 0
    assert_as_if_undisturbed(tmp_path, tiny.reference(program, winner))
    assert "choose another --out" in tiny.run(command(program, tmp_path, not winner), expect=2).stderr
    assert_as_if_undisturbed(tmp_path, tiny.reference(program, winner))


def test_of_two_batches_into_one_folder_each_result_is_written_once(tmp_path, tiny):
    for attempt in range(TRIES):
        out = tmp_path / str(attempt)
        _, said = race(tiny, "infer", out)
        for name in ("r3", "r9", "r15"):
            (winner,) = [other for other in (False, True) if f"Wrote {out / name}," in said[other]]
            assert results(out / name) == results(tiny.reference("infer", winner) / name)


def test_a_later_batch_leaves_the_rows_of_an_earlier_one(tmp_path, tiny):
    out = shutil.copytree(tiny.reference("infer"), tmp_path / "out")
    tiny.run(command("infer", out, other=True), expect=2)
    assert results(out) == results(tiny.reference("infer"))

    (tmp_path / "more").mkdir()
    shutil.copy(tiny.folder / "recordings/r3.edf", tmp_path / "more/new.edf")
    shutil.rmtree(out / "r9")
    tiny.run([str(tmp_path / "more") if word == "recordings" else word for word in command("infer", out)])
    assert [row["folder"] for row in read_table(out / "summary.tsv")] == ["new", "r15", "r3"]


@pytest.mark.parametrize(("first", "second"), [("eval", "infer"), ("infer", "eval")])
def test_another_programs_table_is_not_replaced(tmp_path, tiny, first, second):
    out = shutil.copytree(tiny.reference(first), tmp_path / "out")
    assert "summary.tsv" in tiny.run([*command(second, out), "--overwrite"], expect=2).stderr
    assert results(out) == results(tiny.reference(first))


def test_two_heads_into_one_file_both_survive(tmp_path, tiny):
    statuses, said = race(tiny, "head", tmp_path)
    for other in (False, True):
        if statuses[other] != 0:
            assert "another run" in said[other]
            tiny.run(command("head", tmp_path, other))
    os.link(tmp_path / "head.h5.~1~", tmp_path / "first.h5")
    found = {results(tmp_path)[name] for name in ("head.h5", "first.h5")}
    assert found == {results(tiny.reference("head", other))["head.h5"] for other in (False, True)}

    tiny.run(command("head", tmp_path))
    names = set(results(tmp_path))
    tiny.run(command("head", tmp_path))
    assert set(results(tmp_path)) == names  # the same head is not kept twice


def test_scores_are_replaced_by_their_own_settings_and_exports_likewise(tmp_path, tiny):
    out = shutil.copytree(tiny.reference("eval"), tmp_path / "out")
    tiny.run(["candle-eval", out / "config.yaml", "--out", out])
    assert_as_if_undisturbed(out, tiny.reference("eval"))
    for other, options, status in ((False, [], 0), (False, [], 0), (True, [], 2), (True, ["--overwrite"], 0)):
        tiny.run([*command("eval", out, other), "--export", *options], expect=status)
