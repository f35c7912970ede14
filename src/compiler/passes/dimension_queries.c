/* Replaces each call with its answer, or with a choice among them where the dimension is no constant. */
#include "compiler/passes/dimension_queries.h"

#include "compiler/ir/ir.h"

static const struct {
    const char *primitive;
    int64_t beyond; /* the answer past the range's last dimension */
} queries[] = {
    [LW_GLOBAL_ID] = {"__lw_global_id", 0},         [LW_GLOBAL_SIZE] = {"__lw_global_size", 1},
    [LW_GLOBAL_OFFSET] = {"__lw_global_offset", 0}, [LW_LOCAL_ID] = {"__lw_local_id", 0},
    [LW_LOCAL_SIZE] = {"__lw_local_size", 1},       [LW_ENQUEUED_LOCAL_SIZE] = {"__lw_enqueued_local_size", 1},
    [LW_GROUP_ID] = {"__lw_group_id", 0},           [LW_GROUP_COUNT] = {"__lw_group_count", 1},
};

void lw_answer_dimension_queries(const lw_unit *unit, unsigned work_dim, lw_dimension_answer *answer) {
    for (size_t query = 0; query < LW_COUNT(queries); query++) {
        lw_list calls = lw_calls_of(unit, queries[query].primitive);
        lw_each (LLVMValueRef, call, &calls) {
            LLVMBuilderRef builder = lw_builder_before(call);
            LLVMValueRef result = lw_int64(queries[query].beyond);
            for (unsigned d = 0; d < work_dim; d++) {
                LLVMValueRef is_asked = LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetOperand(call, 0), lw_int32(d), "");
                if (!LLVMIsNull(is_asked))
                    result = LLVMBuildSelect(builder, is_asked, answer(unit, call, query, d), result, "");
            }
            lw_replace(call, result);
        }
    }
}

void lw_fold_query(lw_unit *unit, const char *primitive, int64_t value) {
    lw_list calls = lw_calls_of(unit, primitive);
    lw_each (LLVMValueRef, call, &calls)
        lw_replace(call, lw_integer(LLVMTypeOf(call), value));
}
