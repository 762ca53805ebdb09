"""simgen as a job: ranks, threads, kills, damage and bad input."""

import shutil
import subprocess
import time

import h5py
import numpy as np
import pytest
from scipy.signal import resample_poly

from bench._timing import template_folder
from helpers import mpirun, refused, run
from simgen_helpers import copy_template, data_in, simgen, summary


def assert_same(folder, other):
    np.testing.assert_equal(data_in(folder), data_in(other))


def offset_of(folder, name):
    with h5py.File(folder / "dataset.h5") as file:
        return file[name].id.get_offset()


@pytest.mark.parametrize(("ranks", "threads"), [(1, 1), (2, 2), (3, 1)])
def test_values_depend_on_neither_ranks_nor_threads(tmp_path, dataset, ranks, threads):
    run(*mpirun(ranks), *simgen(tmp_path), "--threads", threads)
    assert_same(tmp_path, dataset)
    assert summary(tmp_path)["node_steps"] == 7 * 3 * 994 * 2800


def test_more_ranks_than_items(tmp_path):
    small = {"heads.count": 1, "sources.count": 1}
    run(*simgen(tmp_path / "one", small))
    run(*mpirun(4), *simgen(tmp_path / "four", small))
    assert_same(tmp_path / "one", tmp_path / "four")


def test_a_killed_run_redoes_only_what_is_missing(tmp_path):
    many = {"heads.count": 1, "sources.count": 100, "dynamics.duration": 0.4}
    killed = tmp_path / "killed"

    def sealed():
        if not (killed / "dataset.h5").exists():
            return 0
        with h5py.File(killed / "dataset.h5", locking=False) as file:
            return np.count_nonzero(file["simulations/seal"])

    with subprocess.Popen([str(word) for word in simgen(killed, many)] + ["--threads", "1"]) as process:
        while process.poll() is None and sealed() < 32:
            time.sleep(0.002)
        process.kill()
    done = sealed()
    assert 32 <= done < 300
    assert not data_in(killed)["complete"][0]

    run(*mpirun(2), *simgen(killed, many))
    assert (summary(killed)["last_run"]["heads"], summary(killed)["last_run"]["simulations"]) == (0, 300 - done)
    run(*simgen(tmp_path / "whole", many))
    assert_same(killed, tmp_path / "whole")


def test_a_finished_run_is_verified_and_left_alone(tmp_path, dataset):
    folder = shutil.copytree(dataset, tmp_path / "copy")
    assert "every checksum holds" in run(*simgen(folder)).stderr
    assert (folder / "dataset.h5").read_bytes() == (dataset / "dataset.h5").read_bytes()


def test_flipped_bits_are_repaired(tmp_path, dataset):
    folder = shutil.copytree(dataset, tmp_path / "copy")
    content = bytearray((folder / "dataset.h5").read_bytes())
    for name in ("heads/leadfield", "simulations/activity"):
        content[offset_of(folder, name) + 300_001] ^= 4
    (folder / "dataset.h5").write_bytes(content)
    run(*simgen(folder))
    assert (summary(folder)["last_run"]["heads"], summary(folder)["last_run"]["simulations"]) == (1, 1)
    assert_same(folder, dataset)


@pytest.mark.parametrize(("key", "value"), [("seed", 2), ("dynamics.row_sum", 10)])
def test_another_data_set_in_the_folder_survives(tmp_path, dataset, key, value):
    folder = shutil.copytree(dataset, tmp_path / "copy")
    refused(*simgen(folder, {key: value}), naming=[key, "--out"])
    assert (folder / "dataset.h5").read_bytes() == (dataset / "dataset.h5").read_bytes()


def test_a_bad_subject_is_skipped_and_tried_again(tmp_path):
    for name in ("ann", "bob"):
        copy_template(tmp_path / "subjects" / name)
    white = tmp_path / "subjects" / "ann" / "surf" / "lh.white"
    white.write_bytes(white.read_bytes()[:1000])
    command = simgen(tmp_path / "data", {"heads.subjects": tmp_path / "subjects", "heads.count": 0})

    assert "Skipped ann" in run(*command, expect=3).stderr
    (skipped,) = summary(tmp_path / "data")["heads_skipped"]
    assert "lh.white" in skipped["reason"]
    assert list(data_in(tmp_path / "data")["heads/skipped"]) == [1, 0]

    shutil.copy(template_folder() / "surf" / "lh.white", white)
    run(*command)
    assert summary(tmp_path / "data")["heads_done"] == 2
    assert summary(tmp_path / "data")["last_run"]["simulations"] == 0


