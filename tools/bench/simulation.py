"""How many node-steps a second does one core simulate, filter and write, beside other simulators?"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from bench._timing import ROOT, measure, settings
from peers import fast_networks, tvb_network

REGIONS, LINKS_PER_REGION, PEER_STEPS = 994, 36, 2000
PEER_PYTHON = os.environ.get("CANDLE_PEER_PYTHON", sys.executable)  # one that has vbi, vbjax, tvbk and brainpy

# Multiplications, fused or not, in a node-step: the mass, its inputs, its noise and its share of the filter.
MULTIPLICATIONS = 62 + LINKS_PER_REGION + 10 + 15
PEAK_PROGRAM = """
typedef float Lanes __attribute__((vector_size(sizeof(float) * WIDTH)));
int main(int count, char** words) {
  Lanes sums[12], factor = (Lanes){} + 0.5f / count;
  for (int i = 0; i < 12; ++i) sums[i] = factor * (float)i;
  for (long turn = 0; turn < TURNS; ++turn)
    for (int i = 0; i < 12; ++i) sums[i] = sums[i] * factor + factor;
  for (int i = 1; i < 12; ++i) sums[0] += sums[i];
  return sums[0][0] < 0;
}
"""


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


def fast_peer_rate(name: str) -> float:
    """The first call compiles, and is left out."""
    trials, run = fast_networks.PEERS[name](network(), PEER_STEPS)
    run()
    start = time.perf_counter()
    run()
    return trials * REGIONS * PEER_STEPS / (time.perf_counter() - start)


def peak_multiplications(folder: Path) -> float:
    """A second, from twelve independent chains of multiply-adds on the widest vectors."""
    width, turns = 16 if "avx512f" in Path("/proc/cpuinfo").read_text() else 8, 10**9
    (folder / "peak.c").write_text(PEAK_PROGRAM)
    flags = ("-O3", "-march=native", f"-DWIDTH={width}", f"-DTURNS={turns}")
    measure("gcc", *flags, folder / "peak.c", "-o", folder / "peak")
    return 12 * width * turns / measure(folder / "peak").wall


def is_installed(name: str) -> bool:
    check = f"import importlib.util, sys; sys.exit(importlib.util.find_spec('{name}') is None)"
    return subprocess.run([PEER_PYTHON, "-c", check], check=False).returncode == 0


def main(folder: Path) -> None:
    np.savetxt(folder / "weights.txt", network(), fmt="%g")
    changes = ["heads.count=1", "heads.ico=3", "sources.count=32", f"dynamics.connectome={folder / 'weights.txt'}"]
    overrides = settings(*changes)
    timing = measure("simgen", ROOT / "configs" / "defaults.yaml", "--out", folder / "data", "--threads", 1, *overrides)
    ours = json.loads((folder / "data" / "summary.json").read_text())["node_steps"] / timing.wall
    print(f"  simgen, the whole process   {ours:.3g} node-steps/s")
    limit = peak_multiplications(folder) / MULTIPLICATIONS
    print(f"  the arithmetic limit        {limit:.3g} node-steps/s; simgen reaches {ours / limit:.0%}")
    for name in ("TVB", *fast_networks.PEERS):
        if name != "TVB" and not is_installed(name):
            print(f"  {name} is not installed; set CANDLE_PEER_PYTHON to a Python that has it")
            continue
        python = sys.executable if name == "TVB" else PEER_PYTHON
        theirs = float(measure(python, "-m", __name__, name).output.split()[-1])
        print(f"  {name + ', stepping only':28}{theirs:.3g} node-steps/s; simgen is {ours / theirs:,.1f} times {name}")


if __name__ == "__main__":
    print(tvb_rate() if sys.argv[1] == "TVB" else fast_peer_rate(sys.argv[1]))
