"""candle-eval on simulations."""

import h5py
import numpy as np
import pytest
import scipy.stats
from scipy.spatial.distance import cdist

from eval_helpers import QUICK, candle_eval, rows, scores
from helpers import DEMO, ROOT, TINY_DATA, TINY_TRAINING, mpirun, refused, run, settings
from simgen_helpers import simgen

MAIN = {"patterns": "seen", "lead_field": "true", "channels": "all"}
ONE_CONDITION = {"eval.patterns": "seen", "eval.lead_fields": "true", "eval.tune": "false"}
TABLES = ["scores.tsv", "summary.tsv", "tuning.tsv", "calibration.tsv"]


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("varied")
    run(*simgen(folder, {"heads.mistakes": "[both]", "sources.backgrounds": 1, "split.held_out_patterns": 0.3}))
    return folder


@pytest.fixture(scope="module")
def comparison(tmp_path_factory, varied, trained):
    def command(out):
        methods = ["--model", f"<b>ours={trained}", "--method", "sloreta,lcmv,champagne"]
        return candle_eval(
            out, "--dataset", varied, *methods, changes={"eval.channels": "[all, 19]", "eval.pictures": 1}
        )

    out = tmp_path_factory.mktemp("comparison")
    run(*command(out))
    return out, command


def test_each_condition_differs_from_the_first_in_one_respect(comparison):
    found = {tuple(row[key] for key in MAIN) for row in rows(comparison[0] / "scores.tsv")}
    assert found == {
        ("seen", "true", "all"),
        ("unseen", "true", "all"),
        ("seen", "both", "all"),
        ("seen", "true", "19"),
    }
    true, wrong = (
        rows(comparison[0] / "scores.tsv", **MAIN | {"lead_field": kind}, method="sloreta", metric="waveform_error")
        for kind in ("true", "both")
    )
    assert [row["snr_db"] for row in true] == [row["snr_db"] for row in wrong]
    assert all(a["value"] != b["value"] for a, b in zip(true, wrong, strict=True))


def test_any_number_of_ranks_gives_the_same_files(tmp_path, comparison):
    out, command = comparison
    run(*mpirun(4), *command(tmp_path))  # more ranks than validation windows
    for name in [*TABLES, "report.html"]:
        assert (tmp_path / name).read_bytes() == (out / name).read_bytes()


@pytest.mark.parametrize("metric", ["dice", "hd95_mm", "f1_iou_0.1"])
def test_the_summary_is_scipys(comparison, metric):
    out = comparison[0]
    summary = rows(out / "summary.tsv", **MAIN, by="all", metric=metric)
    values = np.array([scores(out, **MAIN, method=row["method"], metric=metric) for row in summary])
    assert values.shape == (4, 9)
    assert [float(row["mean"]) for row in summary] == pytest.approx(values.mean(1))
    assert [float(row["standard_error"]) for row in summary] == pytest.approx(scipy.stats.sem(values, axis=1))
    plain = np.array(
        [scipy.stats.wilcoxon(row - values[0]).pvalue if any(row != values[0]) else 1 for row in values[1:]]
    )
    holm = [min(1, max((plain >= smaller).sum() * smaller for smaller in plain[plain <= p])) for p in plain]
    assert [float(row["p"]) for row in summary[1:]] == pytest.approx(plain)
    assert [float(row["p_holm"]) for row in summary[1:]] == pytest.approx(holm)
    for by in ("snr_db", "depth_mm", "extent_cm2"):
        assert sum(int(row["n"]) for row in rows(out / "summary.tsv", **MAIN, by=by, metric=metric, method="lcmv")) == 9


def test_the_report_has_plots_and_pictures_and_names_stay_text(comparison):
    page = (comparison[0] / "report.html").read_text()
    assert page.count("data:image/png") == 5
    for title in ("Dice by channels", "Dice by lead field", "Dice by SNR", "F1 by IoU"):
        assert title in page
    assert "<b>" not in page


def exported(out, *options, changes):
    run(*candle_eval(out, *options, "--export", changes=changes))
    with h5py.File(out / "inputs.h5") as file:
        return {name: {part: group[part][:] for part in group} for name, group in file.items()}


def minimum_norm(sample, lambda2=1 / 9):
    gain = sample["gain"].astype(float)
    gram = gain @ gain.T
    return gain.T @ np.linalg.solve(
        gram + lambda2 * np.trace(gram) / (len(gram) - 1) * np.eye(len(gram)), sample["data"]
    )


