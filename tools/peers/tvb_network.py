"""The Virtual Brain's simulation of our Jansen-Rit network."""

import logging
import warnings

import numpy as np
from numpy.typing import NDArray

STEP_MS = 0.5


def simulate(
    weights: NDArray[np.float64],
    is_source: NDArray[np.bool_],
    mean_input: float,
    noise_intensity: float,
    steps: int,
    delays: NDArray[np.float64] | None = None,
) -> NDArray[np.float64]:
    """The pyramidal potential in mV after each step from rest, [steps, regions]. Delays are in steps."""
    logging.disable(logging.WARNING)
    with warnings.catch_warnings(action="ignore"):
        from tvb.simulator import lab

    regions = len(weights)
    network = lab.connectivity.Connectivity(
        weights=weights,
        tract_lengths=np.zeros_like(weights) if delays is None else delays * STEP_MS,
        speed=np.array([1.0]),
        centres=np.zeros((regions, 3)),
        region_labels=np.array([str(region) for region in range(regions)]),
    )
    noise = lab.noise.Additive(nsig=np.array([0, 0, 0, 0, noise_intensity, 0], dtype=float))
    simulator = lab.simulator.Simulator(
        model=lab.models.JansenRit(A=np.where(is_source, 3.5, 3.25), v0=np.array([6.0]), mu=np.array([mean_input])),
        connectivity=network,
        coupling=lab.coupling.SigmoidalJansenRit(a=np.array([1.0])),
        integrator=lab.integrators.HeunStochastic(dt=STEP_MS, noise=noise),
        monitors=(lab.monitors.Raw(),),
        initial_conditions=np.zeros((1 if delays is None else int(delays.max()) + 2, 6, regions, 1)),
    ).configure()
    ((_, states),) = simulator.run(simulation_length=steps * STEP_MS)
    return states[:, 1, :, 0] - states[:, 2, :, 0]
