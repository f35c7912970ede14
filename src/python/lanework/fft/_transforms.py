"""Turns a transform along any axes into steps, each of which has at most three."""

import math
from typing import NamedTuple

from lanework.fft._arguments import checked_axes
from lanework.fft._requests import (
    MOST_RANK,
    Kind,
    Layout,
    Operand,
    Step,
    fits_one_request,
    is_double,
    make_requests,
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


def filled_part(room: Layout, source: Layout, axes: dict[int, int]) -> Layout:
    """Once these axes are transformed. The padding along the others is yet to come."""
    return room._replace(shape=source.shape).resized({axis: room.shape[axis] for axis in axes})


def next_axes(source: Layout, room: Layout, waiting: dict[int, int]) -> dict[int, int]:
    """As many of the last as fit one request, and at least one."""
    axes = dict(list(waiting.items())[-MOST_RANK:])
    while len(axes) > 1 and not fits_one_request(source, filled_part(room, source, axes), list(axes)):
        del axes[next(iter(axes))]
    return axes


def fill(kind: int, later_kind: int, double: bool, source: Layout, room: Layout, waiting: dict[int, int]) -> list[Step]:
    """The first step goes from the source into `room`, and the others stay there."""
    steps: list[Step] = []
    while waiting:
        axes = next_axes(source, room, waiting)
        filled = filled_part(room, source, axes)
        requests = make_requests(later_kind if steps else kind, double, source, filled, axes)
        steps.append(Step(requests, None if steps else (room.shape, number_type(room.is_complex, double))))
        source, waiting = filled, {axis: length for axis, length in waiting.items() if axis not in axes}
    return steps


def real_inverse_steps(others: int, double: bool, source: Layout, room: Layout, lengths: dict[int, int]) -> list[Step]:
    """The real axis comes last, so axes that do not fit its request go through a complex array before it."""
    if next_axes(source, room, lengths) == lengths:
        return fill(Kind.REAL_INVERSE, others, double, source, room, lengths)
    earlier = dict(lengths)
    last = dict([earlier.popitem()])
    between = packed(source.resized(earlier).shape, True)
    return fill(others, others, double, source, between, earlier) + real_inverse_steps(
        others, double, between, room, last
    )


def complete(step: Step, transform: Transform, scale: float) -> Step:
    requests = [
        request._replace(
            scale=scale,
            in_place=step.result is None,
            orthonormal=transform.orthonormal,
            conjugates=transform.conjugates and request.kind in REAL_KINDS,
        )
        for request in step.requests
    ]
    return Step(requests, step.result)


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
    """No steps if there are no axes, and no requests if all is zero. The kernels' loads truncate and pad."""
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

    if 0 in source.shape:
        return [Step([], (room.shape, number_type(gives_complex, double)))]

    lengths = ordered(kind, lengths)
    complex_kind = Kind.INVERSE if transform.is_inverse else Kind.FORWARD
    if kind == Kind.REAL_INVERSE:
        steps = real_inverse_steps(complex_kind, double, source, room, lengths)
    elif kind < Kind.DCT1:
        steps = fill(kind, complex_kind, double, source, room, lengths)
    elif source.is_complex:
        steps = fill(kind, kind, double, source.as_reals(), room.as_reals(), lengths)
        steps[0] = steps[0]._replace(result=(room.shape, operand.dtype))
    else:
        steps = fill(kind, kind, double, source, room, lengths)
    return [complete(step, transform, scale if step is steps[0] else 1.0) for step in steps]
