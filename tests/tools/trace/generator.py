"""A PyOpenCL program that behaves as a generator of kernels does. Its argument names a function here."""

import sys

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)


def numbers():
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(8, np.float32))


def build(source, options=""):
    program = cl._cl._Program(context, source)
    program._build(options.encode())
    return program


def reload(program):
    return cl.Program(context, context.devices, program.get_info(cl.program_info.BINARIES)).build()


def launch(program, name, *arguments):
    cl.Kernel(program, name)(queue, (8,), None, *arguments)


def namesakes():
    for number in 1, 2:
        program = build("kernel void fill(global float *x) { x[get_global_id(0)] = N; }", f"-DN={number}")
        for each in [program] * number + [reload(program)]:
            launch(each, "fill", numbers())


def reloaded():
    launch(reload(build("kernel void fill(global float *x) { x[get_global_id(0)] = N; }", "-DN=7")), "fill", numbers())


def drifting():
    """It knows where its buffer lies, so it behaves otherwise when it is run again elsewhere."""
    program = build("""kernel void drift(global float *x, global int *y, ulong home, float change) {
        int i = get_global_id(0), away = (ulong)x != home;
        x[i] = !away || i == 0 ? 1 : i == 6 && change < 0 ? NAN : 1 + change * (i == 4 ? 9 : 1);
        y[i] = away && i == 2;
    }""")
    home = cl.csvm_empty(context, 8, np.float32)
    for change in 1, 5, -2, 3:
        launch(program, "drift", cl.SVM(home), numbers(), np.uint64(home.ctypes.data), np.float32(change))


def crashing():
    program = build("""kernel void fine(global float *x) { x[0] = 1; }
                       kernel void wild(global float *x, ulong far) { x[far] = 1; }""")
    for far in 0, 0, 1 << 44:
        launch(program, "fine", numbers())
        queue.finish()
        launch(program, "wild", numbers(), np.uint64(far))


def curious():
    context.devices[0].platform.get_devices(cl.device_type.ACCELERATOR)
    try:
        context.devices[0].get_info(cl.device_info.WARP_SIZE_NV)
    except cl.LogicError:
        pass


print("said by the program", flush=True)
globals()[sys.argv[1]]()
queue.finish()
