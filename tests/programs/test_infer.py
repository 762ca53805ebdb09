import csv
import json
from itertools import pairwise

import h5py
import nibabel
import numpy as np
import pytest

from helpers import arrays, refused, run

RATE, REGION = 256, 300


def write_edf(path, names, volts, unit="uV", onsets=None, patient="X"):
    """Records of one second. With `onsets` it is EDF+D."""
    records = volts.shape[1] // RATE
    labels = [*names, "EDF Annotations"] if onsets else names
    top = int(np.abs(volts).max() * 1e6) + 1

    def fields(values, width):
        return "".join(str(value).ljust(width) for value in values)

    header = fields([0], 8) + fields([patient, "X"], 80) + "01.01.0000.00.00" + fields([256 * (len(labels) + 1)], 8)
    header += fields(["EDF+D" if onsets else ""], 44) + fields([records, 1], 8) + fields([len(labels)], 4)
    header += fields(labels, 16)
    for value, width in [
        ("", 80),
        (unit, 8),
        (-top, 8),
        (top, 8),
        (-32767, 8),
        (32767, 8),
        ("", 80),
        (RATE, 8),
        ("", 32),
    ]:
        header += fields([value] * len(labels), width)
    digital = np.round(volts * 1e6 / top * 32767).astype("<i2")
    with path.open("wb") as file:
        file.write(header.encode("latin-1"))
        for record in range(records):
            file.write(digital[:, record * RATE : (record + 1) * RATE].tobytes())
            if onsets:
                file.write(f"+{onsets[record]}\x14\x14".encode().ljust(2 * RATE, b"\0"))
    return path


