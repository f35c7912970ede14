/* Pointers that a card cannot follow. */
#include "driver/cuda/fixture.h"

#include <stdlib.h>

static cl_int launch_on(const rig *self, cl_command_queue queue, const void *pointer) {
    cl_int status = launch_on_pointer(queue, self->add, pointer, 1, 1);
    CHECK_CL(clFinish(queue));
    return status;
}

static int *shared_zero(const rig *self) {
    int *shared = clSVMAlloc(self->cl.context, CL_MEM_READ_WRITE, sizeof *shared, 0);
    REQUIRE(shared);
    *shared = 0;
    return shared;
}

TEST(an_argument_outside_shared_memory_is_refused_and_the_card_lives_on) {
    static int global;
    rig self = open_rig();
    int automatic = 0, *heap = calloc(1, sizeof *heap), *shared = shared_zero(&self), *freed = shared_zero(&self);
    clSVMFree(self.cl.context, freed);
    int *const strangers[] = {&global, &automatic, heap, freed};
    for (size_t i = 0; i < LW_COUNT(strangers); i++) {
        CHECK_STATUS(launch_on(&self, self.cl.queue, strangers[i]), CL_INVALID_OPERATION);
        CHECK_CONTAINS(latest_reason(), "argument 0");
    }
    CHECK_CL(launch_on(&self, self.cpu_queue, heap));
    CHECK_CL(launch_on(&self, self.cl.queue, shared));
    CHECK_EQUAL(*heap + *shared, 2);
    free(heap);
    clSVMFree(self.cl.context, shared);
    close_rig(&self);
}

TEST(null_and_the_end_of_shared_memory_are_good_arguments) {
    rig self = open_rig();
    const char *source = "kernel void add(global int *x, int amount, global int *end) { *x += end == x + 1; }";
    cl_kernel kernel = lw_test_kernel(&self.cl, source, NULL, "add");
    int *shared = shared_zero(&self), *const ends[] = {NULL, shared + 1};
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, shared));
    for (int i = 0; i < 2; i++) {
        SET_ARGUMENT(kernel, 1, i);
        CHECK_CL(clSetKernelArgSVMPointer(kernel, 2, ends[i]));
        lw_test_launch(&self.cl, kernel, 1, 1);
        CHECK_CL(clFinish(self.cl.queue));
        CHECK_EQUAL(*shared, i);
    }
    clSVMFree(self.cl.context, shared);
    CHECK_CL(clReleaseKernel(kernel));
    close_rig(&self);
}

TEST(a_kernel_that_declares_system_pointers_is_refused_until_it_takes_that_back) {
    rig self = open_rig();
    int automatic = 0, *shared = shared_zero(&self), *const declared[] = {shared, &automatic};
    CHECK_CL(clSetKernelExecInfo(self.add, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof declared, declared));
    CHECK_STATUS(launch_on(&self, self.cl.queue, shared), CL_INVALID_OPERATION);
    CHECK_CONTAINS(latest_reason(), "clSetKernelExecInfo");
    cl_kernel clone = clCloneKernel(self.add, NULL);
    CHECK_STATUS(clEnqueueNDRangeKernel(self.cl.queue, clone, 1, NULL, &(size_t){1}, NULL, NO_EVENTS),
                 CL_INVALID_OPERATION);
    CHECK_CL(launch_on(&self, self.cpu_queue, shared));
    CHECK_CL(clSetKernelExecInfo(self.add, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof *declared, declared));
    for (int is_on = 1; is_on >= 0; is_on--) {
        CHECK_CL(clSetKernelExecInfo(self.add, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof is_on, &is_on));
        CHECK_STATUS(launch_on(&self, self.cl.queue, shared), is_on ? CL_INVALID_OPERATION : CL_SUCCESS);
    }
    CHECK_EQUAL(*shared, 2);
    clSVMFree(self.cl.context, shared);
    CHECK_CL(clReleaseKernel(clone));
    close_rig(&self);
}
