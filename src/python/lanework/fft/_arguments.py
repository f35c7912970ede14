"""Checks the arguments that SciPy's functions share, and fills in their defaults."""

import operator
import os
from collections.abc import Iterable
from typing import Any, SupportsIndex

Integers = SupportsIndex | Iterable[SupportsIndex] | None


def integers(value: Any, name: str) -> tuple[int, ...] | None:
    if value is None:
        return None
    try:
        is_one = not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0
        return (operator.index(value),) if is_one else tuple(map(operator.index, value))
    except TypeError:
        raise ValueError(f"{name} must be an integer or a sequence of integers, not {value!r}") from None


def checked_axes(axes: Iterable[int], rank: int) -> list[int]:
    checked: list[int] = []
    for axis in axes:
        if not -rank <= axis < rank:
            raise BadAxis(f"axis {axis} is out of bounds for an array of {rank} axes")
        if axis % rank in checked:
            raise ValueError(f"axis {axis % rank} is given twice; all axes must be unique")
        checked.append(axis % rank)
    return checked


class BadAxis(ValueError, IndexError):
    """SciPy raises the one or the other, depending on the function."""


def checked_threads(workers: SupportsIndex | None) -> int:
    """0 stands for all that the driver has."""
    if workers is None:
        return 0
    wanted, cores = operator.index(workers), os.cpu_count() or 1
    if wanted == 0:
        raise ValueError("workers must not be zero")
    if wanted < -cores:
        raise ValueError(f"workers value out of range: it is {wanted}, and this machine has {cores} cores")
    threads = wanted if wanted > 0 else cores + 1 + wanted
    return threads if threads < cores else 0
