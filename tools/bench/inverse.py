"""How long does one core take from a lead field's and a recording's files to the activity's, beside MNE-Python?"""

from pathlib import Path

import h5py
import mne
import numpy as np

from bench._timing import measure, median_of
from peers.mne_inverse import METHODS, forward_of

RATE = 500
SECONDS = (1, 20)


def write_inputs(folder: Path) -> None:
    measure("candle-head", "--ico", 3, "--electrodes", "biosemi64", "--out", folder / "head.h5")
    with h5py.File(folder / "head.h5") as head:
        gain = head["leadfield"][:] * head["area"][:]
        info = mne.create_info([name.decode() for name in head["channels"]], RATE, "eeg")
    forward_of(gain, info).save(folder / "head-fwd.fif")
    random = np.random.default_rng(0)
    for seconds in SECONDS:
        signal = gain[:, ::200] @ random.normal(size=(5, RATE * seconds))
        eeg = 1e-5 * signal / signal.std() + 1e-6 * random.normal(size=signal.shape)
        mne.io.RawArray(eeg, info).save(folder / f"{seconds}_raw.fif")


def main(folder: Path) -> None:
    mne.set_log_level("error")
    write_inputs(folder)
    for seconds in SECONDS:
        recording = folder / f"{seconds}_raw.fif"
        for method in METHODS:
            rival = ["python", "-m", "peers.mne_inverse", folder / "head-fwd.fif", recording, method, folder / "theirs"]
            theirs = measure(*rival).cpu
            command = ["candle-infer", recording, "--head", folder / "head.h5", "--method", method, "--out", folder]
            command += ["--no-filter", "--window", seconds, "--overwrite"]
            ours = median_of(3, *command, "--write", "none").cpu
            print(
                f"  {seconds:2} s, {method:8} MNE-Python {theirs:.2f} CPU s, candle-infer {ours:.2f}: "
                f"{theirs / ours:.1f} times as fast; {measure(*command).cpu:.2f} with the report and all exports",
                flush=True,
            )
