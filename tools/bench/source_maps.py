"""What time and memory does simgen need to make 800 patterns from as many maps as the paper had?"""

from pathlib import Path

import nibabel
import numpy as np
from scipy.ndimage import gaussian_filter

from bench._timing import ROOT, measure

MAPS, DISTINCT = 26_273, 500  # the rest are links to these, which are read like any other file


def main(folder: Path) -> None:
    random = np.random.default_rng(0)
    affine = np.array([[4, 0, 0, -90], [0, 4, 0, -126], [0, 0, 4, -72], [0, 0, 0, 1]])
    for index in range(MAPS):
        file = folder / f"map-{index}.nii"
        if index < DISTINCT:
            volume = gaussian_filter(random.standard_normal((46, 55, 46), dtype=np.float32), 2)
            nibabel.Nifti1Image(volume, affine).to_filename(file)
        else:
            file.hardlink_to(folder / f"map-{index % DISTINCT}.nii")
    settings = ("--set", f"sources.maps={folder}", "--set", "heads.ico=3")
    timing = measure("simgen", ROOT / "configs" / "defaults.yaml", "--dry-run", *settings)
    print(f"  {MAPS:,} volumes of 4 mm: {timing.cpu:.0f} s of one core, {timing.megabytes:.0f} MB")
