"""Do ten hours take more memory than one?"""

from pathlib import Path

from bench._heads import write_head
from bench._recordings import localise, write_edf


def main(folder: Path) -> None:
    head = write_head(folder)
    for hours in (1, 10):
        recording = write_edf(folder / "a.edf", head, 3600 * hours)
        for method in ("sloreta", "candle"):
            localise(f"{hours} h, {method}", recording, "--method", method)
