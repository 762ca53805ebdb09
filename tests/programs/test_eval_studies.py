"""candle-eval on stimulation studies and resections. The studies are simulated, in the published layouts."""

import shutil

import h5py
import mne
import nibabel
import numpy as np
import pytest

from bench._timing import template_folder
from eval_helpers import candle_eval, rows, scores
from helpers import DEMO, TINY_TRAINING, arrays, mpirun, refused, run, settings

SITES = {"Q": (0.045, -0.02, 0.045), "K'": (-0.04, 0.03, 0.02)}
C_RAS = np.array([0.004, -0.025, 0.018])


def write_table(file, titles, lines):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join("\t".join(map(str, line)) + "\n" for line in [titles.split(), *lines]))


def write_run(stem, names, field, rate, times, trial_type):
    """A pulse at time 0 in noise, with one wild channel that is marked bad."""
    random = np.random.default_rng(len(stem.name))
    pulse = np.exp(-0.5 * (times * rate / 4) ** 2)
    epochs = 2e-5 * np.outer(field / field.std(), pulse) + 1e-6 * random.normal(size=(6, len(names), len(times)))
    epochs[:, 3] = np.nan
    lines = [(name, "EEG", "V", rate, "bad" if row == 3 else "good") for row, name in enumerate(names)]
    write_table(stem.with_name(f"{stem.name}_channels.tsv"), "name type units sampling_frequency status", lines)
    write_table(
        stem.with_name(f"{stem.name}_epochs.tsv"),
        "duration zero_time trial_type",
        6 * [(np.ptp(times), -times[0], trial_type)],
    )
    np.save(stem.with_name(f"{stem.name}_epochs.npy"), epochs)


@pytest.fixture(scope="module")
def head(tmp_path_factory):
    file = tmp_path_factory.mktemp("head") / "head.h5"
    run("candle-head", "--ico", 3, "--electrodes", "biosemi64", "--out", file)
    return arrays(file) | {"names": [name.decode() for name in arrays(file)["channels"]]}


@pytest.fixture(scope="module")
def adaptive(tmp_path_factory, dataset):
    folder = tmp_path_factory.mktemp("adaptive")
    changes = {"model.architecture": "adaptive", "train.steps": 1, "train.batch": 1, "train.test_windows": 0}
    run("candle-train", DEMO, "--dataset", dataset, "--out", folder, *settings(TINY_TRAINING, changes))
    return folder


def nearest(places, target):
    return np.linalg.norm(places - target, axis=1).argmin()


@pytest.fixture(scope="module")
def localize_mi(tmp_path_factory):
    """Three subjects, whose forward solution and fields are MNE-Python's."""
    study = tmp_path_factory.mktemp("localize-mi")
    info = mne.create_info([f"e{number}" for number in range(1, 129)], 8000.0, "eeg")
    centre = np.array([0, -0.018, 0.015])
    cap = np.array(
        list(mne.channels.make_standard_montage("biosemi128", head_size=0.11).get_positions()["ch_pos"].values())
    )
    info.set_montage(
        mne.channels.make_dig_montage(dict(zip(info.ch_names, cap + centre, strict=True)), coord_frame="head")
    )
    spaces = mne.setup_source_space("fsaverage5", 8, subjects_dir=template_folder().parent, add_dist=False)
    forward = mne.make_forward_solution(info, None, spaces, mne.make_sphere_model(centre, 0.11))
    fixed = mne.convert_forward_solution(forward, force_fixed=True, use_cps=False)
    for subject in ("sub-01", "sub-02", "sub-03"):
        folder, prefix = study / "derivatives/epochs" / subject, f"{subject}_task-seegstim"
        (study / "derivatives/sourcemodelling" / subject / "fwd").mkdir(parents=True)
        forward.save(study / "derivatives/sourcemodelling" / subject / "fwd" / f"{subject}_fwd.fif")
        contacts = []
        for number, (shaft, target) in enumerate(SITES.items(), 1):
            dipole = nearest(fixed["source_rr"], target)
            contacts += [(f"{shaft}{9 + end}", *fixed["source_rr"][dipole] + (end - 0.5) * 0.004) for end in (0, 1)]
            times = np.arange(-800, 81) / 8000
            write_run(
                folder / "eeg" / f"{prefix}_run-0{number}",
                info.ch_names,
                fixed["sol"]["data"][:, dipole],
                8000,
                times,
                f"{shaft}9-10 0.3mA",
            )
        write_table(folder / "ieeg" / f"{prefix}_space-surface_electrodes.tsv", "name x y z", contacts)
    return study


