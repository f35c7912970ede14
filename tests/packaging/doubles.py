"""A PyOpenCL program that doubles four numbers, from source, or from the SPIR-V file that it is given."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = "kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }"

if __name__ == "__main__":
    [platform] = [platform for platform in cl.get_platforms() if platform.name == "Lanework"]
    queue = cl.CommandQueue(cl.Context(platform.get_devices(cl.device_type.CPU)))
    numbers = pyopencl.array.to_device(queue, np.arange(4, dtype=np.int32))
    program = cl.Program(queue.context, Path(sys.argv[1]).read_bytes() if sys.argv[1:] else SOURCE).build()
    program.twice(queue, [4], None, numbers.data)
    print(numbers.get())
