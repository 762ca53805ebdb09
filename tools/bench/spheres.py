"""How far is each boundary-element program from the exact fields of three spheres?"""

import importlib.util
import os
from pathlib import Path

import mne

from peers.spheres import DEPTHS, Problem


def main(folder: Path) -> None:
    mne.set_log_level("ERROR")
    problem = Problem(ico=int(os.environ.get("CANDLE_BENCH_ICO", "3")), per_depth=200)
    fields = {"candle": problem.by_candle(folder), "MNE": problem.by_mne()}
    if importlib.util.find_spec("openmeeg"):
        fields["OpenMEEG"] = problem.by_openmeeg()
    else:
        print("  OpenMEEG is left out; 'tools/run pip install openmeeg' adds it")
    print(f"  ico-{problem.ico}      depth  EEG RDM  EEG MAG  MEG RDM  MEG MAG")
    for name, values in fields.items():
        for depth, errors in zip(DEPTHS, problem.errors(values).T, strict=True):
            print(f"  {name:10} {depth:5}" + "".join(f"{error:9.4f}" for error in errors))
