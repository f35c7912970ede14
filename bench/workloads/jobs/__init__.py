"""Each module here has `prepare(is_long, *arguments)`, which is not timed and gives a Job.
Where the program has code of its own for the CPU, `pairs(*arguments)` gives a Pair for each row."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy


def check_means(results: list[Any], references: list[Any], tolerance: float) -> None:
    """The tolerance is of the mean difference, over the mean size of the reference."""
    for index, (actual, expected) in enumerate(zip(results, references, strict=True)):
        difference = numpy.abs(numpy.asarray(actual) * 1.0 - expected).mean()
        limit = tolerance * numpy.abs(expected).mean()
        assert difference <= limit, f"result {index} differs by {difference}, which is over {limit}"


@dataclass
class Job:
    run: Callable[[], list[Any]]  # It is timed, and gives arrays on the host.
    expected: list[Any]
    tolerance: float
    counts_loading: bool = True  # of the driver, in a small job

    def check(self, results: list[Any]) -> None:
        check_means(results, self.expected, self.tolerance)


@dataclass
class Pair:
    """The same work, done in two ways."""

    own: Callable[[], Any]
    opencl: Callable[[], Any]  # It returns once the device has finished.
    check: Callable[[Any, Any], None]  # It gets the result of `opencl`, and then that of `own`.
