import re
from pathlib import Path

import pytest

ROUTINES = sorted(path.name.removeprefix("clblast_test_") for path in Path("/usr/bin").glob("clblast_test_x*"))
# These last parts, in half precision, fail by faults of CLBlast's own, which docs/programs.md names.
FAILING_HALVES = {"xamax": "iHAMAX", "xaxpybatched": "HAXPYBATCHED", "xgemmbatched": "HGEMMBATCHED"}


@pytest.mark.parametrize("routine", ROUTINES)
def test_routine(client, routine):
    """Each compares with the system's BLAS, in every precision."""
    output = client.run(f"clblast_test_{routine}", check=routine not in FAILING_HALVES)
    if routine in FAILING_HALVES:
        output, half, _ = output.partition(FAILING_HALVES[routine])
        assert half
    assert sum(map(int, re.findall(r"(\d+) test\(s\) passed", output))) > 0
    assert not any(map(int, re.findall(r"(\d+) test\(s\) failed", output)))
    assert "\x1b[35m\\\x1b[0m" not in re.sub(r".*-> Test not executed.*", "", output), "a kernel did not build"


def test_sgemm_speed(client):
    client.run_script("clblast_sgemm.py")
