/* Each kernel has one fault, and the comment on its line says what must be found there. */
#include "arguments.h"

constant int primes[4] = {2, 3, 5, 7};

kernel void read_past_end(ARGUMENTS) {
    a[I] = b[I + 1]; // out-of-bounds read
}

kernel void write_past_end(ARGUMENTS) {
    if (I <= n)
        a[I + 1] = -1; // out-of-bounds write
}

kernel void read_before_start(ARGUMENTS) {
    a[I] = b[(int)I - 1]; // out-of-bounds read
}

kernel void write_far_away(ARGUMENTS) {
    a[I * 100000007] = 1; // out-of-bounds write
}

kernel void vector_straddles_end(ARGUMENTS) {
    a[I] = vload4(0, b + I).w; // out-of-bounds read
}

kernel void struct_past_end(ARGUMENTS) {
    record own = ((global record *)b)[I]; // out-of-bounds read
    a[I] = own.value;
}

kernel void atomic_past_end(ARGUMENTS) {
    atomic_inc(&a[b[I] + 1]); // out-of-bounds atomic access
}

kernel void past_sub_buffer(ARGUMENTS) {
    part_of_a[I] = -1; // out-of-bounds write
}

kernel void through_null(ARGUMENTS) {
    a[I] = none[I]; // out-of-bounds read
}

kernel void chosen_pointer(ARGUMENTS) {
    global int *p = I % 2 ? b : half_fresh;
    for (int step = 0; step < n; step++)
        p++;
    a[I] = *p; // out-of-bounds read
}

int in_helper(global int *p, int index) {
    return p[index]; // out-of-bounds read
}

kernel void through_helper(ARGUMENTS) {
    a[I] = in_helper(b, 2 * I);
}

kernel void past_constant_argument(ARGUMENTS) {
    a[I] = table[I + n / 2]; // out-of-bounds read
}

kernel void past_constant_table(ARGUMENTS) {
    a[I] = primes[I % 5]; // out-of-bounds read
}

kernel void past_local_argument(ARGUMENTS) {
    shared[I] = 1; // out-of-bounds write
}

kernel void into_next_local_array(ARGUMENTS) {
    local int first[16], second[16];
    second[T] = first[T] = T;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = first[T + 16] + second[15 - T]; // out-of-bounds read
}

kernel void copy_too_long(ARGUMENTS) {
    event_t copied = async_work_group_copy(shared, b, 17, 0); // out-of-bounds write
    wait_group_events(1, &copied);
}

kernel void past_private_array(ARGUMENTS) {
    int own[4] = {0};
    for (int i = 0; i <= n / 16; i++)
        own[i] = i; // out-of-bounds write
    a[I] = own[I % 4];
}

kernel void private_across_barrier(ARGUMENTS) {
    int own[3] = {1, 2, b[I]};
    barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = own[T % 4]; // out-of-bounds read
}

kernel void private_at_constant_index(ARGUMENTS) {
    int own[2] = {1, 2}, *p = own;
    a[I] = p[2]; // out-of-bounds read
}

kernel void past_svm(ARGUMENTS) {
    a[I] = svm[n]; // out-of-bounds read
}

kernel void misaligned_global(ARGUMENTS) {
    a[I] = *(global int *)((global char *)b + 2); // misaligned read
}

kernel void misaligned_vector(ARGUMENTS) {
    if (I == 0)
        *(global int4 *)(a + 1) = -1; // misaligned write
}

kernel void misaligned_local(ARGUMENTS) {
    if (T == 0)
        *(local long *)(shared + 1) = 0; // misaligned write
}

kernel void misaligned_private(ARGUMENTS) {
    int own[2] = {1, 2};
    a[I] = *(short *)((char *)own + I % 2); // misaligned read
}

kernel void misaligned_svm(ARGUMENTS) {
    a[I] = *(global short *)((global char *)svm + 1); // misaligned read
}

kernel void write_to_read_only(ARGUMENTS) {
    read_only_data[I] = -1; // write to read-only memory
}

kernel void atomic_on_read_only(ARGUMENTS) {
    atomic_add(read_only_data, 1); // write to read-only memory
}

kernel void read_of_write_only(ARGUMENTS) {
    a[I] = write_only_data[I]; // read of write-only memory
}

