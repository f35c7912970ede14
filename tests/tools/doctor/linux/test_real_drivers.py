"""No false alarm on real drivers, and the faults that need a real one."""

import json
import os
import subprocess
from pathlib import Path

import pytest

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
HARDWARE = {"gpu-without-driver", "unregistered-driver", "environment"}  # true of a GPU that these tests leave out


def has_gpu():
    return any(path.read_text().startswith("0x03") for path in Path("/sys/bus/pci/devices").glob("*/class"))


def causes_of(output):
    return [cause for cause in json.loads(output)["causes"] if not (has_gpu() and cause["id"] in HARDWARE)]


@pytest.mark.parametrize("name", ["lanework", "debian-pocl", "pocl", "intel"])
def test_no_false_alarm(lanework, build_dir, peers_dir, name):
    peer = peers_dir / name / "etc/OpenCL/vendors"
    vendors = {"lanework": build_dir / "vendors", "debian-pocl": POCL}.get(name, peer)
    if not vendors.exists():
        pytest.skip(f"there is no {vendors}")
    output = lanework("doctor", "--json", status=None, env={"OCL_ICD_VENDORS": vendors}).stdout
    assert causes_of(output) == []
    assert json.loads(output)["drivers"][0]["platforms"][0]["devices"][0]["works"]


@pytest.mark.parametrize(("option", "evidence"), [("noexec", "mounted noexec"), ("ro", "cannot be written")])
def test_build_fails_for_pocls_cache(build_dir, tmp_path, option, evidence):
    if not POCL.exists() or subprocess.run(["unshare", "-Urm", "true"]).returncode:
        pytest.skip("needs PoCL, and permission to make a user namespace")
    (tmp_path / "cache").mkdir()
    env = {**os.environ, "OCL_ICD_VENDORS": str(POCL), "XDG_CACHE_HOME": f"{tmp_path}/cache", "HOME": str(tmp_path)}

    def doctor(remedy):
        script = f'mount -t tmpfs -o {option} none "$XDG_CACHE_HOME"\n{remedy}\n"$0" doctor --json'
        command = ["unshare", "-Urm", "sh", "-c", script, build_dir / "bin/lanework"]
        return causes_of(subprocess.run(command, env=env, capture_output=True, text=True, timeout=120).stdout)

    [cause] = doctor("")
    assert cause["id"] == "build-fails"
    assert evidence in cause["evidence"]
    assert doctor(cause["remedy"].splitlines()[-1]) == []


def test_a_drivers_own_reason_is_quoted(lanework, build_dir, tmp_path):
    env = {"OCL_ICD_VENDORS": build_dir / "vendors", "LANEWORK_CACHE": "off", "LANEWORK_COMPILE_MB": 1}
    [cause] = causes_of(lanework("doctor", "--json", status=1, env=env).stdout)
    assert cause["id"] == "build-fails" and cause["evidence"].count("out of memory") == 1
