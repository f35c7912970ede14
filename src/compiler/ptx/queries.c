/* Answers the primitives that ask about the machine, the range and the work-item, from PTX's special registers and
 * from the launch. A plain range is counted in 32 bits. */
#include "compiler/ir/rewrite.h"
#include "compiler/passes/dimension_queries.h"
#include "compiler/ptx/passes.h"

#include <stddef.h>

typedef struct {
    const lw_cuda_variant *variant;
    LLVMBuilderRef builder;
} site;

static site site_of(const lw_unit *unit, LLVMValueRef call) {
    return (site){&lw_ptx(unit)->variant, lw_builder_before(call)};
}

static bool is_plain(const site *s) {
    return s->variant->facts & LW_CUDA_PLAIN_RANGE;
}

static LLVMValueRef widen(const site *s, LLVMValueRef value) {
    return LLVMBuildZExtOrBitCast(s->builder, value, lw_int_type(64), "");
}

static LLVMValueRef special(const site *s, const char *name, unsigned d) {
    return lw_call_intrinsic(s->builder, lw_format("llvm.nvvm.read.ptx.sreg.%s.%c", name, "xyz"[d]), NULL, 0, NULL, 0);
}

static LLVMValueRef from_launch(const site *s, size_t field, unsigned d) {
    LLVMValueRef launch = LLVMGetParam(LLVMGetBasicBlockParent(LLVMGetInsertBlock(s->builder)), 0);
    LLVMValueRef address = lw_byte_offset(s->builder, launch, lw_int64(field + d * sizeof(uint64_t)));
    return LLVMBuildLoad2(s->builder, lw_int_type(64), address, "");
}

#define FIELD(s, field, d) from_launch(s, offsetof(lw_cuda_launch, field), d)

static LLVMValueRef local_id(const site *s, unsigned d) {
    return s->variant->size[d] == 1 ? lw_int32(0) : special(s, "tid", d);
}

static LLVMValueRef local_size(const site *s, unsigned d) {
    return s->variant->size[d] ? lw_int32(s->variant->size[d]) : special(s, "ntid", d);
}

static LLVMValueRef enqueued_local_size(const site *s, unsigned d) {
    return is_plain(s) ? local_size(s, d) : FIELD(s, local_size, d);
}

static LLVMValueRef group_id(const site *s, unsigned d) {
    LLVMValueRef block = special(s, "ctaid", d);
    if (is_plain(s))
        return block;
    LLVMValueRef wide_block = widen(s, block);
    return LLVMBuildAdd(s->builder, FIELD(s, first_group, d), wide_block, "");
}

static LLVMValueRef group_count(const site *s, unsigned d) {
    return is_plain(s) ? special(s, "nctaid", d) : FIELD(s, group_count, d);
}

static LLVMValueRef global_size(const site *s, unsigned d) {
    if (!is_plain(s))
        return FIELD(s, global_size, d);
    LLVMValueRef size = local_size(s, d), count = group_count(s, d);
    return LLVMBuildNSWMul(s->builder, count, size, "");
}

static LLVMValueRef global_offset(const site *s, unsigned d) {
    return is_plain(s) ? lw_int32(0) : FIELD(s, global_offset, d);
}

static LLVMValueRef plain_global_id(const site *s, unsigned d) {
    LLVMValueRef within_group = local_id(s, d), size = local_size(s, d), group = group_id(s, d);
    LLVMValueRef first = LLVMBuildNSWMul(s->builder, group, size, "");
    return LLVMBuildNSWAdd(s->builder, first, within_group, "");
}

static LLVMValueRef global_id(const site *s, unsigned d) {
    if (is_plain(s))
        return plain_global_id(s, d);
    LLVMValueRef size = enqueued_local_size(s, d), group = group_id(s, d);
    LLVMValueRef first = LLVMBuildMul(s->builder, group, size, "");
    LLVMValueRef within_group = widen(s, local_id(s, d));
    first = LLVMBuildAdd(s->builder, first, global_offset(s, d), "");
    return LLVMBuildAdd(s->builder, first, within_group, "");
}

static LLVMValueRef answer_in_dimension(const lw_unit *unit, LLVMValueRef call, lw_dimension_query query, unsigned d) {
    static LLVMValueRef (*const answers[])(const site *s, unsigned d) = {
        [LW_GLOBAL_ID] = global_id, [LW_GLOBAL_SIZE] = global_size, [LW_GLOBAL_OFFSET] = global_offset,
        [LW_LOCAL_ID] = local_id,   [LW_LOCAL_SIZE] = local_size,   [LW_ENQUEUED_LOCAL_SIZE] = enqueued_local_size,
        [LW_GROUP_ID] = group_id,   [LW_GROUP_COUNT] = group_count,
    };
    site s = site_of(unit, call);
    return widen(&s, answers[query](&s, d));
}

static LLVMValueRef image_format(const site *s, LLVMValueRef image) {
    return LLVMBuildLoad2(s->builder, lw_int_type(32), image, "");
}

static LLVMValueRef printf_buffer(const site *s, LLVMValueRef unused) {
    (void)unused;
    return LLVMBuildIntToPtr(s->builder, FIELD(s, printf_buffer, 0), lw_pointer_type(LW_GLOBAL), "");
}

/* PTX calls OpenCL's local memory shared, and its private memory local. */
static LLVMValueRef is_local(const site *s, LLVMValueRef pointer) {
    return LLVMBuildZExt(s->builder, lw_nvvm(s->builder, "isspacep.shared", pointer), lw_int_type(32), "");
}

static LLVMValueRef is_private(const site *s, LLVMValueRef pointer) {
    return LLVMBuildZExt(s->builder, lw_nvvm(s->builder, "isspacep.local", pointer), lw_int_type(32), "");
}

static LLVMValueRef rsqrt_estimate(const site *s, LLVMValueRef x) {
    return lw_nvvm(s->builder, "rsqrt.approx.f", x);
}

static const struct {
    const char *primitive;
    LLVMValueRef (*answer)(const site *s, LLVMValueRef operand);
} other_queries[] = {
    {"__lw_image_format", image_format}, {"__lw_printf_buffer", printf_buffer},   {"__lw_is_local", is_local},
    {"__lw_is_private", is_private},     {"__lw_rsqrt_estimate", rsqrt_estimate},
};

void lw_answer_ptx_queries(lw_unit *unit) {
    lw_answer_dimension_queries(unit, lw_ptx(unit)->variant.work_dim, answer_in_dimension);
    for (size_t i = 0; i < LW_COUNT(other_queries); i++) {
        lw_list calls = lw_calls_of(unit, other_queries[i].primitive);
        lw_each (LLVMValueRef, call, &calls) {
            site s = site_of(unit, call);
            lw_replace(call, other_queries[i].answer(&s, LLVMGetOperand(call, 0)));
        }
    }
}

void lw_fold_ptx_queries(lw_unit *unit) {
    enum { FIRST_SM_WITH_ALL_MATRICES = 80 };
    lw_fold_query(unit, "__lw_work_dim", lw_ptx(unit)->variant.work_dim);
    lw_fold_query(unit, "__lw_has_fma", true);
    lw_fold_query(unit, "__lw_has_exponent_instructions", false);
    lw_fold_query(unit, "__lw_has_tensor_cores", lw_ptx(unit)->variant.sm >= FIRST_SM_WITH_ALL_MATRICES);
    lw_fold_query(unit, "__lw_estimate_bits", 22);
    lw_fold_query(unit, "__lw_sub_group_width", unit->sub_group_size);
}
