"""pyFAI integrates a detector's frame in six ways, against its own code in Cython."""

from typing import Any

import numpy
from pyFAI.detectors import Detector
from pyFAI.integrator.azimuthal import AzimuthalIntegrator

from first_runs.jobs import Job

PIXEL = 1e-4  # metres


def prepare(is_long: bool) -> Job:
    side, frames = (512, 4) if is_long else (256, 1)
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

    # The reference also builds the sparse matrices, which the engines for OpenCL then take over.
    return Job(lambda: [integrate("opencl") for _ in range(frames)][-1], integrate("cython"), 1e-4)
