"""Subjects made up for tests, from the template's surfaces."""

import shutil
from pathlib import Path

import mne
import nibabel
import numpy as np
from mne.bem import _surfaces_to_bem

from helpers import arrays, run
from peers.mne_forward import SHELL_IDS

TEMPLATE = Path(shutil.which("candle-head")).parents[1] / "share" / "candle" / "fsaverage5"
SHELLS = ("inner_skull", "outer_skull", "outer_skin")


def copy_template(folder):
    shutil.copytree(TEMPLATE, folder)
    return folder


def read(subject, name):
    return nibabel.freesurfer.read_geometry(subject / name)


def write(subject, name, vertices, triangles, c_ras=None):
    axes = {"xras": [-1, 0, 0], "yras": [0, 0, -1], "zras": [0, 1, 0], "voxelsize": [1, 1, 1], "volume": [256] * 3}
    footer = None if c_ras is None else {"head": [2, 0, 20], "valid": "1", "filename": "T1.mgz", "cras": c_ras, **axes}
    nibabel.freesurfer.write_geometry(subject / name, vertices, triangles, volume_info=footer)


def bulge(vertices, millimetres):
    """Pushes out a smooth bump on the top of a surface."""
    centre = vertices.mean(0)
    directions = (vertices - centre) / np.linalg.norm(vertices - centre, axis=1, keepdims=True)
    return vertices + millimetres * np.exp(40 * (directions[:, 2:] - 1)) * directions


def coarse_bem():
    """MNE's solution on the shells that --ico 3 makes of the template's: their first 642 vertices."""
    shells = []
    for name in SHELLS:
        vertices, triangles = read(TEMPLATE, f"bem/{name}.surf")
        corners = triangles.reshape(-1, 4, 3)[:, :3, 0].astype(int)
        shells.append({"rr": vertices[:642], "tris": corners, "np": 642, "ntri": len(corners)})
    return mne.make_bem_solution(_surfaces_to_bem(shells, SHELL_IDS, (0.3, 0.006, 0.3)))


def build(folder, *options):
    """Returns the arrays of a coarse head, and what the program said."""
    done = run("candle-head", "--ico", 3, "--no-picture", "--out", folder / "head.h5", *options)
    return arrays(folder / "head.h5"), done.stderr