def test_localize_mi_is_scored_by_subject_and_depth(tmp_path, localize_mi):
    options = ["--stimulation", localize_mi, "--method", "sloreta,mne"]
    run(*candle_eval(tmp_path, *options, changes={"eval.pictures": 1}))
    assert np.max(scores(tmp_path, method="sloreta", metric="peak_mm")) < 15
    assert [row["n"] for row in rows(tmp_path / "summary.tsv", by="all")] == 4 * ["3"]
    assert [row["n"] for row in rows(tmp_path / "summary.tsv", by="subject", method="mne", metric="peak_mm")] == 3 * [
        "2"
    ]
    assert rows(tmp_path / "summary.tsv", by="depth_mm")
    assert {row["subject"] for row in rows(tmp_path / "tuning.tsv")} == {"sub-01", "sub-02", "sub-03"}
    run(*mpirun(2), *candle_eval(tmp_path / "ranks", *options))
    assert (tmp_path / "ranks/scores.tsv").read_text() == (tmp_path / "scores.tsv").read_text()


def test_a_bad_run_is_left_out_and_named(tmp_path, localize_mi, trained, adaptive):
    study = shutil.copytree(localize_mi, tmp_path / "study", ignore=shutil.ignore_patterns("sub-03"))
    table = study / "derivatives/epochs/sub-02/eeg/sub-02_task-seegstim_run-01_epochs.tsv"
    table.write_text(table.read_text().replace("Q9-10", "Z1-2"))
    methods = ["--method", "lcmv", "--model", trained, "--model", adaptive]
    done = run(*candle_eval(tmp_path, "--stimulation", study, *methods, changes={"eval.tune": "false"}), expect=3)
    assert "sub-02_task-seegstim_run-01 is left out" in done.stderr
    assert "Z1-2" in (tmp_path / "report.html").read_text()
    assert len(scores(tmp_path, metric="dispersion_mm")) == 3 * 3


def test_parmigianis_layout_on_a_subject_and_on_the_template(tmp_path, head, trained):
    subject = shutil.copytree(template_folder(), tmp_path / "subjects/sub-01")
    for side in ("lh", "rh"):
        geometry = {"head": [2, 0, 20], "valid": "1", "filename": "T1.mgz", "volume": [256] * 3, "voxelsize": [1] * 3}
        geometry |= {"xras": [-1, 0, 0], "yras": [0, 0, -1], "zras": [0, 1, 0], "cras": 1000 * C_RAS}
        mne.write_surface(
            subject / f"surf/{side}.white",
            *mne.read_surface(subject / f"surf/{side}.white"),
            volume_info=geometry,
            overwrite=True,
        )
    folder, prefix = tmp_path / "study/derivatives/epochs/sub-01", "sub-01_task-ccepcoreg"
    region = nearest(head["position"], SITES["K'"])
    site = head["position"][region]
    write_run(
        folder / "eeg" / f"{prefix}_run-01",
        head["names"],
        head["leadfield"][:, region],
        1000,
        np.arange(-300, 701) / 1000,
        "K'7-8 5ma 0.5ms",
    )
    write_table(
        folder / "eeg" / f"{prefix}_electrodes.tsv",
        "name x y z",
        [(name, *1000 * (place + C_RAS)) for name, place in zip(head["names"], head["sensors/position"], strict=True)],
    )
    for space, place in (("T1w", site + C_RAS), ("MNI152NLin2009aSym", site)):
        write_table(
            folder / "ieeg" / f"{prefix}_space-{space}_electrodes.tsv",
            "name x y z",
            [("K'6-7", 0, 0, 0), ("K'7-8", *place)],
        )
    options = ["--stimulation", tmp_path / "study", "--method", "sloreta"]

    run(*candle_eval(tmp_path / "own", *options, "--subjects", subject.parent, "--model", trained))
    assert scores(tmp_path / "own", method="sloreta", metric="peak_mm") == pytest.approx([0], abs=0.01)
    run(*candle_eval(tmp_path / "template", *options))
    assert scores(tmp_path / "template", metric="peak_mm")[0] < 3  # between MNI152 and the template's MNI305

    # Another tool's estimate, on vertices: all at the site's region, at the pulse, but for a weaker one elsewhere.
    activity = np.zeros((len(head["vertex_region"]), 11))
    activity[head["vertex_region"] == region, 5] = 2
    activity[head["vertex_region"] == 900, 5] = 1
    activity[head["vertex_region"] == 800, 2] = 1.5
    with h5py.File(tmp_path / "tool.h5", "w") as file:
        file[f"{prefix}_run-01/activity"] = activity
    run(
        *candle_eval(
            tmp_path / "own", *options, "--subjects", subject.parent, "--estimates", tmp_path / "tool.h5", "--overwrite"
        )
    )
    dispersion = 1000 * np.linalg.norm(head["position"][900] - site) / np.sqrt(5)
    assert scores(tmp_path / "own", method="tool") == pytest.approx([0, dispersion], abs=0.01)


