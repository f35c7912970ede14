"""What the tests of the CPU's passes and of the GPU's share."""

import os
import re

import pyopencl as cl
import pytest

PARAMETERS = "global float *out, global const float *in, global const int *index, int n"


@pytest.fixture(scope="module")
def queue():
    """On the CPU, or with LW_TEST_DEVICE=gpu on a GPU."""
    kind = cl.device_type.GPU if os.environ.get("LW_TEST_DEVICE") == "gpu" else cl.device_type.CPU
    return cl.CommandQueue(cl.Context(dev_type=kind))


@pytest.fixture
def build(lanework):
    """Builds a kernel's body, in which `i` is the global id and `t` the local one, and gives what was printed."""

    def run(body, *options, parameters=PARAMETERS):
        source = f"kernel void run({parameters}) {{\nint i = get_global_id(0), t = LOCAL_ID;\n{body}\n}}"
        local_id = "get_local_id(0)" if re.search(r"\bt\b", body) else "0"
        arguments = "build", "-", f"-DLOCAL_ID={local_id}", "--isa", "avx512", *options
        return lanework(*arguments, input=source, env={"LANEWORK_VERIFY_IR": "on"}).stdout

    return run


@pytest.fixture
def stages(build):
    """Gives each pass's name with the IR before it and after it. Nothing comes before the first."""

    def run(body, *options):
        printed = build(body, "--group-size", "64", "--print-after", "all", *options)
        _, *pieces = re.split(r"^; \*\*\* after (\S+) \*\*\*$", printed, flags=re.MULTILINE)
        names, modules = pieces[::2], pieces[1::2]
        return dict(zip(names, zip(["", *modules], modules, strict=False), strict=True))

    return run


@pytest.fixture
def check_pass(stages):
    """The IR has one pattern after the pass and lacks the other. Neither may hold before, or the pass went untested."""

    def check(name, body, present, absent, *options):
        before, after = stages(body, *options)[name]
        if present:
            assert re.search(present, after)
            assert not re.search(present, before)
        if absent:
            assert not re.search(absent, after)
            assert re.search(absent, before)

    return check
