"""Enqueues steps on PyOpenCL's arrays. It is imported when the first one is met."""

import functools
import os
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array

from lanework import _device
from lanework.fft._requests import Operand, Step, working_type

KEPT_PROGRAMS = 16  # each holds its scratch on the device

_device.use_loader_of(os.fsencode(str(cl._cl.__file__)))


def as_array(x: Any, dtype: np.dtype[Any] | None = None) -> Any:
    if x.queue is None:
        raise ValueError("the array has no queue; give it one with with_queue")
    dtype = dtype or working_type(x.dtype)
    if x.dtype != dtype:
        return x.astype(dtype)
    if any(number % dtype.itemsize for number in (x.offset, *x.strides)):
        raise ValueError(f"the array's offset and strides must be multiples of its elements' {dtype.itemsize} bytes")
    return x


def buffer_of(array: Any) -> Any:
    memory = array.base_data
    return memory.as_buffer(array.context) if isinstance(memory, cl.SVMPointer) else memory


@functools.lru_cache(KEPT_PROGRAMS)
def prepare(schedule: Callable[..., list[Step]], context: Any, device: Any, *arguments: Any) -> list[tuple[Any, Any]]:
    make_plan = functools.partial(_device.make_plan, context.int_ptr, device.int_ptr)
    return [([make_plan(request) for request in step.requests], step.result) for step in schedule(*arguments)]


def run(schedule: Callable[..., list[Step]], arrays: list[Any], options: tuple[Any, ...]) -> Any:
    """`arrays` is the input and any filter. The result carries the event, as from PyOpenCL's own operations."""
    x, *filters = arrays
    queue = x.queue
    if any(array.context != x.context for array in filters):
        raise ValueError("the two arrays belong to different contexts")
    operands = [Operand(tuple(array.shape), tuple(array.strides), array.dtype, int(array.offset)) for array in arrays]
    for plans, new in prepare(schedule, queue.context, queue.device, *operands, *options):
        result = x
        if new:
            shape, dtype = new
            make = pyopencl.array.empty if plans else pyopencl.array.zeros
            result = make(queue, shape, dtype, allocator=x.allocator)
        for plan in plans:
            events = [event for array in (x, *filters) for event in array.events]
            ready = cl.enqueue_marker(queue, wait_for=events) if events else None
            buffers = [buffer_of(array) for array in (x, result, *filters)]
            handles = [buffer.int_ptr for buffer in buffers]
            done = _device.enqueue(plan, queue.int_ptr, ready.int_ptr if ready else 0, *handles)
            result.add_event(cl.Event.from_int_ptr(done, retain=False))
        x = result
    return x


def convolve(schedule: Callable[..., list[Step]], x: Any, y: Any, options: tuple[Any, ...], _workers: Any) -> Any:
    return run(schedule, [x, y], options)


def clear_cache() -> None:
    prepare.cache_clear()
    _device.clear_cache()


os.register_at_fork(after_in_child=prepare.cache_clear)
