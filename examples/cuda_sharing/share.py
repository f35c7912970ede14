"""An OpenCL kernel reads a PyTorch tensor and writes an OpenCL buffer, which CuPy and PyTorch then use. Nothing is
copied: each side gets the other's address, through cl_ext_buffer_device_address.

It needs an NVIDIA GPU, PyOpenCL, PyTorch and CuPy: lanework run -- python3 share.py
"""

import sys

import cupy
import pyopencl as cl
import torch
from addresses import SharedFloats, set_pointer

SOURCE = """
kernel void softplus(global const float *in, global float *out) {
    size_t i = get_global_id(0);
    out[i] = log1p(exp(in[i]));
}
"""
COUNT = 1 << 24
EXTENSION = "cl_ext_buffer_device_address"


def main() -> int:
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    gpus = [gpu for gpu in devices if gpu.type & cl.device_type.GPU and EXTENSION in gpu.extensions]
    if not gpus:
        sys.exit(f"No GPU has {EXTENSION}.")
    # In a context of one GPU the buffer's bytes stay on the card. The first GPU is the first for CUDA too.
    context = cl.Context(gpus[:1])
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, SOURCE).build().softplus

    given = torch.randn(COUNT, device="cuda")
    shared = SharedFloats(context, COUNT)
    set_pointer(kernel, 0, given.data_ptr())
    kernel.set_arg(1, shared.buffer)

    # CUDA's streams and OpenCL's queues know nothing of each other, so each side finishes before the other starts.
    torch.cuda.synchronize()
    cl.enqueue_nd_range_kernel(queue, kernel, (COUNT,), None)
    queue.finish()

    in_cupy, in_torch = cupy.asarray(shared), torch.as_tensor(shared, device="cuda")
    in_cupy *= 2
    cupy.cuda.runtime.deviceSynchronize()
    error = (in_torch - 2 * torch.nn.functional.softplus(given)).abs().max().item()
    print(f"OpenCL wrote {COUNT} numbers on {queue.device.name}, and CuPy doubled them")
    print(f"Largest error against PyTorch: {error:.1e}, which is {'right' if error < 1e-5 else 'WRONG'}")
    return 0 if error < 1e-5 else 1


if __name__ == "__main__":
    sys.exit(main())
