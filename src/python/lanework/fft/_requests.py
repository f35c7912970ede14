"""The C library's requests, and the arrays that they are about. Offsets and strides count real numbers."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

AXES = 4  # of a request: those that are transformed come last, and batches before them
MOST_RANK = 3


class Kind(IntEnum):
    """lw_fft_kind. A cosine or sine transform of type n is its type 1 plus n - 1."""

    FORWARD = 0
    INVERSE = 1
    REAL_FORWARD = 2
    REAL_INVERSE = 3
    DCT1 = 4
    DST1 = 8
    CONVOLVE = 12
    REAL_CONVOLVE = 13


class Layout(NamedTuple):
    is_complex: bool
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    shift: int = 0  # from the array's first element to that of the piece that a request is about

    def resized(self, lengths: dict[int, int]) -> "Layout":
        return self._replace(shape=tuple(lengths.get(axis, length) for axis, length in enumerate(self.shape)))

    def as_reals(self) -> "Layout":
        """A complex array as a real one, with a last axis for the two parts."""
        return Layout(False, self.offset, (*self.shape, 2), (*self.strides, 1))


NO_ARRAY = Layout(False, 0, (1,) * AXES, (0,) * AXES)


class Request(NamedTuple):
    """lw_fft_request, in the order that src/python/plan/plan.c reads."""

    kind: int
    is_double: bool
    rank: int
    lengths: tuple[int, ...]
    input: Layout
    output: Layout
    filter: Layout = NO_ARRAY
    extent: int = 0
    scale: float = 1.0
    in_place: bool = False
    orthonormal: bool = False
    conjugates: bool = False


class Step(NamedTuple):
    """Requests for the pieces of an array, and the shape and type of a new one for their output; or None, in place."""

    requests: list[Request]
    result: tuple[tuple[int, ...], np.dtype[Any]] | None


class Operand(NamedTuple):
    """An array as NumPy describes it, in bytes. The offset is None for one that lies anywhere in the host's memory."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    offset: int | None

    def layout(self) -> Layout:
        real_size = np.finfo(self.dtype).dtype.itemsize
        axes = list(zip(self.shape, self.strides, strict=True))
        offset = self.offset
        if offset is None:
            offset = sum((length - 1) * -stride for length, stride in axes if stride < 0)
        strides = tuple(stride // real_size if length > 1 else 0 for length, stride in axes)
        return Layout(self.dtype.kind == "c", offset // real_size, self.shape, strides)


def number_type(is_complex: bool, is_double: bool) -> np.dtype[Any]:
    return np.dtype([["float32", "float64"], ["complex64", "complex128"]][is_complex][is_double])


def is_double(dtype: np.dtype[Any]) -> bool:
    return dtype.char in "dD"


def working_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """What an array of this type is converted to, as in SciPy."""
    if dtype.char in "gG":
        raise TypeError(f"OpenCL has no {dtype}; convert the array to {number_type(dtype.kind == 'c', True)}")
    if dtype.kind not in "biufcO":
        raise TypeError(f"the array holds {dtype}, and not numbers")
    return number_type(dtype.kind == "c", dtype.char not in "efF")


def packed(shape: Sequence[int], is_complex: bool) -> Layout:
    strides = [2 if is_complex else 1]
    for length in reversed(shape):
        strides.insert(0, strides[0] * length)
    return Layout(is_complex, 0, tuple(shape), tuple(strides[1:]))


class Axis(NamedTuple):
    length: int
    input_length: int
    output_length: int
    input_stride: int
    output_stride: int


def batches_of(source: Layout, target: Layout, axes: Sequence[int]) -> list[Axis]:
    """All other axes, slowest first. Those that continue each other in both arrays become one."""
    batches: list[Axis] = []
    for axis, length in enumerate(source.shape):
        if axis in axes or length == 1:
            continue
        strides = source.strides[axis], target.strides[axis]
        if batches and batches[-1][-2:] == (strides[0] * length, strides[1] * length):
            length *= batches.pop().length
        batches.append(Axis(length, length, length, *strides))
    return batches


def fits_one_request(source: Layout, target: Layout, axes: Sequence[int]) -> bool:
    return len(axes) <= MOST_RANK and len(axes) + len(batches_of(source, target, axes)) <= AXES


def shifts_along(batches: list[Axis]) -> list[tuple[int, int]]:
    """In the input and in the output, for each combination of their indices."""
    shifts = [(0, 0)]
    for batch in batches:
        steps = [(i * batch.input_stride, i * batch.output_stride) for i in range(batch.length)]
        shifts = [(source + step[0], target + step[1]) for source, target in shifts for step in steps]
    return shifts


def make_requests(kind: int, double: bool, source: Layout, target: Layout, lengths: dict[int, int]) -> list[Request]:
    """`lengths` has the axes to transform, in order. The shortest batches for which a request has no room are gone
    through piece by piece. The first batch is the one that the library can run in parts."""
    batches = batches_of(source, target, list(lengths))
    outside = sorted(batches)[: max(len(batches) + len(lengths) - AXES, 0)]
    for batch in outside:
        batches.remove(batch)
    unused = [Axis(1, 1, 1, 0, 0)] * (AXES - len(batches) - len(lengths))
    transformed = [
        Axis(length, source.shape[axis], target.shape[axis], source.strides[axis], target.strides[axis])
        for axis, length in lengths.items()
    ]
    columns = zip(*batches, *unused, *transformed, strict=True)
    all_lengths, input_lengths, output_lengths, input_strides, output_strides = columns
    return [
        Request(
            kind,
            double,
            len(lengths),
            all_lengths,
            source._replace(shape=input_lengths, strides=input_strides, shift=input_shift),
            target._replace(shape=output_lengths, strides=output_strides, shift=output_shift),
        )
        for input_shift, output_shift in shifts_along(outside)
    ]
