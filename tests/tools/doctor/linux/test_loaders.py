"""The loader, the environment, and what a named program would get."""

import subprocess

import pytest
from machine import LIB, LISTS_PLATFORMS, LOADER, VENDORS

OLD_LOADER = "int clGetPlatformIDs(void) { return -1001; }"


def test_a_healthy_machine_gets_a_few_lines(machine):
    machine.driver()
    result = machine.run("lanework", "doctor")
    assert result.returncode == 0
    assert len(result.stdout.splitlines()) == 4
    assert result.stdout.endswith("libmock.so: Mock device (CPU): works\nOpenCL works.\n")


def test_no_loader(machine):
    machine.driver()
    machine.write(f"/packages/ocl-icd-libopencl1{LOADER}", (machine / LOADER).read_bytes())
    (machine / LOADER).unlink()
    machine.cure("no-loader", "libOpenCL.so.1")


@pytest.mark.parametrize(
    ("release", "command"),
    [
        ('ID=linuxmint\nID_LIKE="ubuntu debian"', "sudo apt install ocl-icd-libopencl1"),
        ('ID="rocky"\nID_LIKE="rhel centos fedora"', "sudo dnf install ocl-icd"),
        ("ID=arch", "sudo pacman -S ocl-icd"),
        ("NAME=Arch\r\nID=arch\r\n", "sudo pacman -S ocl-icd"),
        ('ID="opensuse-leap"\nID_LIKE="suse opensuse"', "sudo zypper install libOpenCL1"),
        ("ID=other", "with your package manager"),
    ],
)
def test_the_remedy_is_this_distributions(ocl_icd, release, command):
    ocl_icd.driver()
    ocl_icd.write("/etc/os-release", release)
    (ocl_icd / LOADER).unlink()
    assert command in ocl_icd.diagnose("no-loader")["remedy"]


def test_no_loader_by_the_name_that_the_program_opens(machine):
    machine.driver()
    program = machine.program(source='#include <dlfcn.h>\nint main(void) { return !dlopen("libOpenCL.so", 1); }')
    (machine / f"/packages/ocl-icd-opencl-dev{LIB}").mkdir(parents=True)
    (machine / f"{LIB}/libOpenCL.so").rename(machine / f"/packages/ocl-icd-opencl-dev{LIB}/libOpenCL.so")
    machine.assert_healthy()
    assert machine.run(program).returncode == 1
    machine.follow(machine.diagnose("no-loader", "asks for libOpenCL.so,", arguments=[program]))
    assert machine.run(program).returncode == 0
    machine.assert_healthy(program)


def test_a_truncated_loader(machine):
    machine.driver()
    machine.write(LOADER, (machine / LOADER).read_bytes()[:5000])
    assert "--reinstall" in machine.diagnose("corrupt-library", "libOpenCL.so.1 is truncated")["remedy"]


def test_shadowed_by_a_copy_that_reads_another_folder(machine):
    machine.driver()
    copy = (machine / LOADER).read_bytes().replace(b"/etc/OpenCL/vendors", b"/env/OpenCL/vendors")
    machine.write("/env/lib/libOpenCL.so.1", copy)
    machine.env["LD_LIBRARY_PATH"] = "/env/lib"
    machine.cure("shadowed-loader", "/env/lib/libOpenCL.so.1", "LD_LIBRARY_PATH", "/env/OpenCL/vendors", "mock.icd")


def test_shadowed_by_a_copy_that_reads_other_variables(ocl_icd, khronos_loader):
    ocl_icd.driver(icd="/mine/mock.icd")
    ocl_icd.write("/cuda/libOpenCL.so.1", khronos_loader)
    ocl_icd.write("/etc/ld.so.conf", "/cuda\n")
    subprocess.run(["/sbin/ldconfig", "-X", "-r", ocl_icd.root], check=True, capture_output=True)
    ocl_icd.env["OPENCL_VENDOR_PATH"] = "/mine"
    ocl_icd.cure("shadowed-loader", "/cuda/libOpenCL.so.1", "ld.so.cache", "/mine/mock.icd")


def test_a_copy_that_loses_nothing_is_no_problem(ocl_icd, khronos_loader):
    ocl_icd.driver()
    ocl_icd.write("/cuda/libOpenCL.so.1", khronos_loader)
    ocl_icd.env["LD_LIBRARY_PATH"] = "/cuda"
    ocl_icd.assert_healthy()
    assert ocl_icd.doctor()["loader"] == "/cuda/libOpenCL.so.1"


def test_old_loader(machine):
    machine.driver()
    source = "void *used = clCreateBufferWithProperties;" + LISTS_PLATFORMS
    program = machine.program(machine / LOADER, "-Wl,-rpath,$ORIGIN/../lib", source="#include <CL/cl.h>\n" + source)
    machine.compile("/app/lib/libOpenCL.so.1", OLD_LOADER, versions="OPENCL_1.0 { global: *; };")
    assert "OPENCL_3.0' not found" in machine.run(program).stderr
    machine.assert_healthy()
    cause = machine.diagnose("old-loader", "OPENCL_3.0", "clCreateBufferWithProperties", arguments=[program])
    machine.follow(cause)
    assert machine.run(program).returncode == 0
    machine.assert_healthy(program)


