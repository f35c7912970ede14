"""x264 encodes a clip. With OpenCL it looks ahead in another way, so only quality and size can be compared."""

from pathlib import Path

from workloads.home import Failure, Home, Rival, Run, count_threads, run_without_driver
from workloads.turns import Times, take_turns

FRAMES = 120
SOURCE = "testsrc2=size=640x360,format=yuv420p,noise=alls=10:all_seed=1"
MOST_LOSS = 0.5  # dB
MOST_GROWTH = 1.1


def quality_and_rate(run: Run) -> tuple[float, float]:
    decibels, kilobits = run.find(r"Global:([\d.]+) kb/s:([\d.]+)").groups()
    return float(decibels), float(kilobits)


class X264(Rival):
    name = "x264"

    def prepare(self, inputs: Path) -> None:
        run_without_driver(inputs, "ffmpeg", "-f", "lavfi", "-i", SOURCE, "-frames", str(FRAMES), "clip.y4m")

    def compare(self, home: Home, rows: list[str]) -> list[Times]:
        runs: dict[tuple[str, ...], Run] = {}

        def encode(*options: str) -> float:
            files = "--output", "clip.264", home.inputs / "clip.y4m"
            runs[options] = home.run("x264", "--psnr", "--threads", str(count_threads()), *options, *files)
            return FRAMES / float(runs[options].find(r"encoded \d+ frames, ([\d.]+) fps")[1])

        times = take_turns(encode, lambda: encode("--opencl"), seconds=8)
        own, opencl = runs.values()
        opencl.find("OpenCL acceleration enabled")
        (quality, rate), (own_quality, own_rate) = quality_and_rate(opencl), quality_and_rate(own)
        if quality < own_quality - MOST_LOSS or rate > own_rate * MOST_GROWTH:
            raise Failure(f"{quality} dB at {rate} kb/s, against {own_quality} dB at {own_rate} kb/s")
        return [times]
