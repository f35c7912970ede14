/* Kernels that come close to a fault, and have none. */
#include "arguments.h"

kernel void reduction(ARGUMENTS) {
    shared[T] = b[I];
    for (int step = 8; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (T < step)
            shared[T] += shared[T + step];
    }
    if (T == 0)
        a[get_group_id(0)] = shared[0];
}

kernel void all_write_the_same(ARGUMENTS) {
    a[0] = n;
}

kernel void neighbouring_bytes_and_components(ARGUMENTS) {
    ((global char *)a)[I] = I;
    global int4 *vectors = (global int4 *)fresh;
    if (I % 4 == 0)
        vectors[I / 4].x = 1;
    else if (I % 4 == 1)
        vectors[I / 4].yw = 2;
    else if (I % 4 == 2)
        vectors[I / 4].z = 3;
}

kernel void written_by_the_host(ARGUMENTS) {
    fresh[I] = half_fresh[I / 2];
    a[I] = fresh[I];
}

kernel void padding_and_parts(ARGUMENTS) {
    record own;
    own.tag = 1;
    own.value = I;
    if (I < 16)
        ((global record *)fresh)[I] = own;
    float3 point;
    point.x = 1;
    point.yz = own.value;
    float cosine, sine = sincos(0.0f, &cosine);
    a[I] = point.z + sine + cosine;
}

kernel void pointers_in_an_array(ARGUMENTS) {
    int x, y, *places[2] = {&x, &y};
    global int *ends[2] = {a + n, b + n};
    *places[I % 2] = ends[1][-1];
    *places[1 - I % 2] = 1;
    ends[0][I - n] = x + y;
}

kernel void local_behind_a_pointer(ARGUMENTS) {
    local int tile[16];
    local int *rows[2] = {tile, tile + 8};
    rows[T / 8][T % 8] = I;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = tile[15 - T];
}

kernel void counting(ARGUMENTS) {
    if (T == 0)
        shared[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(shared);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(a, shared[0]);
}

kernel void last_group_adds_up(ARGUMENTS) {
    if (T != 0)
        return;
    fresh[get_group_id(0)] = I;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(b) % 4 == 3)
        a[0] = fresh[0] + fresh[1] + fresh[2] + fresh[3];
}

kernel void whole_groups_branch(ARGUMENTS) {
    if (b[get_group_id(0)] % 2)
        return;
    event_t copied = async_work_group_copy(shared, b, 16, 0);
    wait_group_events(1, &copied);
    a[I] = shared[15 - T];
}

#if __OPENCL_C_VERSION__ >= 200
global int launches;

void swap(int *x, int *y) {
    int kept = *x;
    *x = *y;
    *y = kept;
}

kernel void collectives_and_generic_pointers(ARGUMENTS) {
    int own = work_group_scan_inclusive_add(b[I]);
    shared[T] = sub_group_reduce_max(own);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = shared[T ^ 1];
    swap(&own, &a[I]);
    if (I == 0)
        launches++;
}

kernel void lanes_meet_at_a_barrier(ARGUMENTS) {
    shared[T] = sub_group_reduce_max(b[I]);
    barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = shared[15 - T];
}

kernel void lanes_write_the_same(ARGUMENTS) {
    a[0] = sub_group_broadcast(n, 0);
}

kernel void only_the_first_sets_what_is_broadcast(ARGUMENTS) {
    int of_sub_group, of_group;
    if (get_sub_group_local_id() == 0)
        of_sub_group = b[I];
    if (T == 0)
        of_group = b[I];
    a[I] = sub_group_broadcast(of_sub_group, 0) + sub_group_shuffle(of_sub_group, 0);
#ifdef __opencl_c_work_group_collective_functions
    a[I] += work_group_broadcast(of_group, 0);
#endif
}

kernel void last_sub_group_adds_up(ARGUMENTS) {
    fresh[I] = I;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    uint lane = get_sub_group_local_id();
    if (sub_group_any(atomic_inc(b) % 64 == 63) && lane < 4)
        a[lane] = fresh[lane] + fresh[16 + lane] + fresh[32 + lane] + fresh[48 + lane];
}
#endif
