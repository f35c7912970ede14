"""Builds one of the generated sources, and runs each of its kernels once."""

import warnings
from typing import Any

import numpy
import pyopencl as cl

from workloads.jobs import Job
from workloads.jobs.sources import CASES

ITEMS = 1024


def prepare(_is_long: bool, name: str, size: str, device_type: str) -> Job:
    warnings.simplefilter("ignore", cl.CompilerWarning)
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    context = cl.Context([device for device in devices if device.type & getattr(cl.device_type, device_type)][:1])
    queue = cl.CommandQueue(context)
    inputs = numpy.random.default_rng(1).integers(0, 1 << 32, ITEMS, numpy.uint32)
    source, expected = CASES[name](int(size), inputs)
    results = numpy.zeros_like(inputs)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in (inputs, results)]

    def run() -> list[Any]:
        for kernel in cl.Program(context, source).build(cache_dir=False).all_kernels():
            for index, buffer in enumerate(buffers):
                kernel.set_arg(index, buffer)
            cl.enqueue_nd_range_kernel(queue, kernel, (ITEMS,), None)
        cl.enqueue_copy(queue, results, buffers[1])
        return [results]

    return Job(run, [expected], 0, counts_loading=False)
