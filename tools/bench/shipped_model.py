"""How accurate is candle-infer by default, on a real head whose skull and electrodes it has wrong?"""

from pathlib import Path

import h5py
import numpy as np
from sklearn.decomposition import FastICA

from bench._timing import REAL_DATA, ROOT, measure
from bench._windows import Array, dice, hd95_mm, localised

WINDOWS = 256
CLINICAL = "Fp1 Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 O2"


def report_cleaned_background(folder: Path, eeg: Array, names: list[str], head: tuple[object, ...]) -> None:
    eeg = (eeg - eeg.mean(1, keepdims=True)) / eeg.std((1, 2), keepdims=True)
    ica = FastICA(len(names) - 1, random_state=0).fit(np.hstack(list(eeg[:, :, ::8])).T)
    for removed in (len(names) // 10, len(names) // 3, 2 * len(names) // 3, len(names) - 4):
        found = localised(folder, ica.mixing_[:, removed:] @ ica.components_[removed:] @ eeg, names, *head)["active"]
        print(f"  none, less {removed} independent components: {1 - found.any(1).mean():.1%} empty", flush=True)


def main(folder: Path) -> None:
    subject = REAL_DATA / "subjects" / "sample_ecog"
    if not subject.is_dir():
        print("  needs other people's data; set CANDLE_TEST_DATA")
        return
    head = ("--subject", subject, "--atlas", REAL_DATA / "atlases" / "lh.nmm_994.annot", "--electrodes", "biosemi64")
    for scenario in ("network", "discharge", "none"):
        changes = (f"data={REAL_DATA}", "scenarios.network=0", f"scenarios.{scenario}=1")
        settings = [word for change in changes for word in ("--set", change)]
        measure("simgen", ROOT / "configs" / "adaptive-test.yaml", "--out", folder, *settings, "--export", WINDOWS)
        with h5py.File(folder / "samples.h5") as file:
            eeg, truth, channels = file["X"][:], file["active"][:], list(file["channels"].asstr())
        for names in (channels, CLINICAL.split()):
            for method in ("candle",) if scenario == "none" else ("candle", "sloreta"):
                result = localised(
                    folder, eeg[:, [channels.index(name) for name in names]], names, *head, "--method", method
                )
                found = result["active"]
                line = f"  {scenario}, {len(names)} channels, {method}: {1 - found.any(1).mean():.1%} empty"
                if scenario != "none":
                    distances = np.array(
                        [hd95_mm(*pair, result["position"]) for pair in zip(found, truth, strict=True)]
                    )
                    line += f", Dice {dice(found, truth).mean():.3f}, HD95 {distances.mean():.1f} mm"
                    line += f" (median {np.median(distances):.1f}, not empty {distances[found.any(1)].mean():.1f})"
                print(line, flush=True)
        if scenario == "none":
            report_cleaned_background(folder, eeg, channels, head)
