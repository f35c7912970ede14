"""Multiplies matrices of halves with gemm.cl, on a GPU if there is one, and checks the result against NumPy's.

It needs PyOpenCL (Debian's python3-pyopencl): lanework run -- /usr/bin/python3 gemm.py
"""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array

EXTENSION = "cl_intel_subgroup_matrix_multiply_accumulate"
BLOCK = GROUP = 128
M, N, K = 256, 384, 512


def main() -> int:
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    able = [device for device in devices if EXTENSION in device.extensions.split()]
    if not able:
        sys.exit(f"No device has {EXTENSION}")
    device = max(able, key=lambda device: device.type & cl.device_type.GPU)
    queue = cl.CommandQueue(cl.Context([device]))
    kernel = cl.Program(queue.context, Path(__file__).with_suffix(".cl").read_text()).build().gemm

    generator = np.random.default_rng(seed=1)
    a, b = (generator.uniform(-1, 1, shape).astype(np.float16) for shape in [(M, K), (K, N)])
    on_device = [cl.array.to_device(queue, matrix).data for matrix in (a, b)]
    c = cl.array.empty(queue, (M, N), np.float32)
    kernel(queue, (N // BLOCK * GROUP, M // BLOCK), (GROUP, 1), *on_device, c.data, np.int32(N), np.int32(K))

    error = np.abs(c.get() - a.astype(float) @ b.astype(float)).max()
    print(f"Multiplied {M} x {K} by {K} x {N} on {device.name}")
    print(f"Largest error against NumPy: {error:.1e}, which is {'right' if error < 1e-3 else 'WRONG'}")
    return 0 if error < 1e-3 else 1


if __name__ == "__main__":
    sys.exit(main())
