"""How long does one core take from a long recording to each second's sLORETA map, beside MNE-Python?"""

import sys
from pathlib import Path

import h5py
import mne
import numpy as np

from bench._heads import Head, write_head
from bench._recordings import RATE, infer, write_edf, write_fif
from bench._timing import measure
from peers.mne_inverse import forward_of


def compare(title: str, head: Head, recording: Path) -> None:
    folder = recording.parent
    forward_of(head.gain, mne.create_info(head.names, RATE, "eeg")).save(folder / "a-fwd.fif", overwrite=True)
    ours = measure(*infer(recording, "--head", head.file, "--method", "sloreta"))
    peer = measure(sys.executable, "-m", "peers.mne_recording", folder / "a-fwd.fif", recording, folder / "mne.npy")
    with h5py.File(folder / "out" / recording.stem / "sources.h5") as file:
        maps, theirs = file["map"][10:40], np.load(folder / "mne.npy")[10:40]
    print(
        f"  {title}: {ours.cpu:.2f} CPU s, {ours.megabytes:.0f} MB; MNE {peer.cpu:.2f}, {peer.megabytes:.0f} MB: "
        f"{peer.cpu / ours.cpu:.1f} times; maps differ by {np.linalg.norm(maps - theirs) / np.linalg.norm(theirs):.0e}",
        flush=True,
    )


def main(folder: Path) -> None:
    mne.set_log_level("error")
    small, usual, large = write_head(folder, 19, 68), write_head(folder), write_head(folder, 256, 4000)
    compare("19 x 68, 1 h at 256 Hz", small, write_edf(folder / "a.edf", small, 3600, 256))
    compare("64 x 994, 1 h at 500 Hz", usual, write_edf(folder / "a.edf", usual, 3600))
    compare("64 x 994, 5 min at 600.615 Hz", usual, write_fif(folder / "a_raw.fif", usual, 300, 600.615))
    compare("256 x 4000, 1 min at 2,048 Hz", large, write_edf(folder / "a.bdf", large, 60, 2048))
