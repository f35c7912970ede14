/* Like faults.cl, for kernels whose work-items run in step. */
#include "arguments.h"

kernel void first_lanes_write_one_place(ARGUMENTS) {
    int sum = sub_group_reduce_add(b[I]);
    a[get_sub_group_local_id() ? I : 0] = sum; // data race in global memory
}

__attribute__((intel_reqd_sub_group_size(4))) kernel void one_lane_writes_another_value(ARGUMENTS) {
    shared[get_sub_group_local_id()] = sub_group_broadcast(n, 0) + (T == 13); // data race in local memory
}
