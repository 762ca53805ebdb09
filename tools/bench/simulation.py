"""How many node-steps a second does one core simulate, filter and write, beside The Virtual Brain?"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from bench._timing import ROOT, measure
from peers import tvb_network

REGIONS, LINKS_PER_REGION, PEER_STEPS = 994, 36, 2000


def network() -> np.ndarray:
    """As large and as dense as Hagmann's connectome."""
    random = np.random.default_rng(0)
    weights = 1.0 * (random.uniform(size=(REGIONS, REGIONS)) < LINKS_PER_REGION / REGIONS)
    np.fill_diagonal(weights, 0)
    return 20 * weights / weights.sum(1, keepdims=True)


def tvb_rate() -> float:
    """Importing, compiling and setting up are left out."""

    def seconds(steps: int) -> float:
        start = time.perf_counter()
        tvb_network.simulate(network(), np.arange(REGIONS) < 22, 0.087, 0.0195**2 / 2, steps)
        return time.perf_counter() - start

    seconds(2)
    return REGIONS * PEER_STEPS / (seconds(PEER_STEPS + 2) - seconds(2))


def main(folder: Path) -> None:
    np.savetxt(folder / "weights.txt", network(), fmt="%g")
    settings = ["heads.count=1", "heads.ico=3", "sources.count=32", f"dynamics.connectome={folder / 'weights.txt'}"]
    overrides = [word for setting in settings for word in ("--set", setting)]
    timing = measure("simgen", ROOT / "configs" / "defaults.yaml", "--out", folder / "data", "--threads", 1, *overrides)
    ours = json.loads((folder / "data" / "summary.json").read_text())["node_steps"] / timing.wall
    theirs = float(measure(sys.executable, "-m", __name__).output.split()[-1])
    print(f"  simgen, the whole process   {ours:.3g} node-steps/s")
    print(f"  TVB, stepping only          {theirs:.3g} node-steps/s")
    print(f"  simulation: {ours / theirs:,.0f} times TVB")


if __name__ == "__main__":
    print(tvb_rate())