def test_another_tools_estimates_are_scored_as_numpy_scores_them(tmp_path, varied):
    inputs = exported(tmp_path, "--dataset", varied, changes=ONE_CONDITION)
    (tmp_path / "arrays").mkdir()
    expected = {"dice": [], "hd95_mm": [], "centroid_mm": [], "f1_iou_0.1": []}
    with h5py.File(tmp_path / "tool.h5", "w") as file:
        for name, sample in inputs.items():
            np.save(tmp_path / "arrays" / f"{name}.npy", minimum_norm(sample))
            truth, place = sample["sources"], 1000 * sample["position"]
            found = np.union1d(truth[::2], [0, 1, 2])
            file[f"{name}/map"] = np.isin(np.arange(994), found) + 0.1
            file[f"{name}/probability"] = np.where(np.isin(np.arange(994), found), 0.75, 0.05)
            distances = cdist(place[truth], place[found])
            shared = len(np.intersect1d(truth, found))
            expected["dice"].append(2 * shared / (len(truth) + len(found)))
            expected["hd95_mm"].append(max(np.percentile(distances.min(axis), 95) for axis in (0, 1)))
            expected["centroid_mm"].append(np.linalg.norm(place[truth].mean(0) - place[found].mean(0)))
            expected["f1_iou_0.1"].append(float(shared / len(np.union1d(truth, found)) > 0.1))
    others = ["--estimates", tmp_path / "tool.h5", "--estimates", f"numpy={tmp_path / 'arrays'}"]
    run(*candle_eval(tmp_path, "--dataset", varied, "--method", "mne", *others, changes=ONE_CONDITION))

    assert scores(tmp_path, method="numpy") == pytest.approx(scores(tmp_path, method="mne"), rel=1e-4)
    for metric, values in expected.items():
        assert scores(tmp_path, method="tool", metric=metric) == pytest.approx(values)
        assert scores(tmp_path, method="tool (Otsu)", metric=metric) == pytest.approx(values)
    calibration = rows(tmp_path / "calibration.tsv", method="tool")
    assert float(calibration[7]["mean_probability"]) == 0.75
    hits = sum(int(row["regions"]) * float(row["share_true"] or 0) for row in calibration)
    assert hits == pytest.approx(sum(len(sample["sources"]) for sample in inputs.values()), rel=1e-4)

    np.save(tmp_path / "arrays" / f"{name}.npy", np.ones(993))
    refused(
        *candle_eval(tmp_path, "--dataset", varied, "--method", "mne", *others, changes=ONE_CONDITION),
        naming=[name, 994],
    )
    # A missing estimate is named before any work is done, and so before the malformed one is reached.
    np.save(tmp_path / "arrays" / f"{next(iter(inputs))}.npy", np.ones(993))
    (tmp_path / "arrays" / f"{name}.npy").unlink()
    refused(
        *candle_eval(tmp_path, "--dataset", varied, "--method", "mne", *others, changes=ONE_CONDITION),
        naming=[f"has no {name}.npy"],
    )


def test_tuning_takes_the_best_on_the_other_data_sets_validation_windows(tmp_path, varied, dataset):
    data = ["--dataset", varied, "--tune", dataset]
    changes = ONE_CONDITION | {"eval.tune": "true", "eval.channels": "biosemi32"}
    inputs = exported(tmp_path, *data, changes=changes)
    run(*candle_eval(tmp_path, *data, "--method", "mne", changes=changes))
    (chosen,) = rows(tmp_path / "tuning.tsv")
    validation = [sample for name, sample in inputs.items() if name.startswith("validation")]
    assert [sample["data"].shape for sample in validation] == 3 * [(32, 125)]

    def dice(sample, lambda2, share, rings):
        strength = np.linalg.norm(minimum_norm(sample, lambda2), axis=1)
        found = np.flatnonzero(strength > share * strength.max())
        for _ in range(rings):
            found = np.unique(sample["edges"][np.isin(sample["edges"], found).any(1)])
        return 2 * len(np.intersect1d(found, sample["sources"])) / (len(found) + len(sample["sources"]))

    def merit(*choice):
        return sum(dice(sample, *choice) for sample in validation)

    best = merit(float(chosen["regularisation"]), float(chosen["threshold"].split()[0]), int(chosen["rings"]))
    assert all(
        best >= merit(lambda2, share, rings)
        for lambda2 in (0.01, 1 / 9, 1)
        for share in (0.3, 0.5, 0.8)
        for rings in (0, 1)
    )


def test_windows_without_a_source_count_only_whether_the_estimate_is_empty(tmp_path, varied):
    changes = {
        "scenarios.network": 0,
        "scenarios.none": 1,
        "eval.tune": "false",
        "mismatch.none": 0,
        "mismatch.both": 1,
    }
    run(*candle_eval(tmp_path, "--dataset", varied, "--method", "dspm", changes=changes))
    assert len(rows(tmp_path / "scores.tsv")) == 9
    assert scores(tmp_path, metric="empty_without_source", lead_field="both") == 9 * [0]


@pytest.mark.parametrize(
    ("options", "naming"),
    [
        (["--method", "sloretta"], "did you mean 'sloreta'"),
        (["--method", "mne,mne"], "a name of its own"),
        (["--method", "mne", "--set", "eval.channels=65"], "from 3 to the data set's 64"),
        (["--method", "mne", "--set", "eval.channels=biosemi128"], "lacks channels"),
        (["--method", "mne", "--set", "eval.lead_fields=template"], "heads.mistakes"),
        (["--method", "mne", "--set", "eval.reference=dspm"], "eval.reference"),
    ],
)
def test_bad_settings_are_refused(tmp_path, varied, options, naming):
    refused(*candle_eval(tmp_path, "--dataset", varied, *options), naming=[naming])


def test_a_folder_of_other_results_is_left_alone(tmp_path, varied):
    (tmp_path / "report.html").write_text("mine")
    refused(*candle_eval(tmp_path, "--dataset", varied, "--method", "mne"), naming=["report.html"])
    refused(*candle_eval(tmp_path), naming=["nothing to score"])
    assert (tmp_path / "report.html").read_text() == "mine"


def test_the_ablations_train_seven_models_and_score_them(tmp_path):
    data = {"heads.mistakes": "[template]"}
    run(*simgen(tmp_path / "data", data))
    small = settings(TINY_DATA, data, TINY_TRAINING, QUICK, ONE_CONDITION, {"train.steps": 2, "train.test_windows": 0})
    for task in range(8):
        run(ROOT / "tools/ablation", task, DEMO, tmp_path / "data", tmp_path, *small)
    summary = rows(tmp_path / "scores/summary.tsv", by="all", metric="waveform_error")
    assert {row["reference"] for row in summary} == {"whole"}
    # The demo's sources are random patches already, so that ablation alone changes nothing.
    assert len(summary) == 8
    assert len({row["mean"] for row in summary}) == 7
