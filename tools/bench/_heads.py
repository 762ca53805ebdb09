"""Template heads with any number of channels and regions."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import nibabel.freesurfer
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from bench._timing import measure, template_folder

CLINICAL = "Fp1 Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 O2".split()  # noqa: SIM905
SIZES = ((19, 68), (64, 994), (256, 4000))  # channels and regions


@dataclass(frozen=True)
class Head:
    file: Path
    names: list[str]
    gain: NDArray[np.float64]


def write_atlas(folder: Path, regions: int) -> Path:
    """Each hemisphere's vertices go to the nearest point of a Fibonacci spiral on the sphere."""
    index = np.arange(regions // 2)
    height, angle = 1 - (2 * index + 1) / len(index), np.pi * (3 - np.sqrt(5)) * index
    seeds = np.column_stack([np.sqrt(1 - height**2) * np.cos(angle), np.sqrt(1 - height**2) * np.sin(angle), height])
    colours = np.column_stack([1 + index % 255, index // 255, 0 * index, 0 * index])
    for side in ("lh", "rh"):
        sphere = nibabel.freesurfer.read_geometry(template_folder() / "surf" / f"{side}.sphere.reg")[0]
        labels, names = KDTree(100 * seeds).query(sphere)[1], [f"{side}_{region}" for region in index]
        nibabel.freesurfer.write_annot(folder / f"{side}.{regions}.annot", labels, colours, names)
    return folder / f"lh.{regions}.annot"


def write_head(folder: Path, channels: int = 64, regions: int = 994) -> Head:
    """For 19 channels the file has 64, of which a recording takes the clinical ones."""
    file = folder / f"head-{channels}-{regions}.h5"
    options = ["--electrodes", f"biosemi{max(channels, 64)}", "--ico", 3, "--no-picture", "--no-cache"]
    options += ["--atlas", write_atlas(folder, regions)] if regions != 994 else []
    measure("candle-head", *options, "--out", file)
    with h5py.File(file) as head:
        names, gain = list(head["channels"].asstr()), head["leadfield"][:].astype(float) * head["area"][:]
    if channels == len(CLINICAL):
        return Head(file, CLINICAL, gain[[names.index(name) for name in CLINICAL]])
    return Head(file, names, gain)
