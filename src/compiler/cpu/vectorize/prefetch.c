/* A group of 16 by 16 work-items takes a short piece from each of many rows of a picture, and the processor's own
 * prefetcher does not see that the next group goes on where this one ends. So each row asks for those lines itself. */
#include "compiler/analysis/address.h"
#include "compiler/cpu/state/state.h"
#include "compiler/cpu/vectorize/windows.h"

/* A power of two that is at least the group's extent. Where the ids are global it is very large. */
static uint64_t extent_along(const lw_emitter *e, unsigned dimension) {
    return UINT64_C(1) << LW_MIN(e->analysis->parameters[LW_INPUT_ID + dimension].significant, 32);
}

static void prefetch(const lw_emitter *e, LLVMValueRef start, int64_t offset) {
    LLVMValueRef pointer = lw_byte_offset(e->builder, start, lw_int64(offset));
    LLVMValueRef to_read = lw_int32(0), into_first_cache = lw_int32(3), as_data = lw_int32(1);
    lw_call_intrinsic(e->builder, "llvm.prefetch", LW_TYPES(LLVMTypeOf(pointer)),
                      LW_VALUES(pointer, to_read, into_first_cache, as_data));
}

void lw_prefetch_for_later_group(const lw_part_access *t) {
    const lw_emitter *e = t->e;
    const lw_costs *costs = e->isa->costs;
    unsigned along_x = lw_along_dimension(&e->analysis->lanes, 0), in_vector = along_x & (e->width - 1);
    int64_t stride = t->shape.stride[0], row_bytes = stride * (int64_t)extent_along(e, 0);
    bool has_short_rows = stride > 0 && row_bytes <= costs->short_row_bytes;
    bool is_along_row = in_vector && (t->access->window_bits & in_vector) == in_vector;
    if (!is_along_row || !has_short_rows || extent_along(e, 1) < costs->fewest_short_rows)
        return;
    bool may_bypass_caches = e->streams && lw_is_output(lw_object_of(t->access->address));
    if (!lw_points_to(t->access->address, LW_GLOBAL) || !t->shape.follows_group || may_bypass_caches)
        return;
    int64_t line = (int64_t)costs->line_bytes, ahead = LW_MAX(row_bytes, costs->prefetched_bytes);
    int64_t done_by_earlier_parts = lw_lane_offset(&t->shape, t->part << e->vector_bits & along_x);
    for (unsigned lane = 0; lane < e->width; lane++) {
        if (lane & t->access->window_bits)
            continue;
        for (int64_t at = -done_by_earlier_parts & (line - 1); at < stride * (in_vector + 1); at += line)
            prefetch(e, t->starts[lane], ahead + at);
    }
}
