/* Reductions, scans and broadcasts, on the bits of a value. The includer defines the types `word`, `signed_word` and
 * `real`, all of one size, and NAMED, which gives a function's name for that size. */
#pragma once

#include "compiler/library/ballot.h"
#include "compiler/library/collective_kinds.h"
#include "compiler/library/shuffle.h"

#define AS(type, value) __builtin_astype(value, type)

enum { WIDEST_SUB_GROUP = 64 };

LW_SHARED word combine(lw_collective_operation operation, word x, word y) {
    switch (operation) {
    case LW_ADD:
        return x + y;
    case LW_MULTIPLY:
        return x * y;
    case LW_AND:
        return x & y;
    case LW_OR:
        return x | y;
    case LW_XOR:
        return x ^ y;
    case LW_SIGNED_MIN:
        return __builtin_elementwise_min((signed_word)x, (signed_word)y);
    case LW_SIGNED_MAX:
        return __builtin_elementwise_max((signed_word)x, (signed_word)y);
    case LW_UNSIGNED_MIN:
        return __builtin_elementwise_min(x, y);
    case LW_UNSIGNED_MAX:
        return __builtin_elementwise_max(x, y);
    case LW_REAL_ADD:
        return AS(word, AS(real, x) + AS(real, y));
    case LW_REAL_MULTIPLY:
        return AS(word, AS(real, x) * AS(real, y));
    case LW_REAL_MIN:
        return AS(word, __builtin_elementwise_minnum(AS(real, x), AS(real, y)));
    default:
        return AS(word, __builtin_elementwise_maxnum(AS(real, x), AS(real, y)));
    }
}

/* Where no lane is absent or inactive, each meets its mirror image in ever larger runs of lanes. */
LW_SHARED word reduce_clusters(lw_collective_operation operation, word x, uint cluster) {
#pragma unroll
    for (uint distance = 1; distance < WIDEST_SUB_GROUP; distance *= 2)
        if (distance < cluster)
            x = combine(operation, from_lane(x, get_sub_group_local_id() ^ distance), x);
    return x;
}

/* The whole sub-group takes part. */
word NAMED(sub_group_collective)(lw_collective_form form, lw_collective_operation operation, word x, word identity) {
    uint group_size = __lw_local_size(0) * __lw_local_size(1) * __lw_local_size(2);
    if (form == LW_REDUCE && group_size % __lw_sub_group_width() == 0)
        return reduce_clusters(operation, x, __lw_sub_group_width());
    uint lane = get_sub_group_local_id();
#pragma unroll
    for (uint distance = 1; distance < WIDEST_SUB_GROUP; distance *= 2) {
        if (distance < __lw_sub_group_width()) {
            word combined = combine(operation, from_lane(x, lane - distance), x);
            x = lane >= distance ? combined : x;
        }
    }
    if (form == LW_SCAN_INCLUSIVE)
        return x;
    x = from_lane(x, form == LW_REDUCE ? get_sub_group_size() - 1 : lane - 1);
    return form == LW_REDUCE || lane ? x : identity;
}

/* Only the active lanes take part, apart in each cluster. Each lane links to the nearest active one below it, and
 * every step doubles how far the links reach. */
word NAMED(cluster_collective)(lw_collective_form form, lw_collective_operation operation, word x, word identity,
                               uint cluster) {
    cluster = __builtin_elementwise_min(cluster, __lw_sub_group_width());
    uint lane = get_sub_group_local_id();
    lane_set active = lanes_where(true);
    if (form == LW_REDUCE && is_empty(active ^ all_lanes()))
        return reduce_clusters(operation, x, cluster);
    uint first = lane & -cluster;
    lane_set members = active & lanes_up_to(first + cluster - 1) & ~lanes_below(first);
    int neighbour = highest_lane(members & lanes_below(lane)), link = neighbour;
#pragma unroll
    for (uint reach = 1; reach < WIDEST_SUB_GROUP; reach *= 2) {
        if (reach < cluster) {
            uint source = link < 0 ? lane : link;
            word combined = combine(operation, from_lane(x, source), x);
            x = link < 0 ? x : combined;
            link = from_lane((uint)link, source);
        }
    }
    if (form == LW_SCAN_INCLUSIVE)
        return x;
    int source = form == LW_REDUCE ? highest_lane(members) : neighbour;
    x = from_lane(x, source < 0 ? lane : source);
    return source < 0 ? identity : x;
}

/* The linker supplies this. */
local ulong *__lw_group_slots(void);

/* Two barriers are enough, even with another call to follow: after the second, a sub-group reads only its own slot
 * and the total, which the next call writes only past its first barrier. */
word NAMED(work_group_collective)(lw_collective_form form, lw_collective_operation operation, word x, word identity) {
    local ulong *slots = __lw_group_slots(), *partial = slots + LW_SUB_GROUP_SLOTS;
    uint lane = get_sub_group_local_id(), own = get_sub_group_id();
    x = NAMED(sub_group_collective)(LW_SCAN_INCLUSIVE, operation, x, identity);
    __lw_sub_group_barrier();
    if (lane == get_sub_group_size() - 1)
        partial[own] = x;
    __lw_barrier();

    if (get_local_linear_id() == 0) {
        word total = partial[0];
#pragma nounroll
        for (uint i = 1; i < get_num_sub_groups(); i++) {
            word next = partial[i];
            partial[i] = total;
            total = combine(operation, total, next);
        }
        slots[LW_TOTAL_SLOT] = total;
    }
    __lw_barrier();

    if (form == LW_REDUCE)
        return slots[LW_TOTAL_SLOT];
    if (form == LW_SCAN_EXCLUSIVE) {
        x = from_lane(x, lane - 1);
        x = lane ? x : identity;
    }
    word combined = combine(operation, (word)partial[own], x);
    return own ? combined : x;
}

word NAMED(work_group_broadcast)(word x, size_t from_x, size_t from_y, size_t from_z) {
    local ulong *slot = __lw_group_slots() + LW_BROADCAST_SLOT;
    if ((__lw_local_id(0) == from_x) & (__lw_local_id(1) == from_y) & (__lw_local_id(2) == from_z))
        *slot = x;
    __lw_barrier();
    x = *slot;
    __lw_barrier();
    return x;
}
