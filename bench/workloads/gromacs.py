"""GROMACS moves 5,000 atoms of water, with short-range forces alone, and the energies of both ways are compared."""

import re
import shutil
from pathlib import Path

from workloads.home import CACHES, Failure, Home, Rival, count_threads, run_without_driver
from workloads.turns import Times, take_turns

INSTALLATION = CACHES / "lanework-gromacs"
PACKAGE = "gromacs=2026.3=nompi_h*"
GMX = INSTALLATION / "bin/gmx", "-quiet", "-nobackup"
TOPOLOGY = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spc.itp"
[ system ]
water
[ molecules ]
"""
# The time of the first half is left out, since the kernels are loaded then.
STEPS = 200
PARAMETERS = f"""nsteps = {STEPS}
dt = 0.002
coulombtype = reaction-field
nstcalcenergy = 20
nstlog = 20
gen-vel = yes
gen-seed = 1
"""
COMPARED_ENERGIES = 3  # Later, rounding has led the atoms apart.
TOLERANCE = 1e-3


def install() -> None:
    if not shutil.which("micromamba"):
        raise Failure("GROMACS comes from conda-forge, and there is no micromamba")
    command = "micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix", INSTALLATION, PACKAGE
    run_without_driver(Path.cwd(), *command)


class Gromacs(Rival):
    name = "gromacs"

    def prepare(self, inputs: Path) -> None:
        if not (INSTALLATION / "bin/gmx").exists():
            install()
        (inputs / "topol.top").write_text(TOPOLOGY)
        (inputs / "grompp.mdp").write_text(PARAMETERS)
        # The box holds eight whole copies of GROMACS's sample of water, so no atoms clash.
        run_without_driver(inputs, *GMX, "solvate", "-cs", "-box", "3.72412", "-p", "topol.top", "-o", "conf.gro")
        run_without_driver(inputs, *GMX, "grompp")

    def compare(self, home: Home, rows: list[str]) -> list[Times]:
        energies: dict[str, list[float]] = {}

        def simulate(place: str) -> float:
            options = "-s", home.inputs / "topol.tpr", "-ntomp", str(count_threads()), "-resethway", "-noconfout"
            run = home.run(
                *GMX, "mdrun", *options, "-ntmpi", "1", "-nb", place, GMX_GPU_DISABLE_COMPATIBILITY_CHECK="1"
            )
            log = (home.folder / "md.log").read_text()
            energies[place] = [float(energy) for energy in re.findall(r"Potential .*\n +\S+ +\S+ +(\S+)", log)]
            return float(run.find(r"^ +Time: +\S+ +(\S+)")[1])

        times = take_turns(lambda: simulate("cpu"), lambda: simulate("gpu"), seconds=8)
        for index in range(COMPARED_ENERGIES):
            actual, expected = energies["gpu"][index], energies["cpu"][index]
            if not abs(actual - expected) <= TOLERANCE * abs(expected):
                raise Failure(f"the potential energy is {actual}, and {expected} without the device")
        return [times]
