"""Long recordings for the benchmarks of candle-infer."""

from pathlib import Path

import h5py
import numpy as np

from bench._timing import Timing, measure

RATE = 500


def write_recording(folder: Path, seconds: int) -> Path:
    """An EDF of 64 channels: a minute of a 10 Hz source over a background, again and again."""
    measure("candle-head", "--no-picture", "--no-cache", "--out", folder / "head.h5")
    with h5py.File(folder / "head.h5") as file:
        names, gain = file["channels"].asstr()[:], file["leadfield"][:]
    random = np.random.default_rng(0)
    times = np.arange(min(seconds, 60) * RATE) / RATE
    signals = gain[:, ::5] @ random.normal(size=(len(gain.T[::5]), len(times)))
    signals += 20 * np.outer(gain[:, 300], np.sin(20 * np.pi * times))
    signals += 0.1 * signals.std() * random.normal(size=signals.shape)
    records = (signals * 200 / signals.std()).astype("<i2").reshape(len(names), -1, RATE).swapaxes(0, 1)

    header = f"{0:<168}01.01.0000.00.00{256 * (len(names) + 1):<52}{seconds:<8}{1:<8}{len(names):<4}"
    header += "".join(f"{name:<16}" for name in names)
    for field in (" " * 80, "uV", "-3276.7", "3276.7", "-32767", "32767", " " * 80, str(RATE), " " * 32):
        header += field.ljust(8) * len(names)
    path = folder / f"{seconds}.edf"
    with path.open("wb") as recording:
        recording.write(header.encode())
        for start in range(0, seconds, 60):
            recording.write(records[: seconds - start].tobytes())
    return path


def localise(title: str, recording: Path, *options: object, cores: int = 2) -> Timing:
    """With no cached head, and every output unless `options` say otherwise."""
    out = recording.parent / "out"
    timing = measure("candle-infer", recording, "--no-cache", "--overwrite", "--out", out, *options, cores=cores)
    written = sum(path.stat().st_size for path in (out / recording.stem).iterdir()) / 1e6
    print(f"  {title}: {timing.wall:.2f} s, {timing.cpu:.2f} CPU s, {timing.megabytes:.0f} MB; wrote {written:.0f} MB")
    return timing
