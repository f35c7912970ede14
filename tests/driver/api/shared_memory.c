/* Shared virtual memory, and Intel's unified shared memory. */
#include "driver/api/fixture.h"

#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

#define FIND(name) name##_fn name = clGetExtensionFunctionAddressForPlatform(cl.platform, #name)

TEST(a_kernel_follows_pointers_through_the_hosts_memory) {
    SKIP_ON_GPU("fine-grained shared memory");
    const char *source = "typedef struct node { global struct node *next; long value; } node;\n"
                         "kernel void k(global node *list, global long *sum) {\n"
                         "    for (; list; list = list->next) *sum += list->value;\n"
                         "}";
    typedef struct node {
        struct node *next;
        long value;
    } node;
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, source, "-cl-std=CL3.0", "k");
    node *shared = clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof(node), 4096);
    REQUIRE(shared);
    CHECK_EQUAL((uintptr_t)shared % 4096, 0);
    node on_stack = {shared, 20};
    shared[0] = (node){NULL, 0};
    shared[1] = (node){&on_stack, 1};
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, &shared[1]));
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 1, &shared[0].value));
    CHECK_CL(
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof(cl_bool), &(cl_bool){CL_TRUE}));
    lw_test_launch(&cl, kernel, 1, 0);
    CHECK_EQUAL(shared[0].value, 42);
    CHECK_CL(clEnqueueSVMFree(cl.queue, 1, (void *[]){shared}, NULL, NULL, NO_EVENTS));
    CHECK_CL(clFinish(cl.queue));
    clSVMFree(cl.context, shared);
    CHECK_CONTAINS(take_reason(), "not the start of a shared allocation");
    CHECK_CL(clReleaseKernel(kernel));
    lw_test_close(&cl);
}

TEST(a_command_stays_within_its_allocation) {
    lw_test_cl cl = open_fixture();
    CHECK(!clSVMAlloc(cl.context, 0, SIZE_MAX, 0));
    CHECK(!clSVMAlloc(cl.context, CL_MEM_SVM_ATOMICS, 4, 0));
    CHECK(!clSVMAlloc(cl.context, 0, 4, 3));
    char *shared = clSVMAlloc(cl.context, 0, 8, 0), copy[9] = "";
    CHECK_REFUSED(clEnqueueSVMMemFill(cl.queue, shared + 4, "ab", 2, 6, NO_EVENTS), CL_INVALID_VALUE, "pass the end");
    CHECK_STATUS(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, shared, shared + 3, 4, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    CHECK_CL(clEnqueueSVMMemFill(cl.queue, shared, "ab", 2, 8, NO_EVENTS));
    CHECK_CL(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, copy, shared + 1, 7, NO_EVENTS));
    CHECK_STRING(copy, "bababab");
    cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, 8, shared, NULL);
    CHECK(QUERY(cl_bool, clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER));
    CHECK_CL(clReleaseMemObject(buffer));
    clSVMFree(cl.context, shared);
    lw_test_close(&cl);
}

TEST(unified_allocations_describe_themselves_and_outlive_their_commands) {
    enum { COUNT = 1 << 20 };
    lw_test_cl cl = open_fixture();
    FIND(clDeviceMemAllocINTEL);
    FIND(clHostMemAllocINTEL);
    FIND(clGetMemAllocInfoINTEL);
    FIND(clSetKernelArgMemPointerINTEL);
    FIND(clEnqueueMemFillINTEL);
    FIND(clMemBlockingFreeINTEL);
    FIND(clMemFreeINTEL);
    cl_int status;
    CHECK_NOT_MADE(clDeviceMemAllocINTEL(cl.context, NULL, NULL, 4, 0, &status), CL_INVALID_DEVICE, "device");
    int *on_device = clDeviceMemAllocINTEL(cl.context, cl.device, NULL, COUNT * sizeof(int), 0, &status);
    int *on_host = clHostMemAllocINTEL(cl.context, NULL, COUNT * sizeof(int), 0, &status);
    REQUIRE(on_device && on_host);
    CHECK_EQUAL(QUERY(cl_uint, clGetMemAllocInfoINTEL, cl.context, on_host + 5, CL_MEM_ALLOC_TYPE_INTEL),
                CL_MEM_TYPE_HOST_INTEL);
    CHECK_EQUAL(QUERY(uintptr_t, clGetMemAllocInfoINTEL, cl.context, on_device + 5, CL_MEM_ALLOC_BASE_PTR_INTEL),
                (uintptr_t)on_device);
    CHECK_EQUAL(QUERY(cl_uint, clGetMemAllocInfoINTEL, cl.context, on_host + COUNT, CL_MEM_ALLOC_TYPE_INTEL),
                CL_MEM_TYPE_UNKNOWN_INTEL);

    cl_kernel kernel = lw_test_kernel(
        &cl, "kernel void k(global int *a, global int *b) { b[get_global_id(0)] = a[get_global_id(0)] + 1; }", NULL,
        "k");
    CHECK_CL(clSetKernelArgMemPointerINTEL(kernel, 0, on_device));
    CHECK_CL(clSetKernelArgMemPointerINTEL(kernel, 1, on_host));
    CHECK_CL(clEnqueueMemFillINTEL(cl.queue, on_device, &(int){41}, sizeof(int), COUNT * sizeof(int), NO_EVENTS));
    CHECK_CL(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, NO_EVENTS));
    CHECK_CL(clMemBlockingFreeINTEL(cl.context, on_device));
    CHECK_EQUAL(on_host[0] + on_host[COUNT - 1], 84);
    CHECK_REFUSED(clMemFreeINTEL(cl.context, on_host + 1), CL_INVALID_VALUE, "not the start");
    CHECK_CL(clMemFreeINTEL(cl.context, on_host));
    CHECK_CL(clReleaseKernel(kernel));
    lw_test_close(&cl);
}

