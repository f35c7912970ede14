"""Each module here has `prepare(is_long, *arguments)`, which is not timed and gives a Job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy


@dataclass
class Job:
    run: Callable[[], list[Any]]  # It is timed, and gives arrays on the host.
    expected: list[Any]
    tolerance: float  # of the mean difference, over the mean size of what is expected
    counts_loading: bool = True  # of the driver, in a small job

    def check(self, results: list[Any]) -> None:
        for index, (actual, expected) in enumerate(zip(results, self.expected, strict=True)):
            difference = numpy.abs(numpy.asarray(actual) * 1.0 - expected).mean()
            limit = self.tolerance * numpy.abs(expected).mean()
            assert difference <= limit, f"result {index} differs by {difference}, which is over {limit}"
