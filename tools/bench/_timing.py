"""Timing a whole process on a given number of cores."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REAL_DATA = Path(os.environ.get("CANDLE_TEST_DATA", ROOT.parent / "shared" / "data"))
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    megabytes: float
    output: str


def template_folder() -> Path:
    return Path(shutil.which("candle-head") or "").parents[1] / "share" / "candle" / "fsaverage5"


def measure(*command: object, cores: int = 1) -> Timing:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command],
            stdout=output,
            stderr=errors,
            env=os.environ | dict.fromkeys(THREAD_VARIABLES, str(cores)),
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise RuntimeError(f"{command[0]} failed:\n{errors.read()}")
        return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def cpu_seconds_in_turns(commands: Sequence[Sequence[object]]) -> list[float]:
    """On one core, taking turns so that a busy spell of the machine meets all. Of short runs, the median of three."""
    rounds = [[measure(*command).cpu for command in commands]]
    if max(rounds[0]) < 3:
        rounds += [[measure(*command).cpu for command in commands] for _ in range(2)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def cpu_seconds(*command: object) -> float:
    return cpu_seconds_in_turns([command])[0]


def settings(*changes: str) -> list[str]:
    return [word for change in changes for word in ("--set", change)]


def median_of(runs: int, *command: object, cores: int = 1) -> Timing:
    return sorted((measure(*command, cores=cores) for _ in range(runs)), key=lambda timing: timing.wall)[runs // 2]
