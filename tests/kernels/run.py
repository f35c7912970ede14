"""Runs OpenCL C files that carry their own test, as a comment of Python that starts with `/* test`:

    /* test
    x = random(int32, 1000, -50, 50)
    out = zeros(1000, int32)
    run("scale", 1024, 64, out, x, 3, 1000)
    expect(out, x * 3)
    */

The comment sees all of NumPy but what would hide Python's built-in names, and the public methods of session.Session.
"""

import argparse
import builtins
import faulthandler
import os
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import numpy

OPENING = "/* test\n"
SKIPPED = 77
BUILD = Path(os.environ.get("LW_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))
CPU_FLAGS = {"sse2": "sse2", "sse4.2": "sse4_2", "avx2": "avx2", "avx512": "avx512vl"}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--width", help="sets LANEWORK_WIDTH")
    parser.add_argument("--isa", choices=CPU_FLAGS, help="sets LANEWORK_CPU_ISA")
    parser.add_argument("--spirv", action="store_true", help="builds by way of `lanework build --emit spirv`")
    parser.add_argument("paths", nargs="+", type=Path, help="files, or folders to search")
    return parser.parse_args()


def set_environment(arguments):
    os.environ.setdefault("OCL_ICD_VENDORS", f"{BUILD}/vendors/")
    os.environ.setdefault("LANEWORK_CACHE_DIR", f"{BUILD}/tests/cache/lanework")
    os.environ.setdefault("LANEWORK_VERIFY_IR", "on")
    os.environ.setdefault("LANEWORK_COMPILE_RETRY", "off")
    os.environ.setdefault("LANEWORK_QUICK_CODE", "off")  # so that each launch tests the code that is made for it
    os.environ["PYOPENCL_NO_CACHE"] = "1"
    for name, value in ("LANEWORK_WIDTH", arguments.width), ("LANEWORK_CPU_ISA", arguments.isa):
        if value:
            os.environ[name] = value


def find_tests(paths):
    for path in paths:
        if path.is_dir():
            yield from (file for file in sorted(path.rglob("*.cl")) if OPENING.encode() in file.read_bytes())
        else:
            yield path


def as_spirv(source, options):
    with tempfile.NamedTemporaryFile() as module:
        command = [BUILD / "bin/lanework", "build", "-", f"--options={options}", "--emit", "spirv", "-o", module.name]
        subprocess.run(command, input=source.encode(), check=True, stdout=subprocess.DEVNULL)
        return Path(module.name).read_bytes()


def run_file(path, session):
    before, _, rest = path.read_text().partition(OPENING)
    # Blank lines in front make Python's line numbers those of the file.
    script = "\n" * (before.count("\n") + 1) + rest.partition("*/")[0]
    names = {name: value for name, value in vars(numpy).items() if not hasattr(builtins, name)}
    names.update({name: getattr(session, name) for name in dir(session) if not name.startswith("_")})
    with numpy.errstate(all="ignore"):
        exec(compile(script, path, "exec"), names)
    assert session.checks, "the test expects nothing"


def main():
    arguments = parse_arguments()
    if arguments.isa and CPU_FLAGS[arguments.isa] not in Path("/proc/cpuinfo").read_text().split():
        print(f"skipped: this CPU lacks {arguments.isa}")
        return SKIPPED
    set_environment(arguments)
    faulthandler.enable()
    from session import Session, Skipped, open_queue  # PyOpenCL reads the environment when it is imported.

    context, queue = open_queue()
    files = list(find_tests(arguments.paths))
    failures = skips = 0
    for path in files:
        try:
            run_file(path, Session(context, queue, path, as_spirv if arguments.spirv else None))
        except Skipped as reason:
            skips += 1
            print(f"{path}: skipped: {reason}")
        except Exception as error:
            failures += 1
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
            print(f"{path}:{lines[-1] if lines else 1}: {type(error).__name__}: {error}", flush=True)
    print(f"{len(files) - skips - failures} of {len(files) - skips} files passed")
    return 1 if failures or not files else 0


if __name__ == "__main__":
    sys.exit(main())
