"""Three concentric spheres: the exact fields, and those of each boundary-element program."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import h5py
import mne
import numpy as np
from mne.bem import _surfaces_to_bem
from mne.io.constants import FIFF
from mne.surface import _get_ico_surface
from numpy.polynomial import legendre
from numpy.typing import NDArray

from peers.mne_forward import SHELL_IDS, compare, dipole_fields

Array = NDArray[np.float64]
RADII = 0.1 * np.array([0.87, 0.92, 1.0])
DEPTHS = (0.5, 0.8, 0.9, 0.95)  # as shares of the inner radius
COILS = 60


def unit_vectors(random: np.random.Generator, count: int) -> Array:
    vectors = random.normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@dataclass
class Problem:
    """Fields are [coils, then electrodes; dipoles]. The coils are not radial, so volume currents count."""

    ico: int
    per_depth: int
    skull: float = 0.006

    def __post_init__(self) -> None:
        sphere = _get_ico_surface(self.ico)
        self.vertices = sphere["rr"] / np.linalg.norm(sphere["rr"], axis=1, keepdims=True)
        self.triangles = sphere["tris"]
        self.electrodes = RADII[2] * self.vertices[:642]
        random = np.random.default_rng(0)
        count = self.per_depth * len(DEPTHS)
        self.dipoles = RADII[0] * np.repeat(DEPTHS, self.per_depth)[:, None] * unit_vectors(random, count)
        self.moments = unit_vectors(random, count)
        self.coils, self.directions = 0.12 * unit_vectors(random, COILS), unit_vectors(random, COILS)

    def scalp_gain(self, degree: int) -> float:
        """The scalp's potential when a source alone would cause (R / r)^(degree + 1), R being the inner radius."""
        n, inside = degree, np.array([0.3, self.skull, 0.3])
        # Carry the potential, and the radial current times r, inward from the scalp, where no current leaves.
        potential, current = 1.0, 0.0
        for layer in (2, 1):
            ratio = RADII[layer - 1] / RADII[layer]
            rising = ((n + 1) * potential + current / inside[layer]) / (2 * n + 1) * ratio**n
            falling = (n * potential - current / inside[layer]) / (2 * n + 1) / ratio ** (n + 1)
            potential, current = rising + falling, inside[layer] * (n * rising - (n + 1) * falling)
        return float((2 * n + 1) / (n * potential - current / inside[0]))

    def exact(self) -> Array:
        radial = self.dipoles / np.linalg.norm(self.dipoles, axis=1, keepdims=True)
        cosine = self.electrodes @ radial.T / RADII[2]
        along = (self.moments * radial).sum(1)
        across = self.electrodes @ self.moments.T / RADII[2] - cosine * along
        degree = np.arange(200)[:, None]
        gains = np.array([0] + [self.scalp_gain(n) for n in range(1, 200)])[:, None]
        series = gains * (np.linalg.norm(self.dipoles, axis=1) / RADII[0]) ** (degree - 1.0)
        eeg = along * legendre.legval(cosine, degree * series, tensor=False)
        eeg += across * legendre.legval(cosine, legendre.legder(series), tensor=False)

        # Sarvas 1987.
        r, offset = self.coils[:, None], self.coils[:, None] - self.dipoles
        a, length = np.linalg.norm(offset, axis=2, keepdims=True), np.linalg.norm(r, axis=2, keepdims=True)
        projection = (offset * r).sum(2, keepdims=True)
        f = a * (length * a + projection)
        slope = (a**2 / length + projection / a + 2 * a + 2 * length) * r - (
            a + 2 * length + projection / a
        ) * self.dipoles
        turn = np.cross(self.moments, self.dipoles)
        field = 1e-7 * (f * turn - (turn * r).sum(2, keepdims=True) * slope) / f**2
        return np.vstack([(field * self.directions[:, None]).sum(2), eeg / (4 * np.pi * 0.3 * RADII[0] ** 2)])

    def by_candle(self, folder: Path) -> Array:
        with h5py.File(folder / "in.h5", "w") as file:
            for name in ("electrodes", "dipoles", "moments", "coils", "directions", "skull"):
                file[name] = getattr(self, name)
            for name, radius in zip(("inner", "outer", "scalp"), RADII, strict=True):
                file[f"{name}/vertices"], file[f"{name}/triangles"] = radius * self.vertices, self.triangles
        subprocess.run(["probe-bem", folder / "in.h5", folder / "out.h5"], check=True)
        with h5py.File(folder / "out.h5") as file:
            return file["result"][:]

    def by_mne(self) -> Array:
        shells = [{"rr": 1000 * radius * self.vertices, "tris": self.triangles.copy()} for radius in RADII]
        for shell in shells:
            shell.update(np=len(self.vertices), ntri=len(self.triangles))
        bem = mne.make_bem_solution(_surfaces_to_bem(shells, SHELL_IDS, (0.3, self.skull, 0.3)))
        info = mne.create_info(COILS, 1000.0, "mag")
        info["dev_head_t"] = mne.Transform("meg", "head")
        for channel, position, direction in zip(info["chs"], self.coils, self.directions, strict=True):
            channel["coil_type"] = FIFF.FIFFV_COIL_POINT_MAGNETOMETER
            channel["loc"] = np.concatenate([position, *np.linalg.svd(direction[None])[2][1:], direction])
        return np.vstack(
            [dipole_fields(bem, sensors, self.dipoles, self.moments) for sensors in (info, self.electrodes)]
        )

    def by_openmeeg(self) -> Array:
        import openmeeg

        geometry = openmeeg.make_nested_geometry(
            [(radius * self.vertices, self.triangles[:, ::-1].copy()) for radius in RADII], [0.3, self.skull, 0.3]
        )
        inverse = openmeeg.HeadMat(geometry)
        inverse.invert()
        dipoles = openmeeg.Matrix(np.asfortranarray(np.hstack([self.dipoles, self.moments])))
        sources = openmeeg.DipSourceMat(geometry, dipoles, "Brain")
        electrodes = openmeeg.Sensors(openmeeg.Matrix(np.asfortranarray(self.electrodes)), geometry)
        names = [str(index) for index in range(COILS)]
        coils = openmeeg.Sensors(
            names, np.asfortranarray(self.coils), np.asfortranarray(self.directions), np.ones(COILS), np.ones(COILS)
        )
        eeg = openmeeg.GainEEG(inverse, sources, openmeeg.Head2EEGMat(geometry, electrodes))
        meg = openmeeg.GainMEG(
            inverse, sources, openmeeg.Head2MEGMat(geometry, coils), openmeeg.DipSource2MEGMat(dipoles, coils)
        )
        return np.vstack([meg.array(), eeg.array()])

    def errors(self, fields: Array) -> Array:
        """Means at each depth: [EEG's RDM, EEG's MAG, MEG's RDM, MEG's MAG; depths]."""
        exact = self.exact()
        measures = [*compare(fields[COILS:], exact[COILS:]), *compare(fields[:COILS], exact[:COILS], is_eeg=False)]
        return np.reshape(measures, (4, len(DEPTHS), -1)).mean(2)
