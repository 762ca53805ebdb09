"""Does simgen's time grow only as its job does, with the regions and with the heads?"""

import shutil
from pathlib import Path

from bench._heads import write_atlas
from bench._timing import ROOT, Timing, measure, settings

BRIEF = ("sources.count=16", "dynamics.trials=1", "dynamics.duration=2")


def simgen(folder: Path, *changes: str) -> Timing:
    shutil.rmtree(folder / "data", ignore_errors=True)
    return measure("simgen", ROOT / "configs" / "defaults.yaml", "--out", folder / "data", *settings(*BRIEF, *changes))


def main(folder: Path) -> None:
    for regions in (68, 994, 4000):
        timing = simgen(folder, f"heads.atlas={write_atlas(folder, regions)}", "heads.ico=3")
        print(f"  {regions} regions: {timing.cpu:.2f} CPU s, {timing.megabytes:.0f} MB")
    for heads in (1, 4, 16):
        timing = simgen(folder, f"heads.count={heads}")
        print(f"  {heads} heads: {timing.cpu:.2f} CPU s, {timing.megabytes:.0f} MB", flush=True)
