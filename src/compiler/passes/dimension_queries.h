/* Answers the primitives that ask about the range and the machine, in the ways that every target needs. */
#pragma once

#include "compiler/ir/unit.h"

typedef enum {
    LW_GLOBAL_ID,
    LW_GLOBAL_SIZE,
    LW_GLOBAL_OFFSET,
    LW_LOCAL_ID,
    LW_LOCAL_SIZE,
    LW_ENQUEUED_LOCAL_SIZE,
    LW_GROUP_ID,
    LW_GROUP_COUNT,
} lw_dimension_query;

/* Builds the 64-bit answer for one of the range's own dimensions, just before `call`. */
typedef LLVMValueRef lw_dimension_answer(const lw_unit *unit, LLVMValueRef call, lw_dimension_query query, unsigned d);

void lw_answer_dimension_queries(const lw_unit *unit, unsigned work_dim, lw_dimension_answer *answer);
/* For a primitive whose answer is a constant. */
void lw_fold_query(lw_unit *unit, const char *primitive, int64_t value);
