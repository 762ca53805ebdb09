"""A head, a cap and a recording made of formulas alone. They are tiny, so the programs take moments."""

import nibabel
import numpy as np
from scipy.spatial import ConvexHull

from recording_files import RATE, write_edf

CHANNELS = [f"E{number}" for number in range(1, 17)]
REGIONS = 12  # of a hemisphere
SHAPE = np.array([0.9, 1.1, 1])
CENTRE = np.array([0, 0, 20])

SETTINGS = """\
heads: {subjects: [subject], count: 4, atlas: parts, electrodes: cap.tsv, ico: 3}
sources: {count: 7, extent: [0.05, 0.2]}
dynamics: {trials: 1, duration: 1.2, burn_in: 0.2}
model: {rate: 125, blocks: 1, width: 16, heads: 1, head_size: 8, attention_size: 8}
train:
  {steps: 8, batch: 4, learning_rate: 0.01, log_every: 1, validate_every: 4, validation_windows: 4, test_windows: 4}
"""


def spiral(count):
    height = 1 - (2 * np.arange(count) + 1) / count
    angle = np.pi * (3 - np.sqrt(5)) * np.arange(count)
    return np.c_[np.sqrt(1 - height**2) * np.cos(angle), np.sqrt(1 - height**2) * np.sin(angle), height]


def write_ellipsoid(file, count, radii, centre):
    points = spiral(count)
    triangles = ConvexHull(points).simplices
    inward = np.linalg.det(points[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    file.parent.mkdir(parents=True, exist_ok=True)
    nibabel.freesurfer.write_geometry(file, points * radii + centre, triangles, create_stamp="made up")


def write_inputs(folder):
    """subject/, cap.tsv and settings.yaml, which finds the other two from the current folder."""
    subject = folder / "subject"
    for name, radius in (("inner_skull", 80), ("outer_skull", 86), ("outer_skin", 92)):
        write_ellipsoid(subject / "bem" / f"{name}.surf", 642, radius * SHAPE, CENTRE)
    (subject / "label").mkdir()
    labels = (spiral(200) @ spiral(REGIONS).T).argmax(1)
    colours = np.outer(np.arange(1, REGIONS + 1), [20, 7, 3, 0])
    for side, shift in (("lh", [-29, 0, 5]), ("rh", [29, 0, 5])):
        write_ellipsoid(subject / "surf" / f"{side}.white", 200, [26, 62, 50], CENTRE + shift)
        names = [f"part{index}" for index in range(REGIONS)]
        nibabel.freesurfer.write_annot(subject / "label" / f"{side}.parts.annot", labels, colours, names)
    positions = spiral(2 * len(CHANNELS))[: len(CHANNELS)] * 92 * SHAPE + CENTRE
    rows = [f"{name}\t{x:.3f}\t{y:.3f}\t{z:.3f}\n" for name, (x, y, z) in zip(CHANNELS, positions, strict=True)]
    rows += ["LPA\t-82.8\t0\t20\n", "NAS\t0\t101.2\t20\n", "RPA\t82.8\t0\t20\n"]
    (folder / "cap.tsv").write_text("name\tx\ty\tz\n" + "".join(rows))
    (folder / "settings.yaml").write_text(SETTINGS)


def write_recording(file, gain, region, seconds=2):
    field = 5e-5 * gain[:, region] / np.abs(gain[:, region]).max()
    write_edf(file, CHANNELS, np.outer(field, np.sin(2 * np.pi * 10 * np.arange(seconds * RATE) / RATE)))
