"""CLBlast multiplies two matrices, against the OpenBLAS that comes with NumPy from PyPI."""

from clblast_sgemm import check, factors, multiplication

from workloads.jobs import Pair


def pairs() -> list[Pair]:
    left, right = factors(1024)
    return [Pair(lambda: left @ right, multiplication(left, right), check)]
