/* Sub-groups: their ids, votes and ballots. */
#include "compiler/library/ballot.h"

#define OWN get_sub_group_local_id()

LW_BUILTIN uint get_max_sub_group_size(void) {
    return __lw_sub_group_width();
}

LW_BUILTIN uint get_sub_group_id(void) {
    return (uint)get_local_linear_id() / __lw_sub_group_width();
}

LW_BUILTIN uint get_sub_group_local_id(void) {
    return (uint)get_local_linear_id() % __lw_sub_group_width();
}

static uint group_size(void) {
    return __lw_local_size(0) * __lw_local_size(1) * __lw_local_size(2);
}

LW_BUILTIN uint get_sub_group_size(void) {
    uint width = __lw_sub_group_width(), rest = group_size() % width;
    return rest && get_sub_group_id() == group_size() / width ? rest : width;
}

static uint sub_groups_in(uint size) {
    return (size + __lw_sub_group_width() - 1) / __lw_sub_group_width();
}

LW_BUILTIN uint get_num_sub_groups(void) {
    return sub_groups_in(group_size());
}

LW_BUILTIN uint get_enqueued_num_sub_groups(void) {
    return sub_groups_in(__lw_enqueued_local_size(0) * __lw_enqueued_local_size(1) * __lw_enqueued_local_size(2));
}

LW_BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) {
    __lw_sub_group_barrier();
}

LW_BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    bool beyond_sub_group = scope != memory_scope_sub_group;
    if (beyond_sub_group)
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_all_svm_devices);
    __lw_sub_group_barrier();
    if (beyond_sub_group)
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_all_svm_devices);
}

LW_BUILTIN int sub_group_any(int predicate) {
    return !is_empty(lanes_where(predicate));
}

LW_BUILTIN int sub_group_all(int predicate) {
    return !sub_group_any(!predicate);
}

LW_BUILTIN int sub_group_non_uniform_any(int predicate) {
    return sub_group_any(predicate);
}

LW_BUILTIN int sub_group_non_uniform_all(int predicate) {
    return sub_group_all(predicate);
}

LW_BUILTIN int sub_group_elect(void) {
    return OWN == lowest_lane(lanes_where(true));
}

static uint4 as_ballot(lane_set lanes) {
    return (uint4)(lanes, 0, 0);
}

LW_BUILTIN uint4 sub_group_ballot(int predicate) {
    return as_ballot(lanes_where(predicate));
}

LW_BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index) {
    return !is_empty(ballot.xy & only_lane(index));
}

LW_BUILTIN int sub_group_inverse_ballot(uint4 ballot) {
    return sub_group_ballot_bit_extract(ballot, OWN);
}

LW_BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) {
    return count_of(ballot.xy & all_lanes());
}

LW_BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
    return count_of(ballot.xy & lanes_up_to(OWN));
}

LW_BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
    return count_of(ballot.xy & lanes_below(OWN));
}

LW_BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) {
    return lowest_lane(ballot.xy & all_lanes());
}

LW_BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) {
    return highest_lane(ballot.xy & all_lanes());
}

LW_BUILTIN uint4 get_sub_group_eq_mask(void) {
    return as_ballot(only_lane(OWN));
}

LW_BUILTIN uint4 get_sub_group_lt_mask(void) {
    return as_ballot(lanes_below(OWN));
}

LW_BUILTIN uint4 get_sub_group_le_mask(void) {
    return as_ballot(lanes_up_to(OWN));
}

LW_BUILTIN uint4 get_sub_group_ge_mask(void) {
    return as_ballot(all_lanes() & ~lanes_below(OWN));
}

LW_BUILTIN uint4 get_sub_group_gt_mask(void) {
    return as_ballot(all_lanes() & ~lanes_up_to(OWN));
}
