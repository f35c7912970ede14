/* The work-item functions and barriers. */

/* The primitives take constant dimensions only. These selects vanish when the caller's is constant too. */
#define PER_DIMENSION(name, primitive, beyond)                                        \
    LW_BUILTIN size_t name(uint dimension) {                                          \
        size_t x = primitive(0), y = primitive(1), z = primitive(2);                  \
        return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond; \
    }

PER_DIMENSION(get_global_id, __lw_global_id, 0)
PER_DIMENSION(get_global_size, __lw_global_size, 1)
PER_DIMENSION(get_global_offset, __lw_global_offset, 0)
PER_DIMENSION(get_local_id, __lw_local_id, 0)
PER_DIMENSION(get_local_size, __lw_local_size, 1)
PER_DIMENSION(get_enqueued_local_size, __lw_enqueued_local_size, 1)
PER_DIMENSION(get_group_id, __lw_group_id, 0)
PER_DIMENSION(get_num_groups, __lw_group_count, 1)

LW_BUILTIN uint get_work_dim(void) {
    return __lw_work_dim();
}

LW_BUILTIN size_t get_local_linear_id(void) {
    return (__lw_local_id(2) * __lw_local_size(1) + __lw_local_id(1)) * __lw_local_size(0) + __lw_local_id(0);
}

#define FROM_OFFSET(dimension) (__lw_global_id(dimension) - __lw_global_offset(dimension))

LW_BUILTIN size_t get_global_linear_id(void) {
    return (FROM_OFFSET(2) * __lw_global_size(1) + FROM_OFFSET(1)) * __lw_global_size(0) + FROM_OFFSET(0);
}

LW_BUILTIN void barrier(cl_mem_fence_flags flags) {
    __lw_barrier();
}

LW_BUILTIN void work_group_barrier(cl_mem_fence_flags flags) {
    __lw_barrier();
}

LW_BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    bool beyond_group = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
    if (beyond_group)
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_all_svm_devices);
    __lw_barrier();
    if (beyond_group)
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_all_svm_devices);
}
