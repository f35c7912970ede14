/* Builds a recipe's kernels and launches them. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS /* clCreateCommandQueue is the one that every driver has */
#include "libraries/fft/engine.h"

#include "base/os/mutex.h"
#include "base/status.h"
#include "libraries/fft/emit/emit.h"
#include "libraries/fft/jobs.h"
#include "libraries/fft/problem/error.h"
#include "libraries/fft/workspace.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    cl_kernel kernel;
    const lw_fft_pass *first, *last;
    lw_fft_buffer spectrum;
    size_t global_size;
} launch;

struct lw_fft_engine {
    atomic_int references;
    lw_fft_engine_key key;
    lw_fft_recipe recipe; /* without its tables, which have moved to the device */
    lw_text text;
    cl_mem tables;
    size_t table_bytes;
    bool needs_scratch;
    lw_mutex lock; /* guards the kernels' arguments and the workspaces */
    lw_fft_workspaces workspaces;
    size_t launch_count;
    launch launches[];
};

static cl_int report_build_failure(cl_program program, cl_device_id device, cl_int status) {
    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    lw_fft_fail(status, "building the kernels failed with %s: %s", lw_status_name(status), log ? log : "");
    free(log);
    return status;
}

cl_int lw_fft_build_program(cl_context context, cl_device_id device, const lw_text *source, cl_program *program) {
    if (source->failed)
        return lw_fft_out_of_memory();
    const char *text = lw_text_string(source);
    cl_int status;
    *program = clCreateProgramWithSource(context, 1, &text, NULL, &status);
    if (status != CL_SUCCESS)
        return lw_fft_check(status, "creating a program");
    status = clBuildProgram(*program, 1, &device, "", NULL, NULL);
    if (status != CL_SUCCESS) {
        report_build_failure(*program, device, status);
        clReleaseProgram(*program);
    }
    return status;
}

static void add_launch(lw_fft_engine *engine, size_t first) {
    const lw_fft_pass *pass = lw_fft_passes(&engine->recipe) + first;
    launch added = {.first = pass, .last = pass + lw_fft_kernel_passes(&engine->recipe, first) - 1};
    added.spectrum = LW_FFT_TABLES;
    for (const lw_fft_pass *each = pass; each <= added.last; each++)
        added.spectrum = each->convolves ? each->sides[LW_FFT_SPECTRUM].buffer : added.spectrum;
    added.global_size = pass->slot
                            ? lw_fft_worker_count(&engine->key.machine, lw_fft_line_count(pass, pass->shared_loops))
                            : lw_fft_tile_count(pass) * pass->items;
    engine->launches[engine->launch_count++] = added;
}

/* From one program. */
static cl_int create_kernels(const lw_fft_engine *engine, launch *steps, size_t count) {
    const lw_fft_pass *passes = lw_fft_passes(&engine->recipe);
    lw_text source = {0};
    for (size_t i = 0; i < count; i++)
        lw_fft_emit_kernel(&engine->recipe, steps[i].first - passes, &source);
    cl_program program;
    cl_int status = lw_fft_build_program(engine->key.context, engine->key.device, &source, &program);
    lw_text_free(&source);
    if (status != CL_SUCCESS)
        return status;
    for (size_t i = 0; i < count && status == CL_SUCCESS; i++) {
        char name[32];
        snprintf(name, sizeof name, LW_FFT_KERNEL_NAME, (size_t)(steps[i].first - passes));
        steps[i].kernel = clCreateKernel(program, name, &status);
    }
    clReleaseProgram(program);
    return lw_fft_check(status, "creating a kernel");
}

static cl_int upload_tables(lw_fft_engine *engine) {
    static const char room_for_a_vector[128];
    lw_text *tables = &engine->recipe.tables;
    lw_text_append(tables, room_for_a_vector, sizeof room_for_a_vector);
    if (tables->failed)
        return lw_fft_out_of_memory();
    cl_int status;
    engine->table_bytes = tables->size;
    engine->tables = clCreateBuffer(engine->key.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, tables->size,
                                    tables->data, &status);
    lw_text_free(tables);
    return lw_fft_check(status, "creating the tables");
}

static cl_int set_arguments(const launch *step, const lw_fft_operand *operands, bool rehearses) {
    const lw_fft_side *source = &step->first->sides[LW_FFT_SOURCE], *target = &step->last->sides[LW_FFT_TARGET];
    const lw_fft_operand *from = &operands[source->buffer], *to = &operands[target->buffer];
    cl_mem buffers[LW_FFT_BUFFER_ARGUMENTS] = {
        [LW_FFT_ARGUMENT_SOURCE] = from->buffer,
        [LW_FFT_ARGUMENT_SOURCE_IMAGINARY] = from->imaginary,
        [LW_FFT_ARGUMENT_TARGET] = to->buffer,
        [LW_FFT_ARGUMENT_TARGET_IMAGINARY] = to->imaginary,
        [LW_FFT_ARGUMENT_TABLES] = operands[LW_FFT_TABLES].buffer,
        [LW_FFT_ARGUMENT_SPECTRUM] = operands[step->spectrum].buffer,
        [LW_FFT_ARGUMENT_SLOTS] = step->first->slot ? operands[LW_FFT_BETWEEN_PASSES].buffer : NULL,
    };
    cl_ulong offsets[] = {rehearses ? LW_FFT_REHEARSAL : from->offset + source->offset, to->offset + target->offset};
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < LW_COUNT(buffers) && status == CL_SUCCESS; i++)
        status = clSetKernelArg(step->kernel, i, sizeof(cl_mem), &buffers[i]);
    for (cl_uint i = 0; i < LW_COUNT(offsets) && status == CL_SUCCESS; i++)
        status = clSetKernelArg(step->kernel, LW_FFT_BUFFER_ARGUMENTS + i, sizeof(cl_ulong), &offsets[i]);
    return status;
}

