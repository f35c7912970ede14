"""The statements of random kernels that hold no others. Most are idioms that some pass looks for."""

import math

from expressions import ROW
from pictures import Pictures

SLOTS = 7  # of `out`, for each work-item
PLANES = 5  # of `plain`, each with a word for each work-item
BINS = 600  # more than the smallest table of deferred sums holds
# Updates of one kind commute, so each kind has its own bins in `counters`: of words, and further on of longs.
UPDATES = ["add", "max", "min", "xor", "or", "and"]
TICKETS = len(UPDATES) * BINS
LONG_BINS = (TICKETS + BINS) // 2
COUNTERS = 2 * (LONG_BINS + len(UPDATES) * BINS)
GROUPS = [(1,), (4,), (7,), (16,), (24,), (64,), (100,), (256,), (8, 8), (16, 4), (32, 2), (5, 3), (2, 16), (1, 32)]
GROUPS += [(16, 16), (4, 4, 4), (3, 2, 5), (16, 2, 2)]
WIDE_TYPES = [("uint", 8), ("uint", 16), ("uint", 16), ("ulong", 8), ("ushort", 16), ("uchar", 16)]


class Statements(Pictures):
    def __init__(self, seed):
        super().__init__(seed)
        self.group = self.random.choice(GROUPS)
        self.wide = self.random.choice(WIDE_TYPES) if self.random.random() < 0.08 else None  # the type of `w`
        self.local_update = None  # the one that `shared` is open to
        self.names = 0
        self.surcharge = int(bool(self.wide))  # What is slow to build counts as a further statement.

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def exchange(self):
        size = math.prod(self.group)
        return (
            f"shared[t] = {self.value(1)};\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
            + self.pick(
                lambda: f"{self.variable()} += shared[{self.pick(self.position, self.shared)} % {size}];",
                lambda: f"if (t < {self.shared()} % {size}) {self.variable()} ^= shared[t + 1];",
                lambda: f"{self.variable()} += ((local uchar *)shared)[{self.position()} % {4 * size}];",
                lambda: (
                    f"for (uint s = {1 << (size - 1).bit_length() >> 1}; s > 0; s >>= 1) {{\n"
                    f"if (t < s && t + s < {size}) shared[t] += 3 * shared[t + s];\nbarrier(CLK_LOCAL_MEM_FENCE);\n}}\n"
                    f"{self.variable()} += shared[{self.pick(0, 't')}];"
                ),
                lambda: f"if (lx < {self.number()}) out[id * {SLOTS}] += shared[{size - 1} - t];",
                lambda: (
                    f"atomic_add(&shared[{self.variable()} % {size}], t);\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
                    f"{self.variable()} += shared[t];"
                ),
            )
            + "\nbarrier(CLK_LOCAL_MEM_FENCE);"
        )

    def collective(self):
        function = f"{self.pick('reduce', 'scan_inclusive', 'scan_exclusive')}_{self.pick('add', 'min', 'max')}"
        kind, corner = self.pick("uint", "uint", "ulong"), ", ".join(str(extent - 1) for extent in self.group)
        return f"{self.variable()} += " + self.pick(
            lambda: f"work_group_{function}(({kind}){self.value(1)});",
            lambda: f"work_group_broadcast(({kind}){self.value(1)}, {corner});",
            lambda: f"!work_group_{self.pick('any', 'all')}({self.condition()} != 0);",
        )

    def store(self):
        slot = self.random.randrange(SLOTS - 2)
        return self.pick(
            lambda: f"out[id * {SLOTS} + {slot}] += {self.value(1)};",
            lambda: f"vstore2((uint2)({self.value(1)}, {self.variable()}), 0, out + id * {SLOTS} + {slot});",
            lambda: f"out[id * {SLOTS} + {self.variable()} % 4] ^= {self.value(1)};",
            lambda: f"plain[{self.pick('id', 'total - 1 - id + total')}] = {self.value(1)};",
            lambda: f"((global uchar *)(plain + 2 * total))[id * 3 + {slot % 3}] = {self.value(1)};",
            lambda: f"((global ushort *)(plain + 4 * total))[id * 2 + {slot % 2}] += {self.value(1)};",
            lambda: f"vstore4({self.quad()}, 0, out + id * {SLOTS} + {slot % 4});",
        )

    def bin(self, count):
        return f"{self.pick(self.shared, self.variable, self.position, self.load)} % {self.pick(min(4, count), count)}"

    def update(self, kind, space, address, word="uint"):
        """Nothing sees the old value, which depends on the order."""
        prefix, value = "atomic" if word == "uint" else "atom", f"({word}){self.value(self.pick(0, 1))}"
        value = f"{value} * 0x9e3779b97f4a7c15ul" if word == "ulong" else value
        value = {"or": f"({word})1 << {value}", "and": f"~(({word})1 << {value})"}.get(kind, value)
        if kind in ("add", "max") and self.random.random() < 0.3:
            new = "old + own" if kind == "add" else "max(old, own)"
            return (
                f"{{ volatile {space} {word} *p = {address};\n{word} own = {value}, old, seen = 0;\n"
                f"do old = seen; while ((seen = {prefix}_cmpxchg(p, old, {new})) != old); }}"
            )
        if kind == "add" and self.random.random() < 0.4:
            return f"{prefix}_{self.pick('inc', 'inc', 'dec')}({address});"
        word = word[1:] if kind == "min" else word
        function = self.pick("add", "add", "sub") if kind == "add" else kind
        return f"{prefix}_{function}(({space} {word} *)({address}), ({word})({value}));"

    def local_atomic(self):
        return self.update(self.local_update, "local", f"shared + {self.bin(math.prod(self.group))}")

    def atomic(self):
        kind, index = self.pick(*UPDATES, *["add"] * 5, "max"), self.bin(BINS)
        first = UPDATES.index(kind) * BINS
        return self.pick(
            *[lambda: self.update(kind, "global", f"counters + {first} + {index}")] * 6,
            lambda: self.update(kind, "global", f"(global ulong *)counters + {LONG_BINS + first} + {index}", "ulong"),
            # Whoever draws them, the same tickets are drawn.
            f"{{ global uint *p = counters + {index};\natomic_add(p, halvings(atomic_inc(p + {TICKETS}))); }}",
            f"{self.variable()} += atomic_{self.pick(kind, 'xchg')}(out + id * {SLOTS}, {self.variable()});",
            # On a word of the work-item's own, the old value is defined, and may leave its loop.
            f"{{ uint old, k = 0;\ndo old = atomic_cmpxchg(out + id * {SLOTS}, k, k + 1);\n"
            f"while (++k < {self.pick('n', self.shared, self.variable)} % 7);\n{self.variable()} += old; }}",
        )

    def walk(self):
        """Sums or scans a row or a column of the work-item's own."""
        self.surcharge += 1
        kind, counter = self.pick("uint", "uint", "uint", "uchar", "short", "ulong"), self.pick("int", "uint", "size_t")
        own, pitch = f"({counter}){self.pick('x', 'x', 'x', 'y')}", self.pick(8, 17, 24, f"({counter})(n % 25)")
        index = self.pick(*[f"{own} * {pitch} + k"] * 3, f"k * {pitch} + {own}", f"{own} + k")
        element, total = f"(uint)((global const {kind} *)in)[{index}]", self.variable()
        length = self.pick("n", "n", "n", 8, 67, self.shared, "x % 11")
        length, body = self.pick(
            (f"min((uint){length}, 140u)", f"{total} {self.pick('+=', '^=')} {element}{self.pick('', ' * in[k]')};"),
            (f"{length} % 140", f"{total} = {self.pick(f'max({total}, {element})', f'{total} * 31 + {element}')};"),
            (f"{length} % {ROW + 1}", f"rows[id * {ROW} + k] {self.pick('+=', f'= {total} +=')} {element};"),
        )
        return f"for ({counter} k = {self.pick(0, 0, 1)}; k < ({counter})({length}); k++) {body}"

    def pointer_walk(self):
        """Compares and subtracts pointers into the input, or into a private array."""
        self.surcharge += 1
        kind, is_private = self.pick("uint", "uint", "uchar", "ushort"), self.random.random() < 0.25
        pointer = f"const {kind}" if is_private else f"global const {kind}"
        base = f"({pointer} *){'words' if is_private else 'in'}"
        offset = f"{self.pick('x', 'x', self.position, self.variable)} % {3 if is_private else 999}"
        length = self.pick("n", "n", self.shared, self.variable, "x")
        more, total = self.pick("!=", "!=", "<"), self.variable()
        loop = self.pick(
            f"for (; p {more} end; p++) if (*p {self.pick('>', '<=')} *mark) mark = p;",
            f"while (end {self.pick('!=', '>')} p) if (*--end & 1) mark = end;",
            f"while (p {more} end && *p % 4) p++;",
            f"for (; p < end; p++, end--) {total} += *p ^ end[-1];",
            f"do {total} = {total} * 3 + *p; while (p++ {more} end);",
            f"for (; p {more} end; p++) {{ if (*p % 3) continue;\n{total} += p - mark;\nmark = p; }}",
        )
        result = self.pick(f"mark - {base}", "end - p", "p - mark", "(mark == p) + *mark", "mark < end")
        return (
            f"{{ {pointer} *p = {base} + {offset}, *end = p + {length} % {6 if is_private else 20}, *mark = p;\n"
            f"{loop}\n{total} += {result}; }}"
        )

    def pun(self):
        """Writes memory as one type between accesses of another."""
        index, value = self.pick(self.shared, self.position, self.variable, self.number), self.value(0)
        own, total = f"(rows + id * {ROW})", self.variable()
        return self.pick(
            f"words[3] = 7;\n((ulong *)words)[{index} % 4] = upsample((uint){value}, n);\n{total} += words[3];",
            f"longs[1]++;\n((ushort *)longs)[{index} % 12] = {value};\n{total} += longs[1] >> 9;",
            f"words[2]++;\n((float *)words)[{index} % 9] = {value} & 255;\n{total} += words[2];",
            f"{own}[1]++;\n((global ulong *){own})[{index} % 3] += {value};\n{total} += {own}[1];",
            f"{own}[2]++;\n((global short *){own})[{index} % 8] = {value};\n{total} += {own}[2];",
            f"put_loose((uchar *)words + {index} % 33, {value});",
            f"{total} += get_loose((uchar *){self.pick('words', 'longs')} + {index} % 21);",
        ).join("{}")

    def stencil(self):
        self.surcharge += 1
        kind, radius = self.pick("uint", "uint", "uchar", "ushort"), self.pick(1, 1, "(int)(n % 3)")
        width, height = self.pick(("(int)n", "(int)n"), ("(int)get_global_size(0)", "(int)get_global_size(1)"))
        edge = self.pick("clamp({0}, 0, {1} - 1)", "min(max({0}, 0), {1} - 1)", "({0} + {1} * 2) % {1}", None)
        at = [edge.format(*pair) if edge else pair[0] for pair in (("j", height), ("i", width))]
        inside = "" if edge else f"if (i >= 0 && i < {width} && j >= 0 && j < {height}) "
        tall = self.pick(0, 0, radius)
        result = self.pick(f"{self.variable()} += sum", "((global uchar *)(plain + 2 * total))[id * 3] = sum >> 2")
        return (
            f"{{ uint sum = 0;\nfor (int dy = -{tall}; dy <= {tall}; dy++)\n"
            f"for (int dx = -{radius}; dx <= {radius}; dx++) {{\nint i = (int)x + dx, j = (int)y + dy;\n"
            f"{inside}sum += (uint)(dx + 3 * dy + 9) * ((global const {kind} *)in)[{at[0]} * {width} + {at[1]}];\n"
            f"}}\n{result}; }}"
        )

    def transposed_load(self):
        return f"{self.variable()} += in[x * {self.pick(16, 33, '(n % 50)')} + y];"

    def copy(self):
        """Only structs without padding are stored, since padding has no defined value."""
        kind, own = self.pick("nine", "row"), f"(rows + id * {ROW})"
        first, second = (f"{self.pick(self.position, self.shared, self.variable)} % 1000" for _ in range(2))
        return self.pick(
            f"*(global {kind} *){own} = ((global const {kind} *)in)[{first}];",
            f"*(nine *)words = {self.pick(f'((global const nine *)in)[{first}]', f'*(global nine *){own}')};",
            f"*(global nine *){own} = {self.pick('*(nine *)words', '(nine){{0}}')};",
            f"{{ record r = ((global const record *)in)[{first}], s = ((global const record *)in)[{second}];\n"
            f"s.c += {self.variable()};\nif ({self.condition()}) r = s;\n{self.variable()} += weigh(r); }}",
        )

    def wide_statement(self):
        """Enough of these in loops, and the kernel keeps its own vectors."""
        kind, count = self.wide
        vector, scalar = f"{kind}{count}", f"({kind}){self.value(0)}"
        mixed = "w.s" + "".join(self.random.choices("0123456789abcdef"[:count], k=count))
        load = f"vload{count}(({self.pick(self.position, self.shared)} + k) % 1000, (global const {kind} *)in)"
        step = self.pick(
            f"w = w * w + {load}",
            f"w = w * ({kind})3 + ({mixed} ^ {scalar})",
            f"w += {self.pick('rotate', 'min', 'add_sat', 'hadd')}({mixed}, {load})",
            f"w = select(w + {scalar}, {mixed}, w > {load})",
        )
        return self.pick(
            *[f"for (uint k = 0; k < {self.pick('n % 5', 'n', 'x % 3', 1)}; k++) {step};"] * 4,
            f"{self.variable()} += w.s{self.random.randrange(8)};",
            f"if ({self.condition()}) w += ({vector})({scalar});",
        )

    def idiom(self):
        common = [self.atomic] * 5 + [self.walk, self.pointer_walk, self.pun, self.picture_idiom] * 3
        return self.pick(*common, self.stencil, self.transposed_load, self.copy)
