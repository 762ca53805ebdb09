"""How long do a second and an hour of 64 channels take from the file to the report, on two cores?"""

from pathlib import Path

from bench._recordings import localise, write_recording


def main(folder: Path) -> None:
    localise("one second", write_recording(folder, 1))
    localise("one hour", write_recording(folder, 3600))
