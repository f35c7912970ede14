/* See mock.h. One lock guards everything. */
#include "driver/cuda/mock.h"

#include "abi/binary.h"
#include "abi/cuda.h"
#include "base/macros.h"
#include "driver/cuda/driver.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define X(name, suffix, parameters) lw_cu_result cu##name##suffix parameters; /* NOLINT(bugprone-macro-parentheses) */
#include "driver/cuda/driver.def"
#undef X

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-value"

/* The host's own use of CUDA needs these too. */
lw_cu_result cuDevicePrimaryCtxRetain(lw_cu_context *context, int device);
lw_cu_result cuDevicePrimaryCtxReset_v2(int device);
/* What atexit comes to in a library that is built without a sanitizer. */
int register_exit_handler(void (*handler)(void *), void *argument, void *library) __asm__("__cxa_atexit");

enum { NO_CONTEXT = 201, UNSAFE_DURING_CAPTURE = 900, CAPTURE_SPOILED = 901, CAPTURE_GLOBAL = 0 };
enum { MOST_BLOCKS = 256, MOST_STEPS = 4096, MOST_CONTEXTS = 16, CARD_ALIGNMENT = 512 };

typedef struct {
    enum { COPY, SET, ADD, FAULT, RECORD, WAIT, COUNT_RENEWAL } kind;
    char *to;
    const char *from;
    size_t size, unit;
    uint32_t value;
    bool is_indirect;    /* ADD: `to` holds the pointer */
    lw_cu_stream stream; /* WAIT: until this one has done `size` steps */
} step;

struct lw_cu_stream {
    size_t queued, done;
    lw_cu_result failure;
    int capture_mode;
    step steps[MOST_STEPS];
};

struct lw_cu_event {
    lw_cu_stream stream;
    size_t position;
    uint32_t microseconds;
};

typedef struct {
    char *start;
    size_t size;
    char *card_bytes; /* NULL for pinned memory */
    lw_cu_context owner;
} block;

struct lw_cu_function {
    const char *name;
    bool faults, is_indirect;
};

struct mock mock;
static struct lw_cu_function link_entry, constructor;
static struct lw_cu_function kernels[] = {
    {.name = "add"}, {"fault", .faults = true}, {"add_through", .is_indirect = true}};
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Thread_local int context_depth;
static _Thread_local lw_cu_context contexts[MOST_CONTEXTS]; /* the current one is at that depth */
static block blocks[MOST_BLOCKS];
static atomic_size_t used_bytes;
static uint32_t microseconds;
static atomic_uint copying_microseconds;
static lw_cu_result fault;
static struct lw_cu_stream chain; /* a graph that is made node by node */
static atomic_bool has_primary_context, is_shut_down, is_forked, is_capture_spoiled;
static atomic_int global_captures;
static _Thread_local int capture_mode, own_captures;

static void shut_down(void *unused) {
    is_shut_down = true;
}

/* The exit handler has to precede CUDA's destructors. The priority puts this behind the library's call of
 * __cxa_finalize. */
__attribute__((destructor(101))) static void require_shutdown(void) {
    if (mock.starts && !is_shut_down)
        abort();
}

__attribute__((constructor)) static void register_at_load(void) {
    register_exit_handler(shut_down, NULL, NULL);
}

static void note_fork(void) {
    is_forked = true;
}

/* A query or an allocation spoils a capture, unless that or the calling thread is relaxed. */
static lw_cu_result check_captures(void) {
    if (capture_mode == LW_CU_CAPTURE_RELAXED || !(own_captures || (global_captures && capture_mode == CAPTURE_GLOBAL)))
        return 0;
    is_capture_spoiled = true;
    return UNSAFE_DURING_CAPTURE;
}

static void count_capture(lw_cu_stream stream, int change) {
    own_captures += stream->capture_mode == LW_CU_CAPTURE_RELAXED ? 0 : change;
    global_captures += stream->capture_mode == CAPTURE_GLOBAL ? change : 0;
}

