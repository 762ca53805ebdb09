"""The readers: against what was written, against MNE-Python, and against damage."""

import datetime
import json

import mne
import numpy as np
import pytest

from fuzz_seeds import write_seeds
from helpers import arrays, refused, run
from recording_files import RATE, describe, write_brainvision, write_edf, write_eeglab, write_npy

mne.set_log_level("error")


def read(path, folder, what="samples"):
    run("probe-recording", what, path, folder / "read.h5")
    return arrays(folder / "read.h5")


def noise(seed, seconds=None):
    random = np.random.default_rng(seed)
    volts = 1e-5 * random.normal(size=(random.integers(2, 40), RATE * (seconds or random.integers(1, 6))))
    return [f"E{row}" for row in range(len(volts))], volts


def raw_of(names, volts, **options):
    return mne.io.RawArray(volts, mne.create_info(names, RATE, "eeg"), **options)


def write_fif(path, names, volts, **options):
    return raw_of(names, volts).save(path, **options)[0]


WRITERS = {
    "a.edf": write_edf,
    "a.bdf": write_edf,
    "a.vhdr": write_brainvision,
    "short.vhdr": lambda *data: write_brainvision(*data, "INT_16", "VECTORIZED"),
    "long.vhdr": lambda *data: write_brainvision(*data, "INT_32"),
    "text.vhdr": lambda *data: write_brainvision(*data, "ASCII", "VECTORIZED"),
    "a_raw.fif": write_fif,
    "a_raw.fif.gz": lambda *data: write_fif(*data, fmt="double"),
    "a.set": write_eeglab,
    "flat.set": lambda *data: write_eeglab(*data, flat=True),
    "packed.set": lambda *data: write_eeglab(*data, flat=True, compress=True),
    "two.set": lambda *data: write_eeglab(*data, separate=True),
    "a.npy": write_npy,
    "turned.npy": lambda path, names, volts: write_npy(path, names, volts.T.astype(">f4")),
}


@pytest.mark.parametrize("name", WRITERS)
def test_what_was_written_comes_back_in_any_pieces(tmp_path, name):
    for seed in range(3):
        (tmp_path / str(seed)).mkdir()
        names, volts = noise(seed)
        samples = read(WRITERS[name](tmp_path / str(seed) / name, names, volts), tmp_path)["samples"]
        assert np.abs(samples - volts).max() < 2e-9  # the step of 16 bits


def test_no_damage_does_more_than_make_a_file_unreadable(tmp_path):
    seeds = write_seeds(tmp_path / "seeds")
    still_read = dict(zip(seeds, map(int, run("probe-damage", *seeds).stdout.split()), strict=True))
    assert [seed.name for seed, count in still_read.items() if not 0 <= count < 300] == []


def test_slower_signals_are_brought_to_the_top_rate(tmp_path):
    rhythm = 1e-5 * np.cos(2 * np.pi * 3 * np.arange(4 * RATE) / RATE) * np.ones((3, 1))
    rhythm[:, 2 * RATE :] += 1e-4  # a step in the gap, which must not ring
    samples = read(write_edf(tmp_path / "a.edf", "abc", rhythm, onsets=[0, 1, 5, 6], slow=[1]), tmp_path)["samples"]
    assert np.abs(samples - rhythm)[:, 2 * RATE - 40 : 2 * RATE - 3].max() < 5e-7
    assert np.abs(samples - rhythm)[:, 50:450].max() < 3e-8  # the Kaiser window ripples by 0.2%, and 16 bits round


def test_a_split_fif_is_one_recording(tmp_path):
    names, volts = noise(0, seconds=20)
    for naming, name in [("neuromag", "a_raw.fif"), ("bids", "b_eeg.fif")]:
        raw = raw_of(names, volts).set_annotations(mne.Annotations([1, 19], [0, 0], ["a", "b"]))
        parts = raw.save(tmp_path / name, split_size=2**20 + 300_000, split_naming=naming)
        assert len(parts) > 2
        assert np.allclose(read(parts[0], tmp_path)["samples"], volts, rtol=1e-6, atol=0)
        assert [event["onset"] for event in describe(parts[0])["events"]] == [1, 19]
    parts[1].unlink()
    refused("candle-infer", "--describe", parts[0], naming=[parts[1].name, "missing"])


