"""What the test comment of a .cl file can call."""

import contextlib
import ctypes
import mmap
import os
import sys
import tempfile
import warnings
import zlib

import numpy
import pyopencl as cl

CANARY = 0xA5
LIBC = ctypes.CDLL(None)

warnings.simplefilter("ignore", cl.CompilerWarning)


class Skipped(Exception):
    pass


def open_queue():
    kind = cl.device_type.GPU if os.environ.get("LW_TEST_DEVICE") == "gpu" else cl.device_type.CPU
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices() if device.type & kind]
    context = cl.Context(devices[:1])
    return context, cl.CommandQueue(context)


class GuardedBuffer:
    """A copy of an array that ends at an unreadable page and follows a canary, so that stray accesses show."""

    def __init__(self, context, array):
        self.array = array
        size = (array.nbytes // mmap.PAGESIZE + 2) * mmap.PAGESIZE
        memory = numpy.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), numpy.uint8)
        LIBC.mprotect(ctypes.c_void_p(memory.ctypes.data + size), ctypes.c_size_t(mmap.PAGESIZE), 0)
        self.canary, contents = numpy.split(memory[:size], [size - array.nbytes])
        self.canary[:] = CANARY
        self.contents = contents.view(array.dtype).reshape(array.shape)
        self.contents[...] = array
        self.buffer = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=contents)

    def copy_back(self, queue):
        cl.enqueue_copy(queue, self.contents, self.buffer)
        self.array[...] = self.contents
        assert (self.canary == CANARY).all(), "the kernel wrote before the start of a buffer"


@contextlib.contextmanager
def captured_output(lines):
    sys.stdout.flush()
    with tempfile.TemporaryFile() as file:
        saved = os.dup(1)
        os.dup2(file.fileno(), 1)
        try:
            yield
        finally:
            LIBC.fflush(None)
            os.dup2(saved, 1)
            os.close(saved)
        file.seek(0)
        lines += file.read().decode().splitlines()


def as_range(size):
    return size if size is None or isinstance(size, tuple) else (size,)


class Session:
    cl = cl

    def __init__(self, context, queue, path, translate=None):
        self.context = context
        self.queue = queue
        self.checks = 0
        self._path = path
        self._translate = translate
        self.is_spirv = translate is not None
        self._program = None
        self._last_run = ""
        self._options = ""
        self._generator = numpy.random.default_rng(zlib.crc32(path.name.encode()))

    def only_on_cpu(self):
        """For a file that needs what the GPU lacks."""
        if not self.queue.device.type & cl.device_type.CPU:
            raise Skipped("it is only for the CPU")

    def build(self, options="", more_source=""):
        """Builds the file again. Without this call, the first `run` builds it with no options."""
        self._options = options
        source = f'#line 1 "{self._path.name}"\n{self._path.read_text()}\n{more_source}'
        if self._translate:
            source = self._translate(source, options)
        self._program = cl.Program(self.context, source).build(options)

    def run(self, name, global_size, local_size, *arguments, offset=None):
        """Runs a kernel and returns the lines that it printed. A size is a number, a tuple, or None for the driver's
        choice. An array is a buffer, and is updated in place. Python's int and float have 32 bits."""
        if not self._program:
            self.build()
        self._last_run = f"{name} {self._options}".strip()
        arrays = {id(array): array for array in arguments if isinstance(array, numpy.ndarray)}
        guarded = {key: GuardedBuffer(self.context, array) for key, array in arrays.items()}
        kernel = cl.Kernel(self._program, name)
        for index, argument in enumerate(arguments):
            narrow = {int: numpy.int32, float: numpy.float32}.get(type(argument), lambda value: value)
            kernel.set_arg(index, guarded[id(argument)].buffer if id(argument) in guarded else narrow(argument))
        printed = []
        with captured_output(printed):
            sizes = as_range(global_size), as_range(local_size), as_range(offset)
            cl.enqueue_nd_range_kernel(self.queue, kernel, *sizes)
            self.queue.finish()
        for buffer in guarded.values():
            buffer.copy_back(self.queue)
        return printed

    def local(self, size):
        """An argument of `size` bytes of local memory."""
        return cl.LocalMemory(size)

    def random(self, dtype, shape, low=None, high=None):
        """The same numbers on each run, from `low` to just below `high`: by default all integers, or -1 to 1."""
        if numpy.issubdtype(dtype, numpy.floating):
            return self._generator.uniform(-1 if low is None else low, 1 if high is None else high, shape).astype(dtype)
        limits = numpy.iinfo(dtype)
        bounds = limits.min if low is None else low, limits.max + 1 if high is None else high
        return self._generator.integers(*bounds, shape, dtype)

    def expect(self, actual, expected, tolerance=0, what=""):
        """Compares every element. NaN equals NaN. The tolerance is relative to the larger of 1 and what is expected."""
        self.checks += 1
        actual = numpy.asarray(actual)
        expected = numpy.asarray(expected)
        assert actual.size, f"{self._last_run} {what}: there is nothing to compare"
        if expected.size == actual.size:
            expected = expected.reshape(actual.shape)
        expected = numpy.broadcast_to(expected, actual.shape)
        right = (actual == expected) | ((actual != actual) & (expected != expected))
        if tolerance:
            right |= abs(actual - expected.astype(float)) <= tolerance * numpy.maximum(1, abs(expected))
        wrong = numpy.argwhere(numpy.atleast_1d(~right))
        actual, expected = numpy.atleast_1d(actual, expected)
        examples = [f"{list(at)} is {actual[tuple(at)]!r}, not {expected[tuple(at)]!r}" for at in wrong[:4]]
        assert not len(wrong), f"{self._last_run} {what}: {len(wrong)} of {actual.size} wrong: {'; '.join(examples)}"
