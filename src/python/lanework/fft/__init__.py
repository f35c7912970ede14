"""The transforms of scipy.fft, and convolution, for NumPy's arrays on every core and for PyOpenCL's on their device.

    spectrum = lanework.fft.rfft(samples)

The module is also a back end for SciPy:

    with scipy.fft.set_backend(lanework.fft):
        smooth = scipy.signal.fftconvolve(image, blur)
"""

import sys
from collections.abc import Callable
from typing import Any, overload

from numpy.fft import fftfreq, fftshift, ifftshift, rfftfreq
from numpy.typing import ArrayLike, NDArray

from lanework.fft import _on_host
from lanework.fft._arguments import Integers, integers
from lanework.fft._convolution import must_swap, schedule_convolution
from lanework.fft._functions import along_axes, along_one_axis, is_on_device, typed_along_axes, typed_along_one_axis
from lanework.fft._requests import Kind, is_double, number_type
from lanework.fft._signatures import Mode, OnDevice
from lanework.fft._transforms import Transform

# fmt: off
__all__ = [
    "fft", "fft2", "fftn", "ifft", "ifft2", "ifftn", "rfft", "rfft2", "rfftn", "irfft", "irfft2", "irfftn",
    "hfft", "hfft2", "hfftn", "ihfft", "ihfft2", "ihfftn", "dct", "dctn", "idct", "idctn", "dst", "dstn", "idst",
    "idstn", "fftconvolve", "fftfreq", "rfftfreq", "fftshift", "ifftshift", "clear_cache",
]
# fmt: on

_FORWARD = Transform(Kind.FORWARD, is_inverse=False)
_INVERSE = Transform(Kind.INVERSE, is_inverse=True)
_REAL_FORWARD = Transform(Kind.REAL_FORWARD, is_inverse=False)
_REAL_INVERSE = Transform(Kind.REAL_INVERSE, is_inverse=True)
_HERMITIAN_FORWARD = Transform(Kind.REAL_INVERSE, is_inverse=False, conjugates=True)
_HERMITIAN_INVERSE = Transform(Kind.REAL_FORWARD, is_inverse=True, conjugates=True)

fft = along_one_axis("fft", _FORWARD)
fft2 = along_axes("fft2", _FORWARD, (-2, -1))
fftn = along_axes("fftn", _FORWARD)
ifft = along_one_axis("ifft", _INVERSE)
ifft2 = along_axes("ifft2", _INVERSE, (-2, -1))
ifftn = along_axes("ifftn", _INVERSE)
rfft = along_one_axis("rfft", _REAL_FORWARD)
rfft2 = along_axes("rfft2", _REAL_FORWARD, (-2, -1))
rfftn = along_axes("rfftn", _REAL_FORWARD)
irfft = along_one_axis("irfft", _REAL_INVERSE)
irfft2 = along_axes("irfft2", _REAL_INVERSE, (-2, -1))
irfftn = along_axes("irfftn", _REAL_INVERSE)
hfft = along_one_axis("hfft", _HERMITIAN_FORWARD)
hfft2 = along_axes("hfft2", _HERMITIAN_FORWARD, (-2, -1))
hfftn = along_axes("hfftn", _HERMITIAN_FORWARD)
ihfft = along_one_axis("ihfft", _HERMITIAN_INVERSE)
ihfft2 = along_axes("ihfft2", _HERMITIAN_INVERSE, (-2, -1))
ihfftn = along_axes("ihfftn", _HERMITIAN_INVERSE)

dct = typed_along_one_axis("dct", Kind.DCT1, is_inverse=False)
dctn = typed_along_axes("dctn", Kind.DCT1, is_inverse=False)
idct = typed_along_one_axis("idct", Kind.DCT1, is_inverse=True)
idctn = typed_along_axes("idctn", Kind.DCT1, is_inverse=True)
dst = typed_along_one_axis("dst", Kind.DST1, is_inverse=False)
dstn = typed_along_axes("dstn", Kind.DST1, is_inverse=False)
idst = typed_along_one_axis("idst", Kind.DST1, is_inverse=True)
idstn = typed_along_axes("idstn", Kind.DST1, is_inverse=True)


@overload
def fftconvolve(
    in1: OnDevice, in2: OnDevice, mode: Mode = "full", axes: Integers = None, *, workers: int | None = None
) -> OnDevice: ...
@overload
def fftconvolve(
    in1: ArrayLike, in2: ArrayLike, mode: Mode = "full", axes: Integers = None, *, workers: int | None = None
) -> NDArray[Any]: ...
def fftconvolve(in1: Any, in2: Any, mode: Mode = "full", axes: Integers = None, *, workers: int | None = None) -> Any:
    """scipy.signal.fftconvolve, with one filter of up to three axes for the whole batch."""
    if is_on_device(in1) != is_on_device(in2):
        raise TypeError("one array is PyOpenCL's and the other is not; move it with to_device or get")
    side: Any = _on_host
    if is_on_device(in1):
        from lanework.fft import _on_device

        side = _on_device
    arrays = [side.as_array(array) for array in (in1, in2)]
    double = any(is_double(array.dtype) for array in arrays)
    arrays = [side.as_array(array, number_type(array.dtype.kind == "c", double)) for array in arrays]
    options = mode, integers(axes, "axes")
    if must_swap(arrays[0].shape, arrays[1].shape, *options):
        arrays.reverse()
    return side.convolve(schedule_convolution, *arrays, options, workers)


def clear_cache() -> None:
    """Frees the plans that were kept, with their tables and scratch, and lets go of their OpenCL contexts."""
    _on_host.clear_cache()
    if on_device := sys.modules.get("lanework.fft._on_device"):
        on_device.clear_cache()


__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Leaves to SciPy what OpenCL has no numbers for, and the Hankel transforms, whose own FFTs come back here."""
    x = arguments[0] if arguments else keywords.get("x")
    if method.__name__ not in __all__ or getattr(getattr(x, "dtype", None), "char", "") in ("g", "G"):
        return NotImplemented
    return globals()[method.__name__](*arguments, **keywords)
