"""What does each of candle-infer's outputs add to a second of sLORETA, beside the same views drawn by nilearn?"""

import sys
from pathlib import Path

from bench._heads import SIZES, write_head
from bench._recordings import infer, write_edf
from bench._timing import cpu_seconds, measure

OUTPUTS = ("report", "figure", "stc", "gifti", "label", "nifti")
PEER = """
import sys, matplotlib.pyplot as plt, nibabel
from nilearn.plotting import plot_surf_stat_map
figure, axes = plt.subplots(2, 3, figsize=(7, 4), subplot_kw={"projection": "3d"})
for row, side in zip(axes, ("lh", "rh")):
    values = nibabel.load(f"{sys.argv[1]}/sources.{side}.func.gii").darrays[0].data
    for panel, view in zip(row, ("lateral", "medial", "dorsal")):
        plot_surf_stat_map(f"{sys.argv[1]}/white.{side}.surf.gii", values, view=view, axes=panel, colorbar=False)
figure.savefig(f"{sys.argv[1]}/peer.png", dpi=300)
"""


def main(folder: Path) -> None:
    for channels, regions in SIZES:
        head = write_head(folder, channels, regions)
        command = infer(write_edf(folder / "a.edf", head, 1), "--head", head.file, "--method", "sloreta")
        bare = cpu_seconds(*command, "--write", "none")
        costs = [f"{output} {cpu_seconds(*command, '--write', output) - bare:.3f}" for output in OUTPUTS]
        whole = cpu_seconds(*command)
        print(f"  {channels} x {regions}, CPU s: none {bare:.3f}, all {whole:.3f}; added by {', '.join(costs)}")
    print(f"  nilearn draws six views in {measure(sys.executable, '-c', PEER, folder / 'out' / 'a').cpu:.2f} CPU s")
