"""How long does one core take from a head's and a recording's files to each method's result, beside its peer?"""

import sys
from pathlib import Path

import mne

from bench._heads import SIZES, write_head
from bench._recordings import RATE, infer, write_fif
from bench._timing import cpu_seconds_in_turns
from peers import mne_inverse

METHODS = (*mne_inverse.METHODS, "gbf", "champagne", "fast-ires", "candle")


def compare(folder: Path, channels: int, regions: int, seconds: int, methods: tuple[str, ...]) -> None:
    head, forward = write_head(folder, channels, regions), folder / "head-fwd.fif"
    mne_inverse.forward_of(head.gain, mne.create_info(head.names, RATE, "eeg")).save(forward, overwrite=True)
    recording = write_fif(folder / f"{channels}-{seconds}_raw.fif", head, seconds)
    print(f"  {channels} channels, {regions} regions, {seconds} s, in CPU s: activity alone; every output; the peer")
    for method in methods:
        command = infer(recording, "--head", head.file, "--method", method)
        command += ["--no-filter", "--window", seconds] if method != "candle" else []
        commands = [[*command, "--write", "none"], command]
        if method in (*mne_inverse.METHODS, "champagne"):
            commands.append([sys.executable, "-m", "peers.mne_inverse", forward, recording, method, folder / "peer"])
        alone, whole, *peer = cpu_seconds_in_turns(commands)
        line = f"    {method:10}{alone:7.3f}{whole:7.3f}"
        for theirs in peer:
            line += f"{theirs:7.3f}, which is {theirs / alone:.1f} and {theirs / whole:.1f} times ours"
        print(line, flush=True)


def main(folder: Path) -> None:
    mne.set_log_level("error")
    for channels, regions in SIZES:
        compare(folder, channels, regions, 1, METHODS)
    compare(folder, 64, 994, 20, ("sloreta", "lcmv", "music"))