enum { FILL, COPY_FROM, READ_INTO, BUFFER_OVER, ARGUMENT, END_AS_ARGUMENT, POINTER_IN_MEMORY, WAYS };

static cl_event enqueue_use(const lw_test_cl *cl, int way, int *pointer, cl_event gate) {
    static const char source[] = "kernel void direct(global int *p, int i) { p[i] = 1; }\n"
                                 "kernel void indirect(global ulong *p, int i) { ((global int *)*p)[i] = 1; }";
    static int elsewhere;
    cl_event event;
    cl_kernel kernel = lw_test_kernel(cl, source, NULL, way == POINTER_IN_MEMORY ? "indirect" : "direct");
    cl_mem buffer = way == BUFFER_OVER ? clCreateBuffer(cl->context, CL_MEM_USE_HOST_PTR, sizeof(int), pointer, NULL)
                                       : lw_test_buffer(cl, sizeof pointer, &pointer);
    int index = way == END_AS_ARGUMENT ? -1 : 0;
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, index);
    if (way == ARGUMENT || way == END_AS_ARGUMENT)
        CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, pointer - index));
    if (way == FILL)
        REQUIRE_CL(clEnqueueSVMMemFill(cl->queue, pointer, "x", 1, 1, 1, &gate, &event));
    else if (way == COPY_FROM)
        REQUIRE_CL(clEnqueueSVMMemcpy(cl->queue, CL_FALSE, &elsewhere, pointer, 1, 1, &gate, &event));
    else if (way == READ_INTO)
        REQUIRE_CL(clEnqueueReadBuffer(cl->queue, buffer, CL_FALSE, 0, 1, pointer, 1, &gate, &event));
    else
        REQUIRE_CL(clEnqueueTask(cl->queue, kernel, 1, &gate, &event));
    CHECK_CL(clReleaseMemObject(buffer) | clReleaseKernel(kernel));
    return event;
}

static void *open_later(void *gate) {
    usleep(10 * 1000);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

TEST(a_blocking_free_waits_for_the_commands_that_can_use_the_memory_and_for_no_others) {
    lw_test_cl cl = open_fixture();
    FIND(clHostMemAllocINTEL);
    FIND(clMemBlockingFreeINTEL);
    alarm(60);
    for (int way = 0; way < WAYS; way++) {
        int *used = clHostMemAllocINTEL(cl.context, NULL, sizeof(int), 0, NULL);
        int *unused = clHostMemAllocINTEL(cl.context, NULL, sizeof(int), 0, NULL);
        cl_event gate = user_event(&cl), use = enqueue_use(&cl, way, used, gate);
        if (way != POINTER_IN_MEMORY)
            CHECK_CL(clMemBlockingFreeINTEL(cl.context, unused));
        CHECK_REFUSED(clMemBlockingFreeINTEL(cl.context, (char *)used + 1), CL_INVALID_VALUE, "not the start");
        pthread_t opener;
        REQUIRE(!pthread_create(&opener, NULL, open_later, gate));
        CHECK_CL(clMemBlockingFreeINTEL(cl.context, used));
        CHECK_THAT(status_of(use) == CL_COMPLETE, "way %d", way);
        pthread_join(opener, NULL);
        CHECK_CL(clReleaseEvent(gate) | clReleaseEvent(use));
    }
    alarm(0);
    lw_test_close(&cl);
}
