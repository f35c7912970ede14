/* Sub-groups: their ids, votes and ballots. A ballot's bits all fit its first word. */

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
    return __lw_sub_group_ballot(predicate != 0) != 0;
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
    return get_sub_group_local_id() == (uint)__builtin_ctzg(__lw_sub_group_ballot(1), 32);
}

static uint4 as_ballot(uint lanes) {
    return (uint4)(lanes, 0, 0, 0);
}

static uint own_lane(void) {
    return 1U << get_sub_group_local_id();
}

/* Those that a partial sub-group lacks count too. */
static uint all_lanes(void) {
    return UINT_MAX >> (32 - __lw_sub_group_width());
}

LW_BUILTIN uint4 sub_group_ballot(int predicate) {
    return as_ballot(__lw_sub_group_ballot(predicate != 0));
}

LW_BUILTIN int sub_group_inverse_ballot(uint4 ballot) {
    return (ballot.x & own_lane()) != 0;
}

LW_BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index) {
    return ballot.x >> index & 1;
}

LW_BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) {
    return __builtin_popcount(ballot.x & all_lanes());
}

LW_BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
    return __builtin_popcount(ballot.x & (2 * own_lane() - 1));
}

LW_BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
    return __builtin_popcount(ballot.x & (own_lane() - 1));
}

LW_BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) {
    return __builtin_ctzg(ballot.x & all_lanes(), 32);
}

LW_BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) {
    return 31 - __builtin_clzg(ballot.x & all_lanes(), 32);
}

LW_BUILTIN uint4 get_sub_group_eq_mask(void) {
    return as_ballot(own_lane());
}

LW_BUILTIN uint4 get_sub_group_lt_mask(void) {
    return as_ballot(own_lane() - 1);
}

LW_BUILTIN uint4 get_sub_group_le_mask(void) {
    return as_ballot(2 * own_lane() - 1);
}

LW_BUILTIN uint4 get_sub_group_ge_mask(void) {
    return as_ballot(-own_lane() & all_lanes());
}

LW_BUILTIN uint4 get_sub_group_gt_mask(void) {
    return as_ballot(-2 * own_lane() & all_lanes());
}
