"""pyFAI integrates a detector's frame in six ways, against its own code in Cython."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
from pyFAI.detectors import Detector
from pyFAI.integrator.azimuthal import AzimuthalIntegrator

from workloads.jobs import Job, Pair, check_means

PIXEL = 1e-4  # metres
TOLERANCE = 1e-4


def integrations(side: int) -> Callable[[str], list[Any]]:
    detector = Detector(PIXEL, PIXEL, max_shape=(side, side))
    integrator = AzimuthalIntegrator(0.1, 0.4 * side * PIXEL, 0.4 * side * PIXEL, detector=detector, wavelength=1e-10)
    frame = numpy.random.default_rng(1).poisson(100, (side, side)).astype(numpy.float32)

    def integrate(engine: str) -> list[Any]:
        ways = ("no", "histogram"), ("bbox", "csr"), ("full", "csr"), ("bbox", "lut")
        results = [integrator.integrate1d(frame, 200, method=(*way, engine)) for way in ways]
        results.append(integrator.integrate2d(frame, 100, 36, method=("bbox", "csr", engine)))
        results.append(integrator.sigma_clip(frame, npt=200, method=("no", "csr", engine), error_model="poisson"))
        assert all(result.method.impl_lower == engine for result in results), "pyFAI fell back on other code"
        return [result.intensity for result in results]

    return integrate


def prepare(is_long: bool) -> Job:
    side, frames = (512, 4) if is_long else (256, 1)
    integrate = integrations(side)
    # The reference also builds the sparse matrices, which the engines for OpenCL then take over.
    return Job(lambda: [integrate("opencl") for _ in range(frames)][-1], integrate("cython"), TOLERANCE)


def pairs() -> list[Pair]:
    """Each side has an integrator of its own, so that neither makes the other set itself up again."""
    own, opencl = (partial(integrations(1024), engine) for engine in ("cython", "opencl"))
    return [Pair(own, opencl, partial(check_means, tolerance=TOLERANCE))]
