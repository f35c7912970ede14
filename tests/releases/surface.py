"""Lists what other people's programs and scripts can depend on, a line each. `surface.py BUILD` prints the list."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
LIBRARIES = ["liblanework.so.0", "liblanework-fft.so.0", "liblanework-fft-mpi.so.0", "clfft/libclFFT.so.2"]
USAGE_ERROR = 2
GATHER = "kernel void k(global int *a, global int *b) { a[get_global_id(0)] = a[b[get_global_id(0)]]; }"

# The words that options take. They are listed if the command accepts them.
CHOICES = {
    "build --emit": "ir asm ptx object portable-ir spirv binary",
    "build --isa": "sse2 sse4.2 avx2 avx512 sm_90",
    "fft --norm": "backward ortho forward",
    "fft --window": "none hann hamming blackman flattop",
}

# The words that fields hold. Few runs show them all, so they are listed if the program that writes them has them.
VALUES = {
    "bench.devices[].results[].*.limit": ("bin/lanework", "arithmetic memory copies launch"),
    "build.kernels[].remarks[].kind": ("lib/lanework/lanework-compile", "gather scatter serial scalar uneven"),
    "devices.platforms[].devices[].type": ("bin/lanework", "CPU GPU accelerator custom"),
    "replay.results": ("bin/lanework", "identical within-tolerance different not-compared"),
    "replay.trials[].outcome": ("bin/lanework", "timed different refused crashed untried"),
    "trace.traceEvents[].cat": ("bin/lanework", "call compile kernel transfer unfinished"),
}

# Fields that hold a string only after a mishap, or on some machines. Their commands' own tests check that.
RARE_STRINGS = ["bench.devices[].error", "doctor.notes[]", "replay.difference", "replay.error", "trace.advice[]"]


def output(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=200, **options).stdout


def symbols(build):
    for library in LIBRARIES:
        for name in output("nm", "-Dj", "--defined-only", build / "lib" / library).split():
            yield f"symbol {library} {name}"


def flags(lanework):
    overview = output(lanework, "--help")
    yield from (f"flag {flag}" for flag in {"-h", "help", *re.findall(r"--\w+", overview)} if output(lanework, flag))
    for command in re.findall(r"^  ([a-z]+) ", overview, re.MULTILINE):
        for flag in re.findall(r"^  (?:(-.), |    )(--[\w-]+)", output(lanework, command, "--help"), re.MULTILINE):
            yield from (f"flag {command} {spelling}" for spelling in flag if spelling)


def choices(lanework, folder):
    (folder / "empty").touch()
    for option, words in CHOICES.items():
        for word in words.split():
            command = [lanework, *option.split(), word, "--output=out.npy", "empty"]
            command += ["--emit=ir"] if option == "build --isa" else []
            if subprocess.run(command, cwd=folder, capture_output=True, timeout=200).returncode != USAGE_ERROR:
                yield f"choice {option} {word}"


def values(build):
    for field, (program, words) in VALUES.items():
        image = (build / program).read_bytes()
        yield from (f"value {field} {word}" for word in words.split() if f"{word}\0".encode() in image)


def settings(lanework):
    for name, words in re.findall(r"^\\fB(LANEWORK_\w+)\\fR=\\fI(.*)\\fR", output(lanework, "--manual"), re.MULTILINE):
        yield f"setting {name}"
        yield from (f"choice {name} {word}" for word in words.split("|") if "|" in words)


def fields(value, path):
    """Each field's path and type. One that is null here has no type to hold to."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from fields(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")
    else:
        kinds = {bool: " boolean", int: " number", float: " number", str: " string"}
        yield f"json {path}{kinds.get(type(value), '')}"


def reports(build, folder):
    """Runs each command so that every part of its report has something in it."""
    lanework, capture = build / "bin/lanework", SOURCE / "tests/tools/trace/version-2.launch"
    (folder / "a.icd").write_text(f"{build}/lib/liblanework.so\n")
    (folder / "k.cl").write_text(GATHER)
    place = {"cwd": folder, "env": {**os.environ, "OCL_ICD_VENDORS": f"{folder}/", "XDG_STATE_HOME": folder}}
    for command, *arguments in (
        ["devices"],
        ["build", "k.cl", "--width=4", "--emit=ir"],
        ["bench", "--size=1001"],
        ["replay", capture, "--runs=1"],
    ):
        yield command, output(lanework, command, "--json", *arguments, **place)
    yield "replay", output(lanework, "replay", "--json", capture, "--runs=1", "--tune", **place)
    output(lanework, "trace", "-o", "trace.json", "--", build / "examples/fft1024", **place)
    yield "trace", (folder / "trace.json").read_text()
    generator = ["--", sys.executable, SOURCE / "tests/tools/trace/generator.py"]
    for behaviour in "curious", "crashing":
        yield "trace", output(lanework, "trace", "--json", "--capture=absent", *generator, behaviour, **place)
    yield (
        "trace",
        output(lanework, "trace", "--json", "--fail=clCreateKernel", "--", build / "examples/fft1024", **place),
    )
    yield "diff", output(lanework, "diff", "--json", "--against=0", *generator, "drifting", **place)
    yield "check", output(lanework, "check", "--json", *generator, "crashing", **place)
    (folder / "b.icd").write_text("")
    yield "doctor", output(lanework, "doctor", "--json", lanework, **place)
    (folder / "lanework").mkdir()
    (folder / "lanework/doctor-undo").write_text("lanework doctor undo 1\nmove\t\tc.icd\t\tb.icd\n")
    yield "doctor", output(lanework, "doctor", "--json", "--undo", **place)


def surface(build):
    lanework = build / "bin/lanework"
    lines = {*symbols(build), *flags(lanework), *settings(lanework), *values(build)}
    causes = (SOURCE / "src/tools/doctor/causes.def").read_text()
    lines |= {f"cause {name}" for name in re.findall(r'^CAUSE\(\w+, "(.+?)"', causes, re.MULTILINE)}
    with tempfile.TemporaryDirectory() as folder:
        for command, text in reports(build, Path(folder)):
            lines.update(fields(json.loads(text), command))
        lines.update(choices(lanework, Path(folder)))
    return lines | {f"json {field} string" for field in RARE_STRINGS}


if __name__ == "__main__":
    print("\n".join(sorted(surface(Path(sys.argv[1]).resolve()))))