@pytest.mark.parametrize("date", [None, datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)])
def test_fif_annotations_count_from_the_first_sample(tmp_path, date):
    raw = raw_of(*noise(0, seconds=4), first_samp=10 * RATE).set_meas_date(date)
    raw.set_annotations(mne.Annotations([1.5, 3], [0.25, 0], ["a:b", "EDGE boundary"])).save(tmp_path / "a_raw.fif")
    found = describe(tmp_path / "a_raw.fif")
    assert found["events"][0] == {"onset": 1.5, "duration": 0.25, "label": "a:b"}
    assert [gap["sample"] for gap in found["gaps"]] == [3 * RATE]


def test_brainvision_in_a_windows_code_page_and_renamed(tmp_path):
    names, volts = ["Fz,left", "Öz"], noise(0)[1][:2]
    write_brainvision(tmp_path / "a.vhdr", names, volts, markers=[("Comment", "fünf\\1 — 6", 64)], code_page="cp1252")
    for path in list(tmp_path.iterdir()):
        path.rename(path.with_stem("renamed"))
    found = describe(tmp_path / "renamed.vhdr")
    assert [(channel["name"], channel["unit"]) for channel in found["channels"]] == [(name, "V") for name in names]
    assert [(event["onset"], event["label"]) for event in found["events"]] == [(0.25, "Comment/fünf, — 6")]


def test_absurd_sizes_are_refused(tmp_path):
    names, volts = noise(0)
    for path, sound, absurd, cause in [
        (write_brainvision(tmp_path / "a.vhdr", names, volts), b"Channels=", b"Channels=99999", "2048"),
        (write_npy(tmp_path / "b.npy", names, volts), b"'shape': (", b"'shape': (99999999, ", "claims more"),
        (write_edf(tmp_path / "c.edf", names, volts), b"256     ", b"99999999", "cut short"),
    ]:
        path.write_bytes(path.read_bytes().replace(sound, absurd))
        refused("candle-infer", "--describe", path, naming=[path.name, cause])


def expected(real_data, name):
    formats = real_data / "recordings" / "formats"
    table = json.loads((formats / name).read_text())
    del table["_about"]
    return [(formats / file, table[facts.get("same_recording_as", file)]) for file, facts in table.items()]


def check_samples(found, samples, facts):
    names = [channel["name"] for channel in found["channels"]]
    assert (found["sfreq"], found["samples"]) == (pytest.approx(facts["sfreq"]), facts["n_samples"])
    assert len(names) == facts["n_channels"]
    assert [name for name in names if name in facts["eeg_channels"]] == facts["eeg_channels"]
    for channel in (facts["first_eeg"], facts["last_eeg"]):
        if channel.get("native_sfreq", facts["sfreq"]) == facts["sfreq"]:
            row = names.index(channel["name"])
            assert samples[row, :5] == pytest.approx(channel["first5_V"], rel=1e-6, abs=1e-15)
            assert found["channels"][row]["rms"] == pytest.approx(channel["rms_V"], rel=1e-6, abs=1e-15)


