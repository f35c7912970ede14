"""The expressions of random kernels. Each is a `uint` or a condition, and its value is defined to the last bit."""

import random

INPUT_SIZE = 1 << 15
VARIABLES = 5
ROW = 20  # words of `rows` for each work-item, and of the struct `row`
PRELUDE = """
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
typedef struct { uint words[9]; } nine;
typedef struct { uint words[20]; } row;
typedef struct { uchar a; short b; uint c; ulong d; } record;
typedef struct { uint *p; uint k; global const uint *g; } cursor;
constant uint primes[12] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37}, squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};
uint fold(uint4 v) { return v.x + 3 * v.y + 5 * v.z + 7 * v.w; }
uint weigh(record r) { return r.a + 3 * r.b + 5 * r.c + (uint)(r.d >> 17); }
uint halvings(uint v) {
    for (uint i = 0; i < 6; i++, v /= 2)
        if (v % 3 == 0)
            return i;
    return v;
}
int bounce(int at, int size) {
    while (at < 0 || at >= size)
        at = at < 0 ? -at : 2 * size - 2 - at;
    return at;
}
void order(uint *a, uint *b) { if (*a > *b) { uint old = *a; *a = *b; *b = old; } }
uint mix_in(uint token, uint round) { return (token ^ token >> 15) * 0x85ebca6bu + round; }
kernel void stir(global uint *in, global const uint *plain, uint count) {
    in[get_global_id(0)] = in[get_global_id(0)] * 5 + plain[get_global_id(0) % count];
}

// What only a CPU's lanes give, and a way to the same result that every device has.
#if NATIVE
#define STEP
uint get_loose(const uchar *p) { return *(const uint *)p; }
void put_loose(uchar *p, uint v) { *(uint *)p = v; }
#else
#define STEP barrier(CLK_LOCAL_MEM_FENCE);
uint get_loose(const uchar *p) { return as_uint(vload4(0, p)); }
void put_loose(uchar *p, uint v) { vstore4(as_uchar4(v), 0, p); }
#endif
"""


class Expressions:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.style = self.random.choice(["items", "items", "groups", "barriers", "barriers"])
        self.counters = []  # of the enclosing loops, with whether each is the same throughout the group

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def number(self):
        return self.pick(0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 32, 64, 100, 255)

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
            lambda: f"({a} + {self.pick('0x7fffffe0u', '0xffffffe0u', '0xffe0u')})",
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
            f"(uint)((global const record *)in)[{safe}].{self.pick(*'abcd')}",
            f"weigh(((global const record *)in)[{safe}])",
            f"({self.variable()} & 1 ? in + 5 : in + n)[{safe}]",
            f"(in + {limit})[(long)({self.pick('char', 'short')})({index} & 0xfff) * {self.pick(-1, 1, 2)}]",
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
            lambda: self.integer_function(f"(uint){a}", f"(uint){b}"),
            lambda: self.through_longs(f"(uint){a}", f"(uint){b}"),
            lambda: self.through_reals(f"(uint){a}", f"(uint){b}"),
        )

    def integer_function(self, a, b):
        kind = self.pick("char", "uchar", "short", "ushort", "int", "uint", "long")
        return self.pick(
            f"(uint){self.pick('clz', 'popcount', 'abs')}(({kind})({a} | 1))",
            f"(uint){self.pick('hadd', 'rhadd', 'add_sat', 'sub_sat', 'min', 'rotate')}(({kind}){a}, ({kind}){b})",
            f"(uint)convert_{kind}_sat(({self.pick('int', 'uint')}){a})",
            f"bitselect({a}, {b}, {self.variable()})",
            f"mad24({a} & 0xfff, {b} & 0xfff, {self.variable()})",
            f"halvings({a})",
        )

    def through_longs(self, a, b):
        wide = self.pick(
            f"(upsample({a}, {b}) {self.pick('*', '+', '^')} 0x9e3779b97f4a7c15ul)",
            f"(upsample({a}, {b}) {self.pick('/', '%')} ({self.pick(self.shared, self.variable)} + 1ul))",
            f"((long)(int){a} {self.pick('*', '-')} (int){b})",
            f"((long)(int){a} {self.pick('/', '%')} ({b} + 1l))",
            f"(upsample({a}, n) {self.pick('<<', '>>')} {b})",
            f"(get_global_id(0) * {self.number()} - {a})",
        )
        return f"(uint)({wide} >> {self.pick(0, 7, 31, 32)})"

    def through_reals(self, a, b):
        """Only what is exact, or must be rounded correctly."""
        kind = self.pick("float", "float", "double")
        x, y = (f"(({kind})({value} & 1023) * 0.25f - 99)" for value in (a, b))
        return self.pick(
            f"(uint)(int){self.pick('floor', 'ceil', 'rint', 'round', 'fabs')}({x})",
            f"(uint)(int)({self.pick('fmin', 'fmax', 'copysign', 'fdim')}({x}, {y}) * 4)",
            f"(uint)(int)fma({x}, {y}, ({kind})n)",
            f"({x} {self.pick('<', '>=', '==')} {y} ? {self.variable()} : 1u)",
            f"as_uint(convert_float{self.pick('', '_rtz', '_rtp')}({self.pick('', '(int)', 'n * (ulong)')}{a}))",
            f"(uint)convert_{self.pick('int', 'uint', 'short')}_sat{self.pick('', '_rte')}(as_float({a}))",
            f"(uint)(as_float({a}) < as_float({b}))",
            f"(uint)sqrt((double){a})",
        )

    def quad(self):
        """A `uint4`."""
        a, order = self.value(0), "".join(self.random.choices("xyzw", k=4))
        kind = self.pick("uchar16", "short8", "ulong2")
        return self.pick(
            f"(q.{order} * 3 + (uint){a})",
            f"(uint4)(q.hi, {self.variable()}, (uint){a})",
            f"select(q, q.{order}, q % 5 > (uint){a} % 5)",
            f"shuffle(q, (uint4)(1, {self.variable()}, 0, n))",
            f"vload4({self.position()} % {INPUT_SIZE // 4}, in)",
            f"as_uint4({self.pick('max', 'add_sat', 'rotate')}(as_{kind}(q), as_{kind}(q.{order} + (uint){a})))",
            f"convert_uint4(convert_float4(q & 1023) * (float)({a} & 255))",
            f"((uint16)(q, q.{order}, q + 1, q * n) * (uint){a} + 1).s05af",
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
