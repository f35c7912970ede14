"""Makes a random kernel from a seed. Each is free of races and of undefined behaviour, so it has one right result.

Run it with a seed, and perhaps a limit on the statements, to print that kernel.
"""

import math
import random
import sys
from dataclasses import dataclass

INPUT_SIZE = 1 << 15
SLOTS = 7  # of `out`, for each work-item
PLANES = 4  # of `plain`, each with a word for each work-item
COUNTERS = 8
VARIABLES = 5
GROUPS = [(1,), (4,), (7,), (16,), (24,), (64,), (100,), (256,), (8, 8), (16, 4), (32, 2), (5, 3), (2, 16), (1, 32)]
GROUPS += [(16, 16), (4, 4, 4), (3, 2, 5), (16, 2, 2)]
PRELUDE = "uint fold(uint4 v) { return v.x + 3 * v.y + 5 * v.z + 7 * v.w; }\n"


@dataclass
class Case:
    name: str
    source: str
    global_size: tuple
    local_size: tuple | None
    offset: tuple | None


class Generator:
    def __init__(self, seed, statements):
        self.random = random.Random(seed)
        self.statements_left = statements
        self.group = self.random.choice(GROUPS)
        self.style = self.random.choice(["items", "items", "groups", "barriers", "barriers"])
        self.counters = []  # of the enclosing loops, with whether each is the same throughout the group
        self.in_step = True  # the whole group is here together, so a barrier is allowed
        self.loop_has_barriers = False
        self.names = 0

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def number(self):
        return self.pick(0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 32, 64, 100, 255)

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def variable(self):
        return f"v{self.random.randrange(VARIABLES)}"

    def shared(self):
        choices = ["n", f"{self.number()}u", f"(in[{self.number()}] & 15)"]
        choices += [name for name, is_shared in self.counters if is_shared]
        return self.pick(*choices, *(["(uint)get_group_id(0)"] if self.style != "items" else []))

    def position(self, depth=2):
        """Arithmetic on ids, of the kinds that have strides."""
        if depth == 0:
            return self.pick("x", "x", "x", "y", "id", *(["t", "lx", "ly"] if self.style != "items" else []))
        a = self.position(self.random.randrange(depth))
        return self.pick(
            lambda: f"({a} {self.pick('+', '-')} {self.shared()})",
            lambda: f"({self.shared()} - {a})",
            lambda: f"({a} * {self.pick(2, 3, 4, 8, 16, 17, 'n')} + {self.number()})",
            lambda: f"({a} {self.pick('&', '|', '^')} {self.pick(self.number, self.shared)})",
            lambda: f"({a} {self.pick('>>', '<<')} {self.random.randrange(6)})",
            lambda: f"({a} {self.pick('/', '%')} ({self.pick(self.number, self.shared)} + 1))",
            lambda: f"({a} + {self.position(depth - 1)} * {self.pick(1, 16, 65, 'n')})",
            lambda: f"(uint){self.pick('min', 'max')}((int){a}, (int){self.shared()})",
            lambda: f"(uint)({self.pick('char', 'uchar', 'short', 'ushort')}){a}",
            lambda: f"({a} == {self.shared()} ? {self.shared()} : {self.position(depth - 1)})",
        )

    def load(self):
        index = self.pick(self.position, self.position, self.position, self.variable)
        limit = INPUT_SIZE // 8
        safe = self.pick(f"{index} % {limit}", f"min({index}, {limit}u)", f"clamp((int){index}, 0, {limit})")
        return self.pick(
            f"in[{safe}]",
            f"({index} < {limit} ? in[{index}] : 9u)",
            f"((int){index} >= 0 && (int){index} < {limit} ? in[(int){index}] + in[(int){index} + 1] : 5u)",
            f"(uint)((global const {self.pick('uchar', 'short')} *)in)[{safe}]",
            f"(uint)(((global const ulong *)in)[{safe}] >> 20)",
            f"fold(vload4({safe}, in))",
            f"fold((uint4)(vload3({safe}, in), 1))",
            f"fold(convert_uint4(vload4({safe}, (global const uchar *)in)))",
        )

    def value(self, depth=2):
        if depth == 0:
            return self.pick(self.variable, self.variable, self.shared, self.position, self.load, self.element)
        a, b = self.value(self.random.randrange(depth)), self.value(self.random.randrange(depth))
        return self.pick(
            lambda: f"({a} {self.pick('+', '-', '*', '^', '&', '|', '>>', '<<')} {b})",
            lambda: f"({a} {self.pick('+', '^')} {b})",
            lambda: f"({b} ? {a} {self.pick('/', '%')} {b} : 3u)",
            lambda: f"(uint)((int){a} {self.pick('/', '%')} (int)(({b} & 0xff) - 300))",
            lambda: f"({self.condition(0)} ? {a} : {b})",
            lambda: f"{self.pick('rotate', 'max', 'mul_hi', 'add_sat', 'abs_diff')}((uint){a}, (uint){b})",
            lambda: f"(uint)((float)({a} & 1023) * (float)({b} & 1023) + 0.5f)",
            lambda: f"(uint)((ulong){a} * {b} / (n + 1ul))",
            lambda: f"(uint)((int){a} {self.pick('/', '%')} ((int){self.shared()} * {self.pick(2, -2)} + 1001))",
            lambda: f"(uint){self.bytes(2)}",
        )

    def bytes(self, depth):
        """Arithmetic on promoted bytes, near the edges of 16 bits and within 32."""
        if depth == 0:
            return f"(int)({self.pick('uchar', 'uchar', 'char')}){self.pick(self.variable, self.load)}"
        a, b = self.bytes(depth - 1), self.bytes(self.random.randrange(depth))
        return self.pick(
            f"({a} * {self.pick(2, 3, 127, 128, 255, 256)} {self.pick('+', '-')} {b})",
            f"{self.pick('min', 'max')}({a} + {self.number()}, {b})",
            f"((int)abs({a} - {b}) {self.pick('>>', '/')} {self.pick(1, 3, 7)})",
        )

    def element(self):
        index = self.pick(self.shared, self.shared, self.position, self.variable)
        return self.pick(f"words[{index} % 9]", f"(uint)((uchar *)words)[{index} % 36]", f"(uint)longs[{index} % 3]")

    def condition(self, depth=1):
        if depth and self.random.random() < 0.25:
            return f"({self.condition(0)} {self.pick('&&', '||')} {self.condition(0)})"
        relation = self.pick("<", "<", ">=", "<=", ">", "==", "!=")
        return self.pick(
            lambda: f"({self.position(self.pick(0, 1))} {relation} {self.shared()})",
            lambda: f"((int){self.position(1)} {relation} (int){self.shared()})",
            lambda: f"({self.variable()} & {self.pick(1, 3, 7)})",
            lambda: f"({self.variable()} % 5 {relation} 2)",
            lambda: f"({self.shared()} & 2)",
        )

    def nested(self, depth, in_step, counter=None):
        outer = self.in_step, self.counters, self.loop_has_barriers
        self.in_step &= in_step
        if counter:
            self.counters = [*self.counters, counter]
            self.loop_has_barriers = self.in_step and self.style == "barriers"
        body = self.block(depth - 1)
        self.in_step, self.counters, self.loop_has_barriers = outer
        return f"{{\n{body}}}"

    def branch(self, depth):
        is_shared = self.random.random() < 0.3
        condition = f"({self.shared()} & {self.pick(1, 2)})" if is_shared else self.condition()
        otherwise = f" else {self.nested(depth, is_shared)}" if self.random.random() < 0.5 else ""
        return f"if ({condition}) {self.nested(depth, is_shared)}{otherwise}"

    def switch(self, depth):
        cases = "".join(f"case {i}: {self.nested(depth, False)} {self.pick('break;', '')}\n" for i in range(3))
        return f"switch ({self.pick(self.variable, self.shared, self.position)} % 5) {{\n{cases}}}"

    def loop(self, depth):
        i, kind = self.name("i"), self.random.randrange(5)
        if kind < 2:
            body = self.nested(depth, self.random.random() < 0.7, (i, True))
            return f"for (uint {i} = 0; {i} < {self.shared()} % 4 + {self.pick(0, 1)}; {i}++) {body}"
        if kind == 2:  # Every work-item makes two rounds, which the compiler cannot tell.
            start = self.pick("x", "id")
            return f"for (uint {i} = {start} % n; {i} < 2 * n; {i} += n) {self.nested(depth, True, (i, False))}"
        body = self.nested(depth, False, (i, False))
        if kind == 3:
            return f"for (uint {i} = 0, {i}e = {self.value(0)} % 5; {i} < {i}e; {i}++) {body}"
        return f"for (global const uint *{i}p = in + x; {i}p < in + x + {self.pick('n', 'y % 3')}; {i}p += 19) {{\n" + (
            f"uint {i} = *{i}p;\n{body}\n}}"
        )

    def irreducible(self, depth):
        """A loop with two ways in."""
        i = self.name("i")
        first, second = self.nested(depth, False), self.nested(depth, False)
        return (
            f"{{ uint {i} = 0;\nif ({self.condition()}) goto {i}b;\n{i}a: {first}\n{i}b: {second}\n"
            f"if (++{i} < 3 && {self.condition()}) goto {i}a; }}"
        )

    def exchange(self):
        size = math.prod(self.group)
        return (
            f"shared[t] = {self.value(1)};\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
            + self.pick(
                lambda: f"{self.variable()} += shared[{self.pick(self.position, self.shared)} % {size}];",
                lambda: f"if (t < {self.shared()} % {size}) {self.variable()} ^= shared[t + 1];",
                lambda: f"if (lx < {self.number()}) out[id * {SLOTS}] += shared[{size - 1} - t];",
                lambda: (
                    f"atomic_add(&shared[{self.variable()} % {size}], t);\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
                    f"{self.variable()} += shared[t];"
                ),
            )
            + "\nbarrier(CLK_LOCAL_MEM_FENCE);"
        )

    def store(self):
        slot = self.random.randrange(SLOTS - 2)
        return self.pick(
            lambda: f"out[id * {SLOTS} + {slot}] += {self.value(1)};",
            lambda: f"vstore2((uint2)({self.value(1)}, {self.variable()}), 0, out + id * {SLOTS} + {slot});",
            lambda: f"out[id * {SLOTS} + {self.variable()} % 4] ^= {self.value(1)};",
            lambda: f"plain[{self.pick('id', 'total - 1 - id + total')}] = {self.value(1)};",
            lambda: f"((global uchar *)(plain + 2 * total))[id * 3 + {slot % 3}] = {self.value(1)};",
            lambda: f"atomic_add(&counters[{self.pick(self.shared, self.variable)} % 4], {self.value(1)});",
            lambda: f"atomic_max(&counters[4 + {self.shared()} % 4], {self.value(1)});",
        )

    def leave(self):
        ways = [] if self.style == "barriers" else ["return"]
        if self.counters and not self.loop_has_barriers:
            ways += ["break", "continue", "continue"]
        return f"if ({self.condition()}) {self.pick(*ways)};" if ways else self.store()

    def statement(self, depth):
        self.statements_left -= 1
        index = self.pick(self.shared, self.position, self.variable)
        choices = [lambda: f"{self.variable()} {self.pick('=', '+=', '^=')} {self.value()};"] * 4
        choices += [lambda: f"{self.variable()} = {self.position()};", self.store, self.leave]
        choices += [lambda: f"{self.pick(f'words[{index} % 9]', f'longs[{index} % 3]')} = {self.value(1)};"]
        if self.style == "barriers" and self.in_step:
            choices += [self.exchange] * 3
        if depth > 0 and self.statements_left > 0:
            choices += [lambda: self.branch(depth), lambda: self.loop(depth)] * 3
            choices += [lambda: self.random.choice([self.switch, self.irreducible])(depth)]
        return self.pick(*choices)

    def block(self, depth, most=3):
        count = self.random.randint(1, most)
        return "".join(f"{self.statement(depth)}\n" for i in range(count) if i == 0 or self.statements_left > 0)

    def source(self, name):
        ids = "uint lx = get_local_id(0), ly = get_local_id(1);\n"
        ids += "uint t = (get_local_id(2) * get_local_size(1) + ly) * get_local_size(0) + lx;\n"
        return (
            f"kernel void {name}(global const uint *in, global uint *out, global uint *plain,\n"
            "    global uint *counters, uint n) {\n"
            + (f"local uint shared[{math.prod(self.group)}];\n" if self.style == "barriers" else "")
            + "uint x = get_global_id(0), y = get_global_id(1);\n"
            "uint total = get_global_size(0) * get_global_size(1) * get_global_size(2);\n"
            "uint id = (get_global_id(2) * get_global_size(1) + y) * get_global_size(0) + x - get_global_offset(0);\n"
            + (ids if self.style != "items" else "")
            + "uint words[9] = {1, 2, x, 4, 5, 6, 7, 8, 9};\nulong longs[3] = {id, 7, 8};\n"
            + "uint v0 = x, v1 = in[id], v2 = n, v3 = y, v4 = 0;\n"
            + self.block(3, 5)
            + "plain[3 * total + id] = (((v0 * 65599 + v1) * 65599 + v2) * 65599 + v3) * 65599 + v4;\n}\n"
        )


def generate(seed, statements=math.inf):
    """After so many statements, only the blocks that are still empty get one."""
    generator = Generator(seed, statements)
    group = generator.group
    counts = [max(1, generator.pick(70, 150, 300) // group[0]), generator.pick(1, 3), generator.pick(1, 2)]
    size = tuple(extent * count for extent, count in zip(group, counts, strict=False))
    while math.prod(size) > INPUT_SIZE:
        size = (size[0] // group[0] // 2 * group[0], *size[1:])
    offset = generator.pick(None, None, None, (generator.number(), 0, 0)[: len(group)])
    name = f"seed{seed}"
    return Case(name, generator.source(name), size, None if generator.style == "items" else group, offset)


if __name__ == "__main__":
    case = generate(*map(int, sys.argv[1:]))
    print(f"// global {case.global_size}, local {case.local_size}, offset {case.offset}\n{PRELUDE}{case.source}")
