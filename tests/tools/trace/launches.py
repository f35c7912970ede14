"""A PyOpenCL program that launches a kernel with every kind of argument, and a few that are worth comparing."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyopencl as cl

SOURCE = """
#include "scale.h"
#include "scale.h"
kernel void everything(global real *out, global const float *part, global const float *whole, global int *none,
                       local float *shared, float2 pair, read_only image2d_t picture, sampler_t sampler,
                       write_only image2d_t copy, global int *virtual) {
    int i = get_global_id(0), t = get_local_id(0);
    shared[t] = part[i] + whole[i] * pair.y;
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 texel = read_imagef(picture, sampler, (int2)(i, 1));
    write_imagef(copy, (int2)(i % 8, i / 8), texel);
    out[i] = scale(shared[t]) + texel.x + virtual[i] + (none != 0);
}
kernel void reverse(global int *x, local int *shared) {
    shared[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)];
    if (get_local_size(0) == 4)
        x[(size_t)1 << 44] = 0;
}
kernel void placed(global float4 *x, ulong home, float change) {
    x[get_global_id(0)] = 2;
    x[5].z = (ulong)x == home ? 2 : 2 + change;
}
"""
HEADER = "#pragma once\ntypedef float real;\nreal scale(real x) { return x * FACTOR; }\n"

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
flags = cl.mem_flags
with tempfile.TemporaryDirectory() as folder:
    (Path(folder) / "scale.h").write_text(HEADER)
    options = ["-I", folder, "-DFACTOR=3"]
    program = cl.Program(context, SOURCE)
    program = cl.link_program(context, [program.compile(options)]) if "linked" in sys.argv else program.build(options)

numbers = np.arange(2048, dtype=np.float32)
whole = cl.Buffer(context, flags.COPY_HOST_PTR | flags.HOST_NO_ACCESS, hostbuf=numbers)
rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
virtual = cl.csvm_empty(context, 80, np.int32)
cl.enqueue_copy(queue, cl.SVM(virtual), np.arange(80, dtype=np.int32))
arguments = [
    cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=np.zeros(64, np.float32)),
    whole.get_sub_region(4096, 256),
    whole,
    None,
    cl.LocalMemory(4 * 8),
    np.array([1, 2], np.float32),
    cl.Image(context, flags.READ_ONLY | flags.COPY_HOST_PTR, rgba, (8, 8), hostbuf=numbers[:256]),
    cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST),
    cl.Image(context, flags.WRITE_ONLY, rgba, (8, 8)),
    cl.SVM(virtual[16:]),
]
program.everything(queue, (64,), (8,), *arguments)
# No driver chooses groups of two, so that size alone gives these results.
program.reverse(queue, (64,), (2,), cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=numbers), cl.LocalMemory(4 * 8))

# It knows where its buffer lies, so it behaves otherwise when it is run again elsewhere.
home = cl.csvm_empty(context, 32, np.float32)
for change in (0, 1e-5, 1, 2):
    program.placed(queue, (8,), None, cl.SVM(home), np.uint64(home.ctypes.data), np.float32(change))
queue.finish()