def peaks(folder):
    with (folder / "peaks.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def head(tmp_path_factory):
    path = tmp_path_factory.mktemp("head") / "head.h5"
    run("candle-head", "--out", path)
    return path


@pytest.fixture(scope="module")
def eeg(head):
    """Names, and two seconds of a 10 Hz rhythm in one region."""
    contents = arrays(head)
    field = contents["leadfield"][:, REGION]
    rhythm = np.sin(2 * np.pi * 10 * np.arange(2 * RATE) / RATE)
    return [name.decode() for name in contents["channels"]], 5e-5 * np.outer(field / np.abs(field).max(), rhythm)


def infer(recording, *options):
    done = run("candle-infer", recording, "--out", recording.parent / "out", *options)
    return recording.parent / "out" / recording.stem, done.stderr


def test_sloreta_finds_a_known_source(tmp_path, head, eeg):
    folder, _ = infer(write_edf(tmp_path / "a.edf", *eeg), "--head", head, "--method", "sloreta")
    sources = arrays(folder / "sources.h5")
    assert sources["map"].shape == sources["active"].shape == (2, 994)
    assert sources["activity"].shape == (2, 994, 500)
    assert list(sources["map"].argmax(1)) == [REGION, REGION]
    assert np.array_equal(sources["vertex_region"], arrays(head)["vertex_region"])
    assert (peaks(folder)[0]["region"], peaks(folder)[0]["hemisphere"]) == (str(REGION), "left")
    with h5py.File(folder / "sources.h5") as file:
        assert {"format_version", "units", "configuration"} <= set(file.attrs)


def test_untidy_channels_are_matched_or_named(tmp_path, head, eeg):
    names, volts = eeg
    random = np.random.default_rng(0)
    volts = np.vstack([volts, 1e-4 * random.normal(size=(2, volts.shape[1]))]) + 2e-4
    volts[3], volts[4] = 0, 2e-3 * random.normal(size=volts.shape[1])
    labels = [f"EEG {name.upper()}-REF".replace("T7", "T3") if name == "T7" else f"{name}." for name in names]
    recording = write_edf(tmp_path / "a.edf", [*labels, "ECG", "<script>"], volts, unit="\xb5V", patient="Secret_Name")
    folder, said = infer(recording, "--head", head)
    assert peaks(folder)[0]["region"] == str(REGION)
    assert len(arrays(folder / "sources.h5")["channels"]) == 62
    for words in ("not EEG: ECG", f"flat: {labels[3]}", f"median channel: {labels[4]}", "<script>"):
        assert words in said
    assert "<script>" not in (folder / "report.html").read_text()
    assert not any(b"Secret" in path.read_bytes() for path in folder.iterdir())


def test_nothing_is_filtered_across_a_gap(tmp_path, head, eeg):
    names, volts = eeg
    jump = 1e-3 * np.outer(np.random.default_rng(0).normal(size=len(names)), np.arange(2 * RATE) >= RATE)
    recording = write_edf(tmp_path / "a.edf", names, volts + jump, onsets=[0, 7.5])
    sources = arrays(infer(recording, "--head", head)[0] / "sources.h5")
    assert list(sources["onset"]) == [0, 7.5]
    assert list(sources["map"].argmax(1)) == [REGION, REGION]
    assert json.loads(run("candle-infer", "--describe", recording).stdout)["gaps"][0]["duration"] == 6.5


def test_a_blank_unit_is_not_taken_for_volts_in_silence(tmp_path, head, eeg):
    assert "no voltage unit" in infer(write_edf(tmp_path / "a.edf", *eeg, unit=""), "--head", head)[1]


def test_a_model_takes_another_cap_but_no_other_atlas(tmp_path, head, eeg, trained):
    recording = write_edf(tmp_path / "a.edf", eeg[0][::3], eeg[1][::3])
    folder, said = infer(recording, "--head", head, "--model", trained / "model.safetensors")
    assert "interpolated" in said
    assert np.ptp(arrays(folder / "sources.h5")["map"]) > 0

    colours = np.array([[1, 0, 0, 0], [0, 1, 0, 0]])
    for side in ("lh", "rh"):
        nibabel.freesurfer.write_annot(tmp_path / f"{side}.two.annot", np.arange(10242) % 2, colours, ["=a", "=b"])
    options = ["--atlas", tmp_path / "lh.two.annot", "--ico", 3, "--out", tmp_path / "other"]
    refused("candle-infer", recording, "--model", trained, *options, naming=["model.safetensors", "994", "4 regions"])
    run("candle-infer", recording, *options)
    assert peaks(tmp_path / "other" / "a")[0]["name"].startswith("'=")


def test_results_are_replaced_only_when_asked(tmp_path, head, eeg):
    recording = write_edf(tmp_path / "a.edf", *eeg)
    folder, _ = infer(recording, "--head", head)
    (folder / "mine.txt").write_text("notes")
    assert "up to date" in infer(recording, "--head", head)[1]
    refused("candle-infer", recording, "--head", head, "--window", 0.5, "--out", folder.parent, naming=["--overwrite"])
    assert len(arrays(folder / "sources.h5")["map"]) == 2
    infer(recording, "--head", head, "--window", 0.5, "--overwrite")
    assert len(arrays(folder / "sources.h5")["map"]) == 4
    assert sorted(path.name for path in folder.iterdir()) == ["mine.txt", "peaks.tsv", "report.html", "sources.h5"]


def test_bad_recordings_are_refused_and_stop_no_other(tmp_path, head, eeg):
    names, volts = eeg
    good = write_edf(tmp_path / "good.edf", names, volts)
    (tmp_path / "cut.edf").write_bytes(good.read_bytes()[:-100])
    (tmp_path / "text.edf").write_text("hello " * 100)
    write_edf(tmp_path / "bipolar.edf", [f"{a}-{b}" for a, b in pairwise(names)], np.diff(volts, axis=0))
    write_edf(tmp_path / "numbered.edf", [f"{bank}{n}" for bank in "AC" for n in range(1, 33)], volts)
    out = tmp_path / "out"
    for stem, cause in [
        ("absent", "cannot be read"),
        ("cut", "cut short"),
        ("text", "not an EDF"),
        ("bipolar", "bipolar"),
        ("numbered", "--electrodes"),
    ]:
        refused("candle-infer", tmp_path / f"{stem}.edf", "--out", out, naming=[f"{stem}.edf", cause])
    refused("candle-infer", good, "--head", good, "--out", out, naming=["good.edf", "candle head"])
    refused("candle-infer", good, "--model", good, "--out", out, naming=["good.edf", "safetensors"])
    assert not out.exists()
    run("candle-infer", tmp_path / "cut.edf", good, good, "--head", head, "--out", out, expect=3)
    assert sorted(path.name for path in out.iterdir()) == ["good", "good-2"]


def test_the_real_seizure_is_in_the_right_temporal_lobe(tmp_path, real_data, trained):
    seizure = real_data / "recordings" / "known-answer" / "seizure"
    run("candle-infer", seizure / "seizure1.edf", "--method", "sloreta", "--out", tmp_path / "sloreta")
    sources = arrays(tmp_path / "sloreta" / "seizure1" / "sources.h5")
    in_peak = sources["vertex_region"] == sources["map"][0].argmax()
    assert not in_peak[:10242].any()
    labels, _, names = nibabel.freesurfer.read_annot(real_data / "atlases" / "rh.aparc_mics.annot")
    assert b"temporal" in names[np.bincount(labels[in_peak[10242:]]).argmax()]

    run("candle-infer", seizure / "seizure1.edf", "--model", trained, "--out", tmp_path / "model")
    assert arrays(tmp_path / "model" / "seizure1" / "sources.h5")["active"].any()
