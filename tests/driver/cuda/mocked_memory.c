/* Which way bytes take, and when: staged copies and shared memory. */
#include "driver/cuda/fixture.h"
#include "driver/cuda/mock.h"

enum { COUNT = 1 << 16, SIZE = COUNT * sizeof(int) };

TEST(large_copies_of_ordinary_memory_go_through_pinned_chunks_and_small_ones_do_not) {
    enum { LARGE = 8 << 20 };
    static char pageable[LARGE];
    rig self = open_rig();
    earn_porters(&self);
    cl_mem buffer = lw_test_buffer(&self.cl, LARGE, pageable);
    mock.copied_bytes = mock.pageable_bytes = 0;
    enqueue_add(&self, self.cl.queue, buffer, 1, 1, NULL, NULL);
    CHECK_CL(clEnqueueReadBuffer(self.cl.queue, buffer, CL_TRUE, 0, LARGE, pageable, NO_EVENTS));
    CHECK_CL(clEnqueueWriteBuffer(self.cl.queue, buffer, CL_TRUE, 0, LARGE, pageable, NO_EVENTS));
    CHECK_CL(clEnqueueReadBuffer(self.cpu_queue, buffer, CL_TRUE, 0, LARGE, pageable, NO_EVENTS));
    CHECK_EQUAL(mock.copied_bytes, 4 * LARGE);
    CHECK_EQUAL(mock.pageable_bytes, 0);
    CHECK_CL(clEnqueueWriteBuffer(self.cl.queue, buffer, CL_TRUE, 0, SIZE, pageable, NO_EVENTS));
    CHECK_EQUAL(mock.pageable_bytes, SIZE);
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

TEST(a_staged_copy_fails_if_one_parcel_does_and_the_next_one_works) {
    enum { LAST_PARCEL = 12, LARGE = (8 << 20) + LAST_PARCEL };
    static char pageable[LARGE];
    rig self = open_rig();
    earn_porters(&self);
    cl_mem buffer = lw_test_buffer(&self.cl, LARGE, NULL);
    for (int refuses = 1; refuses >= 0; refuses--) {
        mock.refused_size = refuses ? LAST_PARCEL : 0;
        cl_int expected = refuses ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
        CHECK_STATUS(clEnqueueWriteBuffer(self.cl.queue, buffer, CL_TRUE, 0, LARGE, pageable, NO_EVENTS), expected);
        CHECK_STATUS(clEnqueueReadBuffer(self.cl.queue, buffer, CL_TRUE, 0, LARGE, pageable, NO_EVENTS), expected);
    }
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}

static size_t take_copied_bytes(const rig *self) {
    CHECK_CL(clFinish(self->cl.queue));
    return atomic_exchange(&mock.copied_bytes, 0);
}

TEST(shared_memory_of_one_card_moves_at_map_and_unmap_and_only_as_far_as_their_flags_need) {
    static const struct {
        cl_map_flags flags;
        bool comes, returns;
    } maps[] = {{CL_MAP_READ, true, false}, {CL_MAP_WRITE, true, true}, {CL_MAP_WRITE_INVALIDATE_REGION, false, true}};
    rig self = open_one_card_rig();
    int *shared = clSVMAlloc(self.cl.context, CL_MEM_READ_WRITE, SIZE, 0);
    for (size_t i = 0; i < LW_COUNT(maps); i++) {
        mock.copied_bytes = 0;
        CHECK_CL(launch_on_pointer(self.cl.queue, self.add, shared, COUNT, 1));
        CHECK_EQUAL(take_copied_bytes(&self), 0);
        CHECK_CL(clEnqueueSVMMap(self.cl.queue, CL_TRUE, maps[i].flags, shared + 3, SIZE / 2, NO_EVENTS));
        CHECK_EQUAL(take_copied_bytes(&self), maps[i].comes ? SIZE / 2 : 0);
        CHECK_CL(clEnqueueSVMUnmap(self.cl.queue, shared + 3, NO_EVENTS));
        CHECK_EQUAL(take_copied_bytes(&self), maps[i].returns ? SIZE / 2 : 0);
    }
    clSVMFree(self.cl.context, shared);
    close_rig(&self);
}

TEST(where_the_card_is_full_shared_memory_is_the_hosts_and_device_memory_is_refused) {
    enum { MOST = MOCK_MEMORY_SIZE / 8 * 5 };
    rig self = open_one_card_rig();
    FIND(self, clDeviceMemAllocINTEL);
    cl_int status;
    CHECK(clSVMAlloc(self.cl.context, CL_MEM_READ_WRITE, MOST, 0));
    CHECK(!clDeviceMemAllocINTEL(self.cl.context, self.cl.device, NULL, MOST, 0, &status));
    CHECK_STATUS(status, CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(latest_reason(), " free");
    int *second = clSVMAlloc(self.cl.context, CL_MEM_READ_WRITE, MOST, 0), sum = 0;
    CHECK_CL(clEnqueueSVMMemFill(self.cl.queue, second, &(int){4}, sizeof(int), SIZE, NO_EVENTS));
    CHECK_CL(launch_on_pointer(self.cl.queue, self.add, second, COUNT, 1));
    CHECK_CL(clEnqueueSVMMemcpy(self.cl.queue, CL_TRUE, &sum, second, sizeof sum, NO_EVENTS));
    CHECK_EQUAL(sum, 5);
    close_rig(&self); /* which frees both */
}
