"""How long does one core take to read every sample of each format and give each channel's RMS, beside MNE-Python?"""

import shutil
import sys
from pathlib import Path

from bench import _recordings
from bench._heads import write_head
from bench._timing import cpu_seconds, measure

WRITERS = {
    "a.edf": _recordings.write_edf,
    "a.bdf": _recordings.write_edf,
    "a.vhdr": _recordings.write_brainvision,
    "a_raw.fif": _recordings.write_fif,
    "a.set": _recordings.write_eeglab,
    "a.npy": _recordings.write_npy,
}
PEER = """
import sys, numpy as np
if sys.argv[1].endswith(".npy"):
    data = np.load(sys.argv[1])
else:
    import mne
    data = mne.io.read_raw(sys.argv[1], verbose="error").get_data()
np.sqrt(np.einsum("ct,ct->c", data, data) / data.shape[1])
"""


def main(folder: Path) -> None:
    for channels, seconds in ((19, 1), (256, 300)):
        head = write_head(folder, channels)
        print(f"  {channels} channels, {seconds} s: candle-infer --describe; MNE-Python, or NumPy for its own format")
        for name, write in WRITERS.items():
            (folder / "files").mkdir()
            recording = write(folder / "files" / name, head, seconds)
            ours = cpu_seconds("candle-infer", "--describe", recording)
            theirs = measure(sys.executable, "-c", PEER, recording).cpu
            print(f"    {recording.suffix:6}{ours:7.3f}{theirs:7.3f} CPU s: {theirs / ours:.1f} times", flush=True)
            shutil.rmtree(folder / "files")
