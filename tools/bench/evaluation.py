"""What does candle-eval take on one core, for each window that it tunes on or scores, and for its report?"""

from pathlib import Path

from bench._timing import ROOT, measure, settings

CONFIG = ROOT / "configs" / "defaults.yaml"
DATA = ("heads.count=4", "heads.ico=3", "sources.count=16", "dynamics.trials=1", "dynamics.duration=2")


def main(folder: Path) -> None:
    measure("simgen", CONFIG, "--out", folder / "data", *settings(*DATA))
    command = ("candle-eval", CONFIG, "--dataset", folder / "data", "--method", "classical", "--out", folder / "out")

    def seconds(*changes: str) -> float:
        return measure(*command, "--overwrite", *settings(*changes)).cpu

    least = seconds("eval.windows=1", "eval.tune=false", "eval.pictures=0")
    scoring = (seconds("eval.windows=21", "eval.tune=false", "eval.pictures=0") - least) / 20
    tuning = (seconds("eval.windows=1", "eval.tuning_windows=4", "eval.pictures=0") - least) / 4
    pictures = seconds("eval.windows=1", "eval.tune=false", "eval.pictures=1") - least
    print(f"  ten classical methods, in CPU s: one window {least:.2f}; each further one {scoring:.3f}")
    print(f"  each window of tuning {tuning:.2f}; each window in pictures {pictures:.2f}")
