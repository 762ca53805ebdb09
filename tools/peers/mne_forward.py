"""MNE-Python's lead field, from the same files as candle-head reads.

As a program: mne_forward SUBJECT HEAD.h5 OUT.npy [MEG.fif]
"""

import sys
from pathlib import Path

import h5py
import mne
import numpy as np
from mne.bem import _surfaces_to_bem
from mne.io.constants import FIFF
from mne.surface import complete_surface_info
from numpy.typing import NDArray

Array = NDArray[np.float64]
SHELLS = ("inner_skull", "outer_skull", "outer_skin")
SHELL_IDS = (FIFF.FIFFV_BEM_SURF_ID_BRAIN, FIFF.FIFFV_BEM_SURF_ID_SKULL, FIFF.FIFFV_BEM_SURF_ID_HEAD)


def shell_file(subject: Path, name: str) -> Path:
    plain = subject / "bem" / f"{name}.surf"
    return plain if plain.exists() else next((subject / "bem" / "watershed").glob(f"*_{name}_surface"))


def bem_solution(subject: Path) -> mne.bem.ConductorModel:
    surfaces = [mne.read_surface(shell_file(subject, name)) for name in SHELLS]
    shells = [{"rr": rr, "tris": tris.astype(int), "np": len(rr), "ntri": len(tris)} for rr, tris in surfaces]
    is_finer = len(surfaces[0][0]) > 2562
    return mne.make_bem_solution(_surfaces_to_bem(shells, SHELL_IDS, (0.3, 0.006, 0.3), ico=4 if is_finer else None))


def electrode_info(positions: Array) -> mne.Info:
    names = [f"E{index}" for index in range(len(positions))]
    montage = mne.channels.make_dig_montage(dict(zip(names, positions, strict=True)), coord_frame="head")
    return mne.create_info(names, 1000.0, "eeg").set_montage(montage)


def dipole_fields(bem: mne.bem.ConductorModel, sensors: Array | mne.Info, positions: Array, normals: Array) -> Array:
    """[sensors, dipoles], in one frame. MNE leaves out dipoles outside the inner skull; they get zeros."""
    info = sensors if isinstance(sensors, mne.Info) else electrode_info(sensors)
    sources = mne.setup_volume_source_space(pos={"rr": positions, "nn": normals})
    forward = mne.make_forward_solution(info, mne.Transform("head", "mri"), sources, bem)
    kept = forward["src"][0]["vertno"]
    fields = np.zeros((forward["nchan"], len(positions)))
    fields[:, kept] = np.einsum("cdk,dk->cd", forward["sol"]["data"].reshape(len(fields), -1, 3), normals[kept])
    return fields


def lead_field(bem: mne.bem.ConductorModel, subject: Path, head_file: Path, meg_file: Path | None = None) -> Array:
    """[channels, regions], for the regions of `head_file` and its electrodes or coregistration."""
    with h5py.File(head_file) as head:
        sensors, vertex_region = head["sensors/position"][:], head["vertex_region"][:]
        regions, to_head = len(head["names"]), head["surface_to_head"][:]
    if meg_file:
        sensors = mne.io.read_info(meg_file)
        sensors = mne.pick_info(sensors, mne.pick_types(sensors, meg=True, exclude=()))
        sensors["dev_head_t"]["trans"] = np.linalg.inv(to_head) @ sensors["dev_head_t"]["trans"]
    positions, normals, areas = [], [], []
    for hemisphere in ("lh", "rh"):
        vertices, triangles = mne.read_surface(subject / "surf" / f"{hemisphere}.white")
        surface = complete_surface_info({"rr": vertices / 1000, "tris": triangles}, do_neighbor_tri=False)
        positions.append(surface["rr"])
        normals.append(surface["nn"])
        areas.append(np.bincount(triangles.ravel(), np.repeat(surface["tri_area"] / 3, 3)))
    used = vertex_region >= 0
    region, area = vertex_region[used], np.concatenate(areas)[used]
    fields = dipole_fields(bem, sensors, np.concatenate(positions)[used], np.concatenate(normals)[used])
    sums = np.stack([np.bincount(region, row * area, regions) for row in fields])
    return sums / np.bincount(region, area, regions)


def compare(ours: Array, reference: Array, is_eeg: bool = True) -> tuple[Array, Array]:
    """Each column's relative difference measure and magnitude ratio; for EEG, under the average reference."""
    if is_eeg:
        ours, reference = ours - ours.mean(0), reference - reference.mean(0)
    our_norm, reference_norm = np.linalg.norm(ours, axis=0), np.linalg.norm(reference, axis=0)
    return np.linalg.norm(ours / our_norm - reference / reference_norm, axis=0), our_norm / reference_norm


if __name__ == "__main__":
    mne.set_log_level("ERROR")
    subject_folder, head_path, out, *meg = map(Path, sys.argv[1:])
    np.save(out, lead_field(bem_solution(subject_folder), subject_folder, head_path, meg[0] if meg else None))
