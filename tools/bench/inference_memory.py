"""Do ten hours take more memory than one? With sLORETA, which reads and writes as the model does, in less time."""

from pathlib import Path

from bench._recordings import localise, write_recording


def main(folder: Path) -> None:
    for hours in (1, 10):
        localise(f"{hours} h", write_recording(folder, 3600 * hours), "--method", "sloreta")
