"""The CPU device answering as a GPU, and the hints that lead there."""

import json
import re
import sys

import numpy
import pytest

HINT = "lanework run --as-gpu"
PRELUDE = "import numpy, pyopencl as cl\nfrom pyopencl import device_type as kind\nplatform = cl.get_platforms()[0]\n"
REVERSES = """
context = cl.Context(dev_type=kind.GPU)
device, queue = context.devices[0], cl.CommandQueue(context)
kernel = cl.Program(context, '''kernel void reverse(global int *x, local int *row) {
    row[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = row[get_local_size(0) - 1 - get_local_id(0)];
}''').build().reverse
def reverse(size, room):
    values, buffer = numpy.zeros(room, numpy.int32), cl.Buffer(context, 0, 4 * room)
    kernel(queue, (size,), (size,), buffer, cl.LocalMemory(4 * size))
    cl.enqueue_copy(queue, values, buffer)
    return list(values)
"""


def python(script):
    return sys.executable, "-c", PRELUDE + script


@pytest.fixture(autouse=True)
def no_real_gpu(monkeypatch):
    monkeypatch.setenv("LANEWORK_GPU", "off")


def answers(lanework, *flags):
    listing = lanework("run", *flags, "--", "clinfo", "--raw").stdout
    return dict(re.findall(r"(?m)^\[LANEWORK/0\] +(CL_\w+) +(.*)$", listing))


def test_only_the_identity_and_the_hints_change(lanework):
    plain, as_gpu = answers(lanework), answers(lanework, "--as-gpu")
    changed = {name: value for name, value in as_gpu.items() if value != plain[name]}
    widths = {name: changed.pop(name) for name in list(changed) if "NATIVE_VECTOR_WIDTH" in name}
    assert set(widths.values()) == {"1"}
    assert re.fullmatch(r"Lanework \(.*\)", changed.pop("CL_DEVICE_NAME"))
    assert changed == {
        "CL_DEVICE_TYPE": "CL_DEVICE_TYPE_GPU",
        "CL_DEVICE_VENDOR": "Lanework",
        "CL_DEVICE_VENDOR_ID": "0x4c616e65",
        "CL_DEVICE_MAX_WORK_GROUP_SIZE": "1024",
        "CL_DEVICE_MAX_WORK_ITEM_SIZES": "1024 1024 1024",
        "CL_DEVICE_MAX_NUM_SUB_GROUPS": "256",
    }


@pytest.mark.parametrize(("setting", "expected"), [("on", "0 1 1 1"), ("off", "1 0 1 1")])
def test_the_setting_decides_which_searches_find_it(lanework, setting, expected):
    script = "print(*(len(platform.get_devices(each)) for each in (kind.CPU, kind.GPU, kind.DEFAULT, kind.ALL)))"
    assert lanework("run", *python(script), env={"LANEWORK_AS_GPU": setting}).stdout.strip() == expected


def test_the_largest_group_runs_and_a_larger_one_is_refused(lanework):
    script = """
size = device.max_work_group_size
assert reverse(size, size) == list(range(size))[::-1]
print("ran")
reverse(size + 1, size + 1)"""
    result = lanework("run", "--as-gpu", *python(REVERSES + script), status=1)
    assert result.stdout == "ran\n"
    assert "INVALID_WORK_ITEM_SIZE" in result.stderr


@pytest.mark.parametrize(("required", "expected"), [(None, 256), (64, 64), (512, 512)])
def test_a_kernel_names_a_small_group_unless_it_requires_one(lanework, required, expected):
    attribute = f"__attribute__((reqd_work_group_size({required}, 1, 1)))" if required else ""
    script = f"""
context = cl.Context(dev_type=kind.GPU)
kernel = cl.Program(context, "kernel {attribute} void idle() {{}}").build().idle
print(kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, context.devices[0]))"""
    assert int(lanework("run", "--as-gpu", *python(script)).stdout) == expected


def test_check_takes_it(lanework, build_dir):
    command = build_dir / "bin/lanework", "check", *python(REVERSES + "assert device.type == kind.GPU; reverse(8, 7)")
    assert "out-of-bounds write" in lanework("run", "--as-gpu", *command, status=1).stderr


def test_the_fft_still_plans_for_a_cpu(lanework, build_dir, tmp_path):
    numpy.save(tmp_path / "in.npy", numpy.ones((64, 4096), numpy.complex64))

    def launches(setting):
        command = build_dir / "bin/lanework", "fft", "in.npy", "-o", f"{setting}.npy"
        lanework("trace", "-o", "trace.json", "--", *command, cwd=tmp_path, env={"LANEWORK_AS_GPU": setting})
        events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
        return sorted(f"{event['name']} {event['args']}" for event in events if event.get("cat") == "kernel")

    assert launches("on") == launches("off") != []


@pytest.mark.parametrize(
    ("script", "setting", "is_hinted"),
    [
        ("platform.get_devices(kind.GPU)", "off", True),
        ("platform.get_devices(kind.GPU | kind.ACCELERATOR)", "off", True),
        ("cl.Context(dev_type=kind.GPU)", "off", True),
        ("platform.get_devices(kind.GPU)", "on", False),
        ("platform.get_devices(kind.ACCELERATOR)", "off", False),
        ("cl.CommandQueue(cl.Context(platform.get_devices(kind.GPU) or platform.get_devices()))", "off", False),
    ],
)
def test_trace_hints_only_when_no_gpu_left_the_program_without_a_device(lanework, script, setting, is_hinted):
    result = lanework("trace", *python(script), status=None, env={"LANEWORK_AS_GPU": setting})
    assert (HINT in result.stderr) == is_hinted


@pytest.mark.parametrize(
    ("program", "setting", "is_hinted"), [(["clinfo"], "off", True), (["clinfo"], "on", False), ([], "off", False)]
)
def test_doctor_hints_when_a_program_would_find_no_gpu(lanework, program, setting, is_hinted):
    report = json.loads(lanework("doctor", "--json", *program, status=None, env={"LANEWORK_AS_GPU": setting}).stdout)
    assert any(HINT in note for note in report["notes"]) == is_hinted
