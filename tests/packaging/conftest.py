import pytest
from doubles import SOURCE


@pytest.fixture(scope="session")
def doubling_module(lanework, tmp_path_factory):
    """The kernel of doubles.py as SPIR-V."""
    path = tmp_path_factory.mktemp("spirv") / "twice.spv"
    lanework("build", "-", "--emit=spirv", "-o", path, input=SOURCE)
    return path
