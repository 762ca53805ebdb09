"""Windows drawn from a data set, as --export writes them: scenarios, sensor noise and chosen pairs."""

import shutil

import h5py
import numpy as np
import pytest
from scipy.signal import resample_poly, welch

from helpers import arrays, refused, run
from simgen_helpers import data_in, simgen

SCENARIOS = ["network", "discharge", "evoked", "propagation", "seizure", "none"]


@pytest.fixture
def copy(tmp_path, dataset):
    return shutil.copytree(dataset, tmp_path / "copy")


def exported(folder, choice, changes=None):
    run(*simgen(folder, changes), "--export", choice)
    samples = arrays(folder / "samples.h5")
    return samples | {"sensor_noise": samples["X"] - samples["L"] @ samples["Y"]}


def band_power(signals, low, high):
    frequencies, power = welch(signals, 500, nperseg=250)
    return power[..., (frequencies >= low) & (frequencies <= high)].mean()


def test_samples_keep_to_their_split_and_their_snr(copy):
    samples, data = exported(copy, 20), data_in(copy)
    assert samples["Y"].shape == (20, 994, 500)
    assert list(np.bincount(samples["split"])) == [14, 3, 3]
    assert np.array_equal(samples["split"], data["heads/split"][samples["head"]])
    assert np.array_equal(samples["split"], data["simulations/split"][samples["simulation"]])
    assert np.array_equal(
        samples["active"], data["patterns/active"][data["simulations/pattern"][samples["simulation"]]]
    )
    ratio = np.linalg.norm(samples["L"] @ samples["Y"], axis=(1, 2)) / np.linalg.norm(
        samples["sensor_noise"], axis=(1, 2)
    )
    assert 20 * np.log10(ratio) == pytest.approx(samples["snr_db"], abs=0.01)
    assert band_power(samples["sensor_noise"], 4, 8) / band_power(samples["sensor_noise"], 16, 24) == pytest.approx(
        1, 0.1
    )


def test_chosen_pairs(tmp_path, copy):
    (tmp_path / "pairs.csv").write_text("simulation,head\n20,3\n0,1\n")
    samples, data = exported(copy, tmp_path / "pairs.csv"), data_in(copy)
    gain = data["heads/leadfield"][3] * data["heads/area"][3]
    np.testing.assert_allclose(samples["L"][0], gain - gain.mean(0), atol=1e-5 * np.abs(gain).max())
    region = samples["Y"][0].std(1).argmax()
    whole = resample_poly(data["simulations/activity"][20, :, region] * data["simulations/scale"][20, region], 4, 1)
    windows = np.lib.stride_tricks.sliding_window_view(whole, 500)
    assert (windows - samples["Y"][0, region])[:, 40:-40].std(1).min() < 0.01 * whole.std()

    (tmp_path / "pairs.csv").write_text("simulation,head\n21,3\n")
    refused(*simgen(copy), "--export", tmp_path / "pairs.csv", naming=["line 2", "0 to 20"])


def test_scenarios(tmp_path):
    mix = {f"scenarios.{name}": 1 for name in SCENARIOS} | {"sources.backgrounds": 1}
    samples, data = exported(tmp_path, 40, mix), data_in(tmp_path)
    assert set(samples["scenario"]) == set(range(len(SCENARIOS)))
    on_background = data["patterns/cluster"][data["simulations/pattern"][samples["simulation"]]] == -1
    assert np.array_equal(on_background, samples["scenario"] != SCENARIOS.index("network"))
    assert np.array_equal(~samples["active"].any(1), samples["scenario"] == SCENARIOS.index("none"))
    added = on_background & samples["active"].any(1)
    for activity, active in zip(samples["Y"][added], samples["active"][added] == 1, strict=True):
        peaks = np.abs(activity).max(1)
        assert peaks[active].min() > 2 * np.median(peaks[~active])
        assert band_power(activity[active], 80, 250) < 1e-3 * band_power(activity[active], 0, 45)


def test_coloured_noise_has_its_slope_and_is_correlated(copy):
    colour = {"noise.white": 0, "noise.coloured": 1, "noise.slope": [1, 1], "noise.correlation_mm": [60, 60]}
    noise = exported(copy, 20, colour)["sensor_noise"]
    noise /= noise.std((1, 2), keepdims=True)
    assert band_power(noise, 6, 6) / band_power(noise, 24, 24) == pytest.approx(4, rel=0.2)
    electrodes = data_in(copy)["heads/electrodes"][0]
    nearest = np.linalg.norm(electrodes[:, None] - electrodes, axis=2).argsort(1)[:, 1]
    assert (noise * noise[:, nearest]).mean() > 0.3


def test_recorded_noise_keeps_its_alpha_rhythm(tmp_path, real_data):
    (eyes_closed,) = (real_data / "recordings" / "known-answer" / "alpha").glob("*R02.edf")
    recorded = {"noise.white": 0, "noise.recorded": 1, "noise.recordings": eyes_closed}
    noise = exported(tmp_path, 10, recorded)["sensor_noise"]
    with h5py.File(tmp_path / "dataset.h5") as file:
        channels = list(file["channels"].asstr())
    alpha = {name: band_power(noise[:, channels.index(name)], 8, 12) for name in ("O1", "P9", "C3")}
    assert alpha["O1"] > 3 * alpha["C3"]
    assert alpha["O1"] > 5 * band_power(noise[:, channels.index("O1")], 20, 30)
    assert 0 < alpha["P9"] < 2 * alpha["O1"], "the recording lacks P9, so it is interpolated"
