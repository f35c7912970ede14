"""Later releases keep what surface.txt lists, and read the stored files of earlier ones.

The samples of a program binary and of a capture are tested beside their readers, in tests/compiler and
tests/tools/trace.
"""

import shutil
from pathlib import Path

from surface import surface

HERE = Path(__file__).parent


def test_the_surface_is_the_recorded_one(build_dir):
    recorded, present = set((HERE / "surface.txt").read_text().splitlines()), surface(build_dir)
    if not (build_dir / "lib/liblanework-fft-mpi.so.0").exists():
        recorded = {line for line in recorded if "liblanework-fft-mpi" not in line}
    assert sorted(recorded - present) == [], "a release has promised these"
    assert sorted(present - recorded) == [], "if these are meant to stay for good, add them to surface.txt"


def test_a_doctors_journal_of_version_1_is_undone(lanework, tmp_path):
    (tmp_path / "lanework").mkdir()
    shutil.copy(HERE / "samples/doctor-undo-1", tmp_path / "lanework/doctor-undo")
    vendors = tmp_path / "100% vendors"
    vendors.mkdir()
    (vendors / "a.icd").write_text("liba.so\n")
    (vendors / "a.icd.set-aside").write_bytes(b"liba.so\r\n")
    lanework("doctor", "--undo", env={"XDG_STATE_HOME": tmp_path}, cwd=tmp_path)
    assert {path.name: path.read_bytes() for path in vendors.iterdir()} == {"a.icd": b"liba.so\r\n"}
