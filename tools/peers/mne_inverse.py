"""MNE-Python's inverse methods on a given gain matrix: an oracle, and with file names a rival.

python -m peers.mne_inverse FORWARD.fif RECORDING METHOD OUT
"""

import sys
from collections.abc import Sequence

import mne
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
MINIMUM_NORM = {"mne": "MNE", "wmne": "MNE", "dspm": "dSPM", "sloreta": "sLORETA", "eloreta": "eLORETA"}
METHODS = [*MINIMUM_NORM, "lcmv", "music"]


def forward_of(gain: Array, info: mne.Info) -> mne.Forward:
    """A forward solution of fixed dipoles. Dipole k lies at x = k micrometres."""
    count = gain.shape[1]
    places = np.outer(np.arange(count), [1e-6, 0, 0]) + np.array([0, 0.01, 0.02])
    sources = mne.setup_volume_source_space(pos={"rr": places, "nn": np.tile([0.0, 0, 1], (count, 1))})
    stand_in = mne.create_info(info.ch_names, info["sfreq"], "eeg")
    stand_in.set_montage(mne.channels.make_dig_montage(dict.fromkeys(info.ch_names, (0, 0, 0.1)), coord_frame="head"))
    forward = mne.make_forward_solution(stand_in, None, sources, mne.make_sphere_model((0, 0, 0), 0.1))
    forward = mne.convert_forward_solution(forward, force_fixed=True, use_cps=False)
    forward["sol"]["data"] = gain.astype(float)
    forward["_orig_sol"] = np.repeat(gain, 3, axis=1).astype(float)  # which is what is saved
    forward["info"]["chs"][:] = info["chs"]
    return forward


def solve(method: str, evoked: mne.Evoked, forward: mne.Forward, noise: mne.Covariance) -> Array:
    """[dipoles, samples], with MNE-Python's default settings."""
    if method in MINIMUM_NORM:
        depth = {"exp": 0.8, "allow_fixed_depth": True} if method == "wmne" else None
        operator = mne.minimum_norm.make_inverse_operator(evoked.info, forward, noise, fixed=True, depth=depth)
        return np.asarray(mne.minimum_norm.apply_inverse(evoked, operator, method=MINIMUM_NORM[method]).data)
    if method == "lcmv":
        product = evoked.data @ evoked.data.T / len(evoked.times)
        covariance = mne.Covariance(product, evoked.ch_names, [], evoked.info["projs"], len(evoked.times))
        filters = mne.beamformer.make_lcmv(evoked.info, forward, covariance, noise_cov=noise)
        return np.asarray(mne.beamformer.apply_lcmv(evoked, filters).data)
    activity = np.zeros((forward["nsource"], len(evoked.times)))
    if method == "champagne":  # only a rival, with our noise level and our limits
        tenth = 0.1 * np.mean(evoked.copy().apply_proj().data ** 2) / np.mean(noise["data"])
        found = mne.inverse_sparse.gamma_map(evoked, forward, noise, tenth, loose=0, maxit=200, tol=1e-4, update_mode=2)
        activity[found.vertices[0]] = found.data
        return activity
    for dipole in mne.beamformer.rap_music(evoked, forward, noise):
        place = np.linalg.norm(forward["source_rr"] - dipole.pos[0], axis=1).argmin()
        activity[place] = dipole.amplitude * np.sign(dipole.ori @ forward["source_nn"][place])
    return activity


def estimate(method: str, gain: Array, data: Array, types: Sequence[str], covariance: Array | None) -> Array:
    info = mne.create_info(len(types), 500.0, list(types))
    evoked = mne.EvokedArray(data.copy(), info)
    if "eeg" in types:
        evoked.set_eeg_reference(projection=True)
    noise = mne.make_ad_hoc_cov(info) if covariance is None else mne.Covariance(covariance, info.ch_names, [], [], 1000)
    return solve(method, evoked, forward_of(gain, info), noise)


def from_files(forward_file: str, recording: str, method: str, out: str) -> None:
    raw = mne.io.read_raw(recording, preload=True)
    evoked = mne.EvokedArray(raw.get_data(), raw.info).set_eeg_reference(projection=True)
    forward = mne.convert_forward_solution(mne.read_forward_solution(forward_file), force_fixed=True, use_cps=False)
    np.save(out, solve(method, evoked, forward, mne.make_ad_hoc_cov(evoked.info)).astype(np.float32))


if __name__ == "__main__":
    mne.set_log_level("error")
    from_files(*sys.argv[1:])
