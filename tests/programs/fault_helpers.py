"""Each program on a made-up study, and what must hold of its output whatever befalls it."""

import hashlib
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np
import safetensors

import made_up
from helpers import arrays, run

# How many kills each program gets; it gets a fifth as many full disks, and damaged copies of each file.
KILLS = int(os.environ.get("CANDLE_FAULTS", 3))
TRIES = max(2, KILLS // 5)
PATIENCE = 300  # seconds after which a program counts as hung

HEAD = "--subject subject --atlas parts --electrodes cap.tsv --trans identity --ico 3"
FEW_WINDOWS = "--set eval.windows=40 --set eval.tuning_windows=3 --set eval.pictures=0"
COMMANDS = {
    "simgen": "simgen settings.yaml --set heads.count=6 --set sources.count=120",
    "train": "candle-train settings.yaml --dataset data --set train.steps=24 --set train.device=cpu",
    "head": f"candle-head {HEAD} --no-cache",
    "infer": "candle-infer recordings --head head.h5 --method sloreta --write stc",
    "eval": f"candle-eval settings.yaml --dataset data --model run --method sloreta {FEW_WINDOWS}",
}
# What makes a run someone else's.
OTHER = {
    "simgen": "--set seed=2",
    "train": "--set seed=2",
    "head": "--conductivity 0.3,0.01,0.3",
    "infer": "--window 0.5",
    "eval": "--set seed=2",
}


@dataclass
class Study:
    folder: Path
    references: dict = field(default_factory=dict)

    def run(self, words, **options):
        return run(*words, cwd=self.folder, **options)

    def attempt(self, words):
        """The exit code and the messages, whatever they are."""
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE)
        return done.returncode, done.stderr

    def start(self, words):
        return subprocess.Popen(words, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def reference(self, program, other=False):
        """The folder of an undisturbed run."""
        if (program, other) not in self.references:
            out = self.folder.with_name(f"{self.folder.name}-{program}-{other}")
            self.run(command(program, out, other))
            self.references[program, other] = out
        return self.references[program, other]


def make_tiny_study(folder):
    made_up.write_inputs(folder)
    study = Study(folder)
    study.run(f"candle-head {HEAD} --no-picture --no-cache --out head.h5".split())
    study.run(["simgen", "settings.yaml", "--out", "data"])
    study.run(["candle-train", "settings.yaml", "--dataset", "data", "--out", "run", "--set", "train.device=cpu"])
    (folder / "recordings").mkdir()
    for region in (3, 9, 15):
        made_up.write_recording(folder / f"recordings/r{region}.edf", arrays(folder / "head.h5")["leadfield"], region)
    return study


def command(program, out, other=False):
    words = [*COMMANDS[program].split(), *(OTHER[program].split() if other else []), "--threads", "1"]
    return [*words, "--out", str(out / "head.h5" if program == "head" else out)]


def is_hidden(file, out):
    return any(part.startswith(".") for part in file.relative_to(out).parts)


def digest(file):
    if file.suffix != ".h5":
        return hashlib.sha256(file.read_bytes()).hexdigest()
    return hashlib.sha256(b"".join(name.encode() + part.tobytes() for name, part in arrays(file).items())).hexdigest()


def results(out):
    """A digest of each file, but for those that tell of the run itself."""
    of_the_run = {out / name for name in ("summary.json", "config.yaml", "state.previous")}
    files = [file for file in out.rglob("*") if file.is_file() and not is_hidden(file, out)]
    return {str(file.relative_to(out)): digest(file) for file in files if file not in of_the_run}


def finished_work(program, out):
    """A count that must never fall."""
    if program == "simgen" and (out / "dataset.h5").exists():
        with h5py.File(out / "dataset.h5", locking=False) as file:
            return np.count_nonzero(file["heads/seal"]) + np.count_nonzero(file["simulations/seal"])
    if program == "train" and (out / "state.safetensors").exists():
        with safetensors.safe_open(out / "state.safetensors", "numpy") as state:
            return int(state.metadata()["step"])
    return len([*out.glob("head.h5"), *out.glob("[!.]*/sources.h5"), *out.glob("scores.tsv")])


def assert_nothing_misleads(program, out, reference):
    """After a run that did not end: whatever looks finished is right."""
    if program == "train":
        for file in out.glob("*.safetensors"):
            safetensors.safe_open(file, "numpy")
    elif program == "simgen":
        if (out / "dataset.h5").exists() and arrays(out / "dataset.h5")["complete"][0]:
            assert results(out) == results(reference)
    else:
        found, expected = results(out), results(reference)
        found.pop("summary.tsv" if program == "infer" else "", None)  # it may list failures
        assert found.items() <= expected.items()
        for mark in [*out.glob("[!.]*/sources.h5"), *out.glob("scores.tsv")]:
            assert results(mark.parent) == results(reference / mark.parent.relative_to(out))


def assert_as_if_undisturbed(out, reference):
    assert results(out) == results(reference)
    assert sum(file.stat().st_size for file in out.rglob("*") if file.is_file() and is_hidden(file, out)) < 4096
