"""MNE-Python from a long recording to the sLORETA map of each second, with candle-infer's filter.

python -m peers.mne_recording FORWARD.fif RECORDING.edf OUT.npy
"""

import sys

import mne
import numpy as np


def filtered_with_operator(
    forward_file: str, recording: str
) -> tuple[mne.io.BaseRaw, mne.minimum_norm.InverseOperator]:
    raw = mne.io.read_raw(recording, preload=True).filter(0.5, 45, method="iir").set_eeg_reference(projection=True)
    forward = mne.read_forward_solution(forward_file)
    noise = mne.make_ad_hoc_cov(raw.info)
    operator = mne.minimum_norm.make_inverse_operator(raw.info, forward, noise, fixed=True, depth=None)
    return raw, mne.minimum_norm.prepare_inverse_operator(operator, 1, 1 / 9, "sLORETA")


def main(forward_file: str, recording: str, out: str) -> None:
    raw, operator = filtered_with_operator(forward_file, recording)
    second = round(raw.info["sfreq"])
    maps = []
    for start in range(0, raw.n_times - 10 * second + 1, 10 * second):
        span = {"start": start, "stop": start + 10 * second}
        activity = mne.minimum_norm.apply_inverse_raw(raw, operator, 1 / 9, "sLORETA", prepared=True, **span).data
        seconds = activity.reshape(len(activity), -1, second)
        maps.append(np.sqrt(np.einsum("rst,rst->sr", seconds, seconds) / second))
    np.save(out, np.vstack(maps))


if __name__ == "__main__":
    mne.set_log_level("error")
    main(*sys.argv[1:])
