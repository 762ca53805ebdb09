"""MNE-Python's lead field, from the same files as candle-head reads."""

import sys
from pathlib import Path

import h5py
import mne
import numpy as np
from mne.bem import _surfaces_to_bem
from mne.io.constants import FIFF
from mne.surface import complete_surface_info
from numpy.typing import NDArray

SHELLS = ("inner_skull", "outer_skull", "outer_skin")
SHELL_IDS = (FIFF.FIFFV_BEM_SURF_ID_BRAIN, FIFF.FIFFV_BEM_SURF_ID_SKULL, FIFF.FIFFV_BEM_SURF_ID_HEAD)


def shell_file(subject: Path, name: str) -> Path:
    plain = subject / "bem" / f"{name}.surf"
    return plain if plain.exists() else next((subject / "bem" / "watershed").glob(f"*_{name}_surface"))


def bem_solution(subject: Path) -> mne.bem.ConductorModel:
    """Shells finer than ico-4 are reduced to it."""
    files = [shell_file(subject, name) for name in SHELLS]
    ico = 4 if len(mne.read_surface(files[0])[0]) > 2562 else None
    return mne.make_bem_solution(_surfaces_to_bem(files, SHELL_IDS, (0.3, 0.006, 0.3), ico=ico))


def dipole_fields(
    bem: mne.bem.ConductorModel,
    electrodes: NDArray[np.float64],
    positions: NDArray[np.float64],
    normals: NDArray[np.float64],
) -> NDArray[np.float64]:
    """[electrodes, dipoles]. MNE leaves out dipoles outside the inner skull; their columns are zero."""
    names = [f"E{index}" for index in range(len(electrodes))]
    info = mne.create_info(names, 1000.0, "eeg")
    info.set_montage(mne.channels.make_dig_montage(dict(zip(names, electrodes, strict=True)), coord_frame="head"))
    sources = mne.setup_volume_source_space(pos={"rr": positions, "nn": normals})
    forward = mne.make_forward_solution(info, mne.Transform("head", "mri"), sources, bem, meg=False)
    kept = forward["src"][0]["vertno"]
    fields = np.zeros((len(names), len(positions)))
    fields[:, kept] = np.einsum("cdk,dk->cd", forward["sol"]["data"].reshape(len(names), -1, 3), normals[kept])
    return fields


def lead_field(subject: Path, head_file: Path) -> NDArray[np.float64]:
    """[channels, regions] for the electrodes and regions of `head_file`, as area-weighted means."""
    with h5py.File(head_file) as head:
        electrodes, vertex_region = head["sensors/position"][:], head["vertex_region"][:]
        regions = len(head["names"])
    positions, normals, areas = [], [], []
    for hemisphere in ("lh", "rh"):
        vertices, triangles = mne.read_surface(subject / "surf" / f"{hemisphere}.white")
        surface = complete_surface_info({"rr": vertices / 1000, "tris": triangles}, do_neighbor_tri=False)
        positions.append(surface["rr"])
        normals.append(surface["nn"])
        areas.append(np.bincount(triangles.ravel(), np.repeat(surface["tri_area"] / 3, 3)))
    used = vertex_region >= 0
    region, area = vertex_region[used], np.concatenate(areas)[used]
    fields = dipole_fields(
        bem_solution(subject), electrodes, np.concatenate(positions)[used], np.concatenate(normals)[used]
    )
    sums = np.stack([np.bincount(region, row * area, regions) for row in fields])
    return sums / np.bincount(region, area, regions)


def compare(
    ours: NDArray[np.float64], reference: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each column's relative difference measure and magnitude ratio, under the average reference."""
    ours, reference = ours - ours.mean(0), reference - reference.mean(0)
    our_norm, reference_norm = np.linalg.norm(ours, axis=0), np.linalg.norm(reference, axis=0)
    return np.linalg.norm(ours / our_norm - reference / reference_norm, axis=0), our_norm / reference_norm


if __name__ == "__main__":
    mne.set_log_level("ERROR")
    np.save(sys.argv[3], lead_field(Path(sys.argv[1]), Path(sys.argv[2])))
