"""The .icd files, and --fix and --undo."""

import json

import pytest
from machine import LIB, VENDORS

ICD = f"{VENDORS}/mock.icd"
JOURNAL = "/home/.local/state/lanework/doctor-undo"


def test_no_drivers(machine):
    machine.library(f"/packages/pocl-opencl-icd{LIB}/libpocl.so.2")
    machine.write(f"/packages/pocl-opencl-icd{VENDORS}/pocl.icd", "libpocl.so.2\n")
    machine.cure("no-drivers", VENDORS)


def test_no_drivers_but_the_one_beside_the_command(ocl_icd):
    ocl_icd.write("/home/tree/bin/lanework", (ocl_icd / "/usr/bin/lanework").read_bytes(), 0o755)
    ocl_icd.library("/home/tree/lib/liblanework.so")
    ocl_icd.env["PATH"] = "/home/tree/bin:/usr/bin"
    ocl_icd.diagnose("no-drivers")
    ocl_icd.fix_and_undo()


@pytest.mark.parametrize(
    ("contents", "evidence"),
    [
        (b"libmock.so\r\n", "carriage return"),
        (b"\xef\xbb\xbflibmock.so\n", "byte order mark"),
        (b" libmock.so\n", '" libmock.so"'),
        (b"libmock.so\t\n", r'"libmock.so\t"'),
        (b'# The mock\n"libmock.so"\n', "more in it"),
        ("libmock.so\r\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_malformed_file(machine, contents, evidence):
    machine.driver()
    machine.write(ICD, contents)
    machine.fix_and_undo()
    machine.cure("bad-icd-file", ICD, evidence)


def test_a_file_that_is_not_text_is_not_guessed_at(machine):
    machine.driver()
    machine.write(ICD, "libmock.so\n".encode("utf-16-le"))
    machine.diagnose("bad-icd-file", ICD, "not plain text")


def test_a_blank_line_stops_only_khronos(ocl_icd, khronos_loader):
    ocl_icd.driver()
    ocl_icd.write(ICD, "libmock.so\n\n")
    ocl_icd.assert_healthy()
    ocl_icd.write(f"{LIB}/libOpenCL.so.1", khronos_loader)
    ocl_icd.cure("bad-icd-file", r'"libmock.so\n"')


@pytest.mark.parametrize("evidence", ["is empty", "/gone, which does not exist", "not a regular file"])
def test_a_file_with_nothing_to_read(machine, evidence):
    machine.driver()
    path = machine / f"{VENDORS}/bad.icd"
    path.touch() if "empty" in evidence else path.symlink_to("/gone") if "gone" in evidence else path.mkdir()
    machine.diagnose("bad-icd-file", "bad.icd", evidence)
    machine.fix_and_undo()


@pytest.mark.parametrize("path", [ICD, VENDORS])
def test_closed_to_the_user(machine, path):
    machine.driver()
    (machine / path).chmod(0o200)
    machine.cure("bad-icd-file", path, "cannot be read")


def test_a_file_not_named_icd(machine):
    machine.driver(icd=f"{VENDORS}/mock.icd.txt")
    machine.write(f"{VENDORS}/README", "Put .icd files here.\n")
    machine.fix_and_undo()
    machine.cure("bad-icd-file", "mock.icd.txt")


def test_a_driver_switched_off_stays_off(ocl_icd):
    ocl_icd.driver()
    ocl_icd.driver(f"{LIB}/libnvidia-opencl.so.1", icd=f"{VENDORS}/nvidia.icd.disabled", gpu="10de")
    ocl_icd.assert_healthy()
    assert "switched off" in ocl_icd.doctor()["notes"][0]


def test_duplicate_driver(machine):
    machine.driver()
    machine.write(f"{VENDORS}/second.icd", "libmock.so\n")
    machine.diagnose("duplicate-driver", ICD, "second.icd")
    machine.fix_and_undo()


def test_two_copies_of_one_driver(machine):
    machine.driver()
    machine.driver("/opt/libmock.so", icd=f"{VENDORS}/second.icd")
    assert machine.devices() == 2
    machine.follow(machine.diagnose("duplicate-driver", "two copies"))
    assert machine.devices() == 1


def test_unregistered_driver(machine):
    machine.library("/usr/local/nvidia/lib64/libnvidia-opencl.so.1", gpu="10de")
    (machine / VENDORS).rmdir()
    (machine / "/etc/OpenCL").rmdir()
    machine.fix_and_undo()
    machine.cure("unregistered-driver", "libnvidia-opencl.so.1")


def test_an_unregistered_driver_that_crashes_is_not_offered(ocl_icd):
    ocl_icd.driver()
    ocl_icd.library(f"{LIB}/libamdocl64.so", crashes="loading")
    ocl_icd.assert_healthy()


@pytest.fixture
def stale(ocl_icd):
    ocl_icd.driver()
    for name in "first", "second":
        ocl_icd.write(f"{VENDORS}/{name}.icd", f"/gone/lib{name}.so\n")
    return ocl_icd


@pytest.mark.parametrize(("answers", "left"), [("", 2), ("n\n\n", 2), ("yesterday\nY\r\n", 1), ("y\nyes", 0)])
def test_fix_shows_each_change_and_asks(stale, answers, left):
    result = stale.run("lanework", "doctor", "--fix", answers=answers)
    assert f"move {VENDORS}/first.icd to {VENDORS}/first.icd.set-aside\nMake this change?" in result.stdout
    assert result.returncode == bool(left)
    assert len(stale.doctor()["causes"]) == left


def test_without_fix_nothing_changes(stale):
    before = stale.snapshot("/")
    stale.doctor()
    assert stale.snapshot("/") == before


def test_fix_overwrites_nothing_and_undo_covers_every_run(stale):
    stale.write(f"{VENDORS}/first.icd.set-aside", "older")
    before = stale.snapshot()
    stale.doctor("--fix", answers="y\nn\n")
    stale.doctor("--fix", answers="y\n")
    assert {state for _, state in before.values()} == {state for _, state in stale.snapshot().values()}
    stale.run("lanework", "doctor", "--undo")
    assert stale.snapshot() == before
    assert "Nothing to undo" in stale.run("lanework", "doctor", "--undo").stdout


def test_undo_spares_what_was_written_since(stale):
    stale.doctor("--fix", "--yes")
    stale.write(f"{VENDORS}/first.icd", "newer")
    result = stale.run("lanework", "doctor", "--undo")
    assert (result.returncode, (stale / f"{VENDORS}/first.icd").read_text()) == (1, "newer")
    assert (stale / f"{VENDORS}/second.icd").exists()
    (stale / f"{VENDORS}/first.icd").unlink()
    assert stale.run("lanework", "doctor", "--undo").returncode == 0
    assert (stale / f"{VENDORS}/first.icd").read_text() == "/gone/libfirst.so\n"


def test_undo_claims_only_what_it_took_back(stale):
    stale.library("/usr/local/lib/libfirst.so")
    stale.doctor("--fix", "--yes")
    stale.write(f"{VENDORS}/first.icd", "libmine.so\n")
    (stale / f"{VENDORS}/first.icd.set-aside").unlink()
    result = stale.run("lanework", "doctor", "--undo", "--json")
    [change] = json.loads(result.stdout)["changes"]
    assert change.startswith(f"undo: move {VENDORS}/second.icd")
    assert (result.stderr.count("Undone"), result.stderr.count("Left alone")) == (1, 2)
    assert (stale / f"{VENDORS}/first.icd").read_text() == "libmine.so\n"


@pytest.mark.parametrize(("folder", "message"), [(VENDORS, "run this with sudo"), ("/home", "cannot write")])
def test_fix_changes_nothing_that_it_may_not_or_could_not_undo(stale, folder, message):
    (stale / folder).chmod(0o555)
    before = stale.snapshot()
    result = stale.run("lanework", "doctor", "--fix", "--yes")
    assert (result.returncode, stale.snapshot()) == (1, before)
    assert message in result.stdout
    assert ("sudo mv" in result.stdout) == (folder == VENDORS)


def test_the_journals_format(stale):
    """What this release wrote, every later one must undo."""
    stale.write(f"{VENDORS}/a\tb.icd.set-aside", "kept")
    stale.write(JOURNAL, f"lanework doctor undo 1\nmove\t\t{VENDORS}/a%09b.icd\t\t{VENDORS}/a%09b.icd.set-aside\n")
    assert stale.run("lanework", "doctor", "--undo").returncode == 0
    assert (stale / f"{VENDORS}/a\tb.icd").read_text() == "kept"
    stale.write(JOURNAL, "lanework doctor undo 2\n")
    assert "later release" in stale.run("lanework", "doctor", "--undo").stderr


def test_one_repair_uncovers_another(ocl_icd):
    ocl_icd.library("/usr/local/lib/libmock.so")
    ocl_icd.write(ICD, "libmock.so\r\n")
    ocl_icd.fix_and_undo()


@pytest.mark.parametrize("name", ['it\'s "odd" $(mkdir x) ü%41', "two\n    mkdir x\x1b[0m"])
def test_odd_names_stay_text(ocl_icd, name):
    ocl_icd.driver(icd=f"{VENDORS}/{name}.icd")
    ocl_icd.write(f"{VENDORS}/{name}.icd", "libmock.so\r\n")
    assert "\x1b" not in ocl_icd.run("lanework", "doctor").stdout
    ocl_icd.fix_and_undo()
    ocl_icd.cure("bad-icd-file", name)
    assert not (ocl_icd / "/home/x").exists()
