"""Wrong lead fields, MEG, and the conditions under which windows are recorded."""

import shutil

import h5py
import nibabel
import numpy as np
import pytest

from helpers import arrays, refused, run
from simgen_helpers import copy_template, data_in, simgen

MISTAKES = ["conductivity", "electrodes", "both", "template"]
BASE = {"heads.count": 3, "heads.mistakes": f"[{','.join(MISTAKES)}]", "sources.backgrounds": 1}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mistakes")
    run(*simgen(folder, BASE))
    return folder


def exported(folder, **conditions):
    run(*simgen(folder, BASE | {f"conditions.{key}": value for key, value in conditions.items()}), "--export", 6)
    samples = arrays(folder / "samples.h5")
    return samples | {"rest": samples["X"] - samples["L"] @ samples["Y"]}


def centred(gain):
    return gain - gain.mean(-2, keepdims=True)


def test_each_mistake_is_the_lead_field_of_what_was_assumed(tmp_path, folder):
    """With only the skull and the cap varied, a method that knows neither has the template's own lead field."""
    same_shape = {"heads.variation.size": 0, "heads.variation.warp_mm": 0, "heads.variation.skull_thickness": [1, 1]}
    run(*simgen(tmp_path / "data", BASE | same_shape | {"heads.variation.skull_conductivity": [2, 2]}))
    data = data_in(tmp_path / "data")
    wrong = dict(zip(MISTAKES, centred(data["heads/wrong_gain"][0]), strict=True))
    expected = {}
    for skull in (0.006, 0.012):
        options = ["--electrodes", "biosemi64", "--ico", 3, "--conductivity", f"0.3,{skull},0.3"]
        run("candle-head", *options, "--out", tmp_path / f"{skull}.h5")
        head = arrays(tmp_path / f"{skull}.h5")
        expected[skull] = centred(head["leadfield"] * data["heads/area"][0])

    def error(a, b):
        return np.linalg.norm(a - b) / np.linalg.norm(b)

    assert error(wrong["both"], expected[0.006]) < 1e-3
    assert error(wrong["template"], expected[0.006]) < 1e-3
    assert error(wrong["electrodes"], expected[0.012]) < 1e-3
    true = centred(data["heads/leadfield"][0] * data["heads/area"][0])
    assert 0.02 < error(wrong["electrodes"], true) < error(wrong["conductivity"], true)
    assert error(wrong["conductivity"], wrong["both"]) > 0.02


def test_a_damaged_wrong_lead_field_is_made_again(tmp_path, folder):
    copy = shutil.copytree(folder, tmp_path / "copy")
    with h5py.File(copy / "dataset.h5", "r+") as file:
        file["heads/wrong_gain"][1, 2, 3, 4] += 1
    run(*simgen(copy, BASE))
    assert np.array_equal(data_in(copy)["heads/wrong_gain"], data_in(folder)["heads/wrong_gain"])


def test_a_mismatch_needs_its_lead_field(tmp_path):
    refused(*simgen(tmp_path, {"mismatch.both": 1}), naming=["heads.mistakes", "both"])
    refused(*simgen(tmp_path, {"heads.mistakes": "[skull]"}), naming=["heads.mistakes", "conductivity"])


def test_conditions_change_what_they_name(folder):
    plain = exported(folder)
    np.testing.assert_array_equal(exported(folder, flipped=1)["Y"], -plain["Y"])
    assert exported(folder, noise_free=1)["snr_db"].min() >= 20
    np.testing.assert_array_equal(exported(folder, blink=1, hardship_share=0)["X"], plain["X"])

    channels = [name.decode() for name in plain["channels"]]
    blinks = (exported(folder, blink=1)["rest"] - plain["rest"]).std(2)
    assert all(channels[strongest].startswith(("Fp", "AF", "F")) for strongest in blinks.argmax(1))

    values = np.linalg.svd(exported(folder, cleaned=1)["X"], compute_uv=False)
    assert ((values > 1e-4 * values[:, :1]).sum(1) < 63).all()

    refolded = exported(folder, refolded=1)["L"]
    cosines = (refolded * plain["L"]).sum(1) / np.linalg.norm(refolded, axis=1) / np.linalg.norm(plain["L"], axis=1)
    assert 0.8 < np.median(cosines) < 0.999

    added = exported(folder, correlated_background=1)["Y"][0] - plain["Y"][0]
    first, second = data_in(folder)["neighbours"].T
    assert np.median(np.corrcoef(added)[first, second]) > 0.8


def test_windows_of_changing_shape_are_not_exported(folder):
    refused(*simgen(folder, BASE | {"conditions.channels": 19}), "--export", 2, naming=["one shape"])


def test_meg_and_eeg_get_noise_in_their_own_units(tmp_path, real_data):
    sensors = real_data / "recordings" / "known-answer" / "visual" / "test-ave.fif.gz"
    run(*simgen(tmp_path, {"heads.count": 3, "heads.meg": "true", "heads.electrodes": sensors}), "--export", 3)
    samples, types = arrays(tmp_path / "samples.h5"), data_in(tmp_path)["channel_types"]
    signal = samples["L"].astype(float) @ samples["Y"]
    for kind in (b"mag", b"grad", b"eeg"):
        own = types == kind
        ratio = np.linalg.norm(signal[:, own], axis=(1, 2)) / np.linalg.norm(
            (samples["X"] - signal)[:, own], axis=(1, 2)
        )
        assert 20 * np.log10(ratio) == pytest.approx(samples["snr_db"], abs=6)
    assert np.abs(samples["L"][:, types == b"eeg"].mean(1)).max() < 1e-5 * np.abs(samples["L"]).max()


def test_a_head_that_lacks_a_region_can_be_refolded(tmp_path):
    for name in ("ann", "bob", "cyd"):
        annotation = copy_template(tmp_path / "subjects" / name) / "label" / "lh.candle994.annot"
        labels, colours, names = nibabel.freesurfer.read_annot(annotation)
        nibabel.freesurfer.write_annot(annotation, np.where((labels == 5) & (name != "ann"), 6, labels), colours, names)
    changes = {"heads.subjects": tmp_path / "subjects", "heads.count": 0, "conditions.refolded": 1}
    run(*simgen(tmp_path / "data", changes), "--export", 6)
    samples = arrays(tmp_path / "data/samples.h5")
    assert not samples["L"][:, :, 5].any(1).all()
    assert np.isfinite(samples["X"]).all()
