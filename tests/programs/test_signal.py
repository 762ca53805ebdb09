import numpy as np
import pytest
from mne.channels.interpolation import _make_interpolation_matrix
from scipy import signal

from helpers import probe


def noise(rows, samples):
    return np.random.default_rng(0).normal(size=(rows, samples))


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize(("low", "high", "rate"), [(0.5, 45, 500), (0.5, 45, 125), (8, 12, 2000)])
def test_band_pass_is_scipys(tmp_path, low, high, rate):
    signals = noise(19, 40 * rate)
    ours = probe("signal", tmp_path, signals=signals, low=low, high=high, rate=rate)
    theirs = signal.sosfiltfilt(signal.butter(4, [low, high], "bandpass", fs=rate, output="sos"), signals)
    middle = slice(12 * rate, -12 * rate)
    assert relative_error(ours[:, middle], theirs[:, middle]) < 2e-5


def test_band_pass_is_sound_on_one_second_with_an_offset(tmp_path):
    rhythm = np.cos(2 * np.pi * 10 * np.arange(501) / 500)[None]
    ours = probe("signal", tmp_path, signals=rhythm + 1000, low=0.5, high=45, rate=500)
    assert np.abs(ours - rhythm).max() < 0.02


@pytest.mark.parametrize(("rate", "to_rate"), [(160, 500), (2048, 500), (500, 125), (1031, 500)])
def test_resampling_is_scipys(tmp_path, rate, to_rate):
    signals = noise(3, 2 * rate + 1)
    ours = probe("signal", tmp_path, signals=signals, rate=rate, to_rate=to_rate)
    # SciPy leaves the gain of each phase up to 0.1% from one; we do not.
    assert relative_error(ours, signal.resample_poly(signals, to_rate, rate, axis=1, padtype="reflect")) < 1e-3


def test_splines_are_mnes(tmp_path):
    points = noise(40, 3)
    ours = probe("signal", tmp_path, **{"signals": np.eye(30), "from": points[:30], "to": points[30:]})
    assert relative_error(ours, _make_interpolation_matrix(points[:30], points[30:])) < 1e-5
