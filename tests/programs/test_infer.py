"""candle-infer: channels, heads and methods."""

from itertools import pairwise

import h5py
import mne
import nibabel
import numpy as np
import pytest

from helpers import arrays, refused, run
from infer_helpers import REGION, relative_error, strongest
from recording_files import RATE, describe, read_table, write_edf, write_eeglab

BANANA = ["Fp1 F7 T7 P7 O1", "Fp1 F3 C3 P3 O1", "Fp2 F8 T8 P8 O2", "Fp2 F4 C4 P4 O2", "Fz Cz Pz"]
QUICK = ["--method", "sloreta", "--write", "none", "--ico", 3]


def test_sloreta_finds_a_known_source(tmp_path, cap):
    sources, _ = cap.infer(write_edf(tmp_path / "a.edf", cap.names, cap.rhythm()))
    assert sources["map"].shape == sources["active"].shape == (2, 994)
    assert sources["activity"].shape == (2, 994, 500)
    assert strongest(sources) == [REGION, REGION]
    assert np.array_equal(sources["vertex_region"], arrays(cap.head)["vertex_region"])
    peak = read_table(tmp_path / "out/a/peaks.tsv")[0]
    assert (peak["region"], peak["hemisphere"]) == (str(REGION), "left")
    with h5py.File(tmp_path / "out/a/sources.h5") as file:
        assert {"format_version", "units", "configuration"} <= set(file.attrs)


@pytest.mark.parametrize("method", ["mne", "wmne", "dspm", "eloreta", "lcmv", "music", "gbf", "champagne", "fast-ires"])
def test_every_method_lands_near_the_source(tmp_path, cap, method):
    sources, _ = cap.infer(write_edf(tmp_path / "a.edf", cap.names, cap.rhythm(1) + cap.noise(1)), method=method)
    assert np.linalg.norm(sources["position"][strongest(sources)[0]] - sources["position"][REGION]) < 0.04


def test_untidy_channels_are_matched_or_named(tmp_path, cap):
    random = np.random.default_rng(0)
    volts = np.vstack([cap.rhythm() + cap.noise(2), 1e-4 * random.normal(size=(2, 2 * RATE))]) + 2e-4
    volts[3], volts[4] = 0, 2e-4 * random.normal(size=2 * RATE)
    labels = ["EEG T3-REF" if name == "T7" else f"{name}." for name in cap.names]
    recording = write_edf(tmp_path / "a.edf", [*labels, "ECG", "X1"], volts, unit="\xb5V")
    sources, said = cap.infer(recording, "--bad", "cz,Q9")
    assert strongest(sources) == [REGION, REGION]
    assert len(sources["channels"]) == 61
    for words in ("not EEG: ECG", f"flat: {labels[3]}", f"median channel: {labels[4]}", "bad: Cz.", "): X1", "Q9"):
        assert words in said


def test_a_strong_focal_source_is_no_wild_channel(tmp_path, cap):
    most_focal = np.argmax(np.abs(cap.gain).max(0) / np.median(np.abs(cap.gain), 0))
    volts = cap.rhythm(region=most_focal) + cap.noise(2, 1e-7)
    assert len(cap.infer(write_edf(tmp_path / "a.edf", cap.names, volts))[0]["channels"]) == 64


def test_samples_that_are_no_numbers_are_bridged(tmp_path, cap):
    volts = cap.rhythm()
    volts[0], volts[5, 100:103] = np.nan, np.inf
    cap.raw(volts).save(tmp_path / "a_raw.fif")
    sources, said = cap.infer(tmp_path / "a_raw.fif")
    assert strongest(sources) == [REGION, REGION]
    assert f"flat: {cap.names[0]}" in said
    assert "no numbers" in said


def test_a_blank_unit_is_not_taken_for_volts_in_silence(tmp_path, cap):
    assert "no voltage unit" in cap.infer(write_edf(tmp_path / "a.edf", cap.names, cap.rhythm(), unit=""))[1]


@pytest.mark.parametrize("montage", ["bipolar", "ears"])
def test_the_lead_field_gets_the_derivation(tmp_path, cap, montage):
    """sLORETA is exact for a single source only if it does."""
    at = dict(zip(cap.names, cap.rhythm(), strict=True))
    at["A1"], at["A2"] = cap.noise(2, 2e-5)[:2]
    pairs = [pair for chain in BANANA for pair in pairwise(chain.split())]
    if montage == "ears":
        pairs = [(name, "A1" if name[-1] in "13579" else "A2") for name in cap.names]
    volts = np.array([at[one] - at[other] for one, other in pairs])
    sources, said = cap.infer(write_edf(tmp_path / "a.bdf", ["-".join(pair) for pair in pairs], volts))
    assert strongest(sources) == [REGION, REGION]
    assert ("19 electrodes in 3 groups" if montage == "bipolar" else "64 electrodes in 2 groups") in said


def test_the_lead_field_gets_the_projections(tmp_path, cap):
    artefact = cap.rhythm(region=REGION + 5, hertz=3) * 30
    raw = cap.raw(cap.rhythm() + artefact)
    raw.add_proj(mne.compute_proj_raw(cap.raw(artefact), duration=None, n_eeg=1)).save(tmp_path / "a_raw.fif")
    sources, said = cap.infer(tmp_path / "a_raw.fif")
    assert strongest(sources) == [REGION, REGION]
    assert "projections were applied" in said


