"""How long does one core take from a recording and its events to sLORETA of each average, beside MNE-Python?"""

import sys
from pathlib import Path

import mne

from bench._heads import write_head
from bench._recordings import RATE, infer, write_edf
from bench._timing import cpu_seconds_in_turns
from peers.mne_inverse import forward_of


def main(folder: Path) -> None:
    mne.set_log_level("error")
    head, forward, events = write_head(folder), folder / "a-fwd.fif", folder / "events.tsv"
    forward_of(head.gain, mne.create_info(head.names, RATE, "eeg")).save(forward)
    recording = write_edf(folder / "a.edf", head, 1200)
    command = infer(recording, "--head", head.file, "--method", "sloreta", "--events", events, "--average")
    for types in (1, 10, 40):
        events.write_text("onset\ttrial_type\n" + "".join(f"{time}\t{1 + time % types}\n" for time in range(2, 1198)))
        peer = [sys.executable, "-m", "peers.mne_averages", forward, recording, events, folder / "peer"]
        alone, whole, theirs = cpu_seconds_in_turns([[*command, "--write", "none"], command, peer])
        print(f"  {types} types, CPU s: activity alone {alone:.2f}, every output {whole:.2f}, MNE {theirs:.2f}")
