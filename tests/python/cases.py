"""Seeded calls of lanework.fft, checked against SciPy. `cases.py FIRST LAST [device]` runs a range of seeds."""

import random
import sys

import numpy as np
import scipy.fft
import scipy.signal

import lanework.fft

NAMES = [name for name in lanework.fft.__all__ if hasattr(scipy.fft, name) and name[-4:] not in ("freq", "hift")]
LENGTHS = [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 17, 20, 37, 48]


def numbers(shape, dtype, seed=0):
    generator = np.random.default_rng(seed)
    values = generator.standard_normal(shape)
    return (values + 1j * generator.standard_normal(shape) if np.dtype(dtype).kind == "c" else values).astype(dtype)


def assert_close(result, expected):
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert np.linalg.norm(result - expected) <= 30 * np.finfo(expected.dtype).eps * np.linalg.norm(expected)


def scattered(choose, shape, dtype, place):
    """An array of this shape on the host and wherever `place` puts it, with its axes in any order and at any steps."""
    steps = [choose.choice([1, 1, 1, 2, -1, -3]) for _ in shape]
    order = choose.sample(range(len(shape)), len(shape)) if choose.random() < 0.4 else list(range(len(shape)))
    whole = numbers([shape[axis] * abs(steps[axis]) for axis in order], dtype, choose.getrandbits(32))
    cut = tuple(slice(None, None, step) for step in steps)
    return [array.transpose(tuple(np.argsort(order)))[cut] for array in (whole, place(whole))]


def shape_of(choose, least_rank, most_rank):
    rank = choose.randint(least_rank, most_rank)
    shape = [choose.choice(LENGTHS if rank < 4 else LENGTHS[:6]) for _ in range(rank)]
    if rank < 3 and choose.random() < 0.2:
        shape[choose.randrange(rank)] = choose.choice([1009, 4096, 30000, 45045])
    return shape


def check_transform(choose, place):
    name = choose.choice(NAMES)
    shape = shape_of(choose, 2 if name.endswith("2") else 1, 5)
    count = {"2": 2, "n": choose.randint(1, len(shape))}.get(name[-1], 1)
    axes = choose.sample(range(len(shape)), count)
    sizes = [max(choose.choice([0, 0, -2, 1, 3, shape[axis]]) + shape[axis], 2) for axis in axes]
    options = {"s": sizes, "axes": axes} if name[-1] in "2n" else {"n": sizes[0], "axis": axes[0]}
    options["norm"] = choose.choice([None, "ortho", "forward"])
    if "fft" not in name:
        options |= {"type": choose.randint(1, 4), "orthogonalize": choose.choice([None, True, False])}
    if "dst" in name and options["type"] in (2, 3) and np.lib.NumpyVersion(scipy.__version__) < "1.12.0":
        options["orthogonalize"] = False  # that SciPy weighs the wrong end
    x, placed = scattered(choose, shape, choose.choice("fd" if name.startswith(("rfft", "ihfft")) else "fdFD"), place)
    print(name, x.shape, x.strides, x.dtype, options)
    parts = [getattr(scipy.fft, name)(part, **options) for part in (x.real, x.imag)] if "fft" not in name else []
    # SciPy forgets `orthogonalize` for complex numbers.
    expected = parts[0] + 1j * parts[1] if parts and x.dtype.kind == "c" else getattr(scipy.fft, name)(x, **options)
    return getattr(lanework.fft, name)(placed, **options), expected


def check_convolution(choose, place):
    shape = shape_of(choose, 1, 3)
    mode = choose.choice(["full", "same", "valid"])
    taps = [choose.choice([1, choose.randint(1, min(length, 50))]) for length in shape]
    x, placed_x = scattered(choose, shape, choose.choice("fF"), place)
    y, placed_y = scattered(choose, taps, choose.choice("fF"), place)
    print("fftconvolve", x.shape, x.strides, x.dtype, y.shape, y.strides, y.dtype, mode)
    return lanework.fft.fftconvolve(placed_x, placed_y, mode), scipy.signal.fftconvolve(x, y, mode)


def check(seed, queue=None):
    choose = random.Random(seed)
    maker = check_convolution if seed % 6 == 0 else check_transform
    if queue:
        import pyopencl.array

        result, expected = maker(choose, lambda array: pyopencl.array.to_device(queue, array))
        assert_close(result.get(), expected)
    else:
        assert_close(*maker(choose, np.copy))


if __name__ == "__main__":
    queue = None
    if sys.argv[3:]:
        import pyopencl

        context = pyopencl.create_some_context(interactive=False)  # some drivers need it to outlive the queue
        queue = pyopencl.CommandQueue(context)
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        print(seed, end=" ", flush=True)
        check(seed, queue)
