"""lanework-doctor.exe under Wine, with real DLL files and a real registry. Each test runs both builds."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from mock_driver import configure_mock
from reports import read_report

VENDORS = {"x86_64": r"SOFTWARE\Khronos\OpenCL\Vendors", "i686": r"SOFTWARE\Wow6432Node\Khronos\OpenCL\Vendors"}
DISPLAY_CLASS = "{4d36e968-e325-11ce-bfc1-08002be10318}"
ADAPTER = rf"SYSTEM\CurrentControlSet\Control\Class\{DISPLAY_CLASS}\0042"
ADAPTER_VALUE = {"x86_64": "OpenCLDriverName", "i686": "OpenCLDriverNameWow"}
DEVICE = r"SYSTEM\CurrentControlSet\Enum\PCI\VEN_10DE&DEV_1234"
SYSTEM = {"x86_64": "windows/system32", "i686": "windows/syswow64"}
OTHER = {"x86_64": "i686", "i686": "x86_64"}
ZERO = "dword:00000000"


def quoted(string):
    return '"' + string.replace("\\", "\\\\") + '"'


def multi_string(string):
    return "hex(7):" + (string + "\0\0").encode("utf-16-le").hex(",")


class Windows:
    def __init__(self, env, built, target):
        self.env, self.built, self.target = dict(env), built, target
        self.drive = Path(env["WINEPREFIX"], "drive_c")
        self.runs_32_bit = (self.drive / "windows/syswow64/kernel32.dll").exists()
        # The 64-bit one sees both views. By its own path, a Wine that runs 32-bit programs would start the other.
        self.reg = self.write("reg.exe", (self.drive / "windows/system32/reg.exe").read_bytes())

    def wine(self, *command, answers=""):
        options = {"env": self.env, "cwd": self.drive, "encoding": "utf-8", "errors": "replace", "timeout": 120}
        return subprocess.run(["wine", *command], input=answers, capture_output=True, **options)

    def write(self, path, contents):
        (self.drive / path).parent.mkdir(parents=True, exist_ok=True)
        (self.drive / path).write_bytes(contents)
        return "C:\\" + path.replace("/", "\\")

    def file(self, name, target=None):
        return (self.built / (target or self.target) / "tests" / name).read_bytes()

    def regedit(self, text):
        script = self.write("edit.reg", f"Windows Registry Editor Version 5.00\n{text}\n".encode("utf-16"))
        assert self.wine(self.reg, "import", script).returncode == 0

    def set(self, key, name, value):
        self.regedit(f"[HKEY_LOCAL_MACHINE\\{key}]\n{quoted(name)}={value}")

    def registry(self):
        def dump(key):
            return sorted(self.wine(self.reg, "query", f"HKLM\\{key}", "/s").stdout.splitlines())

        return [dump(key) for key in (*VENDORS.values(), ADAPTER)]

    def library(self, name, target=None, **settings):
        return self.write(
            f"test/{name}.dll", configure_mock(self.file("driver.dll", target), {"name": name, **settings})
        )

    def driver(self, name, target=None, **settings):
        path = self.library(name, target, **settings)
        self.set(VENDORS[self.target], path, ZERO)
        return path

    def reset(self):
        """One working driver, a loader for each bitness, and a program."""
        shutil.rmtree(self.drive / "test", ignore_errors=True)
        self.write("test/doctor/lanework-doctor.exe", (self.built / self.target / "lanework-doctor.exe").read_bytes())
        self.program = self.write("test/app/program.exe", self.file("program.exe"))
        self.loader = f"{SYSTEM[self.target]}/opencl.dll"
        for target, folder in SYSTEM.items():
            self.write(f"{folder}/opencl.dll", self.file("OpenCL.dll", target))
        self.good = self.library("good")
        keys = *VENDORS.values(), ADAPTER, DEVICE, r"SOFTWARE\Lanework"
        deletions = "".join(f"[-HKEY_LOCAL_MACHINE\\{key}]\n" for key in keys)
        self.regedit(f"{deletions}[HKEY_LOCAL_MACHINE\\{VENDORS[self.target]}]\n{quoted(self.good)}={ZERO}")

    def run(self, *arguments, answers=""):
        return self.wine(r"C:\test\doctor\lanework-doctor.exe", *arguments, answers=answers)

    def doctor(self, *arguments):
        return read_report(self.run("--json", *arguments))

    def diagnose(self, cause, *evidence, arguments=()):
        causes = self.doctor(*arguments)["causes"]
        assert [found["id"] for found in causes] == [cause], causes
        assert all(word.lower() in causes[0]["evidence"].lower() for word in evidence), causes
        return causes[0]

    def follow(self, cause):
        commands = [line for line in cause["remedy"].split("\n") if line.startswith("    ")]
        assert commands, cause
        self.wine("cmd", "/c", self.write("test/remedy.bat", "\r\n".join(commands).encode() + b"\r\n"))

    def program_works(self):
        return self.wine(self.program).returncode == 0

    def assert_healthy(self, *arguments):
        assert self.doctor(*arguments)["causes"] == []
        assert self.program_works()

    def fix_and_undo(self):
        before = self.registry()
        report = self.doctor("--fix", "--yes", "--timeout=3")
        assert report["changes"] and not report["causes"]
        assert self.program_works()
        assert self.run("--undo").returncode == 0
        assert self.registry() == before


@pytest.fixture(scope="session")
def wine_environment(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("wine")
    env = {name: value for name, value in os.environ.items() if not name.startswith("OCL_")}
    env |= {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8", "DISPLAY": ""}
    env["WINEDLLOVERRIDES"] = "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;opencl=n"  # Wine has an OpenCL.dll too
    quietly = {"env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wine", "wineboot", "--init"], check=True, **quietly)
    keeps_wine_running = subprocess.Popen(["wine", "cmd"], stdin=subprocess.PIPE, **quietly)
    yield env
    keeps_wine_running.communicate(b"exit\n")
    subprocess.run(["wineserver", "--kill"], **quietly)
    subprocess.run(["wineserver", "--wait"], **quietly)
    shutil.rmtree(prefix)


@pytest.fixture(params=["x86_64", "i686"])
def windows(request, wine_environment, build_dir):
    windows = Windows(wine_environment, build_dir / "windows", request.param)
    if request.param == "i686" and not windows.runs_32_bit:
        pytest.skip("this Wine does not run 32-bit programs")
    windows.reset()
    return windows


def test_a_healthy_machine(windows):
    result = windows.run()
    assert result.returncode == 0
    assert "good: Mock device (CPU): works" in result.stdout
    assert result.stdout.endswith("OpenCL works.\n")
    windows.assert_healthy(windows.program)


def test_an_empty_vendors_key_is_normal(windows):
    windows.set(VENDORS[windows.target], windows.good, "-")
    assert "regsvr32" in windows.diagnose("no-drivers")["remedy"]
    windows.set(ADAPTER, ADAPTER_VALUE[windows.target], multi_string(windows.good))
    assert windows.doctor()["drivers"][0]["platforms"][0]["devices"][0]["works"]


def test_no_loader(windows):
    (windows.drive / windows.loader).unlink()
    assert not windows.program_works()
    remedy = windows.diagnose("no-loader", "OpenCL.dll")["remedy"]
    assert "installer" in remedy and "do not run regsvr32" in remedy


def test_a_corrupt_loader(windows):
    windows.write(windows.loader, windows.file("OpenCL.dll")[:2000])
    assert not windows.program_works()
    windows.diagnose("corrupt-library", "OpenCL.dll is truncated")


def test_an_old_loader(windows):
    windows.write(windows.loader, windows.file("old_loader.dll"))
    assert windows.wine(windows.program, "call it").returncode != 0
    windows.diagnose("old-loader", "clCreateBufferWithProperties", arguments=[windows.program])


@pytest.mark.parametrize("folder", SYSTEM)
def test_a_loader_of_the_wrong_bitness(windows, folder):
    windows.write(f"{SYSTEM[folder]}/opencl.dll", windows.file("OpenCL.dll", OTHER[folder]))
    windows.diagnose("wrong-architecture", SYSTEM[folder].replace("/", "\\"))


@pytest.mark.parametrize("cause", ["wrong-architecture", "shadowed-loader"])
def test_a_loader_beside_the_program(windows, cause):
    target = OTHER[windows.target] if cause == "wrong-architecture" else windows.target
    stray = windows.write("test/app/OpenCL.dll", windows.file("OpenCL.dll", target))
    windows.follow(windows.diagnose(cause, stray, arguments=[windows.program]))
    windows.assert_healthy(windows.program)


def test_a_loader_on_path(windows):
    stray = windows.write("test/tools/OpenCL.dll", windows.file("OpenCL.dll"))
    windows.env["WINEPATH"] = r"C:\test\tools"
    windows.assert_healthy()
    (windows.drive / windows.loader).unlink()
    windows.diagnose("shadowed-loader", stray, "on PATH")


@pytest.mark.parametrize("cause", ["shadowed-loader", "corrupt-library", "wrong-architecture"])
def test_a_stray_opencl64(windows, cause):
    target = "i686" if cause == "wrong-architecture" else "x86_64"
    contents = b"<html>" if cause == "corrupt-library" else windows.file("OpenCL.dll", target)
    stray = windows.write("test/tools/opencl64.dll", contents)
    windows.env["WINEPATH"] = r"C:\test\tools"
    windows.follow(windows.diagnose(cause, stray))
    windows.assert_healthy()


def test_a_program_that_wants_opencl64(windows):
    image = windows.file("program.exe", "x86_64").replace(b"OpenCL.dll\0\0\0", b"opencl64.dll\0")
    windows.set(VENDORS["x86_64"], windows.library("wide", "x86_64"), ZERO)
    program = windows.write("test/app/wide.exe", image)
    assert "mklink" in windows.diagnose("no-loader", "opencl64.dll", arguments=[program])["remedy"]
    windows.write("test/app/opencl64.dll", windows.file("OpenCL.dll", "x86_64"))
    windows.assert_healthy(program)


@pytest.mark.parametrize("view", VENDORS)
def test_a_stale_vendor(windows, view):
    windows.set(VENDORS[view], "C:\\gone\\Bücher 100%.dll", ZERO)
    windows.diagnose("stale-registry", "Bücher 100%.dll", VENDORS[view])
    windows.fix_and_undo()


@pytest.mark.parametrize("view", VENDORS)
def test_a_stale_adapter(windows, view):
    windows.set(ADAPTER, ADAPTER_VALUE[view], multi_string(r"C:\Windows\System32\DriverStore\gone.dll"))
    windows.diagnose("stale-registry", f"{ADAPTER_VALUE[view]} in", "0042", "gone.dll")
    windows.fix_and_undo()


def test_fix_asks_first(windows):
    windows.set(VENDORS[windows.target], r"C:\gone.dll", ZERO)
    assert "Make this change?" in windows.run("--fix", answers="n\r\n").stdout
    windows.diagnose("stale-registry")
    assert windows.run("--fix", answers="y\r\n").returncode == 0


def test_a_disabled_driver(windows):
    windows.set(VENDORS[windows.target], windows.good, "dword:00000001")
    assert not windows.program_works()
    windows.follow(windows.diagnose("disabled-driver", "not zero"))
    windows.assert_healthy()


def test_a_value_of_the_wrong_type(windows):
    windows.set(VENDORS[windows.target], windows.good, '"0"')
    assert not windows.program_works()
    windows.diagnose("disabled-driver", "not a DWORD")
    windows.fix_and_undo()


def test_a_variable_in_an_elevated_process(windows):
    """Every process is elevated under Wine."""
    windows.env["OCL_ICD_FILENAMES"] = windows.library("extra")
    windows.diagnose("environment", "OCL_ICD_FILENAMES", "elevated")


@pytest.mark.parametrize(
    ("cause", "settings"),
    [
        ("driver-crash", {"crashes": "listing"}),
        ("driver-hang", {"hangs": "listing"}),
        ("no-devices", {"no_devices": 1}),
        ("build-fails", {"compiler": "gone.dll"}),
        ("wrong-result", {"wrong": 1}),
    ],
)
def test_a_driver_that_misbehaves(windows, cause, settings):
    if windows.diagnose(cause, windows.driver("bad", **settings), arguments=["--timeout", "3"])["fixable"]:
        windows.fix_and_undo()


@pytest.mark.parametrize("cause", ["corrupt-library", "wrong-architecture", "not-a-driver", "missing-dependency"])
def test_a_driver_that_does_not_load(windows, cause):
    path, image = windows.driver("bad"), windows.file("driver.dll")
    contents = {
        "corrupt-library": image[:3000],
        "wrong-architecture": windows.file("driver.dll", OTHER[windows.target]),
        "not-a-driver": windows.file("old_loader.dll"),
        "missing-dependency": image.replace(b"msvcrt.dll", b"msvcr9.dll"),
    }
    windows.write("test/bad.dll", contents[cause])
    found = windows.diagnose(cause, path)
    assert ("Visual C++" in found["remedy"]) == (cause == "missing-dependency")


def test_gpu_without_driver(windows):
    hardware = multi_string(r"PCI\VEN_10DE&DEV_1234")
    values = f'"ClassGUID"="{DISPLAY_CLASS}"\n"DeviceDesc"="Mock GPU"\n"HardwareID"={hardware}'
    windows.regedit(f"[HKEY_LOCAL_MACHINE\\{DEVICE}\\0]\n{values}")
    assert "nvidia.com" in windows.diagnose("gpu-without-driver", "Mock GPU")["remedy"]
    windows.driver("gpu", gpu="10de")
    windows.assert_healthy()


def test_a_double_click_keeps_the_window_open(windows):
    launcher = windows.write("test/double_click.exe", windows.file("double_click.exe"))
    assert windows.wine(launcher, r"C:\test\doctor\lanework-doctor.exe").returncode == 0


def test_options(windows):
    assert "--undo" in windows.run("--help").stdout
    for arguments in ["--nonsense"], ["--timeout"], ["--timeout=0"], ["one", "two"], ["nothing.exe"]:
        result = windows.run(*arguments)
        assert (result.returncode, result.stdout) == (2, "") and result.stderr
