"""A small Debian-like machine in a scratch folder, entered with bubblewrap as an ordinary user.

It has the real dynamic linker, a real loader, clinfo as an independent witness, and stand-ins for /sys and /dev.
Its `apt` installs from /packages, so that remedies can be run just as they are printed.
"""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from mock_driver import configure_mock
from reports import read_report

LIB = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}"
LOADER = f"{LIB}/libOpenCL.so.1"
VENDORS = "/etc/OpenCL/vendors"
LISTS_PLATFORMS = "int main(void) { unsigned n = 0; clGetPlatformIDs(0, 0, &n); return !n; }"
TOOLS = "bash cat chmod clinfo cp env ln mkdir mv tee".split()
SCRIPTS = {
    "sudo": 'exec "$@"',
    "apt": 'cp -r --remove-destination "/packages/${@: -1}/." /',
    "modprobe": 'mkdir -p "/sys/module/$1"',
}


def write(path, contents, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # it may be a hard link into the template
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    path.chmod(mode)


def make_template(root, build_dir):
    for program in [build_dir / "bin/lanework", *map(shutil.which, TOOLS)]:
        write(root / "usr/bin" / Path(program).name, Path(program).read_bytes(), 0o755)
        for name, path in re.findall(r"\t(?:(\S+) => )?(/\S+)", subprocess.check_output(["ldd", program], text=True)):
            target = root / (f"{LIB}/{name}" if name else path)[1:]
            if not target.exists():
                write(target, Path(path).read_bytes(), 0o755)
    # The parts of the C library that ldd does not name.
    for name in "libdl.so.2", "libpthread.so.0", "gconv/gconv-modules.cache", "gconv/UTF-16.so":
        write(root / LIB[1:] / name, Path(LIB, name).read_bytes())
    for name, body in SCRIPTS.items():
        write(root / "usr/bin" / name, f"#!/usr/bin/bash\n{body}\n", 0o755)
    for folder in "proc", "tmp", "home", "sys/module", VENDORS[1:]:
        (root / folder).mkdir(parents=True)
    (root / "lib").exists() or (root / "lib").symlink_to("usr/lib")
    (root / LIB[1:] / "libOpenCL.so").symlink_to("libOpenCL.so.1")
    write(root / "dev/null", "", 0o666)
    write(root / "etc/os-release", "ID=debian\n")
    write(root / "sys/bus/pci/devices/0000:00:00.0/class", "0x060000\n")


class Machine:
    def __init__(self, root, template, mock_archive, mock_image):
        shutil.copytree(template, root, symlinks=True, copy_function=os.link)
        self.root, self.mock_archive, self.mock_image = root, mock_archive, mock_image
        self.env = {"PATH": "/usr/bin", "HOME": "/home"}

    def __truediv__(self, path):
        return self.root / path.lstrip("/")

    def write(self, path, contents, mode=0o644):
        write(self / path, contents, mode)

    def compile(self, path, source, *options, versions=None):
        """Options name the machine's files as `machine / path`. `versions` is a linker's version script."""
        self.write(path, b"")
        if ".so" in path:
            options = ("-shared", "-fPIC", f"-Wl,-soname,{Path(path).name}", *options)
        if versions:
            self.write("/tmp/versions", versions)
            options = (f"-Wl,--version-script={self / '/tmp/versions'}", *options)
        command = ["cc", "-w", "-o", self / path, "-xc", "-", "-xnone", "-Wl,--no-as-needed", *options]
        subprocess.run(command, input=source, text=True, check=True)

    def library(self, path, source="", *options, **settings):
        """A mock driver, with more code and libraries if they are given."""
        image = self.mock_image
        if source or options:
            self.compile(path, source, "-Wl,--whole-archive", self.mock_archive, "-Wl,--no-whole-archive", *options)
            image = (self / path).read_bytes()
        self.write(path, configure_mock(image, {"name": Path(path).name, **settings}))
        return path

    def driver(self, path=f"{LIB}/libmock.so", source="", *options, icd=None, **settings):
        """A registered mock driver. Returns the path of its .icd file."""
        icd = icd or f"{VENDORS}/{Path(path).name.split('.')[0].removeprefix('lib')}.icd"
        self.write(icd, self.library(path, source, *options, **settings) + "\n")
        return icd

    def program(self, *options, source="int main(void) { return 0; }"):
        self.compile("/app/bin/program", source, *options)
        return "/app/bin/program"

    def gpu(self, vendor, kernel_driver):
        folder = "/sys/bus/pci/devices/0000:01:00.0"
        for name, value in {"class": "0x030000", "vendor": f"0x{vendor}", "device": "0x1234"}.items():
            self.write(f"{folder}/{name}", value + "\n")
        if kernel_driver:
            (self / folder / "driver").symlink_to(f"../../drivers/{kernel_driver}")
            (self / folder / "drm/renderD128").mkdir(parents=True)

    def run(self, *command, answers=""):
        sandbox = [shutil.which("bwrap"), "--unshare-user", "--uid", "1000", "--gid", "1000", "--clearenv"]
        sandbox += ["--bind", self.root, "/", "--bind", "/proc", "/proc", "--chdir", "/home", "--die-with-parent"]
        sandbox += [word for pair in self.env.items() for word in ("--setenv", *pair)]
        return subprocess.run([*sandbox, *command], input=answers, capture_output=True, text=True, timeout=60)

    def doctor(self, *arguments, answers=""):
        return read_report(self.run("lanework", "doctor", "--json", *arguments, answers=answers))

    def diagnose(self, cause, *evidence, arguments=()):
        """Checks that the doctor finds that cause and no other, with these words in its evidence."""
        causes = self.doctor(*arguments)["causes"]
        assert [found["id"] for found in causes] == [cause], causes
        assert all(word in causes[0]["evidence"] for word in evidence), causes
        assert causes[0]["remedy"]
        return causes[0]

    def follow(self, cause):
        """Runs a remedy's commands in a shell, and keeps the environment that they leave."""
        commands = [line for line in cause["remedy"].split("\n") if line.startswith("    ")]
        assert commands, cause
        result = self.run("bash", "-ec", "\n".join(["{", *commands, "} >&2; env -0"]))
        assert result.returncode == 0, (commands, result.stderr)
        self.env = dict(pair.split("=", 1) for pair in result.stdout.split("\0") if pair)

    def devices(self):
        """How many devices a real program sees."""
        return self.run("clinfo", "--list").stdout.count("Mock device")

    def assert_healthy(self, *arguments):
        assert self.doctor(*arguments)["causes"] == []
        assert self.devices() > 0

    def cure(self, cause, *evidence):
        """OpenCL is really broken, the doctor says why, and its remedy makes it work."""
        assert self.devices() == 0
        self.follow(self.diagnose(cause, *evidence))
        self.assert_healthy()

    def snapshot(self, folder="/etc"):
        def state(path):
            return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

        return {path: (path.lstat().st_mode, state(path)) for path in (self / folder).rglob("*")}

    def fix_and_undo(self):
        """--fix makes OpenCL work, and --undo leaves the machine as it was."""
        before = self.snapshot()
        assert self.doctor("--fix", "--yes", "--timeout=1")["changes"]
        self.assert_healthy()
        assert self.run("lanework", "doctor", "--undo").returncode == 0
        assert self.snapshot() == before
