"""Simulated windows through candle-infer, and their scores."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from bench._timing import measure

Array = NDArray[Any]


def localised(folder: Path, eeg: Array, names: list[str], *options: object) -> dict[str, Array]:
    """`eeg` is [windows, channels, samples] at 500 Hz, at any scale."""
    np.save(folder / "windows.npy", 2e-5 * eeg / eeg.std((1, 2), keepdims=True))
    (folder / "windows_channels.tsv").write_text("\n".join(["name", *names]))
    out = ("--out", folder / "out", "--overwrite", "--write", "none")
    measure("candle-infer", folder / "windows.npy", "--rate", 500, *out, *options)
    with h5py.File(folder / "out" / "windows" / "sources.h5") as file:
        return {name: file[name][:] for name in ("active", "probability", "position") if name in file}


def dice(found: Array, truth: Array) -> Array:
    return np.asarray(2 * (found & truth).sum(1) / (found.sum(1) + truth.sum(1)))


def hd95_mm(found: Array, truth: Array, positions: Array) -> float:
    if not found.any():
        return 1e3 * float(np.linalg.norm(np.ptp(positions, axis=0)))
    distances = cdist(positions[found == 1], positions[truth == 1])
    return 1e3 * max(float(np.percentile(distances.min(axis), 95)) for axis in (0, 1))
