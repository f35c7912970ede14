"""OpenCV runs the operations of tests/clients on a UMat, against its own code."""

from typing import Any

import cv2
from opencv_umat import OPERATIONS, check, on_host, pictures, run_to_the_end

from workloads.jobs import Job, Pair


class Operations(Job):
    def check(self, results: list[Any]) -> None:
        """Each has a tolerance of its own."""
        for name, actual, expected in zip(OPERATIONS, results, self.expected, strict=True):
            check(name, actual, expected)


def prepare(is_long: bool) -> Job:
    inputs = pictures()

    def run() -> list[Any]:
        assert cv2.ocl.useOpenCL()
        on_device = {kind: cv2.UMat(picture) for kind, picture in inputs.items()}
        for _ in range(2 if is_long else 1):
            results = [operation(on_device[kind]) for kind, operation, _ in OPERATIONS.values()]
        return [on_host(result) for result in results]

    return Operations(run, [operation(inputs[kind]) for kind, operation, _ in OPERATIONS.values()], 0)


def pairs(*names: str) -> list[Pair]:
    assert cv2.ocl.useOpenCL()
    inputs = pictures()

    def pair(name: str) -> Pair:
        kind, operation, _ = OPERATIONS[name]
        on_device = cv2.UMat(inputs[kind])
        return Pair(
            lambda: operation(inputs[kind]),
            lambda: run_to_the_end(operation, on_device),
            lambda actual, expected: check(name, on_host(actual), expected),
        )

    return [pair(name) for name in names]