def test_other_peoples_recordings_read_as_in_mne(tmp_path, real_data):
    cases = expected(real_data, "expected.json")
    assert len(cases) > 35
    for path, facts in cases:
        print(path)
        found = describe(path)
        if facts["kind"] != "annotations only":
            check_samples(found, read(path, tmp_path)["samples"], facts)
        if "bids" in path.parts:  # MNE-Python reads no sidecars
            assert [channel["name"] for channel in found["channels"] if channel["bad"]] == ["PO10"]
            assert sum(channel["has_position"] for channel in found["channels"]) == 64
            assert {"start_experiment", "show_stimulus"} < {event["label"] for event in found["events"]}
            continue
        assert sum(channel["has_position"] for channel in found["channels"]) == facts.get("n_eeg_with_position", 0)
        assert len(found["triggers"]) == facts.get("n_stim_events", len(found["triggers"]))
        assert len(found["events"]) == facts.get("n_annotations", 0)
        for onset, duration, label in facts.get("first_annotations", []):
            assert {
                "onset": pytest.approx(onset, abs=1e-6),
                "duration": pytest.approx(duration),
                "label": label,
            } in found["events"]
        if "record_onsets_s" in facts:
            starts = [onset for onset in facts["record_onsets_s"][1:] if onset - 1 not in facts["record_onsets_s"]]
            assert [gap["onset"] + gap["duration"] for gap in found["gaps"]] == starts
        if "tmin" in facts:
            assert found["segments"][0]["tmin"] == pytest.approx(facts["tmin"])
            assert len(found["segments"]) == facts.get("n_epochs", len(facts.get("conditions", [])))
        for ours, theirs in zip(found["segments"], facts.get("conditions", []), strict=False):
            assert (ours["label"], ours["trials"]) == (theirs["comment"], theirs["nave"])
            assert ours["rms"][0] == pytest.approx(theirs["first_eeg"]["rms_V"], rel=1e-6)


def test_other_peoples_electrodes_read_as_in_mne(tmp_path, real_data):
    for path, facts in expected(real_data, "expected_electrodes.json"):
        print(path)
        found = read(path, tmp_path, "electrodes")
        if "mne_error" in facts:  # the same cap is there in a second format
            other = read(path.with_suffix(".locs"), tmp_path, "electrodes")
            assert found["positions"] == pytest.approx(other["positions"], abs=0.01)
            continue
        names = [name.decode() for name in found["names"] if name != b"Nz" or "Nz" in facts["names"]]
        assert names == facts["names"]
        ends = found["positions"][[list(found["names"]).index(name.encode()) for name in (names[0], names[-1])]]
        theirs = np.array([facts["first"], facts["last"]])  # in another unit, at times
        assert ends / np.linalg.norm(ends) == pytest.approx(theirs / np.linalg.norm(theirs), abs=1e-6)
        assert found["has_fiducials"] == (facts["has_fiducials"] or path.name == "sub-01_electrodes.tsv")


def test_an_edf_whose_count_of_records_is_stale_is_read_whole(tmp_path):
    path = write_edf(tmp_path / "a.edf", ["Cz"], 1e-5 * np.random.default_rng(0).normal(size=(1, 6 * RATE)))
    whole = path.read_bytes()
    path.write_bytes(whole[:236] + b"2       " + whole[244:])
    found = describe(path)
    assert found["samples"] == mne.io.read_raw(path).n_times == 6 * RATE
    assert "holds 6" in found["notes"][0]


def test_a_bad_channel_with_a_long_name_in_fif(tmp_path):
    info = mne.create_info(["a very long channel name 1", "a very long channel name 2"], RATE, "eeg")
    info["bads"] = info.ch_names[1:]
    mne.io.RawArray(np.ones((2, RATE)), info).save(tmp_path / "a_raw.fif")
    assert [channel["bad"] for channel in describe(tmp_path / "a_raw.fif")["channels"]] == [False, True]


def test_an_array_finds_the_electrodes_of_its_own_name(tmp_path):
    path = write_npy(tmp_path / "a.npy", ["E1", "E2"], np.ones((2, RATE)))
    (tmp_path / "a_electrodes.tsv").write_text("name\tx\ty\tz\nE1\t0.01\t0.02\t0.09\nE2\t0\t0\t0\n")
    assert [channel["has_position"] for channel in describe(path)["channels"]] == [True, False]
