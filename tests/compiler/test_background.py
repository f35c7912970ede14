"""The compilers that the driver runs behind a program's back: their ends and their failures."""

import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from fake_compiler import install_driver

# Quick code always exists. BEST says what befalls a request for the best, and FIRST what befalls any other.
INTERFERENCE = """
fate = is_for_code and os.environ.get("FIRST" if allows_quick else "BEST")
allows_quick = allows_quick and 2
if fate == "crash":
    os.abort()
if fate == "hang":
    import ctypes
    ctypes.CDLL(None).prctl(1, 9)  # ends with its parent, as the real one does
    with open(os.environ["HANGING"], "a") as hanging:
        print(os.getpid(), file=hanging)
    time.sleep(300)
"""

PROGRAM = """
import contextlib, os, time, numpy as np, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
# The compiler foresees IDLE_ROUNDS copies of a loop, and so a long wait, before it finds that nothing runs them.
source = '''
void idle(global uint *x, bool runs) {
    uint words[4] = {*x};
    for (int i = 0; i < IDLE_ROUNDS; i++) if (runs) *x = words[i % 4] += *x;
}
kernel void k(global uint *x, int n) { idle(x, false); for (int i = 0; i < n; i++) x[get_global_id(0)] *= 3; }'''
kernel = cl.Program(context, source).build(f"-DIDLE_ROUNDS={os.environ.get('IDLE_ROUNDS', 1500)}").k
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 1 << 16)

def enqueue(size=(1024,), rounds=5000):
    return kernel(queue, size, None, buffer, np.int32(rounds))

def launch():
    values = np.ones(1024, np.uint32)
    cl.enqueue_copy(queue, buffer, values)
    enqueue()
    cl.enqueue_copy(queue, values, buffer)
    assert (values == pow(3, 5000, 1 << 32)).all()

def hanging():
    return [int(word) for word in open(os.environ["HANGING"]).read().split()]

def one_has_our_priority():
    with contextlib.suppress(ProcessLookupError):
        return hanging() and os.sched_getscheduler(hanging()[-1]) == os.sched_getscheduler(0)

def launch_until(condition):
    while not condition():
        launch()
"""


@pytest.fixture
def run(tmp_path, build_dir):
    install_driver(tmp_path, build_dir, INTERFERENCE)
    (tmp_path / "hanging").touch()

    def run_script(script, **settings):
        environment = {
            "OCL_ICD_VENDORS": f"{tmp_path}/vendors/",
            "LANEWORK_CACHE_DIR": f"{tmp_path}/cache",
            "LANEWORK_COMPILE_RETRY": "off",
            "LANEWORK_LOG": "info",
            "LANEWORK_THREADS": "2",
            "PYOPENCL_NO_CACHE": "1",
            "HANGING": f"{tmp_path}/hanging",
        }
        log = tmp_path / "log"
        command = [sys.executable, "-c", f"{PROGRAM}\nlog = lambda: open('{log}').read()\n{script}"]
        with log.open("w") as errors:
            done = subprocess.run(
                command, env=environment | settings, stdout=subprocess.PIPE, stderr=errors, timeout=100, check=False
            )
        assert done.returncode == 0, log.read_text()
        return log.read_text()

    return run_script


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


def test_a_hot_kernel_that_ends_too_soon_waits_for_its_best_code_in_the_next_run(run):
    assert "quick code" in run("launch_until(one_has_our_priority)\nlaunch()", BEST="hang")
    second, third = run("launch()"), run("launch()", FIRST="crash", BEST="crash")
    assert "(hot in earlier runs)" in second and "quick code" not in second
    assert "(first launch, from the cache)" in third and "quick code" not in third


def test_with_no_cache_the_best_code_comes_all_the_same(run):
    run("launch_until(lambda: '(hot)' in log())\nlaunch()", LANEWORK_CACHE="off")


def test_a_kernel_that_is_launched_again_waits_for_best_code_that_is_soon_made(run):
    script = "enqueue(rounds=1000000).wait()\nlaunch()\nassert log().count('code of') == 2"
    assert "quick code" in run(script, IDLE_ROUNDS="1")


def test_a_tiny_launch_does_not_wait_for_the_best_code(run):
    run("for _ in range(3): enqueue((49,), 1000000).wait()", IDLE_ROUNDS="1", BEST="hang")


def test_a_kernel_that_is_launched_again_never_waits_long(run):
    run("enqueue(rounds=1000000).wait()\nlaunch()", BEST="hang")


def test_the_setting_turns_quick_code_off(run):
    run("launch()", BEST="crash")
    assert "quick code" not in run("launch()", LANEWORK_QUICK_CODE="off")


def test_a_failure_leaves_the_quick_code(run):
    log = run("launch_until(lambda: 'keeps its slower code' in log())\nlaunch()", BEST="crash")
    assert "ended by signal 6" in log


def test_a_release_stops_the_compiler(run):
    script = """
launch_until(hanging)
del kernel
while any(os.path.exists(f"/proc/{process}") for process in hanging()):
    time.sleep(0.01)
"""
    run(script, BEST="hang")


def test_an_exit_does_not_wait_for_the_compiler_and_ends_it(run, tmp_path):
    run("launch_until(hanging)", BEST="hang")
    while any(map(is_running, (tmp_path / "hanging").read_text().split())):
        time.sleep(0.01)


def test_a_compiler_whose_program_has_gone_already_does_no_work(build_dir):
    ours, theirs = socket.socketpair()
    ours.close()
    with theirs:
        done = subprocess.run([build_dir / "lib/lanework/lanework-compile"], input=b"", stdout=theirs, check=False)
    assert done.returncode == -signal.SIGKILL


def test_first_code_that_cannot_be_made_fails_its_command_and_then_its_enqueue(run):
    script = """
import pytest
with pytest.raises(cl.Error, match="OUT_OF_RESOURCES"):
    event_that_is_never_read = enqueue()
    queue.finish()
with pytest.raises(cl.Error, match="clEnqueueNDRangeKernel failed: OUT_OF_RESOURCES"):
    enqueue()
"""
    log = run(script, FIRST="crash")
    assert log.count("no machine code for kernel 'k': error: the compiler was ended by signal 6") >= 2


def test_ranges_of_many_sizes_share_their_code(run):
    script = """
for rows in 70, 62, 20, 9, 3, 1:
    for columns in 9, 7, 1:
        enqueue((rows, columns), 1)
queue.finish()
"""
    assert run(script).count("code of") == 1
