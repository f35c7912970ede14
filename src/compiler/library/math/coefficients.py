#!/usr/bin/env python3
"""Derives every coefficient and split constant of the math library. Needs mpmath.

python3 coefficients.py | clang-format-22 --assume-filename=coefficients.h > coefficients.h
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import mpmath as mp

mp.mp.prec = 200
Real = Any
Function = Callable[[Real], Real]


@dataclass
class Fit:
    """A polynomial, or a ratio of two, that is closest to `function` on an interval in relative or absolute error."""

    name: str
    meaning: str
    function: Function
    interval: tuple[Real, Real]
    degree: int
    fixed: tuple[Real, ...] = ()  # Leading coefficients that must be exact.
    implied: int = 0  # How many of those the code supplies itself.
    denominator: int = 0
    absolute: bool = False


def evaluate(coefficients: list[Real], x: Real) -> Real:
    total = mp.mpf(0)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def sample_points(fit: Fit, count: int) -> list[Real]:
    """Chebyshev points; for a ratio, whose errors crowd at the low end, on a logarithmic scale."""
    low, high = fit.interval
    steps = [(1 - mp.cospi(mp.mpf(2 * i + 1) / (2 * count))) / 2 for i in range(count)]
    if fit.denominator:
        return [low + (1 + high - low) ** step - 1 for step in steps]
    return [low + (high - low) * step for step in steps]


def alternating_peaks(errors: list[Real], count: int) -> list[int]:
    runs = groupby(range(len(errors)), key=lambda i: errors[i] > 0)
    peaks = [max(run, key=lambda i: abs(errors[i])) for _, run in runs]
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(fit: Fit) -> tuple[list[Real], list[Real], Real]:
    """Returns the numerator, the denominator and the largest error."""
    fixed = list(fit.fixed)
    free = fit.degree + 1 - len(fixed)
    count = free + fit.denominator + 1
    points = sample_points(fit, 24 * count)
    values = [fit.function(x) for x in points]
    # Fixed terms pin the error to zero at the origin; the sign makes it alternate across that point all the same.
    units = [(1 if fit.absolute else y) * mp.sign(x) ** len(fixed) for x, y in zip(points, values, strict=True)]
    nodes = [24 * i + 18 for i in range(count)]
    below = [mp.mpf(1)]
    for _ in range(40):
        rows = [
            [points[i] ** k for k in range(len(fixed), fit.degree + 1)]
            + [-values[i] * points[i] ** k for k in range(1, fit.denominator + 1)]
            + [(-1) ** turn * units[i] * evaluate(below, points[i])]
            for turn, i in enumerate(nodes)
        ]
        *solution, level = mp.lu_solve(rows, [values[i] - evaluate(fixed, points[i]) for i in nodes])
        above, below = fixed + solution[:free], [mp.mpf(1), *solution[free:]]
        errors = [
            (evaluate(above, x) / evaluate(below, x) - y) / unit
            for x, y, unit in zip(points, values, units, strict=True)
        ]
        worst = max(map(abs, errors))
        if worst < 1.01 * abs(level):
            return above, below, worst
        peaks = alternating_peaks(errors, count)
        nodes = peaks if len(peaks) == count else nodes
    raise ArithmeticError(f"{fit.name} does not converge")


def odd(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z)) / mp.sqrt(z)


def even(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def stirling_factor(u: Real) -> Real:
    return mp.gamma(1 / u) * mp.exp(1 / u) * u ** (1 / u - 0.5)


def fits(single: bool) -> Iterator[Fit]:
    def by(for_float: Real, for_double: Real) -> Real:
        return for_float if single else for_double

    ln2 = mp.log(2) / 2 * 1.0002
    lg2 = mp.log10(2) / 2 * 1.0002
    yield Fit("EXP", "exp(x)", mp.exp, (-ln2, ln2), by(5, 11), (1,))
    yield Fit("EXP2", "2^x", lambda x: 2**x, (-0.5001, 0.5001), by(5, 11), (1,))
    yield Fit("EXP10", "10^x", lambda x: 10**x, (-lg2, lg2), by(6, 11), (1,))
    yield Fit("EXPM1", "expm1(x) / x = 1 + x P(x)", lambda x: mp.expm1(x) / x, (-ln2, ln2), by(5, 10), (1,), 1)
    yield Fit("SINH", "sinh(x) / x = 1 + z P(z)", odd(mp.sinh), (0, ln2**2), by(2, 5), (1,), 1)
    yield Fit("COSH", "cosh(x) = 1 + z P(z)", even(mp.cosh), (0, ln2**2), by(3, 5), (1,), 1)

    root = mp.sqrt(2)
    ratio = (0, ((root - 1) / (root + 1)) ** 2)
    if single:
        yield Fit("LOG", "log1p(x) / x = 1 + x P(x)", lambda x: mp.log1p(x) / x, (1 / root - 1, root - 1), 8, (1,), 1)
    else:
        yield Fit("LOG", "2 atanh(x) / x = 2 + z P(z)", odd(lambda x: 2 * mp.atanh(x)), ratio, 7, (2,), 1)
    slope = 2 / mp.log(2)
    log2 = odd(lambda x: slope * mp.atanh(x))
    series = "log2((1 + x) / (1 - x)) / x = 2 / log(2)"
    if single:
        yield Fit("POW_LOG", f"{series} + z P(z)", log2, ratio, 3, (slope,), 1)
    else:
        yield Fit("POW_LOG", f"{series} (1 + z / 3) + z^2 P(z)", log2, ratio, 8, (slope, slope / 3), 2)
    yield Fit("CBRT", "1 / cbrt(x)", lambda x: 1 / mp.cbrt(x), (1 / root, root), by(4, 5))

    eighth = (0, (mp.pi / 4 * by(1.02, 1.001)) ** 2)
    yield Fit("SIN", "sin(x) / x", odd(mp.sin), eighth, by(3, 6), (1,))
    yield Fit("COS", "cos(x)", even(mp.cos), eighth, by(3, 6), (1,))
    yield Fit("SINPI", "sinpi(x) / x", odd(mp.sinpi), (0, 1 / 16), by(3, 6), (mp.pi,))
    yield Fit("COSPI", "cospi(x)", even(mp.cospi), (0, 1 / 16), by(3, 6), (1,))
    tanpi = odd(lambda x: mp.tan(mp.pi * x))
    yield Fit("TANPI", "tanpi(x) / x = pi + z P(z)", tanpi, (0, 1 / 16), by(6, 14), (mp.pi,), 1)
    yield Fit("ASIN", "asin(x) / x = 1 + z P(z)", odd(mp.asin), (0, 0.25), by(5, 12), (1,), 1)
    yield Fit("ATAN", "atan(x) / x = 1 + z P(z)", odd(mp.atan), (0, 1), by(8, 19), (1,), 1)

    def scaled_erfc(x: Real) -> Real:
        return mp.erfc(x) * mp.exp(x * x)

    def lgamma_factor(x: Real) -> Real:
        return mp.loggamma(x + 1) / (x * (x - 1))

    def lgamma_tail(u: Real) -> Real:
        return mp.log(stirling_factor(u)) - 0.5

    yield Fit("ERF", "erf(x) / x", odd(mp.erf), (0, by(3.92, 5.93) ** 2), by(5, 12), denominator=by(5, 11))
    yield Fit("ERFC", "erfc(x) exp(x^2)", scaled_erfc, (0, by(10.1, 27.3)), by(4, 9), (1,), denominator=by(5, 10))
    yield Fit("GAMMA", "gamma(t) e^t t^(1/2 - t), t = 1 / x", stirling_factor, (0, 1), by(3, 7), denominator=by(2, 7))
    yield Fit("LGAMMA", "lgamma(x + 1) / (x (x - 1))", lgamma_factor, (0, 7), by(4, 9), denominator=by(4, 9))
    yield Fit("LGAMMA_TAIL", "lgamma(t) - (t - 1/2) (log(t) - 1), t = 1 / x", lgamma_tail, (0, 1 / 8), by(2, 8))
    if single:
        quarter = (0, (mp.pi / 2) ** 2)
        yield Fit("NATIVE_SIN", "sin(x) / x", odd(mp.sin), quarter, 3, (1,))
        yield Fit("NATIVE_COS", "cos(x)", even(mp.cos), quarter, 4, (1,), absolute=True)


def literal(value: Real, single: bool) -> str:
    with mp.workprec(24 if single else 53):
        digits, exponent = float(+mp.mpf(value)).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'f' if single else ''}"


def pieces(value: Real, widths: list[int]) -> list[Real]:
    """Positive numbers of so many bits each, whose sum is nearly `value`."""
    result = []
    for width in widths:
        unit = mp.ldexp(1, mp.frexp(value)[1] - width)
        result.append(mp.floor(value / unit) * unit)
        value -= result[-1]
    return result


def print_precision(single: bool) -> None:
    def define(name: str, values: list[Real]) -> None:
        print(f"#define {name} {', '.join(literal(value, single) for value in values)}")

    for fit in fits(single):
        above, below, error = remez(fit)
        low, high = (mp.nstr(mp.mpf(end), 4) for end in fit.interval)
        print(f"/* {fit.meaning} on [{low}, {high}], within 2^{float(mp.log(error, 2)):.1f}. */")
        define(f"{fit.name}_TERMS", above[fit.implied :])
        if fit.denominator:
            define(f"{fit.name}_DIVISOR_TERMS", below)

    full = 24 if single else 53
    short = full - (9 if single else 12)
    print("\n/* Constants as sums. A whole number of steps times the first piece of a logarithm is exact. */")
    splits = {"LN2": (mp.log(2), short), "LOG10_2": (mp.log10(2), short), "LOG2_E": (1 / mp.log(2), full)}
    splits |= {"POW_LOG_CUBIC": (2 / mp.log(2) / 3, full), "PI": (mp.pi, full)}
    for name, (value, width) in splits.items():
        high, low = pieces(value, [width, 100])
        define(f"{name}_HIGH", [high])
        define(f"{name}_LOW", [low])
    define("HALF_PI_FUSED", pieces(mp.pi / 2, [full] * 3))
    define("HALF_PI_UNFUSED", pieces(mp.pi / 2, [12] * 4 + [24] if single else [32] * 3 + [53]))


def main() -> None:
    print("/* Written by coefficients.py. Terms run from the constant one up; z is the square of x. */")
    print("#pragma once\n\n#if REAL_BITS == 32")
    print_precision(single=True)
    print("#else")
    print_precision(single=False)
    print("#endif\n\n/* The bits of 2 / pi, after 64 zeros. */")
    with mp.workprec(1400):
        words = [int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64 for i in range(20)]
    print("#define TWO_OVER_PI_WORDS " + ", ".join(f"0x{word:016x}" for word in words))


if __name__ == "__main__":
    main()
