"""Inexact arithmetic gives the same bits whichever code runs it."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest

SEEDS = 12


@functools.cache
def checksums(isa, *changes):
    settings = {"CPU_ISA": isa, "QUICK_CODE": "off", "CACHE": "off"} | dict(change.split("=") for change in changes)
    environment = os.environ | {f"LANEWORK_{name}": value for name, value in settings.items()}
    command = sys.executable, "-B", Path(__file__).with_name("same_bits.py"), "0", str(SEEDS)
    lines = subprocess.check_output(command, env=environment | {"PYOPENCL_NO_CACHE": "1"}, text=True).splitlines()
    assert len(lines) == SEEDS
    return lines


@pytest.mark.parametrize("isa", ["avx512", "sse4.2"])
@pytest.mark.parametrize("change", ["QUICK_CODE=always", "WIDTH=1", "TACTIC=x:2x1", "TACTIC=own:2x1"])
def test_the_same_as_the_best_code(isa, change):
    assert checksums(isa, change) == checksums(isa)
