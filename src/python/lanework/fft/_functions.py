"""Makes the functions, of which there are four shapes, and hands each array to the host or to its device."""

import sys
from collections.abc import Callable
from operator import index
from typing import Any, TypeVar

import numpy as np

from lanework.fft import _on_host
from lanework.fft._arguments import integers
from lanework.fft._requests import Kind
from lanework.fft._signatures import AlongAxes, AlongOneAxis, TypedAlongAxes, TypedAlongOneAxis
from lanework.fft._transforms import Transform, schedule_transform

Function = TypeVar("Function", bound=Callable[..., Any])


def is_on_device(x: Any) -> bool:
    arrays = sys.modules.get("pyopencl.array")
    return arrays is not None and isinstance(x, arrays.Array)


def apply(x: Any, options: tuple[Any, ...], workers: Any, plan: None = None) -> Any:
    if plan is not None:
        raise NotImplementedError("lanework.fft takes no precomputed plan; it keeps its own")
    if type(x) is np.ndarray or not is_on_device(x):
        return _on_host.transform(schedule_transform, x, options, workers)
    from lanework.fft import _on_device

    return _on_device.run(schedule_transform, [_on_device.as_array(x)], options)


def named(function: Function, name: str) -> Function:
    function.__name__ = function.__qualname__ = name
    function.__module__ = "lanework.fft"
    function.__doc__ = f"scipy.fft.{name}, for NumPy's and PyOpenCL's arrays. It never overwrites x."
    return function


def sizes_of(s: Any) -> tuple[int | None, ...] | None:
    """-1 stands for the default."""
    sizes = integers(s, "s")
    return None if sizes is None else tuple(None if size == -1 else size for size in sizes)


def along_one_axis(name: str, transform: Transform) -> AlongOneAxis:
    def function(
        x: Any,
        n: Any = None,
        axis: Any = -1,
        norm: Any = None,
        overwrite_x: bool = False,
        workers: Any = None,
        *,
        plan: None = None,
    ) -> Any:
        return apply(x, (transform, None if n is None else (index(n),), (index(axis),), norm), workers, plan)

    return named(function, name)


def along_axes(name: str, transform: Transform, default_axes: tuple[int, ...] | None = None) -> AlongAxes:
    def function(
        x: Any,
        s: Any = None,
        axes: Any = default_axes,
        norm: Any = None,
        overwrite_x: bool = False,
        workers: Any = None,
        *,
        plan: None = None,
    ) -> Any:
        return apply(x, (transform, sizes_of(s), integers(axes, "axes"), norm), workers, plan)

    return named(function, name)


def of_type(family: Kind, is_inverse: bool, number: int, norm: str | None, orthogonalize: bool | None) -> Transform:
    if number not in (1, 2, 3, 4):
        raise ValueError(f"the type is {number!r}; it should be 1, 2, 3 or 4")
    if is_inverse and number in (2, 3):
        number = 5 - number
    orthonormal = norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    return Transform(family + index(number) - 1, is_inverse, False, orthonormal)


def typed_along_one_axis(name: str, family: Kind, is_inverse: bool) -> TypedAlongOneAxis:
    def function(
        x: Any,
        type: int = 2,
        n: Any = None,
        axis: Any = -1,
        norm: Any = None,
        overwrite_x: bool = False,
        workers: Any = None,
        orthogonalize: bool | None = None,
    ) -> Any:
        transform = of_type(family, is_inverse, type, norm, orthogonalize)
        return apply(x, (transform, None if n is None else (index(n),), (index(axis),), norm), workers)

    return named(function, name)


def typed_along_axes(name: str, family: Kind, is_inverse: bool) -> TypedAlongAxes:
    def function(
        x: Any,
        type: int = 2,
        s: Any = None,
        axes: Any = None,
        norm: Any = None,
        overwrite_x: bool = False,
        workers: Any = None,
        orthogonalize: bool | None = None,
    ) -> Any:
        transform = of_type(family, is_inverse, type, norm, orthogonalize)
        return apply(x, (transform, sizes_of(s), integers(axes, "axes"), norm), workers)

    return named(function, name)
