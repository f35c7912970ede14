/* The parts of copies and atomics that need a branch, and the functions of the generic address space. */

/* Copies `count` elements of `parts` units each. The strides count elements. */
#define GROUP_COPY(bits, unit)                                                                                \
    void __lw_group_copy_##bits(unit *target, size_t target_stride, const unit *source, size_t source_stride, \
                                size_t count, size_t parts) {                                                 \
        size_t group_size = __lw_local_size(0) * __lw_local_size(1) * __lw_local_size(2);                     \
        for (size_t first = 0; first < count * parts; first += group_size) {                                  \
            size_t i = first + get_local_linear_id(), whole = i / parts * parts;                              \
            if (i < count * parts)                                                                            \
                target[i + whole * (target_stride - 1)] = source[i + whole * (source_stride - 1)];            \
        }                                                                                                     \
    }

GROUP_COPY(8, uchar)
GROUP_COPY(16, ushort)
GROUP_COPY(32, uint)

void __lw_wait_for_copies(void) {
    __lw_barrier();
}

/* A successful exchange must not write `expected`: it may have just handed that memory to another work-item. */
#define UPDATE_EXPECTED(bits, type)                                             \
    void __lw_update_expected_##bits(type *expected, type before, type found) { \
        if (found != before)                                                    \
            *expected = found;                                                  \
    }

UPDATE_EXPECTED(32, uint)
UPDATE_EXPECTED(64, ulong)

/* Clang turns to_global, to_local and to_private into calls of these. */
global void *__to_global(void *pointer) {
    return __lw_is_local(pointer) || __lw_is_private(pointer) ? NULL : (global void *)pointer;
}

local void *__to_local(void *pointer) {
    return __lw_is_local(pointer) ? (local void *)pointer : NULL;
}

private
void *__to_private(void *pointer) {
    return __lw_is_private(pointer) ? (private void *)pointer : NULL;
}

LW_BUILTIN cl_mem_fence_flags get_fence(const void *pointer) {
    return __lw_is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

LW_BUILTIN cl_mem_fence_flags get_fence(void *pointer) {
    return get_fence((const void *)pointer);
}
