"""Sources that grow in one way each. A case takes a size and the kernels' input, and gives a source and what its
kernels add to their output. Ten times the size is ten times the thing that grows."""

import functools
from collections.abc import Callable
from typing import Any

import numpy

Words = Any  # an array of uint32, with an element for each work-item
Case = tuple[str, Words]

PRIME = 2**256 - 2**224 + 2**192 + 2**96 - 1  # of the curve P-256; its lowest word makes Montgomery's factor 1
FIELD = """
typedef struct { uint word[8]; } number;
constant uint prime[8] = {-1u, -1u, -1u, 0, 0, 0, 1, -1u};
HELPER void reduce_once(number *result, const uint *sum, uint carry) {
    long borrow = 0;
    for (int i = 0; i < 8; i++, borrow >>= 32)
        result->word[i] = borrow += (long)sum[i] - prime[i];
    if (borrow + carry < 0)
        for (int i = 0; i < 8; i++)
            result->word[i] = sum[i];
}
HELPER void add(number *result, const number *a, const number *b) {
    uint sum[8];
    ulong carry = 0;
    for (int i = 0; i < 8; i++, carry >>= 32)
        sum[i] = carry += (ulong)a->word[i] + b->word[i];
    reduce_once(result, sum, carry);
}
// The product over 2^256, as Montgomery does it.
HELPER void multiply(number *result, const number *a, const number *b) {
    uint sum[9] = {0};
    for (int i = 0; i < 8; i++) {
        ulong carry = 0;
        for (int j = 0; j < 8; j++, carry >>= 32)
            sum[j] = carry += (ulong)a->word[j] * b->word[i] + sum[j];
        ulong top = sum[8] + carry, factor = sum[0];
        carry = (factor * prime[0] + sum[0]) >> 32;
        for (int j = 1; j < 8; j++, carry >>= 32)
            sum[j - 1] = carry += factor * prime[j] + sum[j];
        sum[7] = top += carry;
        sum[8] = top >> 32;
    }
    reduce_once(result, sum, sum[8]);
}
HELPER void turn(number *x, number *y) {
    number xx, yy;
    multiply(&xx, x, x);
    multiply(&yy, y, y);
    multiply(y, x, y);
    add(x, &xx, &yy);
    add(y, y, &xx);
}
void four_turns(number *x, number *y) { turn(x, y); turn(y, x); turn(x, y); turn(y, x); }
"""


def kernel(body: str, name: str = "run") -> str:
    """The body changes `value`, which starts as the work-item's input."""
    head = f"kernel void {name}(global const uint *in, global uint *out)"
    return f"{head} {{\nuint value = in[get_global_id(0)];\n{body}\nout[get_global_id(0)] += value;\n}}\n"


def constants(*shape: int) -> Words:
    return numpy.random.default_rng(2).integers(0, 1 << 32, shape, numpy.uint32)


def rotated(words: Words, bits: int) -> Words:
    return words << numpy.uint32(bits) | words >> numpy.uint32(32 - bits)


def calls(size: int, inputs: Words) -> Case:
    """Each level calls the one below from several places, of which data that all work-items share chooses one."""
    fans = [3] * 5 + {1: [], 10: [2, 5]}[size]
    source = """void level0(uint2 *state, global const uint *in) {
    for (uint i = 0; i <= in[0] % 4; i++)
        *state = (uint2)(state->y + in[i], rotate(state->x * 9, 7u) ^ state->y);
}
"""
    x, y = inputs.copy(), numpy.ones_like(inputs)
    for level, fan in enumerate(fans, 1):
        call = f"level{level - 1}(state, in);"
        arms = "".join(f"case {i}: state->x += {i + 1}; {call} state->y ^= {level * i}; break;\n" for i in range(fan))
        source += f"void level{level}(uint2 *state, global const uint *in) {{\n"
        source += f"switch (in[{level}] % {fan}) {{\n{arms}}}\n}}\n"
    chosen = {level: int(inputs[level]) % fan for level, fan in enumerate(fans, 1)}
    x += numpy.uint32(sum(arm + 1 for arm in chosen.values()))
    for i in range(int(inputs[0]) % 4 + 1):
        x, y = y + inputs[i], rotated(x * numpy.uint32(9), 7) ^ y
    for level, arm in chosen.items():
        y ^= numpy.uint32(level * arm)
    body = f"uint2 state = (uint2)(value, 1);\nlevel{len(fans)}(&state, in);\nvalue = state.x + state.y;"
    return source + kernel(body), x + y


