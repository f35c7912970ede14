"""Runs steps on NumPy's arrays."""

import functools
import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import lanework
from lanework import _host
from lanework.fft._arguments import checked_threads
from lanework.fft._requests import Operand, Step, working_type

Array = NDArray[Any]
Maker = Callable[[], Array]
Program = tuple[object, list[tuple[list[object], Maker | None]]]

READY_TYPES = frozenset(np.dtype(code) for code in "fdFD")
KEPT_PROGRAMS = 64
CACHE_LINE = 64
WORTH_ALIGNING = 1 << 16  # bytes


@functools.cache
def cores(threads: int) -> object:
    return _host.open_cores(os.fsencode(lanework.DRIVER), threads)


def as_array(x: Any, dtype: np.dtype[Any] | None = None) -> Array:
    array = np.asarray(x)
    return np.require(array, dtype or working_type(array.dtype), "A")


def aligned_empty(shape: tuple[int, ...], dtype: np.dtype[Any], size: int) -> Array:
    room = np.empty(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % CACHE_LINE)


def maker(step: Step) -> Maker | None:
    """NumPy's large arrays start 16 bytes into a cache line, so that each vector would be stored into two."""
    if not step.result:
        return None
    shape, dtype = step.result
    size = math.prod(shape) * dtype.itemsize
    if step.requests and size >= WORTH_ALIGNING:
        return functools.partial(aligned_empty, shape, dtype, size)
    return functools.partial(np.empty if step.requests else np.zeros, shape, dtype)


@functools.lru_cache(KEPT_PROGRAMS)
def prepare(schedule: Callable[..., list[Step]], workers: Any, options: tuple[Any, ...], *arrays: Any) -> Program:
    """`arrays` has the shape, strides and type of each."""
    where = cores(checked_threads(workers))
    steps = schedule(*(Operand(shape, strides, dtype, None) for shape, strides, dtype in arrays), *options)
    return where, [([_host.make_plan(where, request) for request in step.requests], maker(step)) for step in steps]


def transform(schedule: Callable[..., list[Step]], x: Any, options: tuple[Any, ...], workers: Any) -> Array:
    is_ready = type(x) is np.ndarray and x.dtype in READY_TYPES and x.flags.aligned
    array: Array = x if is_ready else as_array(x)
    where, steps = prepare(schedule, workers, options, (array.shape, array.strides, array.dtype))
    for plans, make in steps:
        result = make() if make else array
        for plan in plans:
            _host.run(where, plan, array, result)
        array = result
    return array


def convolve(schedule: Callable[..., list[Step]], x: Array, y: Array, options: tuple[Any, ...], workers: Any) -> Array:
    where, [([plan], make)] = prepare(schedule, workers, options, *((a.shape, a.strides, a.dtype) for a in (x, y)))
    assert make
    result = make()
    _host.run(where, plan, x, result, y)
    return result


def clear_cache() -> None:
    prepare.cache_clear()
    _host.clear_cache()


def start_afresh() -> None:
    """In a child of fork, whose parent's threads may have been in the middle of a run."""
    prepare.cache_clear()
    cores.cache_clear()


os.register_at_fork(after_in_child=start_afresh)
