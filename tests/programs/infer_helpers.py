"""A known source on the template head, and running candle-infer on it."""

from dataclasses import dataclass
from pathlib import Path

import mne
import numpy as np

from helpers import arrays, run
from recording_files import RATE

REGION, OTHER_REGION = 300, 800


@dataclass
class Cap:
    head: Path
    names: list
    gain: np.ndarray

    def field(self, region=REGION):
        return 5e-5 * self.gain[:, region] / np.abs(self.gain[:, region]).max()

    def rhythm(self, seconds=2, region=REGION, hertz=10):
        return np.outer(self.field(region), np.sin(2 * np.pi * hertz * np.arange(seconds * RATE) / RATE))

    def noise(self, seconds, level=1e-6):
        return level * np.random.default_rng(0).normal(size=(len(self.names), round(seconds * RATE)))

    def spikes(self, seconds, times, region=REGION):
        after = np.arange(seconds * RATE) / RATE - np.array(times)[:, None]
        return np.outer(self.field(region), np.exp(-((after / 0.02) ** 2)).sum(0))

    def raw(self, volts):
        return mne.io.RawArray(volts, mne.create_info(self.names, RATE, "eeg"), verbose="error")

    def infer(self, recording, *options, method="sloreta", write="none", out=None):
        """The result's arrays, and what was said."""
        out = out or recording.parent / "out"
        common = ["--head", self.head, "--method", method, "--write", write, "--overwrite", "--out", out]
        said = run("candle-infer", recording, *common, *options).stderr
        return arrays(out / recording.stem / "sources.h5"), said


def make_cap(folder):
    run("candle-head", "--no-picture", "--out", folder / "head.h5")
    head = arrays(folder / "head.h5")
    return Cap(folder / "head.h5", [name.decode() for name in head["channels"]], head["leadfield"] * head["area"])


def strongest(sources):
    return list(sources["map"].argmax(1))


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)