static char *bytes_at(lw_cu_address address);

static void run(const step *next) {
    if (next->kind == COPY)
        memmove(next->to, next->from, next->size);
    for (size_t i = 0; next->kind == SET && i < next->size; i++)
        memcpy(next->to + i * next->unit, &next->value, next->unit);
    char *sums = next->is_indirect ? bytes_at(*(lw_cu_address *)next->to) : next->to;
    for (size_t i = 0; next->kind == ADD && i < next->size; i++)
        ((uint32_t *)sums)[i] += next->value;
    if (next->kind == FAULT)
        fault = LW_CU_ILLEGAL_ADDRESS;
    if (next->kind == RECORD)
        *(uint32_t *)next->to = microseconds + next->value;
    mock.renewals += next->kind == COUNT_RENEWAL;
    microseconds++;
}

static lw_cu_result query(lw_cu_stream stream, size_t position) {
    if (check_captures())
        return UNSAFE_DURING_CAPTURE;
    pthread_mutex_lock(&lock);
    position = LW_MIN(position, stream->queued);
    const step *next = &stream->steps[stream->done % MOST_STEPS];
    if (!fault && stream->done < position && !(next->kind == WAIT && query(next->stream, next->size)) &&
        !(next->kind == ADD && mock.is_stalled)) {
        if (next->kind == ADD && !stream->failure)
            stream->failure = atomic_exchange(&mock.kernel_failure, 0);
        run(next);
        stream->done++;
    }
    lw_cu_result result = fault ? fault : stream->done < position ? LW_CU_NOT_READY : 0;
    result = !result && mock.failure ? mock.failure : result;
    pthread_mutex_unlock(&lock);
    return context_depth ? result : NO_CONTEXT;
}

