import mne
import numpy as np
import pytest

from helpers import arrays, run
from peers import mne_forward
from peers.spheres import COILS, Problem

mne.set_log_level("ERROR")


def test_three_spheres_are_as_accurate_as_linear_collocation_allows(tmp_path):
    problem = Problem(ico=3, per_depth=200)
    ours, theirs = problem.errors(problem.by_candle(tmp_path)), problem.errors(problem.by_mne())
    # The reference figures have two digits, and are means of 40 other dipoles at each depth.
    assert ours[0] == pytest.approx([0.018, 0.035, 0.046, 0.13], rel=0.05)
    assert np.all(np.abs(ours[1] - 1) < 1 - np.array([0.945, 0.935, 0.925, 0.895]))
    assert np.all(ours[[0, 2]] < 1.001 * theirs[[0, 2]])
    assert np.all(np.abs(ours[[1, 3]] - 1) < np.abs(theirs[[1, 3]] - 1) + 1e-3)


def test_the_error_falls_with_the_square_of_the_mesh_size(tmp_path):
    coarse, fine = (problem.errors(problem.by_candle(tmp_path)) for problem in (Problem(3, 20), Problem(4, 20)))
    assert np.all(fine[[0, 2]] < coarse[[0, 2]] / 2.5)


def test_a_skull_that_conducts_well_needs_no_isolating(tmp_path):
    problem = Problem(ico=3, per_depth=10, skull=0.06)
    difference, magnitude = mne_forward.compare(problem.by_candle(tmp_path)[COILS:], problem.by_mne()[COILS:])
    assert np.median(difference) < 1e-3
    assert np.median(magnitude) == pytest.approx(1, abs=1e-3)


def test_eeg_agrees_with_mne_on_a_real_head(tmp_path, real_data):
    subject = real_data / "subjects" / "sample_ecog"
    run("candle-head", "--subject", subject, "--electrodes", "biosemi32", "--out", tmp_path / "head.h5")
    ours = arrays(tmp_path / "head.h5")["leadfield"]
    theirs = mne_forward.lead_field(mne_forward.bem_solution(subject), subject, tmp_path / "head.h5")
    difference, magnitude = mne_forward.compare(ours, theirs)
    assert np.median(difference) < 0.001
    assert difference.max() < 0.03
    assert magnitude == pytest.approx(1, abs=0.02)
