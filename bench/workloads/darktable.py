"""darktable exports a raw picture through heavy modules, and the result is compared with that of its own code."""

import contextlib
import math
import random
import re
import shutil
import sqlite3
import struct
from array import array
from pathlib import Path

from workloads.home import Failure, Home, Program, Rival, Run, Workload, run_without_driver
from workloads.turns import Times, take_turns

WHITE = 4095
MOST_DIFFERENCE = 0.003  # on average, where white is 1
# Each module, with the pattern of the name of one of its presets.
MODULES = {
    "atrous": "clarity",
    "bilat": "clarity",
    "channelmixerrgb": "basic%",
    "colorbalancergb": "%",
    "colorzones": "%",
    "denoiseprofile": "%",
    "diffuse": "fast local contrast",
    "sharpen": "%",
    "sigmoid": "%",
    "splittoning": "%",
}
# Astrophoto denoise has no preset. These are its version and its defaults.
ASTROPHOTO_DENOISE = "nlmeans", 2, struct.pack("<4f", 2, 50, 0.5, 1)
SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="5"
 darktable:raw_params="0" darktable:auto_presets_applied="0" darktable:iop_order_version="2"
 darktable:history_end="{count}">
<darktable:history><rdf:Seq>{steps}</rdf:Seq></darktable:history></rdf:Description></rdf:RDF></x:xmpmeta>"""
STEP = """<rdf:li darktable:num="{}" darktable:operation="{}" darktable:modversion="{}" darktable:params="{}"
 darktable:enabled="1" darktable:multi_name="" darktable:multi_priority="0"/>"""
# TIFF's types, with the format of a value and how many values make an element.
BYTE, TEXT, SHORT, LONG, RATIO, SIGNED_RATIO = (
    (1, "B", 1),
    (2, "B", 1),
    (3, "H", 1),
    (4, "I", 1),
    (5, "I", 2),
    (10, "i", 2),
)


def mosaic(width: int, height: int) -> bytes:
    """Two ramps and rings, with noise, behind a Bayer filter."""
    noise = random.Random(1)

    def pixel(x: int, y: int) -> int:
        colours = x / width, y / height, 0.5 + 0.5 * math.sin(x * y / 3000)
        return int(3000 * colours[x % 2 + y % 2] + 100 * noise.random())

    return array("H", (pixel(x, y) for y in range(height) for x in range(width))).tobytes()


def raw_picture(width: int, height: int) -> bytes:
    """A DNG file: a header, the pixels, the directory of tags, and the values that do not fit in that."""
    pixels, header_size = mosaic(width, height), 8
    tags = {
        254: (LONG, [0]),  # the main picture
        256: (LONG, [width]),
        257: (LONG, [height]),
        258: (SHORT, [16]),  # bits in a pixel
        259: (SHORT, [1]),  # not compressed
        262: (SHORT, [32803]),  # behind a colour filter
        271: (TEXT, list(b"Bench\0")),  # the camera's maker
        272: (TEXT, list(b"Camera\0")),
        273: (LONG, [header_size]),  # where the one strip is
        277: (SHORT, [1]),  # samples in a pixel
        278: (LONG, [height]),  # rows in the strip
        279: (LONG, [len(pixels)]),
        33421: (SHORT, [2, 2]),  # the filter's size
        33422: (BYTE, [0, 1, 1, 2]),  # its colours
        50706: (BYTE, [1, 4, 0, 0]),  # DNG's version
        50708: (TEXT, list(b"Bench Camera\0")),
        50717: (LONG, [WHITE]),
        50721: (SIGNED_RATIO, [n for part in (67, -6, -9, -43, 123, 22, -9, 20, 57) for n in (part, 100)]),  # from XYZ
        50728: (RATIO, [6, 10, 10, 10, 7, 10]),  # the white balance
        50778: (SHORT, [21]),  # daylight
    }
    directory_offset = header_size + len(pixels)
    directory, long_values = struct.pack("<H", len(tags)), b""
    long_values_offset = directory_offset + 2 + 12 * len(tags) + 4
    for tag, ((kind, letter, values_in_element), values) in tags.items():
        packed = struct.pack(f"<{len(values)}{letter}", *values)
        if len(packed) > 4:
            offset = long_values_offset + len(long_values)
            long_values += packed + bytes(len(packed) % 2)
            packed = struct.pack("<I", offset)
        directory += struct.pack("<HHI4s", tag, kind, len(values) // values_in_element, packed)
    return struct.pack("<2sHI", b"II", 42, directory_offset) + pixels + directory + bytes(4) + long_values


def sidecar(presets: Path, further_modules: list[tuple[str, int, bytes]]) -> str:
    query = "select operation, op_version, op_params from presets where operation = ? and name like ?"
    with contextlib.closing(sqlite3.connect(presets)) as database:
        modules = [database.execute(query, module).fetchone() for module in MODULES.items()] + further_modules
    steps = [
        STEP.format(number, module, version, parameters.hex())
        for number, (module, version, parameters) in enumerate(modules)
    ]
    return SIDECAR.format(count=len(steps), steps="".join(steps))


def pixels_of(path: Path) -> "array[float]":
    *_header, data = path.read_bytes().split(b"\n", 3)
    return array("f", data)


def export_command(*files: str | Path) -> list[str | Path]:
    return ["darktable-cli", *files, "--core", "--configdir", "settings", "--cachedir", "cache"]


def pipeline_seconds(run: Run) -> float:
    return float(run.find(r"pixel pipeline processing took ([\d.]+) secs")[1])


class Export(Workload):
    name = "darktable"
    pictures: dict[str, tuple[int, int]]
    further_modules: list[tuple[str, int, bytes]] = []

    def prepare(self, inputs: Path) -> None:
        def export_without_opencl(*files: str) -> None:
            run_without_driver(inputs, *export_command(*files), "--disable-opencl")

        (inputs / "tiny.dng").write_bytes(raw_picture(64, 64))
        export_without_opencl("tiny.dng", "tiny.pfm")  # This fills the database of presets.
        (inputs / "modules.xmp").write_text(sidecar(inputs / "settings/data.db", self.further_modules))
        for name, size in self.pictures.items():
            (inputs / f"{name}.dng").write_bytes(raw_picture(*size))
            export_without_opencl(f"{name}.dng", "modules.xmp", f"{name}.pfm")

    def furnish(self, home: Home) -> None:
        """darktable turns off a CPU device when it first sees it, before it builds anything."""
        shutil.copytree(home.inputs / "settings", home.folder / "settings")
        home.run(*export_command(home.inputs / "tiny.dng", "tiny.pfm"), "--conf", "opencl=true")
        settings = home.folder / "settings/darktablerc"
        # The eighth number turns it off. With any time in the ninth, darktable leaves out its benchmark.
        settings.write_text(re.sub(r"(?m)^(cldevice_v4_\w+=(\d+ ){7})\S+ \S+", r"\g<1>0 0.1", settings.read_text()))

    def export(self, home: Home, picture: str, *options: str) -> Run:
        (home.folder / "result.pfm").unlink(missing_ok=True)
        command = export_command(home.inputs / f"{picture}.dng", home.inputs / "modules.xmp", "result.pfm")
        return home.run(*command, *options, "-d", "perf")

    def export_on_device(self, home: Home, picture: str) -> Run:
        run = self.export(home, picture, "--conf", "opencl=true", "-d", "opencl")
        modules_on_device = len(re.findall(r"processed `.*' on GPU", run.output))
        if modules_on_device < len(MODULES) + len(self.further_modules) or "falling back" in run.output:
            raise Failure(f"darktable ran modules without the device:\n{run.output[-1000:]}")
        actual, expected = pixels_of(home.folder / "result.pfm"), pixels_of(home.inputs / f"{picture}.pfm")
        difference = sum(abs(one - other) for one, other in zip(actual, expected, strict=True)) / len(expected)
        if not difference <= MOST_DIFFERENCE:
            raise Failure(f"the picture differs by {difference} on average")
        return run


class Darktable(Export, Program):
    pictures = {"small": (480, 320), "large": (960, 640)}

    def small_job(self, home: Home) -> Run:
        return self.export_on_device(home, "small")

    def long_job(self, home: Home) -> float:
        """The first export may still compile."""
        return min(pipeline_seconds(self.export_on_device(home, "large")) for _ in range(2))


class DarktableRival(Export, Rival):
    pictures = {"megapixel": (1224, 816)}
    further_modules = [ASTROPHOTO_DENOISE]

    def compare(self, home: Home, rows: list[str]) -> list[Times]:
        times = take_turns(
            lambda: pipeline_seconds(self.export(home, "megapixel", "--disable-opencl")),
            lambda: pipeline_seconds(self.export_on_device(home, "megapixel")),
            seconds=15,
        )
        return [times]
