"""Recordings of any length, in each format."""

from pathlib import Path

import mne
import numpy as np
from numpy.typing import NDArray
from scipy.io import savemat

from bench._heads import Head
from bench._timing import Timing, measure

RATE = 500


def microvolts(head: Head, samples: int, rate: float = RATE) -> NDArray[np.float64]:
    """[channels, samples]: a 10 Hz source over a background, with sensor noise."""
    random = np.random.default_rng(0)
    regions = head.gain.shape[1]
    background = head.gain[:, :: 1 + regions // 200]
    signals = background @ random.normal(size=(background.shape[1], samples))
    signals += 20 * np.outer(head.gain[:, 3 * regions // 10], np.sin(20 * np.pi * np.arange(samples) / rate))
    signals += 0.1 * signals.std() * random.normal(size=signals.shape)
    return np.asarray(20 * signals / signals.std())


def write_edf(path: Path, head: Head, seconds: int, rate: int = RATE) -> Path:
    """EDF or BDF, by the name. Its first minute comes again and again."""
    count, is_bdf = len(head.names), path.suffix == ".bdf"
    digital = (10 * microvolts(head, min(seconds, 60) * rate, rate)).astype("<i4").reshape(count, -1, rate, 1)
    records = digital.view("u1")[..., : 3 if is_bdf else 2].swapaxes(0, 1).copy()
    header = ("\xffBIOSEMI" if is_bdf else "0").ljust(168)
    header += f"01.01.0000.00.00{256 * (count + 1):<52}{seconds:<8}{1:<8}{count:<4}"
    header += "".join(f"{name:<16}" for name in head.names)
    for field in (" " * 80, "uV", "-3276.7", "3276.7", "-32767", "32767", " " * 80, str(rate), " " * 32):
        header += field.ljust(8) * count
    with path.open("wb") as recording:
        recording.write(header.encode("latin-1"))
        for start in range(0, seconds, 60):
            recording.write(records[: seconds - start].data)
    return path


def write_fif(path: Path, head: Head, seconds: int, rate: float = RATE) -> Path:
    volts = 1e-6 * microvolts(head, round(seconds * rate), rate)
    mne.io.RawArray(volts, mne.create_info(head.names, rate, "eeg"), verbose="error").save(path, verbose="error")
    return path


def write_frames(path: Path, head: Head, seconds: int) -> None:
    """Floats, with all channels of one sample together."""
    np.tile(microvolts(head, RATE).T.astype("<f4"), (seconds, 1)).tofile(path)


def write_brainvision(path: Path, head: Head, seconds: int) -> Path:
    write_frames(path.with_suffix(".eeg"), head, seconds)
    lines = ["Brain Vision Data Exchange Header File Version 1.0", "[Common Infos]", "Codepage=UTF-8"]
    lines += [f"DataFile={path.stem}.eeg", f"MarkerFile={path.stem}.vmrk", "DataFormat=BINARY"]
    lines += ["DataOrientation=MULTIPLEXED", f"NumberOfChannels={len(head.names)}", f"SamplingInterval={1e6 / RATE}"]
    lines += ["[Binary Infos]", "BinaryFormat=IEEE_FLOAT_32", "[Channel Infos]"]
    path.write_text("\n".join(lines + [f"Ch{n + 1}={name},,1,µV" for n, name in enumerate(head.names)]))
    path.with_suffix(".vmrk").write_text("Brain Vision Data Exchange Marker File, Version 1.0\n[Marker Infos]\n")
    return path


def write_eeglab(path: Path, head: Head, seconds: int) -> Path:
    write_frames(path.with_suffix(".fdt"), head, seconds)
    fields = {"nbchan": len(head.names), "pnts": seconds * RATE, "trials": 1, "srate": float(RATE), "xmin": 0.0}
    locations = np.array([(name,) for name in head.names], dtype=[("labels", "U16")])
    savemat(path, fields | {"chanlocs": locations, "data": f"{path.stem}.fdt", "event": []}, appendmat=False)
    return path


def write_npy(path: Path, head: Head, seconds: int) -> Path:
    np.save(path, np.tile(microvolts(head, RATE).astype("<f4"), seconds))
    rows = ["name\tunits\tsampling_frequency", *(f"{name}\tuV\t{RATE}" for name in head.names)]
    path.with_name(f"{path.stem}_channels.tsv").write_text("\n".join(rows))
    return path


def infer(recording: Path, *options: object) -> list[object]:
    return ["candle-infer", recording, "--no-cache", "--overwrite", "--out", recording.parent / "out", *options]


def localise(title: str, recording: Path, *options: object, cores: int = 2) -> Timing:
    """With no cached head, and every output unless `options` say otherwise."""
    timing = measure(*infer(recording, *options), cores=cores)
    written = sum(path.stat().st_size for path in (recording.parent / "out" / recording.stem).iterdir()) / 1e6
    print(f"  {title}: {timing.wall:.2f} s, {timing.cpu:.2f} CPU s, {timing.megabytes:.0f} MB; wrote {written:.0f} MB")
    return timing
