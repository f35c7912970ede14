import shutil

import pytest


@pytest.fixture
def with_broken_driver(build_dir, tmp_path):
    """An environment in which the loader finds broken_driver.c as well as Lanework."""
    vendors = tmp_path / "vendors"
    shutil.copytree(build_dir / "vendors", vendors)
    (vendors / "broken.icd").write_text(f"{build_dir}/tests/tools/command/libbroken_driver.so\n")
    return {"OCL_ICD_VENDORS": vendors}


@pytest.fixture
def without_loader(tmp_path):
    """An environment in which libOpenCL.so.1 does not load."""
    (tmp_path / "libOpenCL.so.1").write_text("not a library")
    return {"LD_LIBRARY_PATH": tmp_path}
