"""Devices, against stand-ins for /sys and /dev. The mock drivers need the same files as the real ones."""

import shutil

import pytest
from machine import LIB, VENDORS

NVIDIA = f"{LIB}/libnvidia-opencl.so.550.54.14"
RENDER_NODE = "/dev/dri/renderD128"


def install_nvidia(machine, **settings):
    machine.gpu("10de", "nvidia")
    machine.write("/sys/module/nvidia/version", "550.54.14\n")
    (machine / "/sys/module/nvidia_uvm").mkdir()
    for name in "nvidiactl", "nvidia0", "nvidia-uvm":
        machine.write(f"/dev/{name}", "", 0o666)
    machine.library(NVIDIA, gpu="10de", no_platform=1, **settings)
    (machine / f"{LIB}/libnvidia-opencl.so.1").symlink_to(NVIDIA.rpartition("/")[2])
    machine.write(f"{VENDORS}/nvidia.icd", "libnvidia-opencl.so.1\n")


def test_a_working_gpu_is_no_problem(machine):
    install_nvidia(machine)
    machine.assert_healthy()


def test_rusticl_is_not_enabled(machine):
    machine.gpu("1002", "amdgpu")
    machine.driver(f"{LIB}/libRusticlOpenCL.so.1", gpu="1002", needs_variable="RUSTICL_ENABLE")
    machine.cure("no-devices", "RUSTICL_ENABLE")
    assert machine.env["RUSTICL_ENABLE"] == "radeonsi"


@pytest.mark.parametrize("value", ["", "7"])
def test_cuda_visible_devices(machine, value):
    install_nvidia(machine, hidden_by="CUDA_VISIBLE_DEVICES")
    machine.env["CUDA_VISIBLE_DEVICES"] = value
    machine.cure("no-devices", "CUDA_VISIBLE_DEVICES")


def test_unsupported_hardware(machine):
    machine.gpu("8086", "i915")
    machine.write(RENDER_NODE, "")
    machine.driver(f"{LIB}/libigdrcl.so", no_devices=1)
    machine.diagnose("no-devices", "CL_DEVICE_NOT_FOUND")


def test_a_gpus_driver_without_the_gpu(ocl_icd):
    ocl_icd.driver(NVIDIA, no_devices=1)
    ocl_icd.diagnose("no-devices", "PCI bus has no GPU")


@pytest.mark.parametrize("node", [RENDER_NODE, "/dev/kfd"])
def test_device_permission(machine, node):
    machine.gpu("1002", "amdgpu")
    machine.driver(f"{LIB}/libamdocl64.so", gpu="1002", needs_file=node)
    for path in RENDER_NODE, "/dev/kfd":
        machine.write(path, "", 0o400 if path == node else 0o666)
    machine.cure("device-permission", node, "mode 400")


def test_a_device_that_belongs_to_a_group(ocl_icd):
    ocl_icd.gpu("8086", "i915")
    ocl_icd.driver(f"{LIB}/libigdrcl.so", gpu="8086", needs_file=RENDER_NODE)
    ocl_icd.write(RENDER_NODE, "", 0o060)
    ocl_icd.write("/etc/group", "render:x:1000:\n")
    assert 'sudo usermod -aG render "$USER"' in ocl_icd.diagnose("device-permission", "group render")["remedy"]


def test_an_absent_device_file(ocl_icd):
    install_nvidia(ocl_icd, needs_file="/dev/nvidia-uvm")
    (ocl_icd / "/dev/nvidia-uvm").unlink()
    assert "nvidia-modprobe" in ocl_icd.diagnose("device-permission", "no /dev/nvidia-uvm")["remedy"]
    ocl_icd.write("/.dockerenv", "")
    assert "--gpus all" in ocl_icd.diagnose("device-permission")["remedy"]


@pytest.mark.parametrize("module", ["nvidia_uvm", "nvidia"])
def test_kernel_module_is_not_loaded(machine, module):
    install_nvidia(machine, needs_file=f"/sys/module/{module}")
    shutil.rmtree(machine / f"/sys/module/{module}")
    if module == "nvidia":
        (machine / "/sys/bus/pci/devices/0000:01:00.0/driver").unlink()
    machine.cure("kernel-module", f"{module} is not loaded")


def test_kernel_module_differs_in_version(machine):
    install_nvidia(machine, no_devices=1)
    machine.write("/sys/module/nvidia/version", "535.183.01\n")
    assert "restart" in machine.diagnose("kernel-module", "535.183.01", "550.54.14")["remedy"]


def test_gpu_without_driver(machine):
    machine.driver()
    machine.gpu("8086", "i915")
    machine.library(f"/packages/intel-opencl-icd{LIB}/libigdrcl.so", gpu="8086")
    machine.write(f"/packages/intel-opencl-icd{VENDORS}/intel.icd", "libigdrcl.so\n")
    machine.follow(machine.diagnose("gpu-without-driver", "Intel GPU", "0000:01:00.0"))
    machine.assert_healthy()
    assert machine.devices() == 2


@pytest.mark.parametrize("signs", [["/dev/dxg", "/usr/lib/wsl/lib/libcuda.so.1"], ["/etc/nv_tegra_release"]])
def test_nvidia_has_no_opencl_for_wsl2_or_jetson(ocl_icd, signs):
    ocl_icd.driver()
    for path in signs:
        ocl_icd.write(path, "")
    assert "NVIDIA ships no OpenCL" in ocl_icd.diagnose("gpu-without-driver", signs[0])["remedy"]
    ocl_icd.driver(NVIDIA, no_devices=1)
    assert "NVIDIA ships no OpenCL" in ocl_icd.diagnose("gpu-without-driver", signs[0])["remedy"]


@pytest.mark.parametrize(("vendor", "kernel_driver"), [("10de", "vfio-pci"), ("1a03", "ast")])
def test_gpus_that_are_not_for_opencl(ocl_icd, vendor, kernel_driver):
    ocl_icd.driver()
    ocl_icd.gpu(vendor, kernel_driver)
    ocl_icd.assert_healthy()


def test_a_variable_costs_the_gpu(machine):
    install_nvidia(machine)
    machine.driver(icd="/env/mock.icd")
    machine.env["OCL_ICD_VENDORS"] = "/env/"
    machine.follow(machine.diagnose("environment", "nvidia.icd"))
    machine.assert_healthy()


def test_a_container_started_without_nvidias_libraries(ocl_icd):
    install_nvidia(ocl_icd)
    (ocl_icd / NVIDIA).unlink()
    ocl_icd.write("/.dockerenv", "")
    assert "NVIDIA_DRIVER_CAPABILITIES" in ocl_icd.diagnose("missing-library", "libnvidia-opencl")["remedy"]


def test_a_containers_gpu_beside_a_working_cpu_driver(machine):
    install_nvidia(machine)
    machine.driver()
    (machine / f"{VENDORS}/nvidia.icd").unlink()
    machine.diagnose("unregistered-driver", "libnvidia-opencl")
    machine.fix_and_undo()
