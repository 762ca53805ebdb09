import zipfile

import nibabel
import numpy as np
import pytest

from helpers import probe
from peers import tvb_network

CONDITIONS = [(0.087, 1.0), (0.080, 1.7), (0.083, 1.5)]
PATCH_SIZES = np.array([7, 9, 11, 13, 15, 17, 19, 21, 23, 27, 33, 41, 53, 70, 95, 130])  # median 22


def small_network():
    random = np.random.default_rng(1)
    weights = random.uniform(size=(37, 37)) * (random.uniform(size=(37, 37)) < 0.3)
    np.fill_diagonal(weights, 0)
    return 20 * weights / weights.sum(1, keepdims=True), np.arange(37) % 3 == 0


def crossings(potentials):
    """Upward crossings of 8 mV along the second axis."""
    above = potentials > 8
    return (above[:, 1:] & ~above[:, :-1]).sum(1)


def test_follows_tvb_without_noise(tmp_path):
    weights, is_source = small_network()
    steps = 1000
    common = {"row_sum": 0, "noise_intensity": 0, "burn_in_steps": 0, "steps_per_sample": 1, "samples": steps}

    ours = probe("dynamics", tmp_path, weights=weights, active=[is_source * 1], mean_input=0.11, **common)[:, :, 0].T
    alone = probe("dynamics", tmp_path, weights=0 * weights, active=[is_source * 1], mean_input=0.11, **common)
    theirs = tvb_network.simulate(weights, is_source, 0.11, 0, steps)

    assert np.ptp(theirs[300:], axis=0).max() > 10, "the network should spike"
    assert np.abs(alone[:, :, 0].T - theirs).max() > 5, "the coupling should matter"
    # The network is chaotic, so after this half second rounding errors outgrow any fixed bound.
    assert np.abs(ours - theirs).max() < 0.002  # mV


def test_agrees_with_tvb_under_noise(tmp_path):
    weights, is_source = small_network()
    drive = {"mean_input": 0.083, "noise_intensity": (0.0195 * 1.5) ** 2 / 2}
    schedule = {"burn_in_steps": 2000, "steps_per_sample": 1, "samples": 20000}
    ours = probe("dynamics", tmp_path, weights=weights, row_sum=0, active=[is_source * 1] * 16, **drive, **schedule)
    theirs = tvb_network.simulate(weights, is_source, steps=22000, **drive)[2000:].T
    # TVB's one trial should look like one more of ours.
    for statistic in (lambda x: crossings(x[is_source]).mean(0), lambda x: x[~is_source].std(1).mean(0)):
        trials = statistic(ours)
        assert abs(statistic(theirs) - trials.mean()) < 3.5 * trials.std() < 0.5 * trials.mean()


def hagmann(real_data):
    """The weights and positions of the 994 nodes that the atlas names."""
    labels = [
        nibabel.freesurfer.read_annot(real_data / "atlases" / f"{side}.nmm_994.annot")[2] for side in ("lh", "rh")
    ]
    nodes = [int(name) for names in labels for name in names]
    with zipfile.ZipFile(real_data / "connectomes" / "connectivity_998.zip") as archive:
        weights = np.loadtxt(archive.open("weights.txt"))
        centres = np.loadtxt(archive.open("centres.txt"), usecols=(1, 2, 3))
    return weights[np.ix_(nodes, nodes)], centres[nodes]


def spike_rates(folder, real_data, row_sum):
    """Spikes a region a second, [condition, (sources, background)], over the paper's range of patch sizes."""
    weights, centres = hagmann(real_data)
    seeds = np.random.default_rng(0).choice(len(centres), 16, replace=False)
    active = np.linalg.norm(centres[seeds, None] - centres, axis=2).argsort(1).argsort(1) < PATCH_SIZES[:, None]
    rates = []
    for mean_input, gain in CONDITIONS:
        schedule = {"burn_in_steps": 2000, "steps_per_sample": 8, "samples": 2500}
        drive = {"mean_input": mean_input, "noise_intensity": (0.0195 * gain) ** 2 / 2}
        trials = probe("dynamics", folder, weights=weights, active=active * 1, row_sum=row_sum, **schedule, **drive)
        rate = crossings(trials).T / 10
        rates.append((rate[active].mean(), rate[~active].mean()))
    return np.array(rates)


@pytest.mark.parametrize(
    ("row_sum", "sources", "background"), [(1, (0.04, 0.15), 0.001), (20, (0.6, 2.4), 0.013), (0, (1.1, 3.2), 1.8)]
)
def test_spike_rates_on_hagmanns_connectome(tmp_path, real_data, row_sum, sources, background):
    rates = spike_rates(tmp_path, real_data, row_sum)
    assert sources[0] <= rates[:, 0].min() < rates[:, 0].max() <= sources[1]
    assert rates[:, 1].max() <= background
