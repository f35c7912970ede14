"""xtrack tracks particles through 50 elements: thin lenses, or those of an ordinary ring."""

import functools
from collections.abc import Callable
from typing import Any

import numpy
import xobjects
import xtrack

from workloads.home import count_threads
from workloads.jobs import Job, Pair, check_means

PARTICLES, TURNS = 1024, 10
LONG_COPIES = {"thin": 16, "ring": 4}
TOLERANCE = 1e-9
# What `spreads` gives with xobjects.ContextCpu(), whose C takes longer to compile than this whole job may.
EXPECTED = {
    "thin": [3.198572921481e-04, 5.378995501238e-05, 3.779699630545e-04, 2.689504478707e-05, 5.779143607275e-03],
    "ring": [5.602763540629e-04, 5.069574537734e-05, 3.569028197276e-04, 1.008672161363e-05, 2.113359894260e-03],
}


def thin_lenses() -> list[Any]:
    focusing, defocusing = xtrack.Multipole(knl=[0, 0.1, 0.01]), xtrack.Multipole(knl=[0, -0.1])
    return [xtrack.Drift(length=1), focusing, xtrack.Drift(length=2), defocusing, xtrack.Drift(length=1)]


def ordinary_elements() -> list[Any]:
    def half_cell(strength: float, last: Any) -> list[Any]:
        magnets = [xtrack.Quadrupole(length=0.5, k1=strength), xtrack.Bend(length=2, angle=0.05)]
        return [magnets[0], xtrack.Drift(length=1), magnets[1], xtrack.Drift(length=1), last]

    sextupole, cavity = xtrack.Sextupole(length=0.2, k2=0.1), xtrack.Cavity(frequency=4e8, voltage=1e4)
    return half_cell(0.2, sextupole) + half_cell(-0.2, cavity)


def line_of(kind: str, context: Any) -> Any:
    cell, count = (thin_lenses, 10) if kind == "thin" else (ordinary_elements, 5)
    line = xtrack.Line(elements=[element for _ in range(count) for element in cell()])
    line.build_tracker(_context=context)
    return line


def beam(context: Any, copies: int) -> Any:
    offsets = numpy.tile(numpy.linspace(-1e-3, 1e-3, PARTICLES), copies)
    return xtrack.Particles(_context=context, p0c=1e9, x=offsets, y=offsets[::-1] / 2, zeta=10 * offsets)


def spreads(line: Any, context: Any, particles: Any) -> list[float]:
    line.track(particles, num_turns=TURNS)
    coordinates = (getattr(particles, name) for name in ("x", "px", "y", "py", "zeta"))
    return [float(context.nparray_from_context_array(coordinate).std()) for coordinate in coordinates]


def prepare(is_long: bool, kind: str) -> Job:
    copies = LONG_COPIES[kind] if is_long else 1

    @functools.cache
    def tracker() -> tuple[Any, Any]:
        context = xobjects.ContextPyopencl()
        return line_of(kind, context), context

    def run() -> list[float]:
        line, context = tracker()
        return spreads(line, context, beam(context, copies))

    return Job(run, EXPECTED[kind], TOLERANCE)


def tracking(kind: str, context: Any) -> Callable[[], list[float]]:
    """The beam is made once: for OpenCL, xtrack makes it particle by particle in Python."""
    line, particles = line_of(kind, context), beam(context, LONG_COPIES[kind])
    return lambda: spreads(line, context, particles.copy())


def pairs(kind: str) -> list[Pair]:
    own = tracking(kind, xobjects.ContextCpu(omp_num_threads=count_threads()))
    opencl = tracking(kind, xobjects.ContextPyopencl())
    return [Pair(own, opencl, functools.partial(check_means, tolerance=TOLERANCE))]
