/* The functions that pass values between a sub-group's work-items. */
#include "compiler/library/ballot.h"
#include "compiler/library/shuffle.h"

#define OWN get_sub_group_local_id()

/* `bits` is the unsigned type of the same size, and `word` the type that carries it. */
#define SHUFFLES(type, bits, word)                                                          \
    LW_BUILTIN type sub_group_shuffle(type x, uint lane) {                                  \
        return as_##type((bits)from_lane((word)as_##bits(x), lane));                        \
    }                                                                                       \
    LW_BUILTIN type sub_group_broadcast(type x, uint lane) {                                \
        return sub_group_shuffle(x, lane);                                                  \
    }                                                                                       \
    LW_BUILTIN type sub_group_non_uniform_broadcast(type x, uint lane) {                    \
        return sub_group_shuffle(x, lane);                                                  \
    }                                                                                       \
    LW_BUILTIN type sub_group_broadcast_first(type x) {                                     \
        return sub_group_shuffle(x, lowest_lane(lanes_where(true)));                        \
    }                                                                                       \
    LW_BUILTIN int sub_group_non_uniform_all_equal(type x) {                                \
        return is_empty(lanes_where(x != sub_group_broadcast_first(x)));                    \
    }                                                                                       \
    LW_BUILTIN type sub_group_shuffle_xor(type x, uint mask) {                              \
        return sub_group_shuffle(x, OWN ^ mask);                                            \
    }                                                                                       \
    LW_BUILTIN type sub_group_shuffle_up(type x, uint distance) {                           \
        return sub_group_shuffle(x, OWN - distance);                                        \
    }                                                                                       \
    LW_BUILTIN type sub_group_shuffle_down(type x, uint distance) {                         \
        return sub_group_shuffle(x, OWN + distance);                                        \
    }                                                                                       \
    LW_BUILTIN type sub_group_rotate(type x, int distance) {                                \
        return sub_group_shuffle(x, OWN + distance);                                        \
    }                                                                                       \
    LW_BUILTIN type sub_group_clustered_rotate(type x, int distance, uint cluster) {        \
        return sub_group_shuffle(x, (OWN & -cluster) | ((OWN + distance) & (cluster - 1))); \
    }

SHUFFLES(char, uchar, uint)
SHUFFLES(uchar, uchar, uint)
SHUFFLES(short, ushort, uint)
SHUFFLES(ushort, ushort, uint)
SHUFFLES(half, ushort, uint)
SHUFFLES(int, uint, uint)
SHUFFLES(uint, uint, uint)
SHUFFLES(float, uint, uint)
SHUFFLES(long, ulong, ulong)
SHUFFLES(ulong, ulong, ulong)
SHUFFLES(double, ulong, ulong)
