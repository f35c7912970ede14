/* Like faults.cl, for groups that pass more barriers than the checker has numbers for. */
#include "arguments.h"

void pass_barriers(int count) {
    for (int i = 0; i < count; i++)
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

kernel void late_races(ARGUMENTS) {
    pass_barriers(get_group_id(0) ? 0 : 70000);
    if (get_group_id(0))
        return;
    shared[T] = a[I] = T;
    b[I] = shared[T / 2]; // data race in local memory
    b[I] += a[T / 2];     // data race in global memory
}

kernel void ordered_by_a_whole_round_of_numbers(ARGUMENTS) {
    pass_barriers(1);
    shared[T] = a[I] = T;
    pass_barriers(65534 + get_group_id(0));
    b[I] = shared[15 - T] + a[I ^ 1];
}
