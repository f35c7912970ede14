"""Fixtures for every pytest file. Run by hand, the tests use build/ and the driver in it."""

import os
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("LW_BUILD_DIR", SOURCE / "build"))
os.environ.setdefault("LANEWORK_COMPILE_RETRY", "off")
if "LW_BUILD_DIR" not in os.environ:
    os.environ["OCL_ICD_VENDORS"] = f"{BUILD}/vendors/"
    os.environ["XDG_CACHE_HOME"] = f"{BUILD}/tests/cache"


@pytest.fixture(scope="session")
def source_dir():
    return SOURCE


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture(scope="session")
def peers_dir():
    """Where bench/peers installs other drivers by default."""
    return Path(os.environ.get("LANEWORK_PEERS", Path.home() / ".cache/lanework-peers"))


@pytest.fixture(scope="session")
def lanework():
    """Runs the command and checks its exit status (None for any). `env` adds variables; None removes one."""

    def run(*arguments, status=0, env=None, timeout=120, **options):
        merged = {name: str(value) for name, value in {**os.environ, **(env or {})}.items() if value is not None}
        result = subprocess.run(
            [BUILD / "bin/lanework", *map(str, arguments)],
            env=merged,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=timeout,
            check=False,
            **options,
        )
        assert status is None or result.returncode == status, result.stdout + result.stderr
        return result

    return run
