"""Does a batch of recordings cost more than its members? On two cores, with every output."""

from pathlib import Path

from bench._heads import write_head
from bench._recordings import write_edf
from bench._timing import measure


def main(folder: Path) -> None:
    head = write_head(folder)
    recording = write_edf(folder / "a.edf", head, 1)
    for count in (1, 20, 200):
        study = folder / f"study-{count}"
        study.mkdir()
        for index in range(count):
            (study / f"{index}.edf").symlink_to(recording)
        command = ("candle-infer", study, "--head", head.file, "--method", "sloreta", "--out", folder / str(count))
        first, again = measure(*command, cores=2), measure(*command, cores=2)
        print(
            f"  {count}: {first.cpu / count:.3f} CPU s each, {first.megabytes:.0f} MB; a rerun {again.cpu:.2f} in all"
        )
