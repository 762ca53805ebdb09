"""The classical methods and the statistics, against MNE-Python, invertmeeg and SciPy."""

import mne
import numpy as np
import pytest
import scipy.stats

from bench._timing import template_folder
from helpers import arrays, probe, run
from peers import mne_inverse

LEVELS = {"grad": 5e-13, "mag": 2e-14, "eeg": 2e-7}


@pytest.fixture(scope="module")
def head(tmp_path_factory):
    file = tmp_path_factory.mktemp("head") / "head.h5"
    run("candle-head", "--ico", 3, "--electrodes", "biosemi64", "--out", file)
    return arrays(file)


@pytest.fixture(scope="module")
def adjacency(head):
    left, right = (mne.read_surface(template_folder() / f"surf/{side}.white") for side in ("lh", "rh"))
    corners = head["vertex_region"][np.vstack([left[1], right[1] + len(left[0])])]
    touching = np.zeros((995, 995))  # the last stands for no region
    touching[corners, np.roll(corners, 1, axis=1)] = 1
    np.fill_diagonal(touching, 0)
    return np.maximum(touching, touching.T)[:-1, :-1]


def referenced(values, types):
    is_eeg = np.array(types) == "eeg"
    return values - is_eeg[:, None] * values[is_eeg].mean(0)


def recorded(head, types, regions=(40, 300, 520, 700, 901)):
    """A gain, data and correlated noise. Other types of sensor get electrodes' rows, at their own scale."""
    random = np.random.default_rng(1)
    levels = np.array([LEVELS[kind] for kind in types])[:, None]
    gain = referenced(head["leadfield"].astype(float) * head["area"] * levels / LEVELS["eeg"], types)
    mixing = levels * (np.eye(64) + 0.2 * random.normal(size=(64, 64)))
    signal = gain[:, regions] @ random.normal(size=(len(regions), 200))
    data = 10 * signal / (signal / levels).std() + mixing @ random.normal(size=(64, 200))
    return gain, referenced(data, types), referenced(referenced(mixing @ mixing.T, types).T, types)


def relative_error(ours, theirs):
    return np.abs(ours - theirs).max() / np.abs(theirs).max()


@pytest.mark.parametrize("method", mne_inverse.METHODS)
@pytest.mark.parametrize("case", ["eeg", "eeg with covariance", "meg and eeg with covariance"])
def test_methods_are_mnes(tmp_path, head, method, case):
    types = ["grad"] * 20 + ["mag"] * 12 + ["eeg"] * 32 if "meg" in case else ["eeg"] * 64
    gain, data, covariance = recorded(head, types)
    given = {"covariance": covariance} if "covariance" in case else {}
    ours = probe("inverse", tmp_path, method=method, gain=gain, data=data, types=types, **given)
    assert relative_error(ours, mne_inverse.estimate(method, gain, data, types, given.get("covariance"))) < 1e-4


def test_champagne_is_invertmeegs(tmp_path, head):
    engine = pytest.importorskip("invert.solvers.bayesian.champagne")
    gain, data, _ = recorded(head, ["eeg"] * 64)
    solver = engine.SolverChampagne(update_rule="Convexity")
    solver.leadfield, solver.max_iter, solver.prune, solver.convergence_criterion = gain, 2000, True, 1e-12
    scale = np.sqrt((data**2).sum() / (63 * 200))  # ours is given the noise as a share of the data's power
    theirs = solver.make_champagne(data / scale, 0.1, pruning_thresh=1e-7) @ data
    ours = probe("inverse", tmp_path, method="champagne", gain=gain, data=data)
    assert relative_error(ours, theirs) < 0.02  # both stop short of the fixed point


def test_gbf_has_invertmeegs_modes(tmp_path, head, adjacency, monkeypatch):
    """invertmeeg weighs the modes otherwise, so its modes get the published weights here."""
    engine = pytest.importorskip("invert.solvers.minimum_norm.basis_functions")
    gain, data, _ = recorded(head, ["eeg"] * 64)
    prior = np.zeros_like(adjacency)
    for side in (head["position"][:, 0] < 0, head["position"][:, 0] >= 0):
        piece = scipy.sparse.csgraph.connected_components(adjacency)[1]
        regions = np.ix_(*2 * [piece == np.median(piece[side])])
        monkeypatch.setattr(
            engine,
            "build_source_adjacency",
            lambda *_, regions=regions, **__: scipy.sparse.csr_array(adjacency[regions]),
        )
        solver = engine.SolverBasisFunctions()
        solver.forward, solver.leadfield = {"src": None}, gain[:, regions[1][0]]
        solver.create_gbf(n_basis=300)
        values = np.maximum(solver.eigenvalues, solver.eigenvalues[1])
        prior[regions] = solver.phi * -np.log(values / (1.05 * values.max())) @ solver.phi.T
    model = gain @ prior @ gain.T
    theirs = prior @ gain.T @ np.linalg.solve(model + np.trace(model) / 63 / 9 * np.eye(64), data)
    ours = probe("inverse", tmp_path, method="gbf", gain=gain, data=data, adjacency=adjacency)
    assert relative_error(ours, theirs) < 1e-3


@pytest.mark.parametrize("seed", [30, 400, 800])
def test_fast_ires_recovers_a_patch(tmp_path, head, adjacency, seed):
    """Exact recovery is assured only for an incoherent gain. With a head's, its cost can be lower elsewhere."""
    truth = np.outer((adjacency + np.eye(994))[seed], np.sin(np.linspace(0, 9, 40)))

    def error(gain, method):
        data = gain @ truth
        ours = probe("inverse", tmp_path, method=method, gain=gain, data=data, adjacency=adjacency, regularisation=1e-5)
        if method == "fast-ires":
            assert np.sum((gain @ ours - data) ** 2) == pytest.approx(1e-5 * np.sum(data**2), rel=0.02)
        return np.linalg.norm(ours - truth) / np.linalg.norm(truth)

    assert error(np.random.default_rng(0).normal(size=(128, 994)), "fast-ires") < 0.02
    gain = recorded(head, ["eeg"] * 64)[0]
    assert error(gain, "fast-ires") < error(gain, "wmne")


@pytest.mark.parametrize("pairs", [1, 5, 13, 14, 50, 51, 400])
def test_wilcoxon_is_scipys(tmp_path, pairs):
    plain = np.random.default_rng(pairs).normal(0.3, size=(2, pairs))
    differences = np.vstack([plain, np.ceil(3 * plain[0]) - 0.5, np.append(np.round(2 * plain[1, 1:]), 1)])
    theirs = [scipy.stats.wilcoxon(row).pvalue for row in differences]
    assert probe("inverse", tmp_path, differences=differences) == pytest.approx(theirs, rel=1e-9)
