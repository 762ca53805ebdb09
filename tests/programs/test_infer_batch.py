"""candle-infer on many recordings."""

import numpy as np
import pytest

from helpers import arrays, mpirun, run
from infer_helpers import OTHER_REGION, REGION
from recording_files import read_table, write_brainvision, write_edf

FOLDERS = ["cut", "x", "x-2", "y", "z"]


@pytest.fixture(scope="module")
def study(tmp_path_factory, cap):
    folder = tmp_path_factory.mktemp("study")
    for name, region in [("a/x.edf", REGION), ("b/x.edf", OTHER_REGION), ("b/y.edf", REGION), ("b/z.bdf", REGION)]:
        (folder / name).parent.mkdir(exist_ok=True)
        write_edf(folder / name, cap.names, cap.rhythm(1, region))
    (folder / "a/cut.edf").write_bytes((folder / "a/x.edf").read_bytes()[:-9])
    return folder


def command(cap, *operands):
    return ["candle-infer", *operands, "--head", cap.head, "--method", "sloreta", "--write", "none"]


def check_study(out):
    rows = read_table(out / "summary.tsv")
    assert [(row["folder"], row["status"]) for row in rows] == list(
        zip(FOLDERS, ["failed"] + 4 * ["done"], strict=True)
    )
    assert "cut short" in rows[0]["message"]
    assert [row["hemisphere"] for row in rows[1:3]] == ["left", "right"]
    return np.array([arrays(out / folder / "sources.h5")["map"] for folder in FOLDERS[1:]])


def test_threads_and_ranks_agree_and_a_rerun_skips_what_is_done(tmp_path, cap, study):
    run(*command(cap, study), "--threads", 2, "--out", tmp_path / "threads", expect=3)
    run(*mpirun(3), *command(cap, study), "--out", tmp_path / "ranks", expect=3)
    assert np.array_equal(check_study(tmp_path / "threads"), check_study(tmp_path / "ranks"))
    assert run(*command(cap, study), "--out", tmp_path / "ranks", expect=3).stderr.count("up to date") == 4
    run(*mpirun(3), *command(cap, study / "b/y.edf"), "--out", tmp_path / "idle")
    assert (tmp_path / "idle/y/sources.h5").exists()


def test_the_tasks_of_a_job_array_fill_one_table(tmp_path, cap, study):
    run(*command(cap, study), "--out", tmp_path / "out", "--part", "2/2")
    assert [row["status"] for row in read_table(tmp_path / "out/summary.tsv")].count("pending") == 3
    run(*command(cap, study), "--out", tmp_path / "out", "--part", "1/2", expect=3)
    check_study(tmp_path / "out")


def test_a_table_gives_each_recording_its_own_options(tmp_path, cap):
    write_edf(tmp_path / "=a b.edf", cap.names, np.hstack([cap.rhythm(), cap.rhythm(region=OTHER_REGION)]))
    table = '\ufeffRecording;Start;End;Bad\r\n=a b.edf;0;1,5;"Cz, Pz"\r\n;;;\r\n=a b.edf;2,5;;\r\n'
    (tmp_path / "study.csv").write_text(table)
    run(*command(cap, tmp_path / "study.csv"), "--out", tmp_path / "out")
    rows = [(row["folder"], row["hemisphere"], row["channels"]) for row in read_table(tmp_path / "out/summary.tsv")]
    assert rows == [("'=a b", "left", "62"), ("'=a b-2", "right", "64")]


def test_a_bids_data_set_with_inherited_sidecars(tmp_path, cap):
    root = tmp_path / "bids"
    for folder in ("sub-1/eeg", "sub-2/eeg", "derivatives/sub-1/eeg"):
        (root / folder).mkdir(parents=True)
        subject = folder.split("/")[-2]
        write_brainvision(root / folder / f"{subject}_task-a_eeg.vhdr", cap.names, cap.spikes(3, [1.5]))
    (root / "dataset_description.json").write_text("{}")
    (root / "task-a_events.tsv").write_text("onset\tduration\ttrial_type\n1.5\tn/a\tspike\n")
    (root / "task-b_channels.tsv").write_text("name\ttype\tstatus\nFz\tEEG\tbad\n")
    (root / "sub-2/eeg/sub-2_task-a_channels.tsv").write_text("name\ttype\tstatus\nCz\tEEG\tbad\nPz\tEOG\tgood\n")
    run(*command(cap, root), "--event", "spike", "--out", tmp_path / "out")
    rows = [(row["folder"], row["channels"], row["name"]) for row in read_table(tmp_path / "out/summary.tsv")]
    assert rows == [("sub-1_task-a_eeg", "64", f"lh_{REGION}"), ("sub-2_task-a_eeg", "62", f"lh_{REGION}")]
