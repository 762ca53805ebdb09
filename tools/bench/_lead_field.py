"""One case of the lead-field benchmarks."""

import sys
from pathlib import Path

import h5py
import numpy as np

from bench._timing import measure, median_of
from peers.mne_forward import compare


def run_case(title: str, folder: Path, subject: Path, electrodes: str | Path) -> None:
    """A FIF file for `electrodes` means its MEG channels."""
    is_meg = isinstance(electrodes, Path)
    head = folder / "head.h5"
    command = ["candle-head", "--subject", subject, "--electrodes", electrodes, "--out", head, "--no-cache"]
    command += ["--channels", "meg"] if is_meg else []
    one, two = median_of(5, *command), median_of(5, *command, cores=2)
    peer = measure(sys.executable, "-m", "peers.mne_forward", subject, head, folder / "mne.npy", *[electrodes] * is_meg)
    with h5py.File(head) as file:
        difference, _ = compare(file["leadfield"][:], np.load(folder / "mne.npy"), is_eeg=not is_meg)
    print(f"  {title}")
    print(f"    candle-head {one.cpu:7.2f} CPU s {one.megabytes:6.0f} MB; 2 threads {one.wall / two.wall:.2f} times 1")
    print(f"    MNE         {peer.cpu:7.2f} CPU s {peer.megabytes:6.0f} MB")
    print(f"    lead field: {peer.cpu / one.cpu:.0f} times MNE; median RDM {np.median(difference):.1e}", flush=True)
