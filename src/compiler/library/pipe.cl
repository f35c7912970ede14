/* Pipes. A reservation is the running number of its first packet. A kernel only reads or only writes a pipe, and its
 * packets need not be visible before it ends, so there is nothing to commit. */
#include "abi/pipe.h"

typedef global lw_pipe_header *pipe_pointer;

/* CLK_NULL_RESERVE_ID */
#define REFUSED ULONG_MAX

static ulong read_counter(global ulong *counter) {
    return atomic_load_explicit((global atomic_ulong *)counter, memory_order_relaxed);
}

ulong __lw_pipe_reserve(pipe_pointer queue, int writes, uint count) {
    global ulong *counter = writes ? &queue->written : &queue->read;
    ulong limit = writes ? read_counter(&queue->read) + queue->capacity : read_counter(&queue->written);
    for (ulong first = read_counter(counter); first + count <= limit;) {
        ulong found = atom_cmpxchg(counter, first, first + count);
        if (found == first)
            return first;
        first = found;
    }
    return REFUSED;
}

ulong __lw_pipe_reserve_for_sub_group(pipe_pointer queue, int writes, uint count) {
    return sub_group_broadcast(get_sub_group_local_id() ? 0 : __lw_pipe_reserve(queue, writes, count), 0);
}

ulong __lw_pipe_reserve_for_work_group(pipe_pointer queue, int writes, uint count) {
    return work_group_broadcast(get_local_linear_id() ? 0 : __lw_pipe_reserve(queue, writes, count), 0, 0, 0);
}

int __lw_pipe_move(pipe_pointer queue, int writes, ulong reservation, uint index, char *packet, uint size) {
    if (reservation == REFUSED || size > queue->packet_size)
        return -1;
    char *slot =
        (global char *)queue + LW_PIPE_PACKETS_OFFSET + (reservation + index) % queue->capacity * queue->packet_size;
    __builtin_memcpy(writes ? slot : packet, writes ? packet : slot, size);
    return 0;
}

uint __lw_pipe_num_packets(pipe_pointer queue) {
    return read_counter(&queue->written) - read_counter(&queue->read);
}

uint __lw_pipe_max_packets(pipe_pointer queue) {
    return queue->capacity;
}
