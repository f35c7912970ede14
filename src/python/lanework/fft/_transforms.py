"""Turns a transform along any axes into steps, each of which has at most three."""

import math
from typing import NamedTuple

from lanework.fft._arguments import checked_axes
from lanework.fft._requests import (
    MOST_RANK,
    Kind,
    Layout,
    Operand,
    Request,
    Scattered,
    Step,
    is_double,
    make_request,
    number_type,
    packed,
)

REAL_KINDS = Kind.REAL_FORWARD, Kind.REAL_INVERSE


class Transform(NamedTuple):
    kind: int
    is_inverse: bool  # in the sense of `norm`
    conjugates: bool = False  # the Hermitian functions are the real ones with a conjugated spectrum
    orthonormal: bool = False


def lengths_of(
    kind: int, shape: tuple[int, ...], sizes: tuple[int | None, ...] | None, axes: tuple[int, ...] | None
) -> dict[int, int]:
    """Each axis with the length of its transform. The half spectrum lies along the last."""
    if axes is None:
        if sizes is not None and len(sizes) > len(shape):
            raise ValueError(f"s has {len(sizes)} lengths, and the array only {len(shape)} axes")
        axes = tuple(range(-len(shape if sizes is None else sizes), 0))
    if sizes is not None and len(sizes) != len(axes):
        raise ValueError(f"s has {len(sizes)} lengths for {len(axes)} axes")
    if kind in REAL_KINDS and not axes:
        raise ValueError("a real or Hermitian transform needs at least one axis")
    lengths = {}
    for place, axis in enumerate(checked_axes(axes, len(shape))):
        length = sizes[place] if sizes is not None else None
        if length is None:
            is_half = kind == Kind.REAL_INVERSE and place == len(axes) - 1
            length = 2 * (shape[axis] - 1) if is_half else shape[axis]
        least = 2 if kind == Kind.DCT1 else 1
        if length < least:
            raise ValueError(f"invalid number of data points ({length}) along axis {axis}; it needs at least {least}")
        lengths[axis] = length
    return lengths


def scale_of(transform: Transform, lengths: dict[int, int], norm: str | None) -> float:
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f'Invalid norm value {norm!r}; it should be "backward", "ortho" or "forward"')
    extension = (transform.kind == Kind.DST1) - (transform.kind == Kind.DCT1)
    growth = math.prod(2 * (n + extension) if transform.kind >= Kind.DCT1 else n for n in lengths.values())
    if norm == "ortho":
        return 1 / math.sqrt(growth)
    return 1 / growth if (norm == "forward") != transform.is_inverse else 1.0


def take_axes(kind: int, double: bool, source: Layout, room: Layout, waiting: dict[int, int]) -> tuple[Request, Layout]:
    """Takes as many of the last axes from `waiting` as fit one request. Also gives the filled part of `room`."""
    for count in range(min(MOST_RANK, len(waiting)), 0, -1):
        lengths = dict(list(waiting.items())[-count:])
        target = room._replace(shape=source.shape).resized({axis: room.shape[axis] for axis in lengths})
        try:
            request = make_request(kind, double, source, target, lengths)
        except Scattered:
            continue
        for axis in lengths:
            del waiting[axis]
        return request, target
    raise Scattered


def fill(kind: int, later_kind: int, double: bool, source: Layout, room: Layout, axes: dict[int, int]) -> list[Request]:
    """The first request goes from the source into `room`, and the others stay there."""
    waiting = dict(axes)
    request, filled = take_axes(kind, double, source, room, waiting)
    requests = [request]
    while waiting:
        request, filled = take_axes(later_kind, double, filled, room, waiting)
        requests.append(request._replace(in_place=True))
    return requests


def as_steps(requests: list[Request], room: Layout) -> list[Step]:
    result = room.shape, number_type(room.is_complex, requests[0].is_double)
    return [Step(request, None if request.in_place else result) for request in requests]


def real_inverse_steps(others: int, double: bool, source: Layout, room: Layout, lengths: dict[int, int]) -> list[Step]:
    """The real axis comes last, so axes that do not fit its request go through a complex array before it."""
    try:
        return as_steps([make_request(Kind.REAL_INVERSE, double, source, room, lengths)], room)
    except Scattered:
        if len(lengths) == 1:
            raise
    earlier = dict(lengths)
    last = dict([earlier.popitem()])
    between = packed(source.resized(earlier).shape, True)
    first_steps = as_steps(fill(others, others, double, source, between, earlier), between)
    return first_steps + real_inverse_steps(others, double, between, room, last)


def complete(steps: list[Step], transform: Transform, scale: float) -> list[Step]:
    completed = []
    for request, result in steps:
        conjugates = transform.conjugates and request.kind in REAL_KINDS
        request = request._replace(scale=scale, orthonormal=transform.orthonormal, conjugates=conjugates)
        completed.append(Step(request, result))
        scale = 1.0
    return completed


def ordered(kind: int, lengths: dict[int, int]) -> dict[int, int]:
    """In the order of the result's memory, but for a real axis, which stays last."""
    real_axis = list(lengths)[-1] if kind in REAL_KINDS else None
    return {axis: lengths[axis] for axis in sorted(lengths, key=lambda axis: (axis == real_axis, axis))}


def schedule_transform(
    operand: Operand,
    transform: Transform,
    sizes: tuple[int | None, ...] | None,
    axes: tuple[int, ...] | None,
    norm: str | None,
) -> list[Step]:
    """No steps if there are no axes. Truncating and padding are left to the kernels' loads."""
    kind, double, source = transform.kind, is_double(operand.dtype), operand.layout()
    if kind == Kind.REAL_FORWARD and source.is_complex:
        raise TypeError(f"this transform takes real numbers, and the array holds {operand.dtype}")
    lengths = lengths_of(kind, source.shape, sizes, axes)
    scale = scale_of(transform, lengths, norm)
    if not lengths:
        return []
    last = list(lengths)[-1]
    halved = lengths | {last: lengths[last] // 2 + 1}
    read = halved if kind == Kind.REAL_INVERSE else lengths
    written = halved if kind == Kind.REAL_FORWARD else lengths
    source = source.resized({axis: min(length, source.shape[axis]) for axis, length in read.items()})
    gives_complex = source.is_complex if kind >= Kind.DCT1 else kind != Kind.REAL_INVERSE
    room = packed(source.resized(written).shape, gives_complex)

    lengths = ordered(kind, lengths)
    complex_kind = Kind.INVERSE if transform.is_inverse else Kind.FORWARD
    if kind == Kind.REAL_INVERSE:
        steps = real_inverse_steps(complex_kind, double, source, room, lengths)
    elif kind < Kind.DCT1:
        steps = as_steps(fill(kind, complex_kind, double, source, room, lengths), room)
    elif source.is_complex:
        steps = as_steps(fill(kind, kind, double, source.as_reals(), room.as_reals(), lengths), room)
    else:
        steps = as_steps(fill(kind, kind, double, source, room, lengths), room)
    return complete(steps, transform, scale)
