/* Pipes. */
#include "abi/pipe.h"
#include "driver/api/memory.h"

static cl_int create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint capacity,
                          const cl_pipe_properties *properties, cl_mem *made) {
    const cl_mem_flags allowed = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    if (!lw_context_has(context, "__opencl_c_pipes"))
        return lw_fail(context, CL_INVALID_OPERATION, "no device of the context has pipes");
    if (flags & ~allowed || (properties && *properties))
        return lw_fail(context, CL_INVALID_VALUE,
                       "a pipe has no properties, and no flags but CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
    if (!packet_size || packet_size > LW_PIPE_MAX_PACKET_SIZE || !capacity)
        return lw_fail(context, CL_INVALID_PIPE_SIZE, "a pipe holds at least one packet, of 1 to %d bytes",
                       LW_PIPE_MAX_PACKET_SIZE);
    uint64_t size = lw_pipe_size(packet_size, capacity);
    if (size > context->max_allocation)
        return lw_fail(context, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the pipe is larger than the limit of %lu bytes",
                       context->max_allocation);
    cl_int error = lw_memory_create(context, CL_MEM_OBJECT_PIPE, flags ? flags : allowed, size, NULL, made);
    if (error)
        return error;
    *(lw_pipe_header *)(*made)->data = (lw_pipe_header){.packet_size = packet_size, .capacity = capacity};
    (*made)->host_wrote = true;
    (*made)->has_properties = properties;
    return CL_SUCCESS;
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size, cl_uint pipe_max_packets,
                    const cl_pipe_properties *properties, cl_int *errcode_ret) {
    cl_mem pipe = NULL;
    cl_int error = create_pipe(context, flags, pipe_packet_size, pipe_max_packets, properties, &pipe);
    return lw_result(pipe, error, errcode_ret);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info param_name, size_t param_value_size, void *param_value,
                     size_t *param_value_size_ret) {
    if (!lw_is(pipe, LW_MEMORY) || pipe->type != CL_MEM_OBJECT_PIPE)
        return lw_bad_handle(pipe, CL_INVALID_MEM_OBJECT);
    const lw_pipe_header *header = (lw_pipe_header *)pipe->data;
    const lw_query *query = &(lw_query){pipe->context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_PIPE_PACKET_SIZE:
        return lw_answer(query, cl_uint, header->packet_size);
    case CL_PIPE_MAX_PACKETS:
        return lw_answer(query, cl_uint, header->capacity);
    case CL_PIPE_PROPERTIES:
        return lw_answer_bytes(query, &(cl_pipe_properties){0}, pipe->has_properties ? sizeof(cl_pipe_properties) : 0);
    default:
        return lw_unknown_query(query);
    }
}