@pytest.mark.parametrize("tag", ["--enable-new-dtags", "--disable-new-dtags"])
def test_a_program_is_read_as_the_dynamic_linker_reads_it(machine, tag):
    """RPATH comes before LD_LIBRARY_PATH, and RUNPATH after."""
    machine.driver()
    for folder in "/app/lib", "/elsewhere":
        machine.write(f"{folder}/libOpenCL.so.1", (machine / LOADER).read_bytes())
    source = 'int main(void) { return mkdir("/tmp/ran", 0777); }'
    program = machine.program(machine / LOADER, f"-Wl,{tag},-rpath,$ORIGIN/../lib", source=source)
    machine.env |= {"LD_LIBRARY_PATH": "/elsewhere", "PATH": "/usr/bin:/app/bin"}
    report = machine.doctor("program")
    assert not (machine / "/tmp/ran").exists()
    truth = machine.run("env", "LD_TRACE_LOADED_OBJECTS=1", program).stdout.replace("/bin/..", "")
    assert f"libOpenCL.so.1 => {report['loader']} " in truth
    assert [driver["library"] for driver in report["drivers"]] == [f"{LIB}/libmock.so"]


def test_a_script_stands_for_its_interpreter(ocl_icd):
    ocl_icd.driver()
    ocl_icd.write("/home/script", "#!/usr/bin/env -S bash -e\r\n", 0o755)
    report = ocl_icd.doctor("./script")
    assert report["program"] == "/usr/bin/bash"
    assert "shows no use of OpenCL" in report["notes"][0]


def test_a_python_script_needs_no_first_line(ocl_icd):
    ocl_icd.driver()
    ocl_icd.write("/usr/bin/python3", (ocl_icd / "/usr/bin/cat").read_bytes(), 0o755)
    ocl_icd.write("/home/train.py", "import pyopencl\n")
    assert ocl_icd.doctor("train.py")["program"] == "/usr/bin/python3"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "cannot find the program 'nothing'"),
        (["/etc/os-release"], "is not a binary"),
        (["/etc"], "is a folder"),
        (["--fix", "--undo"], "--undo goes with neither"),
        (["--yes"], "--fix"),
    ],
)
def test_a_bad_request(ocl_icd, arguments, message):
    result = ocl_icd.run("lanework", "doctor", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("value", "evidence"), [("/nowhere/", "does not exist"), ("/tmp/", f"hides {VENDORS}/mock.icd")]
)
def test_a_variable_leads_away(machine, value, evidence):
    machine.driver()
    machine.env["OCL_ICD_VENDORS"] = value
    machine.cure("environment", "OCL_ICD_VENDORS", evidence)


def test_vendor_path_leads_away(ocl_icd):
    ocl_icd.driver()
    ocl_icd.env["OPENCL_VENDOR_PATH"] = "/nowhere"
    ocl_icd.cure("environment", "OPENCL_VENDOR_PATH")


@pytest.mark.parametrize("value", ["", f"{VENDORS}/mock.icd", f"{LIB}/libmock.so", "mock.icd"])
def test_forms_that_only_ocl_icd_takes(ocl_icd, khronos_loader, value):
    ocl_icd.driver()
    ocl_icd.env["OCL_ICD_VENDORS"] = value
    ocl_icd.assert_healthy()
    ocl_icd.write(LOADER, khronos_loader)
    ocl_icd.cure("environment", "OCL_ICD_VENDORS")


def test_a_folder_without_its_slash(khronos, khronos_loader):
    khronos.driver(icd="/mine/mock.icd")
    khronos.env["OCL_ICD_VENDORS"] = "/mine"
    if b"/OpenCL/vendors/\0" in khronos_loader:
        khronos.cure("environment", "slash")
    khronos.assert_healthy()


def test_filenames_with_an_entry_that_is_gone(khronos):
    khronos.env["OCL_ICD_FILENAMES"] = "/gone.so:" + khronos.library("/opt/libmock.so")
    khronos.follow(khronos.diagnose("environment", "there is no /gone.so"))
    khronos.assert_healthy()


def test_filenames_under_a_loader_that_does_not_read_it(ocl_icd):
    ocl_icd.env["OCL_ICD_FILENAMES"] = ocl_icd.library("/opt/libmock.so")
    ocl_icd.cure("environment", "OCL_ICD_FILENAMES", "does not read it")


def test_vendor_path_under_a_loader_that_does_not_read_it(khronos):
    khronos.driver(icd="/mine/mock.icd")
    khronos.env["OPENCL_VENDOR_PATH"] = "/mine"
    khronos.cure("environment", "OPENCL_VENDOR_PATH", "does not read it")


def test_choosing_drivers_by_variable_is_no_problem(machine):
    machine.driver()
    machine.driver("/opt/libchosen.so", icd="/mine/chosen.icd")
    machine.env |= {"OCL_ICD_VENDORS": "/mine/", "OCL_ICD_FILENAMES": "/opt/libchosen.so"}
    machine.assert_healthy()
    assert "hides" in machine.doctor()["notes"][0]


def test_a_layer_that_crashes(ocl_icd):
    ocl_icd.driver()
    ocl_icd.env["OPENCL_LAYERS"] = ocl_icd.library("/opt/liblayer.so", crashes="loading")
    ocl_icd.cure("environment", "OPENCL_LAYERS", "signal 11")
