"""An OpenCL kernel reads a PyTorch tensor and writes an OpenCL buffer, which CuPy and PyTorch then use. Nothing is
copied: each side gets the other's address, through cl_ext_buffer_device_address.

It needs an NVIDIA GPU, PyOpenCL, PyTorch and CuPy: lanework run -- python3 share.py
"""

import ctypes
import importlib
import sys
from typing import Any

import pyopencl as cl

cupy: Any = importlib.import_module("cupy")
torch: Any = importlib.import_module("torch")

SOURCE = """
kernel void softplus(global const float *in, global float *out) {
    size_t i = get_global_id(0);
    out[i] = log1p(exp(in[i]));
}
"""
COUNT = 1 << 24

# PyOpenCL does not wrap the extension, so its three calls go through ctypes.
OPENCL = ctypes.CDLL("libOpenCL.so.1")
MEM_DEVICE_PRIVATE_ADDRESS, MEM_DEVICE_ADDRESS = 0x5000, 0x5001
POINTER, WORD = ctypes.c_void_p, ctypes.c_uint64


def check(status: int) -> None:
    if status:
        raise RuntimeError(f"OpenCL error {cl.status_code.to_string(status)}")


def set_pointer(kernel: Any, index: int, address: int) -> None:
    platform = POINTER(kernel.context.devices[0].platform.int_ptr)
    find = OPENCL.clGetExtensionFunctionAddressForPlatform
    find.restype = ctypes.CFUNCTYPE(ctypes.c_int, POINTER, ctypes.c_uint, WORD)
    check(find(platform, b"clSetKernelArgDevicePointerEXT")(kernel.int_ptr, index, address))


class SharedFloats:
    """An OpenCL buffer that CuPy and PyTorch accept as an array of theirs. They keep this object alive."""

    def __init__(self, context: Any, count: int) -> None:
        properties, status, address = (WORD * 3)(MEM_DEVICE_PRIVATE_ADDRESS, 1, 0), ctypes.c_int(), WORD()
        create = OPENCL.clCreateBufferWithProperties
        create.restype = POINTER
        handle = create(POINTER(context.int_ptr), properties, WORD(0), WORD(4 * count), None, ctypes.byref(status))
        check(status.value)
        self.buffer = cl.Buffer.from_int_ptr(handle, retain=False)
        check(OPENCL.clGetMemObjectInfo(POINTER(handle), MEM_DEVICE_ADDRESS, WORD(8), ctypes.byref(address), None))
        self.__cuda_array_interface__ = {"shape": (count,), "typestr": "<f4", "data": (address.value, False), "version": 2}


def main() -> int:
    gpus = [device for platform in cl.get_platforms() for device in platform.get_devices() if device.type & cl.device_type.GPU]
    gpus = [device for device in gpus if "cl_ext_buffer_device_address" in device.extensions]
    if not gpus:
        sys.exit("No GPU has cl_ext_buffer_device_address.")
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
