"""Beyond the paper's network: delays, Wendling's mass and subjects' own connectomes."""

import zipfile

import h5py
import numpy as np
import pytest

from helpers import probe, refused, run
from peers import tvb_network
from simgen_helpers import copy_template, data_in, simgen

REGIONS, STEPS = 21, 1000  # any longer, and chaos magnifies single precision to hundredths of a mV
IS_SOURCE = np.arange(REGIONS) % 3 == 0


def random_weights(regions, seed=1, density=0.3):
    random = np.random.default_rng(seed)
    weights = random.uniform(size=(regions, regions)) * (random.uniform(size=(regions, regions)) < density)
    np.fill_diagonal(weights, 0)
    return 20 * weights / weights.sum(1, keepdims=True)


def without_noise(folder, **inputs):
    schedule = {"burn_in_steps": 0, "steps_per_sample": 1, "samples": STEPS}
    network = {"weights": random_weights(REGIONS), "row_sum": 0, "active": [IS_SOURCE * 1], "noise_intensity": 0}
    return probe("dynamics", folder, **schedule, **network, **inputs)[:, :, 0].T


def test_delays_follow_tvb(tmp_path):
    delays = np.random.default_rng(2).uniform(0, 60, (REGIONS, REGIONS))
    theirs = tvb_network.simulate(random_weights(REGIONS), IS_SOURCE, 0.11, 0, STEPS, delays)
    assert np.abs(without_noise(tmp_path, mean_input=0.11, delays=delays) - theirs).max() < 0.01
    assert np.abs(without_noise(tmp_path, mean_input=0.11, delays=delays + 1) - theirs).max() > 0.1


def plain_wendling(mean_input):
    """The five second-order equations of Wendling et al. (2002), in double precision."""
    weights, gain, rates = random_weights(REGIONS), np.where(IS_SOURCE, 3.7, 3.25), np.c_[[0.1, 0.1, 0.05, 0.5, 0.05]]

    def fire(potential):
        return 0.005 / (1 + np.exp(0.56 * (6 - potential)))

    def slope(state, others):
        y, velocity = state
        drive = [
            gain * fire(y[1] - y[2] - y[3]),
            gain * (mean_input + others + 108 * fire(135 * y[0])),
            22 * 33.75 * fire(33.75 * y[0]),
            10 * 108 * fire(40.5 * y[0] - 13.5 * y[4]),
            22 * fire(33.75 * y[0]),
        ]
        return np.array([velocity, rates * drive - 2 * rates * velocity - rates**2 * y])

    state, outputs = np.zeros((2, 5, REGIONS)), [np.zeros(REGIONS)]
    for _ in range(STEPS):
        others = weights @ fire(outputs[-1])
        first = slope(state, others)
        state = state + 0.25 * (first + slope(state + 0.5 * first, others))
        outputs.append(state[0, 1] - state[0, 2] - state[0, 3])
    return np.array(outputs[1:])


def test_wendlings_mass_follows_its_equations(tmp_path):
    expected = plain_wendling(0.13)
    assert np.ptp(expected[500:], axis=0).max() > 10, "the network should spike"
    assert np.abs(without_noise(tmp_path, mean_input=0.13, mass="wendling") - expected).max() < 0.01


@pytest.mark.parametrize("changes", [{"dynamics.mass": "wendling"}, {"dynamics.speed": 3}])
def test_sources_stand_out(tmp_path, dataset, changes):
    run(*simgen(tmp_path, changes | {"heads.count": 1}))
    data = data_in(tmp_path)
    is_source = data["patterns/active"][data["simulations/pattern"]] == 1
    peaks = 32767 * data["simulations/scale"]
    assert peaks[is_source].mean() > 3 * peaks[~is_source].mean()
    assert not np.array_equal(data["simulations/scale"], data_in(dataset)["simulations/scale"])


def test_delays_come_from_a_zips_tract_lengths(tmp_path):
    def scales(name, length_mm, speed):
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            for member, values in ("weights", weights), ("tract_lengths", length_mm * np.ones_like(weights)):
                with archive.open(f"{member}.txt", "w") as file:
                    np.savetxt(file, values, fmt="%.2g")
        changes = {"dynamics.connectome": tmp_path / f"{name}.zip", "dynamics.speed": speed}
        run(*simgen(tmp_path / name, changes | {"heads.count": 1, "sources.count": 1}))
        return data_in(tmp_path / name)["simulations/scale"]

    weights = random_weights(994, density=0.03)
    reference = scales("near", 30, 3)
    assert np.array_equal(scales("far_and_fast", 60, 6), reference)
    assert not np.array_equal(scales("far", 60, 3), reference)


def test_subjects_own_connectomes(tmp_path):
    subjects = tmp_path / "subjects"
    for seed, name in enumerate(["ann", "bob", "cat", "dan"]):
        copy_template(subjects / name)
        if name != "dan":
            np.savetxt(subjects / name / "links.txt", random_weights(994, seed, 0.03), fmt="%.2g")
    good = (subjects / "cat" / "links.txt").read_text()
    (subjects / "cat" / "links.txt").write_text("0 1\n1 0\n")
    cohort = {"heads.subjects": subjects, "heads.count": 0, "dynamics.subject_connectome": "links.txt"}
    refused(*simgen(tmp_path / "few", cohort | {"sources.count": 1}), naming=["sources.count", "connectomes"])
    assert "2 nodes" in run(*simgen(tmp_path / "own", cohort), expect=3).stderr

    (subjects / "cat" / "links.txt").write_text(good)
    run(*simgen(tmp_path / "own", cohort), "--export", 20)
    data = data_in(tmp_path / "own")
    of_heads, of_runs = data["heads/connectome"], data["simulations/connectome"]
    assert list(of_heads) == [1, 2, 3, 0]
    assert set(of_runs) == set(of_heads)
    assert np.array_equal(data["simulations/split"], data["heads/split"][np.argsort(of_heads)][of_runs])
    with h5py.File(tmp_path / "own" / "samples.h5") as samples:
        assert np.array_equal(of_heads[samples["head"][:]], of_runs[samples["simulation"][:]])

    run(*simgen(tmp_path / "cat", {"heads.count": 1, "dynamics.connectome": subjects / "cat" / "links.txt"}))
    same = (data["simulations/scale"] == data_in(tmp_path / "cat")["simulations/scale"]).all(1)
    assert np.array_equal(same, of_runs == 3)
