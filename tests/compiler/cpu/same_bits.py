"""Seeded kernels of inexact arithmetic. Run as a program, it prints a checksum of each one's results: a driver reads
its settings once, so each setting needs a process."""

import random
import sys
import zlib
from pathlib import Path

import numpy

SIZE = 200
UNARY = "sin exp rsqrt native_rsqrt native_cos sqrt log tanh cbrt -".split()
BINARY = "fmin fmax min pow hypot atan2 native_divide".split()
CONSTANTS = "0.0f -0.0f 0.1f 1.0f 3.0f 0.7f 1e-3f".split()


def expression(dice, names, helpers, depth):
    """Constants meet in it, so that inlining decides what can be folded."""
    if depth == 0:
        return dice.choice(names if dice.random() < 0.7 else CONSTANTS)
    a, b, c = (expression(dice, names, helpers, dice.randrange(depth)) for _ in range(3))
    forms = [
        f"({a} * {b} + {c})",
        f"({a} - {b} * {c})",
        f"({a} + {b} + {c})",
        f"({a} / {b})",
        f"mad({a}, {b}, {c})",
        f"{dice.choice(UNARY)}({a})",
        f"{dice.choice(BINARY)}({a}, {b})",
    ]
    forms += [f"{helper}({a}, {b})" for helper in helpers]
    return dice.choice(forms)


def source_of(seed):
    dice, helpers, lines = random.Random(seed), [], []
    for name in "fgh":
        first, second = (expression(dice, ["a", "b"], helpers, 3) for _ in range(2))
        third = expression(dice, ["a", "product", "sum"], helpers, 2)
        lines.append(f"""float {name}(float a, float b) {{
            float product = {first} * b, sum = product + a;
            for (int k = 0; k < 3; k++) sum += {second} / (k + 2);
            float result = {third};
            return isfinite(result) ? result : a;
        }}""")
        helpers.append(name)
    results = (f"{name}({a}, {b})" for name in helpers for a, b in (("x", "y"), ("0.3f", "x"), ("1.5f", "0.0f")))
    stores = "".join(f"out[{slot * SIZE} + i] = {result};" for slot, result in enumerate(results))
    start = "int i = get_global_id(0); float x = in[i], y = in[i ^ 1];"
    return "\n".join([*lines, f"kernel void run(global float *out, global const float *in) {{ {start} {stores} }}"])


def print_checksums(seeds):
    sys.path.append(str(Path(__file__).resolve().parents[2] / "kernels"))
    from session import cl, open_queue  # PyOpenCL reads the environment when it is imported.

    context, queue = open_queue()
    values = numpy.random.default_rng(0).uniform(-2, 2, SIZE).astype(numpy.float32)
    values[:4] = 0.0, -0.0, -0.0, 1.0
    given = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    for seed in seeds:
        results = numpy.empty(9 * SIZE, numpy.float32)
        out = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, results.nbytes)
        options = "-cl-fast-relaxed-math" if seed % 2 else ""
        cl.Program(context, source_of(seed)).build(options).run(queue, (SIZE,), None, out, given)
        cl.enqueue_copy(queue, results, out)
        print(seed, zlib.crc32(results))


if __name__ == "__main__":
    print_checksums(range(int(sys.argv[1]), int(sys.argv[2])))
