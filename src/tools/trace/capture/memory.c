/* Reads buffers, images and SVM back from a device. */
#include "tools/trace/capture/capture.h"

#include <stdlib.h>
#include <string.h>

static const size_t origin[3];

bool lw_is_saved_image(const lw_saved_memory *memory) {
    return memory->type != LW_SVM_TYPE && memory->type != CL_MEM_OBJECT_BUFFER;
}

/* What the host may not read, it may still copy. */
static cl_int read_through_copy(cl_command_queue queue, const lw_saved_memory *memory, cl_mem source, size_t size,
                                void *bytes) {
    cl_context context = NULL;
    cl_int status;
    clGetMemObjectInfo(source, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    cl_mem copy = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &status);
    if (!copy)
        return status;
    status = lw_is_saved_image(memory)
                 ? clEnqueueCopyImageToBuffer(queue, source, copy, origin, memory->region, 0, 0, NULL, NULL)
                 : clEnqueueCopyBuffer(queue, source, copy, 0, 0, size, 0, NULL, NULL);
    if (status == CL_SUCCESS)
        status = clFinish(queue);
    if (status == CL_SUCCESS)
        status = clEnqueueReadBuffer(queue, copy, CL_TRUE, 0, size, bytes, 0, NULL, NULL);
    clReleaseMemObject(copy);
    return status;
}

static cl_int read_bytes(cl_command_queue queue, const lw_saved_memory *memory, void *handle, size_t size,
                         void *bytes) {
    if (memory->type == LW_SVM_TYPE)
        return clEnqueueSVMMemcpy(queue, CL_TRUE, bytes, handle, size, 0, NULL, NULL);
    cl_mem_flags flags = 0;
    clGetMemObjectInfo(handle, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
        return read_through_copy(queue, memory, handle, size, bytes);
    if (lw_is_saved_image(memory))
        return clEnqueueReadImage(queue, handle, CL_TRUE, origin, memory->region, 0, 0, bytes, 0, NULL, NULL);
    return clEnqueueReadBuffer(queue, handle, CL_TRUE, 0, size, bytes, 0, NULL, NULL);
}

cl_int lw_fetch_memory(cl_command_queue queue, const lw_saved_memory *memory, void *handle, size_t size,
                       lw_text *contents) {
    lw_text_free(contents);
    char *bytes = calloc(size + 1, 1);
    if (!bytes)
        return CL_OUT_OF_HOST_MEMORY;
    *contents = (lw_text){.data = bytes, .size = size, .capacity = size + 1};
    return read_bytes(queue, memory, handle, size, bytes);
}

cl_int lw_fetch_results(lw_capture *capture, cl_command_queue queue, void *const *handles) {
    cl_int status = clFinish(queue);
    for (uint32_t i = 0; i < capture->memory_count && status == CL_SUCCESS; i++) {
        lw_saved_memory *memory = &capture->memories[i];
        status = lw_fetch_memory(queue, memory, handles[i], memory->before.size, &memory->after);
        if (status != CL_SUCCESS || memcmp(memory->after.data, memory->before.data, memory->before.size) == 0)
            lw_text_free(&memory->after);
    }
    capture->has_results = status == CL_SUCCESS;
    return status;
}
