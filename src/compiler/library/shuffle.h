/* The value that another lane of the sub-group has. The lane's number wraps around. */
#pragma once

LW_HELPER uint from_lane(uint value, uint lane) {
    return __lw_sub_group_shuffle(value, lane & (__lw_sub_group_width() - 1));
}

LW_HELPER ulong from_lane(ulong value, uint lane) {
    return (ulong)from_lane((uint)(value >> 32), lane) << 32 | from_lane((uint)value, lane);
}
