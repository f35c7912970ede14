"""A driver's library, what it needs, and how it behaves."""

import pytest
from machine import LIB, LISTS_PLATFORMS, LOADER, VENDORS

MOCK = f"{LIB}/libmock.so"


def test_missing_library(machine):
    machine.driver()
    machine.write(f"{VENDORS}/gone.icd", "/opt/gone/libgone.so\n")
    machine.diagnose("missing-library", "gone.icd", "/opt/gone/libgone.so")
    machine.fix_and_undo()


def test_a_bare_name_off_the_search_path(machine):
    machine.library("/opt/rocm-6.1/lib/libamdocl64.so")
    machine.write(f"{VENDORS}/amd.icd", "libamdocl64.so\n")
    machine.fix_and_undo()
    machine.cure("missing-library", "libamdocl64.so", "search path")


@pytest.mark.parametrize("evidence", ["is truncated", "is empty", "is a web page", "is not a library"])
def test_corrupt_library(machine, evidence):
    machine.driver()
    machine.driver("/opt/libbad.so")
    contents = {
        "is truncated": machine.mock_image[:6000],
        "is empty": b"",
        "is a web page": b"<html>404</html>",
        "is not a library": (machine / "/usr/bin/cat").read_bytes(),
    }
    machine.write("/opt/libbad.so", contents[evidence])
    machine.diagnose("corrupt-library", "/opt/libbad.so", evidence)
    machine.fix_and_undo()


def compile_32_bit(machine, path, *options):
    source = "void clGetExtensionFunctionAddress(void) {} void clGetPlatformIDs(void) {} void _start(void) {}"
    source += f'char folder[] = "{VENDORS}";'
    machine.compile(path, source, "-m32", "-nostdlib", *options)


def test_wrong_architecture(machine):
    machine.driver()
    machine.driver("/opt/libother.so")
    compile_32_bit(machine, "/opt/libother.so")
    machine.diagnose("wrong-architecture", "32-bit x86")
    machine.write("/opt/libother.so", machine.mock_image[:18] + b"\xf3\0" + machine.mock_image[20:])
    machine.diagnose("wrong-architecture", "RISC-V")
    machine.fix_and_undo()


def test_a_32_bit_program(ocl_icd):
    ocl_icd.driver("/opt/libmock64.so")
    compile_32_bit(ocl_icd, "/usr/lib/i386-linux-gnu/libOpenCL.so.1")
    compile_32_bit(ocl_icd, "/home/old", ocl_icd / "/usr/lib/i386-linux-gnu/libOpenCL.so.1")
    assert not ocl_icd.diagnose("wrong-architecture", "32-bit x86 programs", arguments=["./old"])["fixable"]
    ocl_icd.driver("/opt/libmock32.so")
    compile_32_bit(ocl_icd, "/opt/libmock32.so")
    ocl_icd.assert_healthy("./old")
    ocl_icd.assert_healthy()
    (ocl_icd / "/usr/lib/i386-linux-gnu/libOpenCL.so.1").unlink()
    assert "ocl-icd-libopencl1:i386" in ocl_icd.diagnose("no-loader", arguments=["./old"])["remedy"]


def test_missing_dependency(machine):
    machine.compile("/opt/sdk/lib/libdeep.so.1", "")
    machine.compile(f"{LIB}/libhelper.so.2", "", machine / "/opt/sdk/lib/libdeep.so.1")
    machine.driver(MOCK, "", machine / f"{LIB}/libhelper.so.2")
    cause = machine.diagnose("missing-dependency", "libdeep.so.1", "libhelper.so.2")
    assert "apt-file search libdeep.so.1" in cause["remedy"]
    machine.driver("/opt/sdk/lib/opencl/libmock.so", "", machine / "/opt/sdk/lib/libdeep.so.1")
    machine.cure("missing-dependency", "libdeep.so.1")


def test_a_missing_symbol(machine):
    machine.driver(MOCK, "__attribute__((constructor)) void start(void) { absent_function(); }")
    machine.diagnose("missing-dependency", "absent_function")


def install_two_cxx_libraries(machine):
    """The system's is older than the one that the driver brings."""
    machine.compile(f"{LIB}/libstdc++.so.6", "int old;", versions="GLIBCXX_3.4 { old; };")
    versions = "GLIBCXX_3.4 { old; }; GLIBCXX_3.4.32 { new; };"
    machine.compile("/opt/sdk/libstdc++.so.6", "int old, new;", versions=versions)
    options = machine / "/opt/sdk/libstdc++.so.6", "-Wl,-rpath,$ORIGIN"
    machine.driver("/opt/sdk/libmock.so", "extern int new; int *used = &new;", *options)


def test_a_missing_symbol_version(machine):
    install_two_cxx_libraries(machine)
    machine.env["LD_LIBRARY_PATH"] = LIB
    machine.cure("missing-dependency", "GLIBCXX_3.4.32", "LD_LIBRARY_PATH")


def test_a_program_that_has_loaded_an_older_libstdcxx(machine):
    install_two_cxx_libraries(machine)
    program = machine.program(machine / LOADER, machine / f"{LIB}/libstdc++.so.6", source=LISTS_PLATFORMS)
    machine.assert_healthy()
    assert "C++ programs cannot load" in machine.doctor()["notes"][0]
    assert machine.run(program).returncode == 1
    machine.follow(machine.diagnose("missing-dependency", "GLIBCXX_3.4.32", "in the program", arguments=[program]))
    assert machine.run(program).returncode == 0
    machine.assert_healthy(program)