def field(attributes: str, size: int, inputs: Words) -> Case:
    """Products of 256 bits, as elliptic curves have them, in one long chain."""
    count = 2 * size
    inverse = pow(2**256, -1, PRIME)

    def expected(value: int) -> int:
        x, y = value | 1 << 224, value << 96 | 7
        for _ in range(4 * count):
            y, x = (x * x + y * y) * inverse % PRIME, (x * y + x * x) * inverse % PRIME
        return (x ^ y >> 224) % 2**32

    start = "number x = {{value, 0, 0, 0, 0, 0, 0, 1}}, y = {{7, 0, 0, value}};\n"
    body = start + "four_turns(&x, &y);\n" * count + "value = x.word[0] ^ y.word[7];"
    return FIELD.replace("HELPER", attributes) + kernel(body), numpy.uint32([expected(int(i)) for i in inputs])


def rounds(size: int, inputs: Words) -> Case:
    """A heavy loop with a known count, whose counter chooses among private blocks, as in schemes for passwords."""
    count, steps = 100 * size, [(i % 4, (i + 1) % 4, (i + 2) % 4, i * 7 % 16, i * 5 % 29 + 1) for i in range(64)]
    mixing = "".join(
        f"s{a} = rotate(s{a} + block[{word}], {bits}u) ^ (s{b} + ~s{c});\n" for a, b, c, word, bits in steps
    )
    body = f"""uint blocks[6][16], s0 = value, s1 = 1, s2 = 2, s3 = 3;
for (int i = 0; i < 96; i++)
    blocks[i / 16][i % 16] = value + i;
for (int round = 0; round < {count}; round++) {{
uint *block = blocks[round % 2 + round % 3 * 2];
{mixing}block[3] = s0;
}}
value = s0 + s1 + s2 + s3;"""
    blocks = (numpy.arange(96, dtype=numpy.uint32)[:, None] + inputs).reshape(6, 16, -1)
    state = [inputs, *(numpy.full_like(inputs, start) for start in (1, 2, 3))]
    for number in range(count):
        block = blocks[number % 2 + number % 3 * 2]
        for a, b, c, word, bits in steps:
            state[a] = rotated(state[a] + block[word], bits) ^ (state[b] + ~state[c])
        block[3] = state[0]
    return kernel(body), state[0] + state[1] + state[2] + state[3]


def switch(size: int, inputs: Words) -> Case:
    """The step of an interpreter, in which each work-item takes a case of its own."""
    count = 300 * size
    factors, terms = constants(2, count)
    shifts = numpy.arange(count, dtype=numpy.uint32) % 31 + 1
    arms = "".join(
        f"case {i}: value = (value * {factors[i]}u ^ value >> {shifts[i]}) + {terms[i]}u; break;\n"
        for i in range(count)
    )
    chosen = inputs % count
    expected = (inputs * factors[chosen] ^ inputs >> shifts[chosen]) + terms[chosen]
    return kernel(f"switch (value % {count}) {{\n{arms}}}"), expected


def table(size: int, inputs: Words) -> Case:
    """One of eight kernels reads a table."""
    count = 20_000 * size
    rows = constants(count, 3) >> 16
    source = "constant struct { uint a; ushort b, c; } rows[] = {\n"
    source += "".join(f"{{{a}, {b}, {c}}},\n" for a, b, c in rows.tolist()) + "};\n"
    source += kernel(f"value %= {count};\nvalue = rows[value].a + rows[value].b + rows[value].c;")
    source += "".join(kernel(f"value >>= {shift};", f"shift{shift}") for shift in range(1, 8))
    expected = rows[inputs % count].sum(axis=1, dtype=numpy.uint32)
    for shift in range(1, 8):
        expected += inputs >> numpy.uint32(shift)
    return source, expected


def one_line(size: int, inputs: Words) -> Case:
    """A library of which ten functions are used, with no end of line, as a C program's string literals give it."""
    count = 400 * size
    factors, used = constants(count), range(0, count, count // 10)
    source = "".join(f"uint scale{i}(uint v) {{ return v * {factors[i]}u + {i}; }}\n" for i in range(count))
    source += kernel("".join(f"value = scale{i}(value);\n" for i in used))
    for i in used:
        inputs = inputs * factors[i] + numpy.uint32(i)
    return source.replace("\n", " "), inputs


CASES: dict[str, Callable[[int, Words], Case]] = {
    "calls": calls,
    "field": functools.partial(field, ""),
    "field-noinline": functools.partial(field, "__attribute__((noinline))"),
    "rounds": rounds,
    "switch": switch,
    "table": table,
    "one-line": one_line,
}