@pytest.mark.parametrize(
    ("changes", "naming"),
    [
        ({"sources.cuont": 3}, ["sources.cuont", "sources.count"]),
        ({"sources.count": 0}, ["sources.count"]),
        ({"dynamics.stored_rate": 300}, ["must divide signal.rate"]),
        ({"dynamics.stored_rate": 100}, ["dynamics.stored_rate"]),
        ({"dynamics.noise_gain": [1, 2]}, ["3 numbers"]),
        ({"dynamics.connectome": "absent.zip"}, ["absent.zip"]),
        ({"dynamics.connectome": "two.txt"}, ["2 nodes", "994 regions"]),
        ({"dynamics.mass": "hopf"}, ["jansen-rit, wendling"]),
        ({"dynamics.speed": 0.001}, ["dynamics.speed"]),
        ({"dynamics.subject_connectome": "links.txt"}, ["links.txt"]),
        ({"sources.maps": "."}, ["holds no NIfTI"]),
        ({"scenarios.network": 0}, ["scenarios.network"]),
        ({"scenarios.seizure": 1}, ["sources.backgrounds"]),
        ({"noise.recorded": 1}, ["noise.recordings"]),
        ({"heads.subjects": "nobody"}, ["nobody"]),
    ],
)
def test_bad_input_leaves_no_output(tmp_path, changes, naming):
    (tmp_path / "two.txt").write_text("0 1\n1 0\n")
    refused(*simgen(tmp_path / "data", changes | {"data": tmp_path}), naming=naming)
    assert not (tmp_path / "data").exists()


def test_one_rank_that_cannot_open_its_file_ends_all(tmp_path):
    done = run(*mpirun(1), *simgen(tmp_path / "data"), ":", "-n", 1, *simgen(tmp_path / "elsewhere"), expect=2)
    assert done.stderr.count("elsewhere") == 1


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_failure_to_write_ends_all_ranks(tmp_path, ranks):
    command = simgen(tmp_path, {"heads.count": 1, "sources.count": 30})
    run(*command)
    with h5py.File(tmp_path / "dataset.h5", "r+") as file:
        file["simulations/seal"][-1] = 0
    # Writing beyond 20 MB then fails as on a full disk. MPI's own files are smaller.
    limited = ["sh", "-c", 'trap "" XFSZ; exec prlimit --fsize=20000000 "$@"', "sh"]
    assert "is the disk full?" in run(*mpirun(ranks), *limited, *command, expect=1).stderr
    assert not data_in(tmp_path)["complete"][0]


def test_ranks_with_different_settings_are_refused(tmp_path):
    done = run(*mpirun(1), *simgen(tmp_path / "data"), ":", "-n", 1, *simgen(tmp_path / "data", {"seed": 2}), expect=2)
    assert "rank 1 sees other settings" in done.stderr


def test_a_dry_run_gives_the_size_and_writes_nothing(tmp_path, dataset):
    lines = run(*simgen(tmp_path / "data"), "--dry-run").stdout.splitlines()
    estimate = {line.split(":")[0]: float(line.split()[1]) for line in lines}
    assert estimate["bytes"] == pytest.approx((dataset / "dataset.h5").stat().st_size, rel=0.02)
    assert "core_hours" in estimate
    assert not (tmp_path / "data").exists()


def test_storage_changes_the_eeg_by_under_one_percent(tmp_path):
    def eeg(rate):
        changes = {"heads.count": 1, "sources.count": 2, "dynamics.duration": 4, "dynamics.stored_rate": rate}
        run(*simgen(tmp_path / str(rate), changes))
        data = data_in(tmp_path / str(rate))
        gain = data["heads/leadfield"][0] * data["heads/area"][0]
        return (data["simulations/activity"] * data["simulations/scale"][:, None]) @ (gain - gain.mean(0)).T

    inner = slice(40, -40)  # where interpolation has both its sides
    reference, stored = eeg(500)[:, inner], resample_poly(eeg(125), 4, 1, axis=1)[:, inner]
    errors = np.linalg.norm(stored - reference, axis=(1, 2)) / np.linalg.norm(reference, axis=(1, 2))
    print(errors)
    assert errors.max() < 0.01


def test_a_cap_that_has_moved_since_is_noticed(tmp_path):
    lines = (template_folder().parent / "caps/fsaverage_1005.tsv").read_text().splitlines()
    cap = tmp_path / "cap.tsv"
    cap.write_text("\n".join(lines[::5]))
    command = simgen(tmp_path / "data", {"heads.electrodes": cap})
    run(*command)
    name, *_ = lines[50].split("\t")
    cap.write_text("\n".join(lines[::5]).replace(lines[50], "\t".join([name, *lines[51].split("\t")[1:]])))
    refused(*command, naming=["cap", "--out"])
