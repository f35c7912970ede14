"""Times a program's own code and its OpenCL code in turns, so that both meet the same machine."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Times(NamedTuple):
    own: float
    opencl: float


def take_turns(own: Callable[[], float], opencl: Callable[[], float], seconds: float) -> Times:
    """Each function does the work and gives its time. After a turn each that fills the caches, they go on for
    `seconds`, and for at least one more turn. The best times count."""
    turns = [Times(own(), opencl())]
    end = time.perf_counter() + seconds
    while len(turns) < 2 or time.perf_counter() < end:
        turns.append(Times(own(), opencl()))
    return Times(min(turn.own for turn in turns), min(turn.opencl for turn in turns))
