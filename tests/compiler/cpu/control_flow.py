"""The control flow of random kernels, and the kernel around it."""

import math
import re

from expressions import ROW
from neighbours import LOG, Neighbours
from statements import UPDATES

BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
IDS = {
    "x": "uint x = get_global_id(0);",
    "y": "uint y = get_global_id(1);",
    "total": "uint total = get_global_size(0) * get_global_size(1) * get_global_size(2);",
    "id": "uint id = (get_global_id(2) * get_global_size(1) + y) * get_global_size(0) + x - get_global_offset(0);",
    "lx": "uint lx = get_local_id(0);",
    "ly": "uint ly = get_local_id(1);",
    "t": "uint t = (get_local_id(2) * get_local_size(1) + ly) * get_local_size(0) + lx;",
}


def mentions(text, name):
    return re.search(rf"(?<![.\w]){name}\b", text) is not None


def declared(declarations, text):
    """Puts before the text the declarations that it needs, by name. Each may need earlier ones."""
    for name, declaration in reversed(declarations.items()):
        if mentions(text, name):
            text = f"{declaration}\n{text}"
    return text


class ControlFlow(Neighbours):
    def __init__(self, seed, most_statements, omitted):
        super().__init__(seed)
        self.is_modern = seed // 20 % 3 == 1  # Neighbours agree, so that they can share a program.
        if self.is_modern and self.style != "items" and self.random.random() < 0.8:
            self.sub_group_size = self.pick(8, 8, 16, 32)
        # A maze is mostly control flow. Its other statements are small, and only record the path.
        self.is_maze = self.random.random() < 0.4
        self.most_statements = most_statements * (2 if self.is_maze else 1)
        self.omitted = omitted
        self.statement_count = 0
        self.in_step = True  # the whole group is here together, so a barrier is allowed
        self.loop_has_barriers = False
        self.labels = []  # at the ends of the enclosing blocks that have no barriers

    def nested(self, depth, in_step, counter=None):
        outer = self.in_step, self.counters, self.loop_has_barriers, self.token
        opening = ""
        self.in_step &= in_step
        if counter:
            self.counters = [*self.counters, counter]
            self.loop_has_barriers = self.in_step and self.style == "barriers"
        if counter and self.sub_group_size and self.token:
            opening = f"uint {counter[0]}t = mix_in({self.token}, ++rounds);\n"
            self.token = f"{counter[0]}t"
        body = self.block(depth - 1)
        self.in_step, self.counters, self.loop_has_barriers, self.token = outer
        return f"{{\n{opening}{body}}}"

    def compound(self, kind, depth):
        return f"{{ uint rounds = 0;\n{kind(depth)} }}" if self.sub_group_size else kind(depth)

    def branch(self, depth):
        is_shared = self.random.random() < 0.3
        condition = f"({self.shared()} & {self.pick(1, 2)})" if is_shared else self.condition()
        otherwise = f" else {self.nested(depth, is_shared)}" if self.random.random() < 0.5 else ""
        return f"if ({condition}) {self.nested(depth, is_shared)}{otherwise}"

    def switch(self, depth):
        cases = "".join(f"case {i}: {self.nested(depth, False)} {self.pick('break;', '')}\n" for i in range(3))
        return f"switch ({self.pick(self.variable, self.shared, self.position)} % 5) {{\n{cases}}}"

    def loop(self, depth):
        i, kind = self.name("i"), self.pick(0, 0, 0, 0, 1, 2, 3) if self.is_maze else self.pick(0, 0, 1, 2, 3)
        if kind == 0:
            body = self.nested(depth, self.random.random() < 0.7, (i, True))
            rounds = f"in[{self.number()}] % 2 + 2" if self.is_maze else f"{self.shared()} % 4 + {self.pick(0, 1)}"
            return f"for (uint {i} = 0; {i} < {rounds}; {i}++) {body}"
        if kind == 1:  # Every work-item makes two rounds, which the compiler cannot tell.
            start = self.pick("x", "id")
            return f"for (uint {i} = {start} % n; {i} < 2 * n; {i} += n) {self.nested(depth, True, (i, False))}"
        body = self.nested(depth, False, (i, False))
        if kind == 2:
            return f"for (uint {i} = 0, {i}e = {self.value(0)} % 5; {i} < {i}e; {i}++) {body}"
        return f"for (global const uint *{i}p = in + x; {i}p < in + x + {self.pick('n', 'y % 3')}; {i}p += 19) {{\n" + (
            f"uint {i} = *{i}p;\n{body}\n}}"
        )

    def typed_loop(self, depth):
        """Counts up or down in some type, from a start to a multiple of the step beyond it."""
        i, kind = self.name("i"), self.pick("int", "int", "long", "size_t", "short", "uchar")
        base = self.pick(-130, -100, 0, *([2147483400] if kind in ("int", "long") else [])) if kind[0] in "ils" else 0
        base = 0 if kind == "size_t" else base
        is_shared = self.random.random() < 0.4
        start, rounds = (self.shared(), self.shared()) if is_shared else (self.position(), self.value(0))
        step, (sign, relation) = self.pick(1, 1, 2, 3, 16), self.pick("+<", "+<", "->")
        relation = self.pick(relation, relation, f"{relation}=", "!=")
        first = f"({kind})((int)((uint){start} % 64) + 80 + {base})"
        last = f"{i}k {sign} (int)((uint){rounds} % 4) * {step}"
        body = self.nested(depth, is_shared, (i, is_shared))
        return (
            f"for ({kind} {i}k = {first}, {i}e = {last}; {i}k {relation} {i}e; {i}k {sign}= {step}) {{\n"
            f"uint {i} = {i}k - {base};\n{body}\n}}"
        )

    def open_loop(self, depth):
        i = self.name("i")
        body = self.nested(depth, False, (i, False))
        return f"{{ uint {i} = 0;\ndo {body} while (++{i} < 4 && {self.condition()});\n{self.variable()} += {i}; }}"

    def irreducible(self, depth):
        """A loop with two ways in."""
        i, token, self.token = self.name("i"), self.token, None
        first, second = self.nested(depth, False), self.nested(depth, False)
        self.token = token
        return (
            f"{{ uint {i} = 0;\nif ({self.condition()}) goto {i}b;\n{i}a: {first}\n{i}b: {second}\n"
            f"if (++{i} < 3 && {self.condition()}) goto {i}a; }}"
        )

    def low_items(self, depth):
        """A region for the first work-items only. It has its own variables, or the others would have theirs to save."""
        self.surcharge += 1
        own, bound = self.pick("lx", "lx", "t", "get_local_id(0)"), self.name("bound")
        condition = self.pick(
            f"{own} {self.pick('<', '<', '<=')} {bound}",
            f"{bound} > {own}",
            f"(int){own} {self.pick('<', '<=')} (int){bound} - 4",
            f"{own} == 0",
        )
        limit, is_first = self.shared(), self.statement_count == 0
        start = "t" if is_first else self.variable()
        body = self.with_variables(lambda: self.nested(depth, False), "start")
        opening = "" if is_first else BARRIER
        region = f"if ({condition}) {{\nuint start = {start};\n{body}}}"
        return f"{{ uint {bound} = {limit};\n{opening}\n{region}\n{BARRIER} }}"

    def histogram(self, depth):
        self.local_update = self.pick("add", "add", "max", *UPDATES)
        start, body, last = self.value(0), self.nested(depth, False), self.local_atomic()
        self.local_update = None
        result = self.pick(f"{self.variable()} += shared[t];", "atomic_add(counters + t, shared[t]);")
        return f"shared[t] = {start};\n{BARRIER}\n{body}\n{last}\n{BARRIER}\n{result}\n{BARRIER}"

    def returns(self):
        """What some of a group's work-items may do here without the others."""
        return [] if self.style == "barriers" else ["return"]

    def leave(self):
        ways = self.returns()
        if self.counters and not self.loop_has_barriers:
            ways += ["break", "continue", "continue"]
        ways += [f"goto {label}" for label in self.labels[-3:]]
        changing = [f"v0 % {self.pick(3, 5, 11)} == 0"] * 2 * self.is_maze
        condition = self.pick(self.condition, *changing)
        last = self.pick(self.footprint, self.vote) if self.sub_group_size and self.token else self.footprint()
        return f"if ({condition}) {{ {last} {self.pick(*ways)}; }}" if ways else self.store()

    def footprint(self, place=None):
        place = place or self.pick("v0", "v4", "plain[id]")
        return f"{place} = {place} * 31 + {self.pick(self.number, self.shared, 'v1', 'v4')};"

    def has_room(self):
        return self.statement_count + self.surcharge < self.most_statements

    def simple_statement(self):
        index = self.pick(self.shared, self.position, self.variable)
        return self.pick(
            *[lambda: f"{self.variable()} {self.pick('=', '+=', '^=')} {self.value()};"] * 4,
            lambda: f"{self.variable()} = {self.position()};",
            lambda: f"{self.pick(f'words[{index} % 9]', f'longs[{index} % 3]')} = {self.value(1)};",
            lambda: self.pick(f"q = {self.quad()};", f"q.{self.pick('x', 'wy', 'lo')} += (uint){index};"),
            lambda: f"order(&{self.variable()}, &{self.pick(self.variable(), f'words[{index} % 9]')});",
            self.store,
            self.store,
            self.leave,
        )

    def numbered(self, write):
        """Gives a statement the number by which it can be left out."""
        number = self.statement_count
        self.statement_count += 1
        text = write()
        return ";" if number in self.omitted else text

    def statement(self, depth):
        return self.numbered(lambda: self.pick(*self.statement_kinds(depth)))

    def statement_kinds(self, depth):
        """Each stands in the list as often as it is likely."""
        choices = [self.footprint, self.leave, self.leave] * 2 if self.is_maze else [self.simple_statement] * 9
        choices += [self.idiom] * (1 if self.is_maze else 5)
        choices += [self.wide_statement] * 12 * bool(self.wide) + [self.local_atomic] * 8 * bool(self.local_update)
        if self.sub_group_size:
            choices += [self.lock] * 2 + [self.vote] * 6 * bool(self.token)
        elif self.random.random() < 0.3:
            choices += [self.lock]
        if self.style == "barriers" and self.in_step:
            choices += [self.exchange] * 3 + [self.talk_in_step] + [self.collective] * self.is_modern
            if depth > 0 and self.has_room():
                choices += [lambda: self.low_items(depth)] * 3 + [lambda: self.histogram(depth)] * 2
        if depth > 0 and self.has_room():
            kinds = [self.branch] * 4 + [self.loop] * (8 if self.is_maze else 4)
            kinds += [self.typed_loop, self.switch, self.open_loop, self.irreducible]
            choices += [lambda: self.compound(self.random.choice(kinds), depth)] * 8
        return choices

    def block(self, depth, most=3):
        label, outer = self.name("end"), self.labels
        self.labels = [] if self.style == "barriers" and self.in_step else [*outer, label]
        count = self.random.randint(1, most)
        text = f"{self.footprint('v0')}\n" if self.is_maze else ""
        text += "".join(f"{self.statement(depth)}\n" for i in range(count) if i == 0 or self.has_room())
        self.labels = outer
        return text + (f"{label}: ;\n" if f"goto {label};" in text else "")

    def variables(self, start):
        declarations = {
            "words": "uint words[9] __attribute__((aligned(8))) = {1, 2, x, 4, 5, 6, 7, 8, 9};",
            "longs": "ulong longs[3] = {id, 7, 8};",
            **{f"v{i}": f"uint v{i} = {value};" for i, value in enumerate(["x", "in[id]", "n", "y", start])},
            "q": "uint4 q = (uint4)(x, n, 2, 3);",
        }
        if self.wide:
            kind, count = self.wide
            declarations["w"] = f"{kind}{count} w = vload{count}(x, (global const {kind} *)in);"
        return declarations

    def with_variables(self, body, start):
        """Declares the variables, and afterwards stores what the body left in them."""
        after = "plain[3 * total + id] += fold((uint4)(v0, v1, v2, v3)) + 9 * v4 + 11 * fold(q);\n"
        after += "plain[id] += words[2] + (uint)longs[0];\n"
        if self.wide:
            _, count = self.wide
            own = f"0, rows + id * {ROW}"
            after += f"vstore{count}(vload{count}({own}) + convert_uint{count}(w ^ w >> 5), {own});\n"
        return declared(self.variables(start), body() + after)

    def fields_first(self):
        exchanges = self.style == "barriers" and self.random.random() < 0.25
        return f"{self.exchange_fields(math.prod(self.group))}\n" if exchanges else ""

    def kernel_body(self):
        depth = 4 if self.is_maze else 3
        opening = self.low_items(depth) if self.style == "barriers" and self.random.random() < 0.1 else ""
        return opening + self.with_variables(lambda: self.fields_first() + self.block(depth, 5), 0)

    def source(self):
        """The name of each function starts with `run`."""
        attribute, body = "", self.kernel_body()
        if self.sub_group_size:
            attribute = f"__attribute__((intel_reqd_sub_group_size({self.sub_group_size})))\n"
            place = "((get_group_id(2) * 8 + get_group_id(1)) * 512 + get_group_id(0)) * 256 + t"
            body = f"log += id * {LOG};\nlog[0] = 0;\nlog[1] = {place};\n{body}"
        size = math.prod(self.group)
        declarations = {"shared": f"local uint shared[{size}];", "quads": f"local uint4 quads[{size}];", **IDS}
        return (
            f"{attribute}kernel void run(global const uint *in, global uint *out, global uint *plain,\n"
            "    global uint *counters, global uint *rows, global uint *locks, global uint *log, uint n) {\n"
            f"{declared(declarations, body)}}}\n"
        )