static lw_cu_result query_event(lw_cu_event event) {
    pthread_mutex_lock(&lock);
    lw_cu_result result = query(event->stream, event->position);
    if (!result) {
        result = event->stream->failure;
        event->stream->failure = 0;
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static lw_cu_result push(lw_cu_stream stream, step next) {
    pthread_mutex_lock(&lock);
    while (stream->queued - stream->done == MOST_STEPS)
        query(stream, SIZE_MAX);
    stream->steps[stream->queued++ % MOST_STEPS] = next;
    pthread_mutex_unlock(&lock);
    return context_depth ? 0 : NO_CONTEXT;
}

static block *find_block(lw_cu_address address) {
    for (block *known = blocks; known < blocks + MOST_BLOCKS; known++)
        if (address ? address - (uintptr_t)known->start < known->size : !known->start)
            return known;
    return NULL;
}

static lw_cu_memory_type memory_type_at(lw_cu_address address) {
    pthread_mutex_lock(&lock);
    const block *known = address ? find_block(address) : NULL;
    lw_cu_memory_type type = !known              ? LW_CU_MEMORY_PAGEABLE
                             : known->card_bytes ? LW_CU_MEMORY_CARD
                                                 : LW_CU_MEMORY_PINNED;
    pthread_mutex_unlock(&lock);
    return type;
}

/* Where the bytes are that a card finds at that address. */
static char *bytes_at(lw_cu_address address) {
    pthread_mutex_lock(&lock);
    const block *known = address ? find_block(address) : NULL;
    char *bytes =
        known && known->card_bytes ? known->card_bytes + (address - (uintptr_t)known->start) : (char *)address;
    pthread_mutex_unlock(&lock);
    return bytes;
}

static lw_cu_result add_block(block added) {
    size_t taken = added.card_bytes ? added.size : 0;
    pthread_mutex_lock(&lock);
    block *vacant = taken <= MOCK_MEMORY_SIZE - used_bytes ? find_block(0) : NULL;
    if (vacant) {
        *vacant = added;
        vacant->owner = contexts[context_depth];
        used_bytes += taken;
    }
    pthread_mutex_unlock(&lock);
    return vacant ? 0 : LW_CU_OUT_OF_MEMORY;
}

static lw_cu_result remove_block(void *start) {
    pthread_mutex_lock(&lock);
    block *known = find_block((uintptr_t)start);
    used_bytes -= known->card_bytes ? known->size : 0;
    free(known->card_bytes);
    *known = (block){0};
    pthread_mutex_unlock(&lock);
    return 0;
}

/* As in CUDA, the host has these addresses reserved and closed, and small allocations share their pages. */
static char *reserve_addresses(size_t size) {
    static char *next;
    static size_t left;
    size = LW_ROUND_UP(size, CARD_ALIGNMENT);
    pthread_mutex_lock(&lock);
    if (size > left) {
        left = LW_MAX(size, MOCK_MEMORY_SIZE);
        next = mmap(NULL, left, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }
    char *start = next;
    next += size;
    left -= size;
    pthread_mutex_unlock(&lock);
    return start;
}

static lw_cu_result allocate(void **start, size_t size, bool is_on_card) {
    if (check_captures())
        return UNSAFE_DURING_CAPTURE;
    char *bytes = malloc(size);
    *start = is_on_card ? reserve_addresses(size) : bytes;
    lw_cu_result result = add_block((block){*start, size, .card_bytes = is_on_card ? bytes : NULL});
    if (result)
        free(bytes);
    else
        memset(bytes, 0xcd, size);
    return result;
}

/* A module is its text. */
static lw_cu_result look_up(lw_cu_module module, const char *name) {
    return strstr((const char *)module, name) ? 0 : LW_CU_NOT_FOUND;
}

/* Any other adds. */
static lw_cu_function find_kernel(const char *entry) {
    if (!strcmp(entry, LW_CUDA_LINK_ENTRY))
        return &link_entry;
    if (!strcmp(entry, lw_cuda_entry_name(LW_CONSTRUCTOR_KERNEL).text))
        return &constructor;
    for (size_t i = 0; i < LW_COUNT(kernels); i++)
        if (!strcmp(entry, lw_cuda_entry_name(kernels[i].name).text))
            return &kernels[i];
    return kernels;
}

static lw_cu_result discard(void *object) {
    free(object);
    return 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */
/* clang-format off */
#define CALL(name, parameters, ...) lw_cu_result cu##name parameters { return __VA_ARGS__; }
CALL(Init, (unsigned flags), mock.starts++, register_exit_handler(shut_down, NULL, NULL),
     pthread_atfork(NULL, NULL, note_fork), mock.start_result)
CALL(GetErrorString, (lw_cu_result result, const char **text),
     *text = result == LW_CU_ILLEGAL_ADDRESS ? "an illegal memory access" : "a mock's error", 0)
CALL(DeviceGetCount, (int *count), *count = 2, 0)
CALL(DeviceGet, (int *device, int ordinal), *device = ordinal, 0)
CALL(DeviceGetName, (char *name, int size, int device), snprintf(name, size, "Mock %d", device), 0)
CALL(DeviceGetUuid_v2, (unsigned char *uuid, int device), *uuid = device, 0)
CALL(DeviceGetAttribute, (int *value, int name, int device),
     *value = name == LW_CU_MAJOR ? 9 - device : name == LW_CU_MINOR || name == LW_CU_IS_INTEGRATED ? 0 :
     name == LW_CU_MAX_SHARED_SIZE ? 99 << 10 : 1, 0)
CALL(DeviceTotalMem_v2, (size_t *size, int device), *size = MOCK_MEMORY_SIZE, 0)
CALL(DevicePrimaryCtxRetain, (lw_cu_context *context, int device),
     has_primary_context = true, *context = (lw_cu_context)&has_primary_context, 0)
CALL(DevicePrimaryCtxReset_v2, (int device), has_primary_context = false, 0)
CALL(CtxCreate_v2, (lw_cu_context *context, unsigned flags, int device),
     *context = (lw_cu_context)&mock, context_depth++, 0)
CALL(CtxPopCurrent_v2, (lw_cu_context *context), context_depth--, 0)
CALL(CtxGetLimit, (size_t *value, int limit), *value = mock.stack_limit, 0)
CALL(CtxSetLimit, (int limit, size_t value), mock.stack_limit = (int)value, 0)
CALL(MemAlloc_v2, (lw_cu_address *address, size_t size), allocate((void **)address, size, true))
CALL(MemFree_v2, (lw_cu_address address), remove_block((void *)address))
CALL(MemGetInfo_v2, (size_t *available, size_t *total), *available = MOCK_MEMORY_SIZE - used_bytes, 0)
CALL(MemHostAlloc, (void **pointer, size_t size, unsigned flags), fault ? fault : allocate(pointer, size, false))
CALL(MemFreeHost, (void *pointer), remove_block(pointer), discard(pointer))
CALL(MemHostRegister_v2, (void *pointer, size_t size, unsigned flags),
     mock.pinned_blocks++, add_block((block){pointer, .size = size}))
CALL(MemHostUnregister, (void *pointer), mock.pinned_blocks--, remove_block(pointer))
#define SET_CALL(bits, type) CALL(MemsetD##bits##Async, (lw_cu_address to, type value, size_t count, lw_cu_stream on), \
     to % sizeof value ? 1 : push(on, (step){SET, bytes_at(to), .size = count, .unit = sizeof value, .value = value}))
SET_CALL(8, unsigned char)
SET_CALL(16, unsigned short)
SET_CALL(32, unsigned)
CALL(Array3DCreate_v2, (lw_cu_array *array, const lw_cu_array_shape *shape),
     mock.array_refusal ? mock.array_refusal : allocate((void **)array, 1, true))
CALL(ArrayDestroy, (lw_cu_array array), remove_block(array))
CALL(Memcpy3DAsync_v2, (const lw_cu_volume *volume, lw_cu_stream on),
     push(on, (step){.kind = COUNT_RENEWAL}))
CALL(TexObjectCreate, (uint64_t *texture, const lw_cu_resource *from, const lw_cu_sampler *sampler, const void *view),
     *texture = ++mock.textures, from->type == LW_CU_RESOURCE_PLANE &&
     (from->plane.address % CARD_ALIGNMENT || from->plane.pitch % 32) ? abort(), 1 : 0)
CALL(TexObjectDestroy, (uint64_t texture), mock.textures--, 0)
CALL(ModuleLoadDataEx, (lw_cu_module *module, const void *image, unsigned count, int *options, void **values),
     mock.modules++, *module = (lw_cu_module)strdup(image), !strstr(image, ".entry"))
CALL(ModuleUnload, (lw_cu_module module), mock.modules--, discard(module))
CALL(ModuleGetFunction, (lw_cu_function *function, lw_cu_module module, const char *name),
     *function = find_kernel(name), look_up(module, name))
CALL(ModuleGetGlobal_v2, (lw_cu_address *address, size_t *size, lw_cu_module module, const char *name),
     *address = (uintptr_t)module, look_up(module, name))
CALL(FuncGetAttribute, (int *value, int name, lw_cu_function function),
     *value = name == LW_CU_FUNCTION_MAX_THREADS ? LW_CUDA_MAX_GROUP_SIZE :
     name == LW_CU_FUNCTION_STACK_SIZE ? mock.kernel_stack_size : 0, 0)
CALL(FuncSetAttribute, (lw_cu_function function, int name, int value), 0)
CALL(StreamCreate, (lw_cu_stream *stream, unsigned flags), !(*stream = calloc(1, sizeof **stream)))
CALL(StreamDestroy_v2, (lw_cu_stream stream), discard(stream))
CALL(StreamQuery, (lw_cu_stream stream), query(stream, SIZE_MAX))
CALL(StreamWaitEvent, (lw_cu_stream stream, lw_cu_event event, unsigned flags),
     push(stream, (step){WAIT, .stream = event->stream, .size = event->position}))
CALL(EventCreate, (lw_cu_event *event, unsigned flags), !(*event = calloc(1, sizeof **event)))
CALL(EventDestroy_v2, (lw_cu_event event), discard(event))
CALL(EventQuery, (lw_cu_event event), event->stream ? query_event(event) : 0)
CALL(EventElapsedTime, (float *milliseconds, lw_cu_event start, lw_cu_event end),
     *milliseconds = (float)(int32_t)(end->microseconds - start->microseconds) / 1000, 0)
CALL(StreamBeginCapture_v2, (lw_cu_stream stream, int mode), stream->capture_mode = mode, count_capture(stream, 1), 0)
CALL(StreamEndCapture, (lw_cu_stream stream, lw_cu_graph *graph), *graph = (lw_cu_graph)stream,
     count_capture(stream, -1), atomic_exchange(&is_capture_spoiled, false) ? CAPTURE_SPOILED : 0)
CALL(GraphInstantiateWithFlags, (lw_cu_executable *executable, lw_cu_graph graph, unsigned long long flags),
     *executable = malloc(sizeof(struct lw_cu_stream)), !memcpy(*executable, graph, sizeof(struct lw_cu_stream)))
CALL(GraphCreate, (lw_cu_graph *graph, unsigned flags), *graph = (lw_cu_graph)&chain, chain.queued = 0)
CALL(GraphDestroy, (lw_cu_graph graph), 0)
CALL(GraphExecDestroy, (lw_cu_executable executable), discard(executable))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */

lw_cu_result cuCtxPushCurrent_v2(lw_cu_context context) {
    if (is_forked)
        abort();
    if (is_shut_down)
        return LW_CU_SHUT_DOWN;
    if (context == (lw_cu_context)&has_primary_context && !has_primary_context)
        return NO_CONTEXT;
    contexts[++context_depth] = context;
    return 0;
}

lw_cu_result cuPointerGetAttributes(unsigned count, int *attributes, void **values, lw_cu_address address) {
    pthread_mutex_lock(&lock);
    lw_cu_memory_type type = memory_type_at(address);
    for (unsigned i = 0; i < count; i++) {
        if (attributes[i] == LW_CU_POINTER_CONTEXT)
            *(lw_cu_context *)values[i] = type == LW_CU_MEMORY_PAGEABLE ? NULL : find_block(address)->owner;
        else
            *(unsigned *)values[i] = type;
    }
    pthread_mutex_unlock(&lock);
    return 0;
}

lw_cu_result cuThreadExchangeStreamCaptureMode(int *mode) {
    int former = capture_mode;
    capture_mode = *mode;
    *mode = former;
    return 0;
}

/* As in CUDA, a copy of pageable memory is over when the call returns. */
lw_cu_result cuMemcpyAsync(lw_cu_address to, lw_cu_address from, size_t size, lw_cu_stream stream) {
    mock.copied_bytes += size;
    copying_microseconds += size / MOCK_BYTES_A_MICROSECOND;
    bool is_pageable = memory_type_at(to) == LW_CU_MEMORY_PAGEABLE || memory_type_at(from) == LW_CU_MEMORY_PAGEABLE;
    mock.pageable_bytes += is_pageable ? size : 0;
    if (size == mock.refused_size)
        return LW_CU_INVALID_VALUE;
    lw_cu_result result = push(stream, (step){COPY, bytes_at(to), bytes_at(from), .size = size});
    if (!result && is_pageable)
        while ((result = cuStreamQuery(stream)) == LW_CU_NOT_READY)
            continue;
    return result;
}

lw_cu_result cuMemcpy2DAsync_v2(const lw_cu_rectangle *rectangle, lw_cu_stream stream) {
    const lw_cu_corner *to = &rectangle->to, *from = &rectangle->from;
    lw_cu_result result = LW_MIN(to->pitch, from->pitch) < rectangle->width;
    for (size_t y = 0; y < rectangle->height && !result; y++)
        result = cuMemcpyAsync(to->address + y * to->pitch, from->address + y * from->pitch, rectangle->width, stream);
    return result;
}

/* A card's clock also runs while the host copies. */
lw_cu_result cuEventRecord(lw_cu_event event, lw_cu_stream stream) {
    pthread_mutex_lock(&lock);
    lw_cu_result result =
        push(stream, (step){RECORD, .to = (char *)&event->microseconds, .value = copying_microseconds});
    event->stream = stream;
    event->position = stream->queued;
    pthread_mutex_unlock(&lock);
    return result;
}

lw_cu_result cuLaunchKernel(lw_cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size,
                            lw_cu_stream stream, void **parameters, void **extra) {
    const lw_cuda_launch *launch = parameters[0];
    if (grid_y > UINT16_MAX || grid_z > UINT16_MAX || block_x * block_y * block_z > LW_CUDA_MAX_GROUP_SIZE)
        return LW_CU_INVALID_VALUE;
    if (mock.refusal)
        return mock.refusal;
    mock.grids++;
    mock.stack_growths += mock.kernel_stack_size > mock.stack_limit;
    mock.constructions += function == &constructor;
    if (function == &link_entry) {
        mock.links++;
        return look_up(*(lw_cu_module *)parameters[0], LW_CUDA_VARIABLE_TABLE);
    }
    if (function == &constructor)
        return 0;
    if (function->faults)
        return push(stream, (step){.kind = FAULT});
    if (mock.refused_amount && *(int *)parameters[2] == mock.refused_amount)
        return LW_CU_INVALID_VALUE;
    size_t x = launch->global_offset[0] + launch->first_group[0] * launch->local_size[0];
    size_t top = launch->first_group[1] * launch->local_size[1];
    step row = {ADD, .size = (size_t)grid_x * block_x, .value = *(uint32_t *)parameters[2], function->is_indirect};
    lw_cu_result result = 0;
    for (size_t y = top; y < top + (size_t)grid_y * block_y && !result; y++) {
        row.to = bytes_at(*(lw_cu_address *)parameters[1]) + sizeof row.value * (y * launch->global_size[0] + x);
        result = push(stream, row);
    }
    return result;
}

#ifndef MOCK_IS_OLD
lw_cu_result cuLaunchKernelEx(const lw_cu_launch *call, lw_cu_function function, void **parameters, void **extra) {
    return cuLaunchKernel(function, call->grid[0], call->grid[1], call->grid[2], call->block[0], call->block[1],
                          call->block[2], call->shared_size, call->stream, parameters, extra);
}
#endif

/* A node is the number of its step, so it serves only for a grid of one row. */
static lw_cu_result put_grid(lw_cu_stream steps, const lw_cu_grid *grid) {
    return cuLaunchKernel(grid->function, grid->size[0], grid->size[1], grid->size[2], grid->block[0], grid->block[1],
                          grid->block[2], grid->shared_size, steps, grid->parameters, grid->extra);
}

lw_cu_result cuGraphAddKernelNode(lw_cu_node *node, lw_cu_graph graph, const lw_cu_node *earlier, size_t earlier_count,
                                  const lw_cu_grid *grid) {
    size_t index = ((lw_cu_stream)graph)->queued;
    *node = (lw_cu_node)index;
    bool follows_last = index ? earlier_count == 1 && (size_t)*earlier == index - 1 : !earlier_count;
    return follows_last ? put_grid((lw_cu_stream)graph, grid) : LW_CU_INVALID_VALUE;
}

lw_cu_result cuGraphExecKernelNodeSetParams(lw_cu_executable executable, lw_cu_node node, const lw_cu_grid *grid) {
    lw_cu_stream steps = (lw_cu_stream)executable;
    lw_cu_result result = put_grid(steps, grid);
    if (!result)
        steps->steps[(size_t)node] = steps->steps[--steps->queued];
    return result;
}

lw_cu_result cuGraphLaunch(lw_cu_executable executable, lw_cu_stream stream) {
    lw_cu_stream captured = (lw_cu_stream)executable;
    mock.graph_launches++;
    for (size_t i = 0; i < captured->queued; i++)
        push(stream, captured->steps[i]);
    return 0;
}
