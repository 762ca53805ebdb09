"""candle-infer on many recordings."""

import numpy as np
import pytest

from helpers import arrays, mpirun, refused, run
from infer_helpers import OTHER_REGION, REGION
from recording_files import read_table, write_brainvision, write_edf, write_npy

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


def test_a_cell_of_several_lines_keeps_its_row_whole(tmp_path, cap):
    write_edf(tmp_path / "a.edf", cap.names, cap.rhythm(1))
    lines = ["recording,remarks,bad", 'a.edf,"one, and', 'a ""second"" line",Cz', 'a.edf,"stray', 'a.edf,"fine",Pz']
    (tmp_path / "study.csv").write_text("\r\n".join(lines))
    run(*command(cap, tmp_path / "study.csv"), "--out", tmp_path / "out")
    assert [row["channels"] for row in read_table(tmp_path / "out/summary.tsv")] == ["63", "64", "63"]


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


def test_a_recording_that_is_done_again_alone_renews_its_row(tmp_path, cap):
    write_edf(tmp_path / "a.edf", cap.names, np.hstack([2 * cap.rhythm(), cap.rhythm(region=OTHER_REGION)]))
    write_edf(tmp_path / "b.edf", cap.names, cap.rhythm())
    run(*command(cap, tmp_path / "a.edf", tmp_path / "b.edf"), "--time", "0,1", "--out", tmp_path / "out")
    run(*command(cap, tmp_path / "a.edf"), "--time", "3,4", "--overwrite", "--out", tmp_path / "out")
    rows = read_table(tmp_path / "out/summary.tsv")
    assert [(row["folder"], row["hemisphere"]) for row in rows] == [("a", "right"), ("b", "left")]


def test_a_table_never_falls_back_on_the_template_in_silence(tmp_path, cap):
    write_edf(tmp_path / "a b, c.edf", cap.names, cap.rhythm(1))
    table = tmp_path / "study.tsv"
    words = [*command(cap, table), "--out", tmp_path / "out"]
    table.write_text("recording\tsubjects\na b, c.edf\ts01\n")
    refused(*words, naming=["'subjects'", "'subject'"])
    table.write_text("recording\telectrodes\na b, c.edf\tbiosemi64\n")
    refused(*words, naming=["line 2", "--head"])
    for text in ("recording\na b, c.edf\n", "recording\tstatus\tsubject id\na b, c.edf\tseizure-free\t7\n"):
        table.write_text(text)
        assert "1 of 1" in run(*words).stderr


def test_a_folder_gives_all_its_recordings_once(tmp_path, cap):
    study = tmp_path / "study"
    for folder in (study, tmp_path / "elsewhere"):
        folder.mkdir()
    write_edf(tmp_path / "elsewhere/linked.edf", cap.names, cap.rhythm(1))
    for name, target in [("one", tmp_path / "elsewhere"), ("again", tmp_path / "elsewhere"), ("circle", study)]:
        (study / name).symlink_to(target)
    write_npy(study / "array.npy", cap.names, cap.rhythm(1))
    cap.raw(cap.rhythm(1)).save(study / "eeg-1.fif", verbose="error")
    cap.raw(cap.rhythm(20)).save(study / "split_raw.fif", split_size="2MB", verbose="error")
    assert (study / "split_raw-1.fif").exists()
    run(*command(cap, study), "--out", tmp_path / "out")
    folders = sorted(row["folder"] for row in read_table(tmp_path / "out/summary.tsv"))
    assert folders == ["array", "eeg-1", "linked", "split_raw"]
