"""docs/one-kernel.md tells the truth about its kernel."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/one-kernel.md").read_text()
KERNEL = re.search(r"```c\n(.*?)```", PAGE, re.DOTALL).group(1)
CPU_PART, GPU_PART = PAGE.split("## The same kernel on a GPU")


@pytest.mark.parametrize(("isa", "text"), [("avx2", CPU_PART), ("sm_90", GPU_PART)], ids=["cpu", "gpu"])
def test_it_names_every_pass(lanework, isa, text):
    printed = lanework("build", "-", "--group-size", "64", "--isa", isa, "--print-after", "all", input=KERNEL).stdout
    passes = re.findall(r"^; \*\*\* after (\S+) \*\*\*$", printed, re.MULTILINE)
    assert passes and [name for name in passes if f"`{name}`" not in text] == []


def test_its_choice_of_lanes_is_the_compilers(lanework):
    printed = lanework("build", "-", "--group-size", "64", "--isa", "avx2", "--costs", input=KERNEL).stdout
    assert re.search(r"```text\n(.*?)```", PAGE, re.DOTALL).group(1) in printed
