"""The CUDA integrator, against the CPU's."""

import subprocess

import numpy as np
import pytest

from helpers import DEMO, TINY_DATA, arrays, run, settings


@pytest.mark.parametrize("speed", [0, 3])
@pytest.mark.parametrize("mass", ["jansen-rit", "wendling"])
def test_a_gpu_gives_the_bits_of_the_cpu(tmp_path, mass, speed):
    command = ["simgen", DEMO, *settings(TINY_DATA, {"dynamics.mass": mass, "dynamics.speed": speed}), "--out"]
    tried = subprocess.run([*command, tmp_path / "gpu", "--gpu"], capture_output=True, text=True, check=False)
    if "needs a GPU" in tried.stderr:
        pytest.skip("needs a GPU, and a build with CANDLE_CUDA_DYNAMICS")
    assert tried.returncode == 0, tried.stderr
    run(*command, tmp_path / "cpu")
    on_gpu, on_cpu = (arrays(tmp_path / device / "dataset.h5") for device in ("gpu", "cpu"))
    for name in ("simulations/activity", "simulations/scale"):
        np.testing.assert_array_equal(on_gpu[name], on_cpu[name])
