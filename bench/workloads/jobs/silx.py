"""silx filters a picture, against its own code and SciPy, and finds with SIFT how far a copy of it was moved."""

import functools
from collections.abc import Callable
from typing import Any

import numpy
from scipy import ndimage
from silx.math import medfilt2d
from silx.opencl import convolution, medfilt, sift, statistics

from workloads.jobs import Job, Pair, check_means

SHIFT = 16  # pixels
TOLERANCE = 1e-4
WEIGHTS = numpy.array([1, 4, 6, 4, 1], numpy.float32) / 16
INTERIOR = numpy.s_[4:-4, 4:-4]


def scenery(height: int, width: int) -> Any:
    return numpy.float32(255 * ndimage.gaussian_filter(numpy.random.default_rng(1).random((height, width)), 3))


def filters_for(picture: Any) -> Callable[[], list[Any]]:
    median = medfilt.MedianFilter2D(picture.shape, (5, 5))
    blur = convolution.Convolution(picture.shape, WEIGHTS)
    summary = statistics.Statistics(template=picture)
    return lambda: [median.medfilt2d(picture)[INTERIOR], blur(picture), summary.process(picture).std]


def filter_without_opencl(picture: Any) -> list[Any]:
    """For the last two, silx leaves the CPU to SciPy and NumPy."""
    blurred = ndimage.convolve1d(ndimage.convolve1d(picture, WEIGHTS, axis=1), WEIGHTS, axis=0)
    return [medfilt2d(picture, 5)[INTERIOR], blurred, picture.std()]


def prepare(is_long: bool) -> Job:
    side = 512 if is_long else 256
    scene = scenery(side + SHIFT, side)
    picture, moved = scene[SHIFT:], scene[:side]

    @functools.cache
    def plans() -> tuple[Any, ...]:
        return filters_for(picture), sift.SiftPlan(template=picture), sift.MatchPlan()

    def run() -> list[Any]:
        filters, finder, matcher = plans()
        matches = matcher.match(finder.keypoints(picture), finder.keypoints(moved))
        return [*filters(), numpy.median(matches[:, 1].y - matches[:, 0].y)]

    return Job(run, [*filter_without_opencl(picture), SHIFT], TOLERANCE)


def pairs() -> list[Pair]:
    """SIFT is left out, since silx has it only in OpenCL."""
    picture = scenery(1024, 1024)
    check = functools.partial(check_means, tolerance=TOLERANCE)
    return [Pair(lambda: filter_without_opencl(picture), filters_for(picture), check)]