def test_a_driver_that_has_loaded_an_older_libstdcxx(khronos):
    install_two_cxx_libraries(khronos)
    khronos.env["OCL_ICD_FILENAMES"] = khronos.library("/opt/libfirst.so", "", khronos / f"{LIB}/libstdc++.so.6")
    assert khronos.devices() == 1
    khronos.follow(khronos.diagnose("missing-dependency", "GLIBCXX_3.4.32", "comes in first"))
    assert khronos.devices() == 2


@pytest.mark.parametrize("evidence", ["clGetExtensionFunctionAddress", "clIcdGetPlatformIDsKHR", "is a loader"])
def test_not_a_driver(machine, evidence):
    machine.driver()
    exports_nothing = evidence == "clGetExtensionFunctionAddress"
    machine.compile("/opt/libplain.so", "" if exports_nothing else "long clGetExtensionFunctionAddress() { return 0; }")
    machine.write(f"{VENDORS}/plain.icd", "libOpenCL.so.1" if evidence == "is a loader" else "/opt/libplain.so")
    machine.diagnose("not-a-driver", evidence)
    machine.fix_and_undo()


@pytest.mark.parametrize(
    ("setting", "evidence"), [("khronos_only", "clGetPlatformInfo"), ("no_extension", "cl_khr_icd")]
)
def test_ocl_icd_asks_more_of_a_driver(ocl_icd, khronos_loader, setting, evidence):
    ocl_icd.driver(**{setting: 1})
    assert ocl_icd.devices() == 0
    ocl_icd.diagnose("not-a-driver", evidence)
    ocl_icd.write(LOADER, khronos_loader)
    ocl_icd.assert_healthy()


@pytest.mark.parametrize(
    ("how", "step", "evidence"),
    [("crashes", "loading", "signal 11"), ("crashes", "listing", "signal 11"), ("exits", "listing", "status 0")],
)
def test_driver_crash(machine, how, step, evidence):
    machine.driver()
    machine.driver("/opt/libbad.so", says="last words", **{how: step})
    machine.fix_and_undo()
    machine.cure("driver-crash", "/opt/libbad.so", f"while {step}", evidence, "last words")


def test_a_crash_beside_a_preloaded_library_leaves_the_driver_registered(ocl_icd):
    ocl_icd.driver(crashes="loading")
    ocl_icd.env["LD_PRELOAD"] = "libdl.so.2"
    cause = ocl_icd.diagnose("driver-crash")
    assert "without LD_PRELOAD" in cause["remedy"] and not cause["fixable"]


def test_a_crash_in_the_compiler_leaves_the_driver_registered(ocl_icd):
    ocl_icd.driver(crashes="building")
    assert not ocl_icd.diagnose("driver-crash", "building a kernel on Mock device")["fixable"]


@pytest.mark.parametrize(("loader", "how"), [("ocl_icd", "hangs"), ("khronos", "babbles")])
def test_driver_hang(request, loader, how):
    machine = request.getfixturevalue(loader)
    machine.driver()
    machine.driver("/opt/libbad.so", **{how: "listing"})
    machine.follow(machine.diagnose("driver-hang", "/opt/libbad.so", "while listing", arguments=["--timeout=2"]))
    machine.assert_healthy()


def install_llvm(machine, version, clashes):
    """Like the real one, it registers an option as it loads, in a table that unversioned copies end up sharing."""
    source = """
        #include <stdio.h>
        #include <stdlib.h>
        __asm__(".globl options\\n.type options, @gnu_unique_object\\n.bss\\noptions: .zero 4\\n.text");
        extern int options;
        __attribute__((constructor)) static void start(void) {
            if (options++) { fputs("CommandLine Error: Option registered more than once!\\n", stderr); abort(); }
        }"""
    path = f"{LIB}/libLLVM-{version}.so.1"
    machine.compile(path, source if clashes else "")
    return machine / path


def test_llvm_clash_between_drivers(machine):
    for version in 14, 15:
        machine.driver(f"{LIB}/libmock{version}.so", "", install_llvm(machine, version, clashes=True))
    machine.cure("llvm-clash", "libLLVM-14", "libLLVM-15", "registered more than once")


def test_llvm_clash_with_the_program(machine):
    machine.driver(f"{LIB}/libother.so")
    machine.driver(MOCK, "", install_llvm(machine, 15, clashes=True))
    program = machine.program(machine / LOADER, install_llvm(machine, 14, clashes=True), source=LISTS_PLATFORMS)
    machine.assert_healthy()
    assert machine.run(program).returncode != 0
    machine.follow(machine.diagnose("llvm-clash", f"{program} loads", "libLLVM-15", arguments=[program]))
    assert machine.run(program).returncode == 0


def test_llvms_that_get_along_are_no_problem(ocl_icd):
    for version in 14, 15:
        ocl_icd.driver(f"{LIB}/libmock{version}.so", "", install_llvm(ocl_icd, version, clashes=False))
    ocl_icd.assert_healthy()


def test_build_fails_for_want_of_a_compiler(machine):
    machine.driver(compiler="libcc.so.3", log="error: libcc.so.3: cannot open shared object file")
    assert "apt-file search libcc.so.3" in machine.diagnose("build-fails", "CL_BUILD_PROGRAM_FAILURE")["remedy"]
    machine.compile(f"{LIB}/libcc.so.3", "")
    machine.assert_healthy()


def test_build_fails_without_a_word(ocl_icd):
    ocl_icd.driver(f"{LIB}/libigdrcl.so", compiler="libigc.so.1")
    ocl_icd.diagnose("build-fails", "needs libigc.so")
    (ocl_icd / f"{VENDORS}/igdrcl.icd").unlink()
    ocl_icd.driver(compiler="libcc.so.3", log="internal error 7")
    ocl_icd.diagnose("build-fails", "internal error 7")


def test_wrong_result(machine):
    machine.driver(wrong=1)
    machine.diagnose("wrong-result", "work-item 200 gave 40108 instead of 40107")
