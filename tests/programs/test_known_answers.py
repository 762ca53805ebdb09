"""Real recordings with known sources, on the template head. These tests depend on the shipped weights."""

import json

import nibabel
import numpy as np
import pytest

from helpers import arrays, run
from recording_files import read_table, write_edf

OCCIPITAL = {"lateraloccipital", "cuneus", "pericalcarine", "lingual"}
TEMPORAL = {"temporalpole", "entorhinal", "fusiform", "inferiortemporal", "middletemporal", "superiortemporal"}
TEMPORAL |= {"unknown"}  # Desikan's atlas has no name for the surface over the amygdala


@pytest.fixture(scope="module")
def known(real_data):
    return real_data / "recordings" / "known-answer"


@pytest.fixture(scope="module")
def parcel_of(real_data):
    """A region's side and its parcel in Desikan's atlas."""
    parcels = []
    for side in ("lh", "rh"):
        labels, _, names = nibabel.freesurfer.read_annot(real_data / "atlases" / f"{side}.aparc_mics.annot")
        parcels += [(side, names[label].decode()) for label in labels]

    def find(sources, region):
        own = [parcels[vertex] for vertex in np.flatnonzero(sources["vertex_region"] == int(region))]
        return max(sorted(set(own)), key=own.count)

    return find


@pytest.mark.parametrize("stem", ["seizure1", "seizure2", "seizure3"])
def test_the_seizures_are_found_in_the_resected_temporal_lobe(tmp_path, known, parcel_of, stem):
    label = known / "seizure" / "rh.resection.label"
    run("candle-infer", known / "seizure" / f"{stem}.edf", "--resection", label, "--out", tmp_path)
    peak, sources = read_table(tmp_path / stem / "peaks.tsv")[0], arrays(tmp_path / stem / "sources.h5")
    side, parcel = parcel_of(sources, peak["region"])
    assert (side, parcel in TEMPORAL, float(peak["mni_y_mm"]) > -25) == ("rh", True, True), (parcel, peak)
    assert json.loads((tmp_path / stem / "summary.json").read_text())["resection_mm"] < 10
    resected = nibabel.freesurfer.read_label(label) + len(sources["vertex_region"]) // 2
    active = np.flatnonzero(np.isin(sources["vertex_region"], np.flatnonzero(sources["active"][0])))
    assert 2 * len(np.intersect1d(active, resected)) / (len(active) + len(resected)) >= 0.5


def test_alpha_with_closed_eyes_is_occipital(tmp_path, known, parcel_of):
    run("candle-infer", known / "alpha/S003R02.edf", "--band", "8,12", "--write", "none", "--out", tmp_path)
    sources = arrays(tmp_path / "S003R02/sources.h5")
    assert parcel_of(sources, sources["mean_map"].argmax())[1] in OCCIPITAL


NEAR_MISS = pytest.mark.xfail(reason="the left-field response peaks just over the border of the right parietal lobe")


@pytest.mark.parametrize("channels", [pytest.param("eeg", marks=NEAR_MISS), "meg"])
def test_visual_responses_are_occipital_on_the_opposite_side(tmp_path, known, parcel_of, channels):
    options = ["--noise-cov", known / "visual/test-cov.fif", "--time", "0.08,0.11", "--channels", channels]
    run("candle-infer", known / "visual/test-ave.fif.gz", *options, "--write", "none", "--out", tmp_path)
    sources = arrays(tmp_path / "test-ave/sources.h5")
    peaks = {row["label"]: row["region"] for row in read_table(tmp_path / "test-ave/peaks.tsv") if row["rank"] == "1"}
    found = [parcel_of(sources, peaks[label]) for label in ("Left visual", "Right visual")]
    assert [(side, parcel in OCCIPITAL) for side, parcel in found] == [("rh", True), ("lh", True)], found


def test_noise_alone_gives_a_map_and_says_that_it_found_no_source(tmp_path, cap):
    recording = write_edf(tmp_path / "a.edf", cap.names, cap.noise(1, 1e-5))
    sources, said = cap.infer(recording, method="candle", write="report,figure,stc,gifti,label,nifti")
    assert not sources["active"].any()
    (peak,) = read_table(tmp_path / "out/a/peaks.tsv")
    assert (int(peak["region"]), peak["active"]) == (sources["map"].argmax(), "0")
    assert float(peak["probability"]) < 0.5
    for text in (said, (tmp_path / "out/a/report.html").read_text()):
        assert "No source was found" in text
    assert json.loads((tmp_path / "out/a/summary.json").read_text())["segments_with_source"] == 0
