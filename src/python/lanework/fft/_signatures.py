"""The types of the functions. Each gives a PyOpenCL array for a PyOpenCL array, and otherwise one of NumPy's."""

from typing import Any, Literal, Protocol, SupportsIndex, TypeVar, overload

from numpy.typing import ArrayLike, NDArray

from lanework.fft._arguments import Integers

Norm = Literal["backward", "ortho", "forward"] | None
Mode = Literal["full", "same", "valid"]


class DeviceArray(Protocol):
    """What tells pyopencl.array.Array from other arrays, without importing it."""

    def with_queue(self, queue: Any) -> Any: ...


OnDevice = TypeVar("OnDevice", bound=DeviceArray)


class AlongOneAxis(Protocol):
    """As scipy.fft.fft."""

    @overload
    def __call__(
        self,
        x: OnDevice,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> OnDevice: ...

    @overload
    def __call__(
        self,
        x: ArrayLike,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> NDArray[Any]: ...


class AlongAxes(Protocol):
    """As scipy.fft.fftn."""

    @overload
    def __call__(
        self,
        x: OnDevice,
        s: Integers = None,
        axes: Integers = ...,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> OnDevice: ...

    @overload
    def __call__(
        self,
        x: ArrayLike,
        s: Integers = None,
        axes: Integers = ...,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> NDArray[Any]: ...


class TypedAlongOneAxis(Protocol):
    """As scipy.fft.dct."""

    @overload
    def __call__(
        self,
        x: OnDevice,
        type: int = 2,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> OnDevice: ...

    @overload
    def __call__(
        self,
        x: ArrayLike,
        type: int = 2,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> NDArray[Any]: ...


class TypedAlongAxes(Protocol):
    """As scipy.fft.dctn."""

    @overload
    def __call__(
        self,
        x: OnDevice,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> OnDevice: ...

    @overload
    def __call__(
        self,
        x: ArrayLike,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> NDArray[Any]: ...
