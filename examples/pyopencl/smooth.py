"""Smooths a noisy signal with a kernel of our own, and checks the result against NumPy's.

It needs PyOpenCL (Debian's python3-pyopencl): lanework run -- /usr/bin/python3 smooth.py
"""

import sys

import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = """
kernel void smooth(global const float *signal, global float *smoothed, int width) {
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < width; k++)
        sum += signal[i + k];
    smoothed[i] = sum / width;
}
"""
WIDTH = 9


def main() -> int:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, SOURCE).build().smooth

    noise = np.random.default_rng(seed=1).normal(scale=0.2, size=100_000)
    signal = (np.sin(np.linspace(0, 20, noise.size)) + noise).astype(np.float32)
    on_device = cl.array.to_device(queue, signal)
    smoothed = cl.array.empty(queue, signal.size - WIDTH + 1, np.float32)
    # One work-item for each result. None leaves the size of the groups to the driver.
    kernel(queue, smoothed.shape, None, on_device.data, smoothed.data, np.int32(WIDTH))

    expected = np.convolve(signal, np.ones(WIDTH) / WIDTH, mode="valid")
    error = np.abs(smoothed.get() - expected).max()
    print(f"Smoothed {signal.size} samples on {queue.device.name}")
    print(f"Largest error against NumPy: {error:.1e}, which is {'right' if error < 1e-5 else 'WRONG'}")
    return 0 if error < 1e-5 else 1


if __name__ == "__main__":
    sys.exit(main())
