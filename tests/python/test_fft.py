"""lanework.fft gives what SciPy gives. `make test-fft` runs many more of cases.py."""

import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cases
import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
import scipy.fft
import scipy.signal
from cases import assert_close, numbers

import lanework.fft as fft


@pytest.fixture(scope="module")
def queue():
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU)))


@pytest.mark.parametrize("seed", range(1, 41))
def test_seeded_calls(seed):
    cases.check(seed)


@pytest.mark.parametrize("seed", range(41, 49))
def test_seeded_calls_on_a_device(seed, queue):
    cases.check(seed, queue)


@pytest.mark.skipif(not Path("/etc/OpenCL/vendors/pocl.icd").exists(), reason="there is no PoCL")
def test_another_vendors_device():
    environment = os.environ | {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}
    subprocess.run([sys.executable, cases.__file__, "47", "47", "device"], env=environment, check=True)


def test_numpys_arrays_while_the_cpu_answers_as_a_gpu():
    script = "import lanework.fft; assert list(lanework.fft.fft([1, 1, 1, 1])) == [4, 0, 0, 0]"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"LANEWORK_AS_GPU": "on"}, check=True)


def test_the_kernels_for_a_gpu(lanework):
    as_gpu = "--device-info=CL_DEVICE_TYPE=CL_DEVICE_TYPE_GPU"
    assert "_run" in lanework("trace", as_gpu, "--", sys.executable, cases.__file__, 44, 47, "device").stderr


@pytest.mark.parametrize("name", cases.NAMES)
def test_the_defaults_are_scipys(name):
    x = numbers((2, 4), "d")
    function = pickle.loads(pickle.dumps(getattr(fft, name)))
    assert_close(function(x), getattr(scipy.fft, name)(x))


def unaligned(values):
    array = np.ndarray(values.shape, values.dtype, bytearray(values.nbytes + 1), 1)
    array[...] = values
    return array


@pytest.mark.parametrize(
    "x",
    [
        [1, 2, 3, 4],
        np.arange(4),
        np.arange(4) > 1,
        np.arange(4, dtype="e"),
        np.arange(4, dtype=">f8"),
        unaligned(np.arange(4.0)),
        np.zeros((0, 4)),
    ],
    ids=["list", "integers", "booleans", "half", "big-endian", "unaligned", "no rows"],
)
def test_other_input_is_converted(x):
    assert_close(fft.fft(x), scipy.fft.fft(x))


def test_an_empty_axis_is_padded():
    assert fft.fft(np.zeros((2, 0)), 3).tolist() == [[0] * 3] * 2


VIEWS = {
    "windows that overlap": lambda x: np.lib.stride_tricks.sliding_window_view(x, 256)[::64],
    "broadcast rows": lambda x: np.broadcast_to(x[:256], (300, 256)),
    "broadcast points": lambda x: np.broadcast_to(x[:300, None], (300, 256)),
    "backwards": lambda x: x.reshape(-1, 256)[::-1, ::-1],
    "the middle of three axes": lambda x: x.reshape(16, 256, -1).transpose(0, 2, 1),
    "complex numbers at half their alignment": lambda x: x[1:-1].view("D"),
}


