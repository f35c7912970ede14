"""How a script names an OpenCL driver, and starts a program on it."""

import argparse
import os
from pathlib import Path

# They would add a driver, or lead to a cache outside the home.
UNWANTED_VARIABLES = {"OCL_ICD_FILENAMES", "LANEWORK_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"}


def driver_argument(word: str) -> tuple[str, str]:
    name, _, folder = word.partition("=")
    if not name or not folder or not any(Path(folder).glob("*.icd")):
        raise argparse.ArgumentTypeError(f"'{word}' is not NAME=FOLDER with an .icd file in the folder")
    return name, folder


def driver_variables(vendors: Path) -> dict[str, str]:
    """A driver from conda-forge needs its own copies of two libraries, where a program would load older ones."""
    names = ("lib/libstdc++.so.6", "lib/libtbb.so.12")
    libraries = [str(path) for folder in vendors.parents[2:3] for name in names for path in folder.glob(name)]
    return {"OCL_ICD_VENDORS": f"{vendors}/", "LD_PRELOAD": " ".join(libraries)}


def client_environment(vendors: Path, home: Path) -> dict[str, str]:
    """The program sees one driver, and both keep their caches and settings in `home`."""
    folders = {"HOME": "", "XDG_CACHE_HOME": ".cache", "XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share"}
    environment = {name: value for name, value in os.environ.items() if name not in UNWANTED_VARIABLES}
    for name, folder in folders.items():
        (home / folder).mkdir(parents=True, exist_ok=True)
        environment[name] = str(home / folder)
    return environment | driver_variables(vendors)
