from typing import Any

from numpy.typing import NDArray

def open_cores(driver: bytes, threads: int, /) -> object:
    """The driver's CPU device, limited to so many threads unless that is 0."""

def make_plan(cores: object, request: tuple[Any, ...], /) -> object: ...
def run(cores: object, plan: object, /, *arrays: NDArray[Any]) -> None:
    """Takes the input, the output and any filter, which must be what the request says. Returns when it is done."""

def clear_cache() -> None: ...