def test_the_reference_does_not_matter(tmp_path, cap):
    volts = cap.rhythm() + cap.noise(2)
    maps = [
        cap.infer(write_edf(tmp_path / "a.bdf", cap.names, volts - reference))[0]["map"]
        for reference in (volts.mean(0), volts.mean(0) + cap.noise(2, 1e-5)[0])
    ]
    assert relative_error(*maps) < 1e-5


def test_a_recordings_own_positions_are_used(tmp_path, cap):
    """With names that say nothing, and EEGLAB's axes."""
    positions = np.array(list(mne.channels.make_standard_montage("biosemi64").get_positions()["ch_pos"].values()))
    write_eeglab(tmp_path / "a.set", [f"n{row}" for row in range(64)], cap.rhythm(), positions=100 * positions)
    said = run("candle-infer", tmp_path / "a.set", *QUICK, "--out", tmp_path).stderr
    sources = arrays(tmp_path / "a" / "sources.h5")
    assert "recording's own" in said
    assert np.linalg.norm(sources["position"][strongest(sources)[0]] - sources["position"][REGION]) < 0.02


def test_a_head_is_built_once_until_its_inputs_change(tmp_path, cap, monkeypatch):
    monkeypatch.setenv("CANDLE_CACHE", str(tmp_path / "cache"))
    recording = write_edf(tmp_path / "a.edf", cap.names, cap.rhythm(1))
    head = arrays(cap.head)
    rows = [f"{name} {x} {y} {z}" for name, (x, y, z) in zip(cap.names, head["sensors/position"], strict=True)]
    (tmp_path / "cap.sfp").write_text("\n".join(rows))
    infer = ["candle-infer", recording, *QUICK, "--electrodes", tmp_path / "cap.sfp", "--overwrite", "--out", tmp_path]

    def was_cached(*command):
        return "from the cache" in run(*command).stderr

    assert not was_cached(*infer, "--no-cache")
    assert not (tmp_path / "cache").exists()
    fresh = arrays(tmp_path / "a/sources.h5")["map"]
    assert [was_cached(*infer), was_cached(*infer)] == [False, True]
    assert np.array_equal(arrays(tmp_path / "a/sources.h5")["map"], fresh)
    (tmp_path / "cap.sfp").write_text("\n".join(rows[1:]))
    assert not was_cached(*infer)
    for entry in (tmp_path / "cache").iterdir():
        entry.write_bytes(b"damaged")
    assert not was_cached(*infer)

    build = ["candle-head", "--ico", 3, "--out", tmp_path / "head.h5"]
    assert not was_cached(*build)
    (tmp_path / "head-check.png").unlink()
    assert [was_cached(*build), (tmp_path / "head-check.png").exists()] == [True, True]
    assert not was_cached(*build, "--no-cache")


def test_a_model_takes_another_cap_but_no_other_atlas(tmp_path, cap, trained):
    recording = write_edf(tmp_path / "a.edf", cap.names[::3], cap.rhythm()[::3])
    sources, said = cap.infer(recording, "--model", trained / "model.safetensors", method="candle")
    assert "interpolated" in said
    assert np.ptp(sources["map"]) > 0

    colours = np.array([[1, 0, 0, 0], [0, 1, 0, 0]])
    for side in ("lh", "rh"):
        nibabel.freesurfer.write_annot(tmp_path / f"{side}.two.annot", np.arange(10242) % 2, colours, ["=a", "=b"])
    options = ["--atlas", tmp_path / "lh.two.annot", "--ico", 3, "--out", tmp_path / "other"]
    refused("candle-infer", recording, "--model", trained, *options, naming=["model.safetensors", "994", "4 regions"])
    run("candle-infer", recording, "--method", "sloreta", "--write", "none", *options)
    assert read_table(tmp_path / "other/a/peaks.tsv")[0]["name"].startswith("'=")


def test_nothing_is_filtered_across_a_gap(tmp_path, cap):
    jump = 1e-3 * np.outer(np.random.default_rng(0).normal(size=64), np.arange(2 * RATE) >= RATE)
    recording = write_edf(tmp_path / "a.edf", cap.names, cap.rhythm() + jump, onsets=[0, 7.5])
    sources, _ = cap.infer(recording)
    assert list(sources["onset"]) == [0, 7.5]
    assert strongest(sources) == [REGION, REGION]
    assert describe(recording)["gaps"][0]["duration"] == 6.5


def test_bad_input_is_refused_with_its_cause(tmp_path, cap):
    good = write_edf(tmp_path / "good.edf", cap.names, cap.rhythm())
    (tmp_path / "cut.edf").write_bytes(good.read_bytes()[:-100])
    (tmp_path / "text.edf").write_text("hello " * 100)
    write_edf(tmp_path / "numbered.edf", [f"{bank}{n}" for bank in "AC" for n in range(1, 33)], cap.rhythm())
    out = ["--method", "mne", "--out", tmp_path / "out"]
    for stem, cause in [
        ("absent", "be read"),
        ("cut", "cut short"),
        ("text", "not an EDF"),
        ("numbered", "--electrodes"),
    ]:
        refused("candle-infer", tmp_path / f"{stem}.edf", *out, naming=[f"{stem}.edf", cause])
    for options, cause in [
        (["--head", good], "candle head"),
        (["--time", "5,6"], "lasts 2 s"),
        (["--band", "8,200"], "128 Hz"),
        (["--band", "12,8"], "lower first"),
        (["--event", "spike"], "no event 'spike'"),
        (["--channels", "meg"], "0 meg channels"),
    ]:
        refused("candle-infer", good, *options, *out, naming=[cause])
    refused("candle-infer", good, "--model", good, *out[2:], naming=["good.edf", "safetensors"])
    assert not (tmp_path / "out").exists()
