"""The files of src, and what they include."""

import re
from pathlib import Path

SRC = Path(__file__).resolve().parents[2] / "src"
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cl", ".def"}
SYSTEMS = ["linux", "windows"]
SYSTEM_FOLDERS = [f"{parent}/{system}" for parent in ("base/os", "tools/doctor") for system in SYSTEMS]

STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"' + r"|'(?:\\.|[^'\\\n])*'" + r"|/\*.*?\*/|//[^\n]*", re.DOTALL)
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)', re.MULTILINE)


def source_files():
    return sorted(path for path in SRC.rglob("*") if path.suffix in SUFFIXES)


def name_of(path):
    return path.relative_to(SRC).as_posix()


def lies_in(name, folders):
    return any(name == folder or name.startswith(f"{folder}/") for folder in folders)


def portable_files():
    return [path for path in source_files() if not lies_in(name_of(path), SYSTEM_FOLDERS)]


def code_of(path):
    """Its text without comments and strings."""
    return STRING_OR_COMMENT.sub(" ", path.read_text())


def includes_of(path):
    """Each header's name, with its file in src or None."""
    for bracket, header in INCLUDE.findall(path.read_text()):
        places = [path.parent / header, SRC / header] if bracket == '"' else [SRC / header]
        yield header, next((place.resolve() for place in places if place.is_file()), None)
