/* Sets of a sub-group's lanes, a bit for each. A set is two words, not one long: in a sub-group of up to 32 the second
 * is a constant zero, so it costs nothing. */
#pragma once

typedef uint2 lane_set;

LW_HELPER lane_set without_unused_word(lane_set lanes) {
    return (lane_set)(lanes.x, __lw_sub_group_width() > 32 ? lanes.y : 0);
}

/* The active lanes whose predicate holds. */
LW_HELPER lane_set lanes_where(bool predicate) {
    return without_unused_word(as_uint2(__lw_sub_group_ballot(predicate)));
}

LW_HELPER bool is_empty(lane_set lanes) {
    return (lanes.x | lanes.y) == 0;
}

LW_HELPER lane_set only_lane(uint lane) {
    bool is_high = __lw_sub_group_width() > 32 && lane >= 32;
    return is_high ? (lane_set)(0, 1U << lane) : (lane_set)(1U << lane, 0);
}

LW_HELPER lane_set lanes_below(uint lane) {
    lane_set one = only_lane(lane);
    return (lane_set)(one.x - 1, one.y ? one.y - 1 : 0);
}

LW_HELPER lane_set lanes_up_to(uint lane) {
    return lanes_below(lane) | only_lane(lane);
}

/* Those that a partial sub-group lacks count too. */
LW_HELPER lane_set all_lanes(void) {
    return lanes_up_to(__lw_sub_group_width() - 1);
}

LW_HELPER uint count_of(lane_set lanes) {
    return __builtin_popcount(lanes.x) + __builtin_popcount(lanes.y);
}

/* Unspecified where there is none. */
LW_HELPER uint lowest_lane(lane_set lanes) {
    return lanes.x || !lanes.y ? __builtin_ctzg(lanes.x, 32) : 32 + __builtin_ctz(lanes.y);
}

/* Negative where there is none. */
LW_HELPER int highest_lane(lane_set lanes) {
    return lanes.y ? 63 - __builtin_clz(lanes.y) : 31 - __builtin_clzg(lanes.x, 32);
}
