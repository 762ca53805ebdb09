"""Running our programs from tests."""

import os
import subprocess
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parents[2]
DEMO = ROOT / "configs" / "demo.yaml"
REAL_DATA = Path(os.environ.get("CANDLE_TEST_DATA", ROOT.parent / "shared" / "data"))

# Makes the demo's data set in about a second.
TINY_DATA = {"heads.count": 4, "heads.ico": 3, "sources.count": 7, "dynamics.duration": 1.2, "dynamics.burn_in": 0.2}
# Neither the batch nor the validation windows divide among two processes.
TINY_TRAINING = {
    "model.width": 32,
    "model.head_size": 8,
    "train.steps": 8,
    "train.batch": 5,
    "train.micro_batch": 2,
    "train.learning_rate": 0.01,
    "train.log_every": 1,
    "train.validate_every": 4,
    "train.validation_windows": 7,
    "train.test_windows": 5,
    "train.device": "cpu",
}


def run(*command, expect=0, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == expect, done.stderr
    return done


def refused(*command, naming):
    """Bad input gives exit code 2 and one line that holds each of `naming`."""
    lines = run(*command, expect=2).stderr.splitlines()
    assert len(lines) == 1, lines
    for words in naming:
        assert str(words) in lines[0]


def mpirun(ranks):
    return ["mpirun", "--oversubscribe", "-n", ranks]


def settings(*tables):
    merged = {key: value for table in tables for key, value in table.items()}
    return [word for key, value in merged.items() for word in ("--set", f"{key}={value}")]


def probe(name, folder, **inputs):
    with h5py.File(folder / "in.h5", "w") as file:
        file.update(inputs)
    run(f"probe-{name}", folder / "in.h5", folder / "out.h5")
    with h5py.File(folder / "out.h5") as file:
        return file["result"][:]


def arrays(path):
    """Every data set of an HDF5 file, by name."""
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None)
    return found
