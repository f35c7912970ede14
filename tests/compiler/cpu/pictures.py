"""The statements of random kernels that are typical of work on pictures."""

from expressions import ROW, Expressions

MIRRORS = [
    "abs({0}) < {1} ? (int)abs({0}) : 2 * {1} - 2 - (int)abs({0})",
    "min(max({0}, -{0}), 2 * {1} - 2 - {0})",
    "{0} < 0 ? -1 - {0} : {0} >= {1} ? 2 * {1} - 1 - {0} : {0}",
    "bounce({0}, {1})",
]


class Pictures(Expressions):
    def channels(self, index):
        kind, count = self.pick("uchar", "uchar", "uchar", "char", "ushort", "uint"), self.pick(2, 3, 3, 3, 4, 6)
        first = f"({index}) * {count + self.pick(0, 0, 0, 1, 3)} + {self.pick(0, 1, 'n % 4')}"
        reads = (f"(uint)((global const {kind} *)in)[{first} + {k}] * {k + 3}" for k in range(count))
        return f"({' + '.join(reads)})"

    def mirrored_load(self):
        """The size leaves room for any shift, so that one mirroring is enough."""
        size = f"((int)get_global_size(0) % 500 + {self.pick(9, 9, 30)})"
        at = f"((int)(x - (uint)get_global_offset(0)) + {self.pick(-7, -1, 2, 12)})"
        index = f"({self.pick(*MIRRORS).format(at, size)})"
        load = self.pick(f"in[{index} + y % 8 * n]", self.channels(index))
        return f"if (get_global_size(0) < 500) {self.variable()} += {load};"

    def short_rows(self):
        at, row = f"((int)id + {self.number()})", self.pick(9, 18, 21, 36, 70)
        line = self.pick(f"{at} / {row} % 16", f"min({at} / {row}, 5)", f"15 - {at} / {row} % 16")
        index = f"({line}) * (int)(n % 99) + {self.pick(f'{at} % {row}', f'max({at} % {row} - 2, 0)')}"
        load = self.pick(f"in[{index}]", f"((global const uchar *)in)[{index}]", self.channels(index))
        return f"{self.variable()} += {load};"

    def look_up(self):
        key = self.pick(self.variable, self.position, self.load)
        table = f"((global const {self.pick('uchar', 'uint')} *)in + {self.pick(0, 'n', 1020, 4000)})"
        scaled = f"(int)((float)(x & 1023) * {self.pick('0.375f', '1.5f', '2.25f', '(n % 9 * 0.25f)')})"
        return f"{self.variable()} += " + self.pick(
            f"{table}[{key} & {self.pick(3, 15, 31, 255)}];",
            f"{table}[{key} % {self.pick(5, 12)}];",
            f"{table}[{scaled}] + {table}[{scaled} + 1];",
            f"{table}[(int)floor((float)(x & 1023) + n % 9 * 0.25f)];",
            f"{table}[(n & 1 ? x & 63 : n % 9) * 64 + (n & 1 ? y & 63 : x & 63)];",
            f"{table}[id / {self.pick(3, 5)}];",
            f"{self.channels(f'{key} % 999')};",
        )

    def packed_sum(self):
        kinds = self.pick(
            ("uchar", "uchar"), ("uchar", "uchar"), ("char", "char"), ("uchar", "char"), ("short", "short")
        )
        starts = [f"x % 500 * {self.pick(1, 4, 8, 20)}", self.pick("n", "x % 99 * 4", f"{self.variable()} % 999")]
        a, b = (f"((global const {kind} *)in)[{start} + k]" for kind, start in zip(kinds, starts, strict=True))
        addend = self.pick(f"(uint)({a} * {b})", f"abs({a} - {b})", f"(uint)({a} > {b} ? {a} - {b} : {b} - {a})")
        return f"for (int k = 0; k < {self.pick(4, 8, 11, '(int)n % 40')}; k++) {self.variable()} += {addend};"

    def grid_stride(self):
        step, end = self.pick("(int)get_global_size(0)", 4096), self.pick("(int)n * 3", 5000, 8200)
        start = "(int)(x - (uint)get_global_offset(0))"
        return f"for (int k = {start}; k < min({end}, 9 * {step}); k += {step}) {self.variable()} += in[k];"

    def pixel_store(self):
        own, count = self.pick(
            ("((global uchar *)(plain + 2 * total) + id * 3)", self.pick(2, 3, 3)),
            ("((global uchar *)(plain + 4 * total) + id * 4)", self.pick(3, 4)),
            ("((global ushort *)(plain + 4 * total) + id * 2)", 2),
            (f"(rows + id * {ROW})", self.pick(2, 3, 4)),
        )
        return "{" + "".join(f" {own}[{k}] = {self.variable()} + {k};" for k in range(count)) + " }"

    def exchange_fields(self, size):
        """Through a local array of vectors, one for each of the group's work-items."""
        other = self.pick(f"{size - 1} - t", f"min(t + 1, {size - 1}u)", "t / 2", f"{self.variable()} % {size}")
        return (
            f"quads[t] = {self.quad()};\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
            f"{self.variable()} += fold(quads[{other}]);\nbarrier(CLK_LOCAL_MEM_FENCE);"
        )

    def picture_idiom(self):
        common = [self.mirrored_load, self.look_up, self.packed_sum] * 2
        return self.pick(*common, self.short_rows, self.pixel_store, self.grid_stride)
