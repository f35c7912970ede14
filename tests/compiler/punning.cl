// Memory that is written as one type may be read as another, in every address space.
/* test
for options in "", "-cl-strict-aliasing", "-cl-fast-relaxed-math":
    build(options)
    n = arange(64, dtype=uint32)
    out = n.copy()
    run("padded_block", 64, None, out, 7)
    expect(out, n * uint32(33**15 % 2**32) + 8 * 33 + (n << 3))

    words, out = zeros(64, uint32), zeros(64, uint32)
    run("float_over_word", 64, None, out, words, 0)
    expect(out, n.astype(float32).view(uint32))

    run("halves_over_word", 64, 64, out, 0)
    expect(out, n << 16 | 5)

    run("struct_over_struct", 64, None, out, zeros(128, uint32), 0)
    expect(out, n + 1)
*/
kernel void padded_block(global uint *out, int at) {
    uint block[16], n = out[get_global_id(0)], hash = 0;
    for (int i = 0; i < 16; i++)
        block[i] = 0;
    block[0] = n;
    ((ulong *)block)[at] = (ulong)n << 35 | 8;
    for (int i = 0; i < 16; i++)
        hash = hash * 33 + block[i];
    out[get_global_id(0)] = hash;
}

kernel void float_over_word(global uint *out, global uint *words, int zero) {
    int i = get_global_id(0);
    words[i] = 1;
    ((global float *)words)[i + zero] = i;
    out[i] = words[i];
}

kernel void halves_over_word(global uint *out, int zero) {
    local uint words[64];
    int i = get_local_id(0);
    words[i] = 5;
    ((local ushort *)words)[2 * i + 1 + zero] = i;
    out[i] = words[i];
}

typedef struct {
    uint first, second;
} pair;

typedef struct {
    uint low, high;
} range;

kernel void struct_over_struct(global uint *out, global pair *pairs, int zero) {
    int i = get_global_id(0);
    pairs[i].second = 0;
    ((global range *)pairs)[i + zero].high = i + 1;
    out[i] = pairs[i].second;
}
