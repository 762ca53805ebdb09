"""Do ten hours take more memory than one? With sLORETA, which reads and writes as the model does, in less time."""

from pathlib import Path

from bench._heads import write_head
from bench._recordings import localise, write_edf


def main(folder: Path) -> None:
    head = write_head(folder)
    for hours in (1, 10):
        localise(f"{hours} h", write_edf(folder / "a.edf", head, 3600 * hours), "--method", "sloreta")