kernel void fresh_buffer(ARGUMENTS) {
    a[I] = fresh[I]; // read of uninitialized memory
}

kernel void half_written_buffer(ARGUMENTS) {
    a[I] = half_fresh[I / 2] + half_fresh[32] * (I == 9); // read of uninitialized memory
}

kernel void sum_never_cleared(ARGUMENTS) {
    fresh[I] += b[I]; // read of uninitialized memory
}

kernel void fresh_local(ARGUMENTS) {
    if (T < 8 || get_group_id(0) == 0)
        shared[T] = T;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = shared[15 - T]; // read of uninitialized memory
}

kernel void local_counter_never_cleared(ARGUMENTS) {
    local int counter;
    a[I] = atomic_inc(&counter); // read of uninitialized memory
}

kernel void fresh_private_array(ARGUMENTS) {
    int own[4];
    for (int i = 0; i < n / 32; i++)
        own[i] = i;
    a[I] = own[I % 4]; // read of uninitialized memory
}

kernel void fresh_scalar(ARGUMENTS) {
    int sum;
    for (int i = 0; i < n; i++)
        sum += b[i]; // read of uninitialized memory
    a[I] = sum;
}

kernel void fresh_field(ARGUMENTS) {
    record first, second;
    first.tag = 1;
    second = first;
    a[I] = second.value; // read of uninitialized memory
}

kernel void missing_barrier(ARGUMENTS) {
    shared[T] = b[I];
    a[I] = shared[T / 2]; // data race in local memory
}

kernel void missing_second_barrier(ARGUMENTS) {
    shared[T] = b[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    int neighbour = shared[min(T + 1, (size_t)15)];
    shared[T] = neighbour; // data race in local memory
}

kernel void all_write_one_local(ARGUMENTS) {
    shared[0] = T; // data race in local memory
}

kernel void wrong_fence(ARGUMENTS) {
    b[I] = T;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = b[I ^ 1]; // data race in global memory
}

kernel void sum_without_atomics(ARGUMENTS) {
    a[0] += b[I]; // data race in global memory
}

kernel void barrier_does_not_join_groups(ARGUMENTS) {
    b[I] = T;
    barrier(CLK_GLOBAL_MEM_FENCE);
    a[I] = b[I % 16]; // data race in global memory
}

kernel void groups_write_one_place(ARGUMENTS) {
    if (T == 0)
        a[0] = get_group_id(0); // data race in global memory
}

kernel void atomic_against_plain(ARGUMENTS) {
    if (I < n - 1)
        atomic_inc(a);
    else
        b[0] = a[0]; // data race in global memory
}

kernel void byte_against_word(ARGUMENTS) {
    if (I == 0)
        a[0] = 1;
    if (I == 1)
        ((global char *)a)[3] = 2; // data race in global memory
}

kernel void race_through_two_arguments(ARGUMENTS) {
    if (I == 0)
        a[32] = 1;
    if (I == 1)
        part_of_a[0] = 2; // data race in global memory
}

kernel void barrier_in_branch(ARGUMENTS) {
    if (T < 8)
        barrier(CLK_LOCAL_MEM_FENCE); // divergent barrier
    a[I] = 0;
}

kernel void return_before_barrier(ARGUMENTS) {
    if (I >= n - 3)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // divergent barrier
    a[I] = 0;
}

kernel void uneven_loop(ARGUMENTS) {
    for (int i = T; i < 20; i += 16)
        barrier(CLK_LOCAL_MEM_FENCE); // divergent barrier
}

kernel void two_barriers(ARGUMENTS) {
    if (T == 0) {
        barrier(CLK_LOCAL_MEM_FENCE);
        a[I] = 1;
    } else {
        barrier(CLK_GLOBAL_MEM_FENCE); // divergent barrier
        b[I] = 2;
    }
}

#ifdef FOLLOWS_POINTERS
kernel void past_svm_behind_pointer(ARGUMENTS) {
    global int *second = *(global int *global *)svm;
    second[I + 1] = 0; // out-of-bounds write
}

kernel void wild_pointer(ARGUMENTS) {
    a[I] = *(global int *)(size_t)(4 * b[I]); // out-of-bounds read
}

kernel void write_to_constant(ARGUMENTS) {
    *(global int *)(size_t)table = 1; // write to read-only memory
}
#endif