@pytest.mark.parametrize("view", VIEWS)
def test_views_are_not_copied(view):
    x = VIEWS[view](numbers(1 << 16, "d"))
    before = x.copy()
    fft.fft(x)
    tracemalloc.start()
    result = fft.fft(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < result.nbytes + x.nbytes / 8
    assert_close(result, scipy.fft.fft(before))
    assert np.array_equal(x, before)


def test_more_axes_than_a_request_has(queue):
    whole, cut = numbers((4,) * 6, "F"), np.s_[::2, :3, ::-2, :3, ::2, :3]
    assert_close(fft.fft(whole[cut], axis=1), scipy.fft.fft(whole[cut], axis=1))
    on_device = pyopencl.array.to_device(queue, whole)[cut]
    assert_close(fft.fft(on_device, axis=1).get(), scipy.fft.fft(whole[cut], axis=1))


def test_padding_that_leaves_gaps_along_many_axes():
    x, sizes = numbers((2,) * 5, "F"), (3,) * 5
    assert_close(fft.dctn(x, s=sizes), scipy.fft.dctn(x, s=sizes))


def test_convolution_swaps_converts_and_batches():
    short, long = numbers((1, 5), "f"), numbers((3, 40), "D")
    assert_close(
        fft.fftconvolve(long, short, "same", axes=1), scipy.signal.fftconvolve(long, short.astype("d"), "same", 1)
    )
    assert_close(fft.fftconvolve([1, 2], [1, 0, 0, 4], "valid"), np.array([2.0, 0, 4]))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: fft.fft([1, 2], 0), ValueError, r"points \(0\) along axis 0"),
        (lambda: fft.irfft([1]), ValueError, r"points \(0\)"),
        (lambda: fft.dct([1], 1), ValueError, "at least 2"),
        (lambda: fft.dct([1], 5), ValueError, "the type is 5"),
        (lambda: fft.fft(3), IndexError, "an array of 0 axes"),
        (lambda: fft.fftn([[1]], axes=[0, -2]), ValueError, "axis 0 is given twice"),
        (lambda: fft.fftn([[1]], [1], [0, 1]), ValueError, "1 lengths for 2 axes"),
        (lambda: fft.fftn([1], [1.5]), ValueError, "s must be an integer"),
        (lambda: fft.fft([1], norm="unit"), ValueError, "'unit'"),
        (lambda: fft.fft([1], workers=0), ValueError, "workers must not be zero"),
        (lambda: fft.rfft([1j]), TypeError, "takes real numbers"),
        (lambda: fft.fft(["a"]), TypeError, "not numbers"),
        (lambda: fft.fft(np.ones(2, "g")), TypeError, "convert the array to float64"),
        (lambda: fft.fft([1], 1 << 45), MemoryError, "largest buffer"),
        (lambda: fft.fft([1], 1 << 62), MemoryError, "largest buffer"),
        (lambda: fft.fftconvolve([1], [[1]]), ValueError, "1 and 2 axes"),
        (lambda: fft.fftconvolve([1], [1], "middle"), ValueError, "'middle'"),
        (lambda: fft.fftconvolve(np.ones((2, 3)), np.ones((3, 2)), "valid"), ValueError, "no point is valid"),
        (lambda: fft.fftconvolve(np.ones((2, 3)), np.ones((2, 2)), axes=1), ValueError, "length of 1 along axis 0"),
    ],
)
def test_errors_name_the_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_errors_on_a_device(queue):
    x = pyopencl.array.to_device(queue, numbers(8, "f"))
    with pytest.raises(ValueError, match="no queue"):
        fft.fft(x.with_queue(None))
    with pytest.raises(TypeError, match="one array is PyOpenCL's"):
        fft.fftconvolve(x, [1, 2])


def test_a_device_waits_for_the_arrays_events(queue):
    values = numbers(8, "F")
    x = pyopencl.array.zeros(queue, 8, "F")
    x.finish()
    gate = cl.UserEvent(queue.context)
    x.add_event(cl.enqueue_copy(cl.CommandQueue(queue.context), x.data, values, is_blocking=False, wait_for=[gate]))
    result = fft.fft(x)
    queue.flush()
    was_done = result.events[-1].command_execution_status == cl.command_execution_status.COMPLETE
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert not was_done
    assert_close(result.get(), scipy.fft.fft(values))


def test_as_scipys_back_end():
    x = numbers(8, "d")
    with scipy.fft.set_backend(fft, only=True):
        result = scipy.fft.dct(x=x, type=3, norm="ortho")
    assert_close(result, scipy.fft.dct(x, 3, norm="ortho"))
    with scipy.fft.set_backend(fft):
        assert scipy.fft.fft(x.astype("g")).dtype == "G"


def test_other_threads_run_meanwhile():
    x = numbers((1024, 256), "F")
    fft.fft(x)
    go, seen = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and seen.append(True))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that the GIL changes hands only where it is released
    go.set()
    ran_meanwhile = any(fft.fft(x) is not None and seen for _ in range(2000))
    sys.setswitchinterval(interval)
    other.join()
    assert ran_meanwhile


def transforms_well(seed):
    x = numbers(1 << 15, "F", seed)
    assert_close(fft.fft(x, workers=[None, 1][seed % 2]), scipy.fft.fft(x))
    return True


def test_fork_while_threads_transform():
    stop = threading.Event()

    def keep_busy(seed):
        while transforms_well(seed) and not stop.is_set():
            pass

    assert transforms_well(0) and transforms_well(1)
    with ThreadPoolExecutor(3) as threads:
        busy = [threads.submit(keep_busy, seed) for seed in range(3)]
        children = [
            multiprocessing.get_context("fork").Process(target=transforms_well, args=[n], daemon=True) for n in range(8)
        ]
        for child in children:
            child.start()
        stop.set()
    for child in children:
        child.join(100)
    assert [child.exitcode for child in children] + [thread.result() for thread in busy] == [0] * 8 + [None] * 3


def test_clearing_the_cache_lets_go_of_a_context(queue):
    own_queue = cl.CommandQueue(cl.Context(queue.context.devices))
    x, context = pyopencl.array.to_device(own_queue, numbers(8, "F")), own_queue.context
    before = sys.getrefcount(context)
    fft.fft(x).get()
    assert sys.getrefcount(context) > before
    fft.clear_cache()
    assert sys.getrefcount(context) == before


def test_a_first_call_gets_the_best_code():
    script = "import lanework.fft, numpy; lanework.fft.rfft(numpy.ones(1 << 15))"
    environment = os.environ | {"LANEWORK_LOG": "info", "LANEWORK_CACHE": "off"}
    log = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True).stderr
    assert "_run: " in log and "quick" not in log
