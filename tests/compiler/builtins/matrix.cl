// cl_intel_subgroup_matrix_multiply_accumulate: every form, and products in loops, under branches and in short groups.
/* test
def packed(values, kind):
    """The last axis as bytes."""
    if kind == "f16":
        return ascontiguousarray(values, float16).view(uint8)
    if kind == "bf16":
        return ascontiguousarray(ascontiguousarray(values, float32).view(uint32) >> 16, uint16).view(uint8)
    return (values if kind[1] == "8" else values[..., ::2] & 15 | values[..., 1::2] << 4).astype(uint8, order="C")

def matrices(kind, *shape):
    low, high = {"i8": (-128, 128), "u8": (0, 256), "i4": (-8, 8), "u4": (0, 16)}.get(kind, (-9, 10))
    return random(int32, shape, low, high)

def operands(a_kind, b_kind, width, count):
    """As the work-items hold them, and their product likewise."""
    k = {"8": 32, "4": 64, "6": 16}[a_kind[-1]]
    a, b = matrices(a_kind, count, 8, k), matrices(b_kind, count, width, k)
    pieces = packed(a, a_kind).reshape(count, 8, width, -1).swapaxes(1, 2).copy()
    return pieces, packed(b, b_kind), b @ a.swapaxes(1, 2)

def check_forms(name, a_kind, b_kind, width, as_sums, group=64):
    a, b, product = operands(a_kind, b_kind, width, 192 // width)
    before = random(int32, product.shape, -100, 100)
    out = as_sums(zeros((4, *product.shape)))
    run(name, 192, group, out, a, b, as_sums(before))
    for form in range(4):
        expect(out[form, ..., : 1 << form], as_sums(product + before)[..., : 1 << form], what=f"{1 << form} rows")

def rounded_to_bfloat(values):
    bits = float32(values).view(uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(uint16)

for width in 8, 16:
    for a_kind, b_kind in [(a + bits, b + bits) for bits in "84" for a in "iu" for b in "iu"]:
        check_forms(f"{a_kind}_{b_kind}_{width}", a_kind, b_kind, width, int32)
    for kind in "f16", "bf16":
        check_forms(f"{kind}_{kind}_{width}", kind, kind, width, float32)
    check_forms(f"f16_f16_{width}", "f16", "f16", width, float32, group=48)

    # The rounds are the same for all, or differ between warps, or between sub-groups.
    a, b, product = operands("f16", "f16", width, 256 // width)
    for alike in 256, 32, width:
        rounds = repeat(arange(256 // alike, dtype=int32) % 4 + (alike == 256) * 3, alike)
        out = zeros((2, *product.shape), float32)
        run(f"repeated_{width}", 256, 64, out, a, b, rounds, 3)
        expect(out[0], product * 3 + arange(8))
        expect(out[1], product * rounds.reshape(-1, width, 1))
check_forms("half_sums", "f16", "f16", 16, float16)
check_forms("bfloat_sums", "bf16", "bf16", 16, rounded_to_bfloat)

build("-cl-opt-disable")
check_forms("u8_i8_8", "u8", "i8", 8, int32)
*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// clang-format off
#define FORMS(name, function, width, a_type, b_type, sum_type)                                                     \
    __attribute__((intel_reqd_sub_group_size(width)))                                                              \
    kernel void name(global sum_type##8 *out, global a_type##8 *a, global b_type##8 *b, global sum_type##8 *sums) { \
        size_t i = get_global_id(0), n = get_global_size(0);                                                       \
        out[i].s0 = intel_sub_group_##function(a[i].s0, b[i], sums[i].s0);                                         \
        out[n + i].s01 = intel_sub_group_##function(a[i].s01, b[i], sums[i].s01);                                  \
        out[2 * n + i].lo = intel_sub_group_##function(a[i].lo, b[i], sums[i].lo);                                 \
        out[3 * n + i] = intel_sub_group_##function(a[i], b[i], sums[i]);                                          \
    }
#define BOTH_WIDTHS(kinds, k, sign, b_type, sum_type)                        \
    FORMS(kinds##_8, kinds##_matrix_mad_##k, 8, sign##int, b_type, sum_type) \
    FORMS(kinds##_16, kinds##_matrix_mad_##k, 16, sign##short, b_type, sum_type)

BOTH_WIDTHS(i8_i8, k32, , int, int) BOTH_WIDTHS(i8_u8, k32, , uint, int)
BOTH_WIDTHS(u8_i8, k32, u, int, int) BOTH_WIDTHS(u8_u8, k32, u, uint, int)
BOTH_WIDTHS(i4_i4, k64, , int, int) BOTH_WIDTHS(i4_u4, k64, , uint, int)
BOTH_WIDTHS(u4_i4, k64, u, int, int) BOTH_WIDTHS(u4_u4, k64, u, uint, int)
BOTH_WIDTHS(f16_f16, k16, , int, float) BOTH_WIDTHS(bf16_bf16, k16, , int, float)
FORMS(half_sums, f16_f16_matrix_mad_k16, 16, short, int, half)
FORMS(bfloat_sums, bf16_bf16_matrix_mad_k16, 16, short, int, short)

#define REPEATED(width, a_type)                                                                                     \
    __attribute__((intel_reqd_sub_group_size(width)))                                                               \
    kernel void repeated_##width(global float8 *out, global a_type *a, global int8 *b, global int *rounds, int n) { \
        local a_type near_a[64];                                                                                    \
        local int8 near_b[64];                                                                                      \
        size_t i = get_global_id(0), own = get_local_id(0);                                                         \
        near_a[63 - own] = a[i + 63 - 2 * own];                                                                     \
        near_b[63 - own] = b[i + 63 - 2 * own];                                                                     \
        float8 alike = (float8)(0, 1, 2, 3, 4, 5, 6, 7), apart = 0;                                                 \
        for (int round = 0; round < n; round++) {                                                                   \
            barrier(CLK_LOCAL_MEM_FENCE);                                                                           \
            alike = intel_sub_group_f16_f16_matrix_mad_k16(near_a[own], near_b[own], alike);                        \
        }                                                                                                           \
        out[i] = alike;                                                                                             \
        for (int round = 0; round < sub_group_broadcast(rounds[i], 0); round++)                                     \
            apart = intel_sub_group_f16_f16_matrix_mad_k16(a[i], b[i], apart);                                      \
        out[get_global_size(0) + i] = apart;                                                                        \
    }

REPEATED(8, int8)
REPEATED(16, short8)
// clang-format on
