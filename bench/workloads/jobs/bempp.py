"""bempp-cl assembles three operators on a sphere, and applies each to a constant, for which the answer is known."""

import cmath
import math
from typing import Any

import bempp_cl.api as bempp

from workloads.jobs import Job

WAVE_NUMBER = 1.5


def prepare(is_long: bool) -> Job:
    space = bempp.function_space(bempp.shapes.regular_sphere(4 if is_long else 3), "P", 1)
    laplace, helmholtz = bempp.operators.boundary.laplace, bempp.operators.boundary.helmholtz

    def run() -> list[Any]:
        operators = [
            laplace.single_layer(space, space, space, device_interface="opencl"),
            laplace.double_layer(space, space, space, device_interface="opencl"),
            helmholtz.single_layer(space, space, space, WAVE_NUMBER, device_interface="opencl"),
        ]
        return [operator.weak_form().to_dense().sum() / (4 * math.pi) for operator in operators]

    # The grid is a little smaller than the sphere.
    return Job(run, [1, -0.5, math.sin(WAVE_NUMBER) * cmath.exp(1j * WAVE_NUMBER) / WAVE_NUMBER], 0.03)
