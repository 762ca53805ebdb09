"""Is simgen twice as fast on two ranks, and is its memory flat at ten times the work?"""

import shutil
from pathlib import Path

from bench._timing import ROOT, Timing, measure

HEADS, PATTERNS = 20, 70  # a whole run; the small one has a tenth of each


def simgen(folder: Path, ranks: int, divisor: int = 1) -> Timing:
    sizes = ("--set", f"heads.count={HEADS // divisor}", "--set", f"sources.count={PATTERNS // divisor}")
    command = ("simgen", ROOT / "configs" / "defaults.yaml", "--out", folder / "data", "--threads", 1, *sizes)
    timing = measure("mpirun", "-n", ranks, *command, cores=ranks)
    shutil.rmtree(folder / "data")
    print(f"  {ranks} x 1 threads, 1/{divisor} of the work: {timing.wall:.1f} s, {timing.megabytes:.0f} MB a rank")
    return timing


def main(folder: Path) -> None:
    small, one, two = simgen(folder, 1, divisor=10), simgen(folder, 1), simgen(folder, 2)
    print(f"  two ranks are {one.wall / two.wall:.2f} times as fast as one")
    print(f"  ten times the work takes {one.megabytes / small.megabytes:.2f} times the memory")
