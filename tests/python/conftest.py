"""The package is the one in the build tree."""

import os
import sys
from pathlib import Path

BUILD = Path(os.environ.get("LW_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))
sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = sys.path[0]
