"""MNE-Python from a recording and its events to the sLORETA activity of each type's average.

python -m peers.mne_averages FORWARD.fif RECORDING.edf EVENTS.tsv OUT.npy
"""

import sys

import mne
import numpy as np

from peers.mne_recording import filtered_with_operator


def main(forward_file: str, recording: str, events_file: str, out: str) -> None:
    raw, operator = filtered_with_operator(forward_file, recording)
    onsets, types = np.loadtxt(events_file, skiprows=1, unpack=True)
    events = np.column_stack([raw.time_as_index(onsets), 0 * types, types]).astype(int)
    averages = mne.Epochs(raw, events, tmin=-0.3, tmax=0.5).average(by_event_type=True)
    inverse = mne.minimum_norm.apply_inverse
    np.save(out, [inverse(each, operator, method="sLORETA", prepared=True).data.astype("f4") for each in averages])


if __name__ == "__main__":
    mne.set_log_level("error")
    main(*sys.argv[1:])