/* Each kernel waits for the one before. `last` gets the event of the last that was enqueued, even on failure. */
static cl_int launch_all(const lw_fft_engine *engine, bool once, cl_command_queue queue, const lw_fft_operand *operands,
                         lw_fft_waits waits, cl_event *last) {
    for (const launch *step = engine->launches; step < engine->launches + engine->launch_count; step++) {
        if (step->first->once != once)
            continue;
        cl_event done = NULL;
        cl_int status = set_arguments(step, operands, false);
        if (status == CL_SUCCESS)
            status = clEnqueueNDRangeKernel(queue, step->kernel, 1, NULL, &step->global_size, &step->first->items,
                                            waits.count, waits.events, last ? &done : NULL);
        if (status != CL_SUCCESS)
            return lw_fft_check(status, "enqueueing a kernel");
        if (last && *last)
            clReleaseEvent(*last);
        if (last)
            *last = done;
        waits = (lw_fft_waits){last != NULL, last};
    }
    return CL_SUCCESS;
}

static cl_int run(lw_fft_engine *engine, bool once, cl_command_queue queue, const lw_fft_operand *given,
                  lw_fft_waits waits, cl_event *event) {
    lw_fft_operand operands[LW_FFT_BUFFERS] = {[LW_FFT_TABLES] = {.buffer = engine->tables}};
    memcpy(operands, given, LW_FFT_CALLER_BUFFERS * sizeof *given);
    lw_fft_workspace *workspace = NULL;
    if (engine->needs_scratch) {
        cl_int status = lw_fft_take_workspace(&engine->workspaces, engine->key.context, queue, waits, &workspace);
        if (status != CL_SUCCESS)
            return status;
        for (int buffer = LW_FFT_FIRST_SCRATCH; buffer < LW_FFT_BUFFERS; buffer++)
            operands[buffer].buffer = workspace->buffers[buffer];
    }
    cl_event last = NULL;
    bool needs_events = event || workspace || engine->launch_count > 1;
    cl_int status = launch_all(engine, once, queue, operands, waits, needs_events ? &last : NULL);
    if (workspace && last)
        lw_fft_note_use(workspace, last);
    if (event && status == CL_SUCCESS)
        *event = last;
    else if (last)
        clReleaseEvent(last);
    return status;
}

cl_int lw_fft_run_engine(lw_fft_engine *engine, cl_command_queue queue, const lw_fft_operand *operands,
                         lw_fft_waits waits, cl_event *event) {
    lw_mutex_lock(&engine->lock);
    cl_int status = run(engine, false, queue, operands, waits, event);
    lw_mutex_unlock(&engine->lock);
    return status;
}

/* The caller's queues may be held up by anything. */
static cl_int open_own_queue(const lw_fft_engine *engine, cl_command_queue *queue) {
    cl_int status;
    *queue = clCreateCommandQueue(engine->key.context, engine->key.device, 0, &status);
    return lw_fft_check(status, "creating a queue");
}

static cl_int finish_tables(lw_fft_engine *engine) {
    bool has_work = false;
    for (size_t i = 0; i < engine->launch_count; i++)
        has_work |= engine->launches[i].first->once;
    if (!has_work)
        return CL_SUCCESS;
    cl_command_queue queue;
    cl_int status = open_own_queue(engine, &queue);
    if (status != CL_SUCCESS)
        return status;
    cl_event done;
    status = run(engine, true, queue, (lw_fft_operand[LW_FFT_CALLER_BUFFERS]){0}, (lw_fft_waits){0}, &done);
    if (status == CL_SUCCESS) {
        status = lw_fft_check(clWaitForEvents(1, &done), "computing the tables");
        clReleaseEvent(done);
    }
    for (size_t i = 0; i < engine->workspaces.count && status == CL_SUCCESS; i++)
        lw_fft_note_use(&engine->workspaces.items[i], NULL);
    clReleaseCommandQueue(queue);
    return status;
}

static cl_int create_own_kernel(void *context, size_t number) {
    lw_fft_engine *engine = context;
    return create_kernels(engine, &engine->launches[number], 1);
}

typedef struct {
    const lw_fft_engine *engine;
    lw_fft_operand stand_ins[LW_FFT_BUFFERS];
} rehearsal;

