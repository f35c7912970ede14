"""kernel_files.py ITEMS FILE... runs a corner of each benchmark kernel's range, and prints the seconds that it took.

The corner has about ITEMS work-items, or the whole range for 0. It is small enough for a simulator to keep up.
"""

import math
import re
import sys
import time
from pathlib import Path

import numpy as np
import pyopencl as cl

TYPES = {"f32": np.float32, "f64": np.float64, "u32": np.uint32, "u8": np.uint8}


def argument(context, word):
    kind, fill = word.split("=")
    if kind == "local":
        return cl.LocalMemory(int(fill))
    if kind in ("int", "float"):
        return np.int32(fill) if kind == "int" else np.float32(fill)
    name, count = kind.rstrip("]").split("[")
    values = np.arange(int(count)) * (fill == "rising")
    if fill == "random" or fill.startswith("<"):
        limit = int(fill[1:]) if fill.startswith("<") else 1 if name.startswith("f") else np.iinfo(TYPES[name]).max
        values = np.random.default_rng(1).random(int(count)) * limit
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values.astype(TYPES[name]))


def run(queue, source, items):
    notes = {key: text.split() for key, text in re.findall(r"^// (\w+): (.*)$", source, re.MULTILINE)}
    whole = [int(size) for size in notes["global"]]
    group = [int(size) for size in notes["local"]] if "local" in notes else None
    for axis in reversed(range(len(whole))):
        while 0 < items < math.prod(whole) and whole[axis] % (2 * (group[axis] if group else 1)) == 0:
            whole[axis] //= 2
    kernel = cl.Program(queue.context, source).build().run
    arguments = [argument(queue.context, word) for word in notes["args"]]
    start = time.perf_counter()
    kernel(queue, whole, group, *arguments)
    queue.finish()
    return time.perf_counter() - start


queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
for file in map(Path, sys.argv[2:]):
    print(f"{file.stem} {run(queue, file.read_text(), int(sys.argv[1])):.4f}", flush=True)
