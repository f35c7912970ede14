"""Builds viennacl.cpp, which times and checks itself, and runs it on ViennaCL's backends for OpenMP and for OpenCL."""

from functools import partial
from pathlib import Path

from workloads.home import Home, Rival, run_without_driver
from workloads.turns import Times, take_turns

SOURCE = Path(__file__).resolve().with_suffix(".cpp")


def seconds_of(home: Home, row: str, backend: str) -> float:
    run = home.run(home.inputs / "viennacl", row.removeprefix("viennacl-"), backend)
    return float(run.find(r"^seconds = (\S+)$")[1])


class ViennaCL(Rival):
    name = "viennacl"

    @property
    def rows(self) -> list[str]:
        return ["viennacl-cg", "viennacl-product", "viennacl-dot"]

    def prepare(self, inputs: Path) -> None:
        run_without_driver(inputs, "c++", "-O3", "-march=native", "-fopenmp", SOURCE, "-o", "viennacl", "-lOpenCL")

    def compare(self, home: Home, rows: list[str]) -> list[Times]:
        return [
            take_turns(partial(seconds_of, home, row, "own"), partial(seconds_of, home, row, "opencl"), seconds=3)
            for row in rows
        ]
