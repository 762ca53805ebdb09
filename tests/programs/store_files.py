"""Adds a folder to tests/stored, with the programs on PATH: store_files.py FOLDER.

Everything comes from made_up.py, so the files hold no one else's data.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import made_up
from fault_helpers import HEAD
from helpers import arrays, run

REGION = 3
SMALL = ["--set", "sources.count=3", "--set", "signal.window=0.2"]
SIMGEN = ["simgen", "settings.yaml", "--out", "data", "--export", 2, *SMALL]
TRAIN = ["candle-train", "settings.yaml", "--dataset", "data", *SMALL]
INFER = ["candle-infer", "recording.edf", "--head", "head.h5"]
EXPORT = ["candle-eval", "settings.yaml", "--dataset", "data", "--export", *SMALL]
EXPORT += ["--set", "eval.windows=1", "--set", "eval.tune=false"]
KEPT = {
    "head.h5": "head.h5",
    "data/dataset.h5": "data/dataset.h5",
    "data/samples.h5": "samples.h5",
    "run/model.safetensors": "run/model.safetensors",
    "run/state.safetensors": "run/state.safetensors",
    "run/metrics.jsonl": "run/metrics.jsonl",
    "longer/metrics.jsonl": "longer/metrics.jsonl",
    "out/recording/sources.h5": "sources.h5",
    "inputs.h5": "inputs.h5",
}


def write_recording(folder):
    made_up.write_recording(folder / "recording.edf", arrays(folder / "head.h5")["leadfield"], REGION, seconds=1)


def store(target):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        made_up.write_inputs(folder)
        run("candle-head", *HEAD.split(), "--no-picture", "--out", "head.h5", cwd=folder)
        write_recording(folder)
        run(*SIMGEN, cwd=folder)
        run(*TRAIN, "--out", "run", "--set", "train.steps=4", cwd=folder)
        run(*TRAIN, "--out", "longer", cwd=folder)
        run(*INFER, "--model", "run", "--out", "out", cwd=folder)
        if shutil.which("candle-eval"):  # 0.1.0 had none
            run(*EXPORT, "--out", ".", cwd=folder)
        for made, kept in KEPT.items():
            if (folder / made).exists():
                (target / kept).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(folder / made, target / kept)


if __name__ == "__main__":
    store(Path(sys.argv[1]))
