"""silx filters a picture, against SciPy, and finds with SIFT how far a copy of it was moved."""

import functools
from typing import Any

import numpy
from scipy import ndimage
from silx.opencl import convolution, medfilt, sift, statistics

from first_runs.jobs import Job

SHIFT = 16  # pixels
WEIGHTS = numpy.array([1, 4, 6, 4, 1], numpy.float32) / 16
INTERIOR = numpy.s_[4:-4, 4:-4]


def prepare(is_long: bool) -> Job:
    side = 512 if is_long else 256
    scene = 255 * ndimage.gaussian_filter(numpy.random.default_rng(1).random((side + SHIFT, side)), 3)
    picture, moved = scene[SHIFT:].astype(numpy.float32), scene[:side].astype(numpy.float32)

    @functools.cache
    def plans() -> tuple[Any, ...]:
        return (
            medfilt.MedianFilter2D(picture.shape, (5, 5)),
            convolution.Convolution(picture.shape, WEIGHTS),
            statistics.Statistics(template=picture),
            sift.SiftPlan(template=picture),
            sift.MatchPlan(),
        )

    def run() -> list[Any]:
        median, blur, summary, finder, matcher = plans()
        pairs = matcher.match(finder.keypoints(picture), finder.keypoints(moved))
        shift = numpy.median(pairs[:, 1].y - pairs[:, 0].y)
        return [median.medfilt2d(picture)[INTERIOR], blur(picture), summary.process(picture).std, shift]

    blurred = ndimage.convolve(picture, numpy.outer(WEIGHTS, WEIGHTS))
    return Job(run, [ndimage.median_filter(picture, 5)[INTERIOR], blurred, picture.std(), SHIFT], 1e-4)
