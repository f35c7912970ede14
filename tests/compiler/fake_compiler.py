"""A copy of the driver whose compiler is a script, which does what a test wants before it starts the real one."""

import shutil
import sys

# Reads the request's version, kind, target, output, effort and choice of quick code, as abi/request.c writes them.
COMPILER = """#!{python} -S
import os, struct, sys, time
request = bytearray(sys.stdin.buffer.read())
start = 8 + request[0] + 1
kind, _, _, effort, allows_quick = struct.unpack_from("5I", request, start)
is_for_code = kind == 3
{interference}
struct.pack_into("I", request, start + 16, allows_quick)
os.dup2(os.memfd_create("request"), 0)
os.pwrite(0, request, 0)
os.execv("{real}", ["lanework-compile"])
"""


def install_driver(folder, build_dir, interference):
    for name in "bin", "lib/lanework", "vendors":
        (folder / name).mkdir(parents=True, exist_ok=True)
    shutil.copy(build_dir / "bin/lanework", folder / "bin")
    shutil.copy(build_dir / "lib/liblanework.so", folder / "lib")
    (folder / "vendors/lanework.icd").write_text(f"{folder}/lib/liblanework.so")
    (folder / "lib/lanework/lanework-spirv").unlink(missing_ok=True)
    (folder / "lib/lanework/lanework-spirv").symlink_to(build_dir / "lib/lanework/lanework-spirv")
    compiler, real = (tree / "lib/lanework/lanework-compile" for tree in (folder, build_dir))
    compiler.write_text(COMPILER.format(python=sys.executable, interference=interference, real=real))
    compiler.chmod(0o755)
