"""The folders of src include each other in one direction, and the build holds them to that."""

import graphlib
import json
import shlex
import subprocess
from pathlib import Path

import pytest
from tree import SRC, SYSTEM_FOLDERS, includes_of, lies_in, name_of, source_files

# The table of docs/architecture.md. A folder goes by its longest entry, and may also see all that lies in that entry.
MAY_SEE = {
    "base/os": [],
    "base": [],
    "abi": ["base"],
    "driver": ["base", "abi"],
    "driver/runtime": ["base", "abi"],
    "driver/api": ["base", "abi", "driver/runtime"],
    "driver/cpu": ["base", "abi", "driver/runtime"],
    "driver/cuda": ["base", "abi", "driver/runtime"],
    "compiler": ["base", "abi"],
    "libraries/client": ["base"],
    "libraries": ["base"],
    "python": ["base", "libraries"],
    "tools/bench": ["base", "libraries/client"],
    "tools/trace": ["base", "libraries/client"],
    "tools/doctor": ["base"],
    "tools/standalone": ["base"],
    "tools/command": ["base", "abi", "libraries", "tools"],
}

# A folder, one that it must not see, and one that it may.
EDGES = [
    ("base/os/linux", "base", "base/os"),
    ("base", "base/os/linux", "base/os"),
    ("base", "abi", "base/os"),
    ("abi", "driver/runtime", "base"),
    ("driver/runtime", "driver/cpu", "abi"),
    ("driver/cuda", "driver/cpu", "driver/runtime"),
    ("compiler/front", "driver/runtime", "abi"),
    ("libraries/fft/plan", "libraries/fft", "libraries/fft/problem"),
    ("libraries/fft/plan", "libraries/fft/emit", "base"),
    ("libraries/fft/emit", "libraries/fft", "libraries/fft/plan"),
    ("tools/trace", "tools/trace/capture", "libraries/client"),
    ("tools/doctor", "tools/doctor/linux", "base"),
    ("tools/command", "driver/runtime", "tools/doctor"),
]


@pytest.fixture(scope="module")
def commands(build_dir):
    """For each folder, how the build compiles a C file of it: the words less the two files, and where they run."""
    found = {}
    for entry in json.loads((build_dir / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        words = shlex.split(entry["command"])
        is_for_product = Path(entry["directory"], words[words.index("-o") + 1]).is_relative_to(build_dir / "src")
        if is_for_product and file.suffix == ".c" and file.is_relative_to(SRC):
            found[name_of(file.parent)] = words[: words.index("-o")], entry["directory"]
    return found


@pytest.fixture(scope="module")
def headers():
    """One header of each folder."""
    return {name_of(path.parent): name_of(path) for path in source_files() if path.suffix == ".h"}


def compile_text(command, text, option):
    words, directory = command
    return subprocess.run(
        [*words, option, "-x", "c", "-"], input=text, cwd=directory, capture_output=True, text=True, check=False
    )


def test_no_include_climbs_out_of_its_folder():
    offences = [
        f"{name_of(path)}: {header}"
        for path in source_files()
        for header, _ in includes_of(path)
        if ".." in Path(header).parts or Path(header).is_absolute()
    ]
    assert offences == []


def test_no_folders_include_each_other_in_a_circle():
    graph = graphlib.TopologicalSorter()
    for path in source_files():
        for _, file in includes_of(path):
            if file and file.parent != path.parent:
                graph.add(name_of(path.parent), name_of(file.parent))
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        pytest.fail(" includes ".join(reversed(error.args[1])), pytrace=False)


def may_see(folder, other):
    if lies_in(other, [place for place in SYSTEM_FOLDERS if place.startswith("base/")]):
        return lies_in(folder, SYSTEM_FOLDERS)
    entry = max((entry for entry in MAY_SEE if lies_in(folder, [entry])), key=len)
    return lies_in(other, [entry, *MAY_SEE[entry]])


def test_each_layer_sees_only_what_it_may_use(commands, headers):
    probe = "".join(f'#if __has_include("{header}")\nsees "{folder}"\n#endif\n' for folder, header in headers.items())
    offences = []
    for folder, command in commands.items():
        lines = compile_text(command, probe, "-E").stdout.splitlines()
        seen = [line.split('"')[1] for line in lines if line.startswith("sees ")]
        assert seen, f"{folder} sees nothing"
        offences += [f"{folder} sees {other}" for other in seen if not may_see(folder, other)]
    assert offences == []


@pytest.mark.parametrize(("folder", "forbidden", "allowed"), EDGES)
def test_an_include_across_a_forbidden_edge_does_not_compile(commands, headers, folder, forbidden, allowed):
    accepted = compile_text(commands[folder], f'#include "{headers[allowed]}"\n', "-fsyntax-only")
    assert accepted.returncode == 0, accepted.stderr
    refused = compile_text(commands[folder], f'#include "{headers[forbidden]}"\n', "-fsyntax-only")
    assert refused.returncode != 0
    assert headers[forbidden] in refused.stderr
