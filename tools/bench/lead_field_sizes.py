"""How does candle-head's time grow with the channels and the regions?"""

from pathlib import Path

from bench._heads import write_atlas
from bench._timing import cpu_seconds


def main(folder: Path) -> None:
    for regions in (68, 4000):
        command = ("candle-head", "--atlas", write_atlas(folder, regions), "--no-cache", "--out", folder / "head.h5")
        for channels in (16, 256):
            seconds = cpu_seconds(*command, "--electrodes", f"biosemi{channels}")
            print(f"  {channels} channels, {regions} regions: {seconds:.2f} CPU s", flush=True)
