"""Makes a random kernel from a seed. Each is free of races and of undefined behaviour, so it has one right result.

Run it with a seed and a number of statements to print that kernel.
"""

import math
import sys
from dataclasses import dataclass

from call_trees import CallTrees
from control_flow import ControlFlow
from expressions import INPUT_SIZE, PRELUDE

SEEDS_FOR_CALL_TREE = 3


@dataclass(frozen=True)
class Case:
    seed: int
    source: str
    options: str
    global_size: tuple
    local_size: tuple | None
    offset: tuple | None
    statement_count: int
    sub_group_size: int  # 0 without sub-group functions
    launches: int  # each after a kernel that changes the input by what the last one wrote

    def __str__(self):
        launch = f"global {self.global_size}, local {self.local_size}, offset {self.offset}"
        return f"// {self.options}; {launch}\n{self.source}"


def has_call_tree(seed):
    return (seed + 1) % SEEDS_FOR_CALL_TREE == 0


def generate(seed, statements, omitted=()):
    """After so many statements, only the blocks that are still empty get one. `omitted` numbers some to leave out."""
    generator = (CallTrees if has_call_tree(seed) else ControlFlow)(seed, statements, omitted)
    group = generator.group
    counts = [max(1, generator.pick(70, 150, 300) // group[0]), generator.pick(1, 3), generator.pick(1, 2)]
    size = tuple(extent * count for extent, count in zip(group, counts, strict=False))
    while math.prod(size) > INPUT_SIZE:
        size = (size[0] // group[0] // 2 * group[0], *size[1:])
    if generator.is_modern and generator.style == "groups":  # The last groups may be short.
        size = tuple(max(1, extent - generator.pick(0, 1, 5)) for extent in size)
    offset = generator.pick(None, None, None, (generator.number(), 0, 0)[: len(group)])
    options = "-w -cl-std=CL3.0" if generator.is_modern else "-w"
    source = generator.source()
    local_size = None if generator.style == "items" else group
    counts = generator.statement_count, generator.sub_group_size, 1 + 2 * (seed % 4 == 0)
    return Case(seed, source, options, size, local_size, offset, *counts)


if __name__ == "__main__":
    print(f"{PRELUDE}{generate(*map(int, sys.argv[1:]))}")
