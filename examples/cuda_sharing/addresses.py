"""The three calls of cl_ext_buffer_device_address, through ctypes, since PyOpenCL does not wrap them."""

import ctypes
from typing import Any

import pyopencl as cl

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
        self.__cuda_array_interface__ = {
            "shape": (count,),
            "typestr": "<f4",
            "data": (address.value, False),
            "version": 2,
        }
