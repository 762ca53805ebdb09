"""How long do a second and an hour of 64 channels take from the file to the report, on two cores?"""

from pathlib import Path

from bench._heads import write_head
from bench._recordings import localise, write_edf


def main(folder: Path) -> None:
    head = write_head(folder)
    localise("one second", write_edf(folder / "a.edf", head, 1))
    localise("one hour", write_edf(folder / "a.edf", head, 3600))
