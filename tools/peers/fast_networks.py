"""Our Jansen-Rit network in the simulators that are faster than The Virtual Brain.

Each function sets one up and returns its trials and a call that takes `steps` noisy Heun steps. They need packages
from PyPI that the environment lacks, so each is imported only when it is asked for.
"""

import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = Any  # of JAX
Weights = NDArray[np.float64]
Run = tuple[int, Callable[[], object]]

STEP_MS, MEAN_INPUT, NOISE, SOURCES, STEPS_PER_SAMPLE = 0.5, 0.087, 0.0195, 22, 4
TRIALS = 64  # side by side, where a peer can


def excitability(weights: Weights) -> NDArray[np.float64]:
    return np.where(np.arange(len(weights)) < SOURCES, 3.5, 3.25)


def vbi(weights: Weights, steps: int) -> Run:
    """Its C++ back end. The Numba and CuPy ones put the sigmoid after the sum over inputs."""
    from vbi.models.cpp.jansen_rit import JR_sde

    model = JR_sde(
        {"weights": weights, "G": 1.0, "A": excitability(weights), "noise_mu": MEAN_INPUT, "noise_amp": NOISE}
        | {"dt": STEP_MS, "t_transition": 0.0, "t_end": steps * STEP_MS, "output": tempfile.gettempdir()}
    )
    return 1, model.run


def tvbk(weights: Weights, steps: int) -> Run:
    """The same links and masses, but it can only couple through y0, without a sigmoid."""
    import tvbk as kernels

    regions, lanes, links = len(weights), 8, sparse.csr_matrix(weights)
    network = kernels.Conn(regions, links.nnz)
    network.weights[:], network.indices[:], network.indptr[:] = links.data / 100, links.indices, links.indptr
    network.idelays[:] = 0
    history = kernels.Cx8s(regions, 2, 1)
    history.buf[:] = 0
    parameters = np.empty((1, regions, 14, lanes), np.float32)
    parameters[:] = np.c_[[0, 22, 0.1, 0.05, 6, 0.0025, 0.56, 135, 1, 0.8, 0.25, 0.25, MEAN_INPUT, 0]]
    parameters[0, :, 0] = excitability(weights)[:, None]
    state, mean = np.zeros((2, 1, 6, regions, lanes), np.float32)
    noise = np.zeros((1, 6, lanes), np.float32)
    noise[0, 4] = NOISE
    seed = np.random.default_rng(0).integers(2**63, size=(1, lanes, 4), dtype=np.uint64)
    return lanes, lambda: kernels.step_jr(history, network, state, mean, noise, parameters, 0, steps, STEP_MS, seed)


def jax_network(weights: Weights) -> tuple[Callable[[Array], Array], Callable[[Array, Array], Array]]:
    """The input from other regions, and vbjax's derivative. The dense product is XLA's faster one."""
    import jax
    from vbjax import jr_default_theta, jr_dfun

    matrix = jax.numpy.asarray(weights, dtype="float32")
    theta = jr_default_theta._replace(A=excitability(weights)[:, None].astype("float32"), v0=6.0, mu=MEAN_INPUT)
    return (
        lambda y: matrix @ (0.005 * jax.nn.sigmoid(0.56 * (y[1] - y[2] - 6))),
        lambda y, coupling: jr_dfun(y, coupling, theta),
    )


def vbjax(weights: Weights, steps: int) -> Run:
    import jax
    from vbjax.loops import heun_step

    inputs, derivative = jax_network(weights)
    rest = jax.numpy.zeros((6, len(weights), TRIALS))

    def sample(y: Array, key: Array) -> tuple[Array, Array]:
        for kick in NOISE * STEP_MS**0.5 * jax.random.normal(key, (STEPS_PER_SAMPLE, *y.shape[1:])):
            y = heun_step(y, derivative, STEP_MS, inputs(y), add=rest.at[4].set(kick))
        return y, y[1] - y[2]

    loop = jax.jit(lambda keys: jax.lax.scan(sample, rest, keys)[1])
    return TRIALS, lambda: loop(jax.random.split(jax.random.key(0), steps // STEPS_PER_SAMPLE)).block_until_ready()


def brainpy(weights: Weights, steps: int) -> Run:
    """Its Jansen-Rit class is empty, so its Runge-Kutta integrator and its loop get vbjax's equations."""
    import brainpy as bp
    import brainpy.math as bm

    inputs, derivative = jax_network(weights)
    integrate = bp.odeint(lambda y, t, coupling: derivative(y, coupling), method="heun2", dt=STEP_MS)
    state = bm.Variable(bm.zeros((6, len(weights), TRIALS)))

    def sample(time: Array) -> Array:
        y = state.value
        for kick in NOISE * STEP_MS**0.5 * bm.random.randn(STEPS_PER_SAMPLE, *y.shape[1:]):
            y = integrate(y, time, inputs(y)).at[4].add(kick)
        state.value = y
        return y[1] - y[2]

    loop = bm.jit(lambda times: bm.for_loop(sample, times))
    return TRIALS, lambda: np.asarray(loop(np.zeros(steps // STEPS_PER_SAMPLE)))


PEERS = {"vbi": vbi, "vbjax": vbjax, "tvbk": tvbk, "brainpy": brainpy}