def test_a_resection_is_the_same_as_a_label_and_as_a_volume(tmp_path, head, adaptive):
    """The recording has a source in the resection for one second, and then a stronger one far away."""
    centre = 1000 * np.array(SITES["Q"])
    cortex = mne.read_surface(template_folder() / "surf/rh.white")[0]
    inside = np.flatnonzero((np.abs(cortex - centre) < 15).all(1))
    mne.Label(inside, cortex[inside] / 1000, hemi="rh").save(tmp_path / "cavity")
    mask = nibabel.affines.from_matvec(np.diag([-2.0, 2, 2]), centre + np.array([16, -16, -16]))
    nibabel.Nifti1Image(np.pad(np.full((15, 15, 15), 255, np.uint8), 1), mask).to_filename(tmp_path / "cavity.nii.gz")
    burst = np.sin(np.arange(500) * 0.15) * np.hanning(500)
    fields = head["leadfield"][:, [nearest(head["position"], site) for site in SITES.values()]]
    data = 1e-5 * (fields / fields.std(0)) @ np.kron(np.diag([1, 3]), burst)
    mne.io.RawArray(data, mne.create_info(head["names"], 500.0, "eeg")).save(tmp_path / "spike_raw.fif")
    lines = [
        ("spike_raw.fif", mask, "biosemi64", *span)
        for mask, span in [("cavity-rh.label", (0, 1)), ("cavity.nii.gz", (0, 1)), ("cavity.nii.gz", ("n/a", "n/a"))]
    ]
    write_table(tmp_path / "study.tsv", "recording mask electrodes start end", lines)

    command = candle_eval(
        tmp_path / "out", "--resections", tmp_path / "study.tsv", "--method", "sloreta", "--overwrite"
    )
    run(*command)
    label, volume, whole = np.reshape(scores(tmp_path / "out"), (3, 4))
    assert volume == pytest.approx(label, rel=0.05)
    assert label[3] == 0  # the peak is inside
    assert whole[3] > 50

    raw = mne.io.read_raw(tmp_path / "spike_raw.fif").set_annotations(mne.Annotations(0.5, 0, "spike"))
    raw.save(tmp_path / "marked_raw.fif")
    lines = [("marked_raw.fif", "cavity-rh.label", "spike", -0.1, 0.1, "any text")]
    write_table(tmp_path / "study.tsv", "recording mask event start end remarks", lines)
    run(*command, "--model", f"adaptive={adaptive}")
    assert scores(tmp_path / "out", method="sloreta", metric="peak_mm") == [0]
    assert scores(tmp_path / "out", method="adaptive (Otsu)")  # so its probabilities were scored too

    write_table(tmp_path / "study.tsv", "recording mask status bad", [("spike_raw.fif", "cavity.nii.gz", "well", "Cz")])
    assert run(*command).stderr.count("as marked bad: Cz") == 1
    write_table(tmp_path / "study.tsv", "recording mask subjects", [("spike_raw.fif", "cavity.nii.gz", "s01")])
    refused(*command, naming=["did you mean 'subject'"])
    mne.Label(inside, cortex[inside] / 1000 + 0.02, hemi="rh").save(tmp_path / "other")
    write_table(tmp_path / "study.tsv", "recording mask", [("spike_raw.fif", "other-rh.label")])
    refused(*command, naming=["another subject's"])


def test_the_real_seizures_lie_near_their_resection(tmp_path, real_data):
    folder = real_data / "recordings/known-answer/seizure"
    write_table(
        tmp_path / "study.tsv",
        "recording mask",
        [(folder / f"seizure{number}.edf", folder / "rh.resection.label") for number in (1, 2, 3)],
    )
    run(*candle_eval(tmp_path, "--resections", tmp_path / "study.tsv", "--method", "sloreta"))
    assert max(scores(tmp_path, metric="peak_mm")) < 15
    assert rows(tmp_path / "summary.tsv", by="all")[0]["n"] == "1"
