"""John the Ripper and hashcat each find the word "lanes" behind a hash. Their long jobs are their own benchmarks."""

import argparse
import hashlib
import re
import shutil
from pathlib import Path

from workloads.home import Failure, Home, Program, Rival, Run, count_threads
from workloads.turns import Times, take_turns

SHA512CRYPT = "$6$lanework$kVTN04KXrEZsyt3J7iasmvGd5s8nV/7HgAcJCLIfTWjsjEzVmUBqi2QtciyMzATTRDImielp9/8jjxmwq0.4A0"
PREFIXES = {"": 1.0, "K": 1e3, "M": 1e6, "G": 1e9}

# The hash; then for the long job the range, which John would tune to another size each time, and the number of hashes.
JOHN_FORMATS = {
    "md5crypt": ("$1$lanework$g4I0XIpUgBxAn6LE9Gp/c0", 2048, 1e5),
    "sha512crypt": (SHA512CRYPT, 256, 1e3),
    "phpass": ("$P$9laneworkQnsMdUNjfwWXAaRwTr0go/", 2048, 1e5),
    "bcrypt": ("$2b$05$laneworklaneworklanewe1y89HZaMF86RrwbSABFV6/R4IZ7WUky", 128, 1e3),
    # Only its self-test, since later launches name a buffer that John has released, which Intel's runtime refuses.
    "descrypt": (None, 4096, 1e7),
}
# The options; the hash; a mask that holds the word; the number of hashes in the long job.
HASHCAT_MODES = {
    "md5": (["--hash-type=0", "--optimized-kernel-enable"], hashlib.md5(b"lanes").hexdigest(), "la?l?l?l", 1e9),
    "sha512crypt": (["--hash-type=1800"], SHA512CRYPT, "lane?l", 1e3),
}


def john_argument(text: str) -> Path:
    if not Path(text, "run/john").is_file():
        raise argparse.ArgumentTypeError(f"there is no {Path(text, 'run/john')}")
    return Path(text, "run").resolve()


class John(Program, Rival):
    def __init__(self, installation: Path, name: str) -> None:
        self.name = f"john-{name}"
        self.installation = installation
        self.own_command = ["run/john", f"--format={name}"]
        self.command = ["run/john", f"--format={name}-opencl"]
        self.hash, self.range, self.hash_count = JOHN_FORMATS[name]

    def furnish(self, home: Home) -> None:
        """John keeps program binaries beside its kernels' sources, so each home has a copy of that folder."""
        own = home.folder / "run"
        shutil.copytree(self.installation / "opencl", own / "opencl", ignore=shutil.ignore_patterns("*.bin"))
        for path in self.installation.iterdir():
            if path.name != "opencl" and path.suffix not in (".pot", ".log", ".rec"):
                (own / path.name).symlink_to(path)
        (home.folder / "words").write_text("".join(f"lane{letter}\n" for letter in "abcdefghijklmnopqrstuvwxyz"))

    def small_job(self, home: Home) -> Run:
        if not self.hash:
            run = home.run(*self.command, "--test=0")
            run.find("PASS$")
            return run
        (home.folder / "hash").write_text(f"{self.hash}\n")
        (home.folder / "found").unlink(missing_ok=True)
        run = home.run(*self.command, "--wordlist=words", "--pot=found", "hash")
        run.find(r"^lanes +\(")
        return run

    def benchmark(self, home: Home, *command: str) -> float:
        """It starts with a self-test, which also compiles."""
        rate, prefix = home.run(*command).find(r"([\d.]+)([KMG]?) c/s real").groups()
        return self.hash_count / (float(rate) * PREFIXES[prefix])

    def long_job(self, home: Home) -> float:
        return self.benchmark(home, *self.command, "--test=2", "--lws=64", f"--gws={self.range}")

    def compare(self, home: Home, rows: list[str]) -> list[Times]:
        """Here John tunes the range itself, as it does for a user."""
        if count_threads() > 1 and " OMP" not in home.run("run/john", "--list=build-info").output:
            raise Failure("this John was built without OpenMP, so its own code would have only one thread")
        times = take_turns(
            lambda: self.benchmark(home, *self.own_command, "--test=1"),
            lambda: self.benchmark(home, *self.command, "--test=1"),
            seconds=10,
        )
        return [times]


class Hashcat(Program):
    def __init__(self, name: str) -> None:
        self.name = f"hashcat-{name}"
        options, self.hash, self.mask, self.hash_count = HASHCAT_MODES[name]
        self.command = ["hashcat", "--force", "--opencl-device-types=1", "--potfile-disable", "--quiet", *options]

    def small_job(self, home: Home) -> Run:
        run = home.run(*self.command, "--attack-mode=3", self.hash, self.mask)
        run.find(re.escape(f"{self.hash}:lanes"))
        return run

    def long_job(self, home: Home) -> float:
        """Here too a self-test comes first. With a workload named, the benchmark takes the small job's kernels."""
        run = home.run(*self.command, "--benchmark", "--machine-readable", "--workload-profile=2")
        if "self-test failed" in run.output:
            raise Failure("the self-test failed")
        return self.hash_count / float(run.find(r":(\d+)$")[1])
