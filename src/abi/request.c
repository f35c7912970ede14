/* The encoding of requests and replies. */
#include "abi/request.h"

#include "abi/features.h"

#include <stdlib.h>
#include <string.h>

void lw_request_write(const lw_request *request, lw_text *out) {
    lw_write_string(out, LW_VERSION);
    lw_write_u32(out, request->kind);
    lw_write_u32(out, request->target);
    lw_write_u32(out, request->output);
    lw_write_u32(out, request->effort);
    lw_write_u32(out, request->allows_quick);
    lw_write_u32(out, request->extra_budget);
    lw_write_string(out, request->options);
    lw_write_string(out, request->kernel);
    lw_text_append(out, &request->variant, sizeof request->variant);
    lw_text_append(out, &request->cuda_variant, sizeof request->cuda_variant);
    lw_text_append(out, &request->alternative, sizeof request->alternative);
    lw_write_u32(out, request->verify);
    lw_write_u32(out, request->prints_costs);
    lw_write_string(out, request->print_after);
    lw_write_u32(out, request->input_count);
    for (uint32_t i = 0; i < request->input_count; i++) {
        lw_write_string(out, request->inputs[i].name);
        lw_write_bytes(out, request->inputs[i].bytes);
    }
}

bool lw_request_read(lw_bytes bytes, lw_request *request) {
    lw_reader reader = {.rest = bytes};
    reader.failed |= strcmp(lw_read_string(&reader), LW_VERSION) != 0;
    request->kind = lw_read_u32(&reader);
    request->target = lw_read_u32(&reader);
    request->output = lw_read_u32(&reader);
    request->effort = lw_read_u32(&reader);
    request->allows_quick = lw_read_u32(&reader);
    request->extra_budget = (int32_t)lw_read_u32(&reader);
    request->options = lw_read_string(&reader);
    request->kernel = lw_read_string(&reader);
    lw_read_raw(&reader, &request->variant, sizeof request->variant);
    lw_read_raw(&reader, &request->cuda_variant, sizeof request->cuda_variant);
    lw_read_raw(&reader, &request->alternative, sizeof request->alternative);
    request->verify = lw_read_u32(&reader);
    request->prints_costs = lw_read_u32(&reader);
    request->print_after = lw_read_string(&reader);
    request->inputs = lw_read_array(&reader, &request->input_count, sizeof *request->inputs);
    for (uint32_t i = 0; i < request->input_count; i++) {
        request->inputs[i].name = lw_read_string(&reader);
        request->inputs[i].bytes = lw_read_bytes(&reader);
    }
    return !reader.failed && reader.rest.size == 0 && request->input_count > 0 &&
           request->kind <= LW_REQUEST_VARIABLES && request->target < LW_TARGET_COUNT;
}

void lw_request_free(lw_request *request) {
    free(request->inputs);
    *request = (lw_request){0};
}

void lw_reply_write(const lw_reply *reply, lw_text *out) {
    lw_write_u32(out, reply->status);
    lw_write_bytes(out, reply->output);
    lw_write_string(out, reply->printed);
    lw_write_u32(out, reply->width);
    lw_write_string(out, reply->width_reason);
    lw_text_append(out, &reply->proposals, sizeof reply->proposals);
    lw_write_u64(out, reply->local_size);
    lw_write_u32(out, reply->is_quick);
    lw_write_u32(out, reply->best_milliseconds);
    lw_text_append(out, &reply->budget, sizeof reply->budget);
    lw_write_u32(out, reply->remark_count);
    for (uint32_t i = 0; i < reply->remark_count; i++) {
        lw_write_string(out, reply->remarks[i].file);
        lw_write_u32(out, reply->remarks[i].line);
        lw_write_u32(out, reply->remarks[i].column);
        lw_write_string(out, reply->remarks[i].kind);
        lw_write_string(out, reply->remarks[i].reason);
    }
    lw_write_u32(out, reply->is_fleeting);
    lw_write_u32(out, reply->dependency_count);
    for (uint32_t i = 0; i < reply->dependency_count; i++) {
        lw_write_string(out, reply->dependencies[i].path);
        lw_write_u32(out, reply->dependencies[i].kind);
        lw_text_append(out, &reply->dependencies[i].hash, sizeof(lw_hash));
    }
}

bool lw_reply_read(lw_bytes bytes, lw_reply *reply) {
    lw_reader reader = {.rest = bytes};
    reply->status = lw_read_u32(&reader);
    reply->output = lw_read_bytes(&reader);
    reply->printed = lw_read_string(&reader);
    reply->width = lw_read_u32(&reader);
    reply->width_reason = lw_read_string(&reader);
    lw_read_raw(&reader, &reply->proposals, sizeof reply->proposals);
    reply->local_size = lw_read_u64(&reader);
    reply->is_quick = lw_read_u32(&reader);
    reply->best_milliseconds = lw_read_u32(&reader);
    lw_read_raw(&reader, &reply->budget, sizeof reply->budget);
    reply->remarks = lw_read_array(&reader, &reply->remark_count, sizeof *reply->remarks);
    for (uint32_t i = 0; i < reply->remark_count; i++) {
        reply->remarks[i].file = lw_read_string(&reader);
        reply->remarks[i].line = lw_read_u32(&reader);
        reply->remarks[i].column = lw_read_u32(&reader);
        reply->remarks[i].kind = lw_read_string(&reader);
        reply->remarks[i].reason = lw_read_string(&reader);
    }
    reply->is_fleeting = lw_read_u32(&reader);
    reply->dependencies = lw_read_array(&reader, &reply->dependency_count, sizeof *reply->dependencies);
    for (uint32_t i = 0; i < reply->dependency_count; i++) {
        reply->dependencies[i].path = lw_read_string(&reader);
        reply->dependencies[i].kind = lw_read_u32(&reader);
        lw_read_raw(&reader, &reply->dependencies[i].hash, sizeof(lw_hash));
    }
    return !reader.failed && reader.rest.size == 0;
}

void lw_reply_free(lw_reply *reply) {
    free(reply->remarks);
    free(reply->dependencies);
    *reply = (lw_reply){0};
}