static cl_int rehearse_launch(void *context, size_t number) {
    const rehearsal *stage = context;
    const launch *step = &stage->engine->launches[number];
    cl_command_queue queue;
    cl_int status = open_own_queue(stage->engine, &queue);
    if (status != CL_SUCCESS)
        return status;
    status = set_arguments(step, stage->stand_ins, true);
    if (status == CL_SUCCESS)
        status = clEnqueueNDRangeKernel(queue, step->kernel, 1, NULL, &step->global_size, &step->first->items, 0, NULL,
                                        NULL);
    if (status == CL_SUCCESS)
        status = clFinish(queue);
    clReleaseCommandQueue(queue);
    return lw_fft_check(status, "compiling a kernel");
}

/* The stand-ins coincide where the real buffers do, since a driver may make other code for buffers that overlap. */
static cl_int rehearse(const lw_fft_engine *engine) {
    rehearsal stage = {.engine = engine};
    cl_mem buffers[LW_FFT_BUFFERS] = {0};
    cl_int status = CL_SUCCESS;
    for (int role = 0; role < LW_FFT_BUFFERS && status == CL_SUCCESS; role++)
        stage.stand_ins[role].buffer = buffers[role] =
            clCreateBuffer(engine->key.context, CL_MEM_READ_WRITE, 1, NULL, &status);
    if (engine->key.request.in_place)
        stage.stand_ins[LW_FFT_OUTPUT] = stage.stand_ins[LW_FFT_INPUT];
    if (lw_fft_check(status, "creating a buffer") == CL_SUCCESS)
        status = lw_fft_run_jobs(rehearse_launch, &stage, engine->launch_count);
    for (int role = 0; role < LW_FFT_BUFFERS && buffers[role]; role++)
        clReleaseMemObject(buffers[role]);
    return status;
}

/* The kernels compile side by side. A GPU's driver does that work when a program is built, and a CPU's may leave it
 * to a kernel's first launch. */
static cl_int compile_kernels(lw_fft_engine *engine) {
    for (size_t i = 0; i < lw_fft_pass_count(&engine->recipe); i += lw_fft_kernel_passes(&engine->recipe, i))
        add_launch(engine, i);
    if (engine->key.machine.width == 1)
        return lw_fft_run_jobs(create_own_kernel, engine, engine->launch_count);
    cl_int status = create_kernels(engine, engine->launches, engine->launch_count);
    return status == CL_SUCCESS && engine->launch_count > 1 ? rehearse(engine) : status;
}

cl_int lw_fft_build_engine(const lw_fft_engine_key *key, lw_fft_recipe *recipe, lw_fft_engine **result) {
    lw_fft_engine *engine = calloc(1, sizeof *engine + lw_fft_pass_count(recipe) * sizeof(launch));
    if (!engine) {
        lw_fft_free_recipe(recipe);
        return lw_fft_out_of_memory();
    }
    engine->references = 1;
    engine->key = *key;
    engine->recipe = *recipe;
    lw_mutex_init(&engine->lock, LW_MUTEX_PLAIN);
    for (int buffer = LW_FFT_FIRST_SCRATCH; buffer < LW_FFT_BUFFERS; buffer++) {
        engine->workspaces.bytes[buffer] = lw_fft_scratch_bytes(recipe, buffer);
        engine->needs_scratch |= recipe->scratch[buffer] > 0;
    }
    lw_fft_print_recipe(recipe, &key->request, &engine->text);
    cl_int status = compile_kernels(engine);
    if (status == CL_SUCCESS && (status = upload_tables(engine)) == CL_SUCCESS)
        status = finish_tables(engine);
    if (status == CL_SUCCESS)
        *result = engine;
    else
        lw_fft_release_engine(engine);
    return status;
}

void lw_fft_retain_engine(lw_fft_engine *engine) {
    engine->references++;
}

bool lw_fft_engine_is_shared(const lw_fft_engine *engine) {
    return engine->references > 1;
}

void lw_fft_release_engine(lw_fft_engine *engine) {
    if (!engine || --engine->references > 0)
        return;
    lw_fft_free_workspaces(&engine->workspaces);
    if (engine->tables)
        clReleaseMemObject(engine->tables);
    for (size_t i = 0; i < engine->launch_count; i++)
        if (engine->launches[i].kernel)
            clReleaseKernel(engine->launches[i].kernel);
    lw_text_free(&engine->text);
    lw_fft_free_recipe(&engine->recipe);
    lw_mutex_destroy(&engine->lock);
    free(engine);
}

void lw_fft_trim_engine(lw_fft_engine *engine) {
    lw_mutex_lock(&engine->lock);
    lw_fft_free_workspaces(&engine->workspaces);
    lw_mutex_unlock(&engine->lock);
}

const lw_fft_engine_key *lw_fft_key_of(const lw_fft_engine *engine) {
    return &engine->key;
}

const char *lw_fft_engine_text(const lw_fft_engine *engine) {
    return lw_text_string(&engine->text);
}

size_t lw_fft_engine_table_bytes(const lw_fft_engine *engine) {
    return engine->table_bytes;
}
