"""Turns a convolution into a step."""

from lanework.fft._arguments import checked_axes
from lanework.fft._requests import (
    AXES,
    MOST_RANK,
    Kind,
    Operand,
    Step,
    batches_of,
    is_double,
    make_requests,
    number_type,
    packed,
)

EXTENTS = "full", "same", "valid"  # in the order of lw_fft_extent


def convolved_axes(signal: tuple[int, ...], kernel: tuple[int, ...], axes: tuple[int, ...] | None) -> list[int]:
    """Those along which the filter has more than one point, or else one axis, which makes it a product."""
    if len(signal) != len(kernel) or not signal:
        raise ValueError(f"the arrays have {len(signal)} and {len(kernel)} axes; they need as many, and at least one")
    if 0 in signal + kernel:
        raise ValueError(f"an array is empty: their shapes are {signal} and {kernel}")
    allowed = range(len(signal)) if axes is None else checked_axes(axes, len(signal))
    long_axes = [axis for axis, length in enumerate(kernel) if length > 1]
    if outside := [axis for axis in long_axes if axis not in allowed]:
        raise ValueError(f"one filter serves the whole batch, so it needs a length of 1 along axis {outside[0]}")
    if len(long_axes) > MOST_RANK:
        raise ValueError(f"the filter extends along {len(long_axes)} axes, and at most {MOST_RANK} can be convolved")
    return long_axes or [len(signal) - 1]


def must_swap(signal: tuple[int, ...], kernel: tuple[int, ...], mode: str, axes: tuple[int, ...] | None) -> bool:
    """As in SciPy, the valid part is the same whichever of the two is the larger. An axis of 1 broadcasts."""
    if mode != "valid" or len(signal) != len(kernel):
        return False
    return any(1 < signal[axis] < kernel[axis] for axis in checked_axes(axes or range(len(signal)), len(signal)))


def schedule_convolution(signal: Operand, kernel: Operand, mode: str, axes: tuple[int, ...] | None) -> list[Step]:
    if mode not in EXTENTS:
        raise ValueError(f'the mode is {mode!r}; it should be "full", "same" or "valid"')
    source, taps = signal.layout(), kernel.layout()
    convolved = convolved_axes(source.shape, taps.shape, axes)
    # SciPy broadcasts a signal of one point, which is the same as the full convolution with it.
    if mode == "valid" and all(source.shape[axis] == 1 for axis in convolved):
        mode = "full"
    growth = {"full": 1, "same": 0, "valid": -1}[mode]
    results = {axis: source.shape[axis] + growth * (taps.shape[axis] - 1) for axis in convolved}
    if min(results.values()) < 1:
        raise ValueError(f"no point is valid: neither of the shapes {source.shape} and {taps.shape} covers the other")
    is_complex, double = source.is_complex or taps.is_complex, is_double(signal.dtype)
    room = packed(source.resized(results).shape, is_complex)

    # A convolution has one batch. Further ones join it as axes with a filter of one point.
    while len(batches_of(source, room, convolved)) > 1:
        others = [axis for axis, length in enumerate(source.shape) if axis not in convolved and length > 1]
        convolved = sorted([*convolved, others[-1]])
    if len(convolved) > MOST_RANK:
        raise ValueError("the axes that are not convolved lie too far apart; move them to the front of a new array")
    kind = Kind.CONVOLVE if is_complex else Kind.REAL_CONVOLVE
    [request] = make_requests(kind, double, source, room, {axis: source.shape[axis] for axis in convolved})
    unused = AXES - len(convolved)
    taps = taps._replace(
        shape=(1,) * unused + tuple(taps.shape[axis] for axis in convolved),
        strides=(0,) * unused + tuple(taps.strides[axis] for axis in convolved),
    )
    request = request._replace(filter=taps, extent=EXTENTS.index(mode))
    return [Step([request], (room.shape, number_type(is_complex, double)))]
