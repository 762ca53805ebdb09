"""How long does one core take from an hour of EDF to each second's sLORETA map, beside MNE-Python?"""

import sys
from pathlib import Path

import h5py
import numpy as np

from bench._recordings import localise, write_recording
from bench._timing import measure


def main(folder: Path) -> None:
    recording, head, forward = write_recording(folder, 3600), folder / "head.h5", folder / "a-fwd.fif"
    measure("candle-head", "--no-picture", "--no-cache", "--out", head, "--export", forward)
    ours = localise("candle-infer", recording, "--head", head, "--method", "sloreta", "--write", "none", cores=1)
    peer = measure(sys.executable, "-m", "peers.mne_recording", forward, recording, folder / "mne.npy")
    with h5py.File(folder / "out" / recording.stem / "sources.h5") as file:
        maps, theirs = file["map"][10:-10], np.load(folder / "mne.npy")[10:-10]
    print(f"  MNE: {peer.cpu:.2f} CPU s, {peer.megabytes:.0f} MB; {peer.cpu / ours.cpu:.1f} times ours")
    # The exported lead field is per moment and ours per density, which weights the regions a little differently.
    print(f"  the maps differ by {np.linalg.norm(maps - theirs) / np.linalg.norm(theirs):.1e}")
