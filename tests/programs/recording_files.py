"""Writes recordings in the formats that MNE-Python cannot write by itself."""

import csv
import json

import numpy as np
from scipy.io import savemat

from helpers import run

RATE = 256


def write_edf(path, names, volts, unit="uV", onsets=None, patient="X", events=(), rate=RATE, slow=()):
    """Records of one second; BDF if the name says so. With `onsets` it is EDF+D. `slow` rows keep every 4th sample."""
    records, width = volts.shape[1] // rate, 3 if path.suffix == ".bdf" else 2
    annotated = onsets is not None or len(events) > 0
    labels = [*names, "EDF Annotations"] if annotated else list(names)
    counts = [rate // 4 if row in slow else rate for row in range(len(names))] + [64 + 16 * len(events)] * annotated
    top, limit = int(np.abs(volts).max() * 1e6) + 1, 2 ** (8 * width - 1) - 1

    def fields(values, size):
        return "".join(str(value).ljust(size) for value in values)

    header = "\xffBIOSEMI" if width == 3 else fields([0], 8)
    header += fields([patient, "X"], 80) + "01.01.0000.00.00" + fields([256 * (len(labels) + 1)], 8)
    header += fields(["EDF+D" if onsets else "EDF+C" * annotated], 44) + fields([records, 1], 8)
    header += fields([len(labels)], 4) + fields(labels, 16)
    for value, size in [("", 80), (unit, 8), (-top, 8), (top, 8), (-limit, 8), (limit, 8), ("", 80)]:
        header += fields([value] * len(labels), size)
    header += fields(counts, 8) + fields([""] * len(labels), 32)
    digital = np.round(volts * 1e6 / top * limit).astype("<i4")
    with path.open("wb") as file:
        file.write(header.encode("latin-1"))
        for record in range(records):
            for row, count in zip(digital, counts, strict=False):
                values = row[record * rate : (record + 1) * rate : rate // count].copy()
                file.write(values.view("u1").reshape(-1, 4)[:, :width].tobytes())
            if annotated:
                text = f"+{onsets[record] if onsets else record}\x14\x14\0"
                for onset, duration, label in events if record == 0 else ():
                    text += f"+{onset}\x15{duration}\x14{label}\x14\0"
                file.write(text.encode().ljust(width * counts[-1], b"\0"))
    return path


def write_brainvision(path, names, volts, form="IEEE_FLOAT_32", order="MULTIPLEXED", markers=(), code_page="utf-8"):
    resolution = np.abs(volts).max() * 1e6 / 30000
    values = volts * 1e6 / resolution
    values = values.T if order == "MULTIPLEXED" else values
    if form == "ASCII":
        np.savetxt(path.with_suffix(".eeg"), values, fmt="%.2f")
    else:
        kind = {"IEEE_FLOAT_32": "<f4", "INT_16": "<i2", "INT_32": "<i4"}[form]
        path.with_suffix(".eeg").write_bytes(np.round(values).astype(kind).tobytes())
    lines = ["Brain Vision Data Exchange Header File Version 1.0", "[Common Infos]", f"DataFile={path.stem}.eeg"]
    lines += [f"MarkerFile={path.stem}.vmrk", f"DataFormat={'ASCII' if form == 'ASCII' else 'BINARY'}"]
    lines += [f"DataOrientation={order}", f"NumberOfChannels={len(names)}", f"SamplingInterval={1e6 / RATE}"]
    lines += ["[Binary Infos]", f"BinaryFormat={form}", "[Channel Infos]"]
    lines += [f"Ch{n + 1}={name.replace(',', chr(92) + '1')},,{resolution},µV" for n, name in enumerate(names)]
    path.write_text("\r\n".join(lines) + "\r\n", encoding=code_page)
    lines = ["Brain Vision Data Exchange Marker File, Version 1.0", "[Marker Infos]", "Mk1=New Segment,,1,1,0"]
    lines += [f"Mk{n + 2}={kind},{text},{sample + 1},1,0" for n, (kind, text, sample) in enumerate(markers)]
    path.with_suffix(".vmrk").write_text("\r\n".join(lines) + "\r\n", encoding=code_page)
    return path


def write_eeglab(path, names, volts, flat=False, separate=False, compress=False, positions=None):
    """`positions` have the nose along +Y."""
    points = np.full((len(names), 3), np.nan) if positions is None else positions
    fields = {"nbchan": len(names), "pnts": volts.shape[1], "trials": 1, "srate": float(RATE), "xmin": 0.0}
    fields["chanlocs"] = np.rec.fromarrays([names, points[:, 1], -points[:, 0], points[:, 2]], names="labels,X,Y,Z")
    fields["data"] = (volts * 1e6).astype("<f4")
    if separate:
        path.with_suffix(".fdt").write_bytes(fields["data"].T.tobytes())
        fields["data"] = path.with_suffix(".fdt").name
    savemat(path, fields if flat else {"EEG": fields}, appendmat=False, do_compression=compress)
    return path


def write_npy(path, names, volts, rate=RATE):
    np.save(path, volts)
    rows = ["name\ttype\tunits\tsampling_frequency", *(f"{name}\tEEG\tV\t{rate}" for name in names)]
    path.with_name(f"{path.stem}_channels.tsv").write_text("\n".join(rows) + "\n")
    return path


def describe(path, *options):
    return json.loads(run("candle-infer", "--describe", path, *options).stdout)


def read_table(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))
