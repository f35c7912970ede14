"""Times CLBlast's sgemm through its C interface, and checks the product."""

import ctypes
from ctypes import byref, c_float, c_size_t, c_void_p

import numpy as np
import pyopencl as cl
import pyopencl.array
from timing import best_seconds

ROW_MAJOR, NOT_TRANSPOSED = 101, 111
library = ctypes.CDLL("libclblast.so.1")
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)


def factors(size):
    return np.random.default_rng(1).random((2, size, size), np.float32)


def multiplication(left, right):
    """A function that multiplies them, and returns the product, which is still on the device."""
    size = len(left)
    arrays = [cl.array.to_device(queue, matrix) for matrix in (left, right, np.zeros_like(left))]
    a, b, c = ((c_void_p(array.data.int_ptr), c_size_t(0), c_size_t(size)) for array in arrays)
    shape = (ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, *[c_size_t(size)] * 3)

    def multiply():
        assert not library.CLBlastSgemm(
            *shape, c_float(1), *a, *b, c_float(0), *c, byref(c_void_p(queue.int_ptr)), None
        )
        queue.finish()
        return arrays[2]

    return multiply


def check(product, expected):
    np.testing.assert_allclose(product.get(), expected, rtol=1e-4)


def measure(size):
    left, right = factors(size)
    multiply = multiplication(left, right)
    first = best_seconds(multiply, rounds=1)
    check(multiply(), left @ right)
    print(f"CLBlast sgemm {size}, first call, s = {first}")
    print(f"CLBlast sgemm {size}, GFLOPS = {2e-9 * size**3 / best_seconds(multiply, rounds=3)}")


if __name__ == "__main__":
    measure(256)
    measure(1024)
