/* A distributed transform by slabs. Each rank transforms its planes. Then the ranks trade, so that each holds an equal
 * share of whole columns along the first axis, transform those, and trade back. MPI's datatypes do the packing. */
#include "lanework/fft_mpi.h"

#include "base/macros.h"
#include "base/status.h"

#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* The data between the steps, in one of its two distributions. */
typedef struct {
    lw_fft_plan *transform; /* NULL if this rank has no share */
    cl_mem buffer;
    size_t bytes;
    MPI_Datatype *parts; /* what is traded with each rank */
} distribution;

struct lw_fft_mpi_plan {
    MPI_Comm communicator;
    int rank, ranks;
    bool columns_first; /* a real inverse must end with its real axis */
    size_t input_bytes, output_bytes;
    distribution slab, columns;
    int *ones, *zeros;
    uint64_t *planes; /* of each rank */
};

static _Thread_local char reason[512];

const char *lw_fft_mpi_error(void) {
    return reason;
}

LW_PRINTF(2, 3) static cl_int fail(cl_int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return status;
}

static cl_int check_cl(cl_int status, const char *action) {
    return status == CL_SUCCESS ? status : fail(status, "%s failed with %s", action, lw_status_name(status));
}

static cl_int check_fft(cl_int status) {
    return status == CL_SUCCESS ? status : fail(status, "%s", lw_fft_error());
}

/* Gives all ranks the first failure and its reason, so that none waits for another that has left. */
static cl_int agree(MPI_Comm communicator, cl_int status) {
    int rank, first;
    MPI_Comm_rank(communicator, &rank);
    MPI_Allreduce(status == CL_SUCCESS ? &(int){INT_MAX} : &rank, &first, 1, MPI_INT, MPI_MIN, communicator);
    if (first == INT_MAX)
        return status;
    struct {
        cl_int status;
        char reason[sizeof reason];
    } failure = {.status = status};
    memcpy(failure.reason, reason, sizeof reason);
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, communicator);
    return fail(failure.status, "rank %d: %s", first, failure.reason);
}

static cl_int check_description(const lw_fft_description *description) {
    static const lw_fft_layout packed;
    if (!description || description->size != sizeof *description)
        return fail(CL_INVALID_VALUE, "the description does not come from lw_fft_describe");
    if (description->rank != 3 || description->batch != 1 || description->kind >= LW_FFT_CONVOLVE)
        return fail(CL_INVALID_VALUE, "a distributed transform has rank 3 and batch 1, and is no convolution");
    bool is_real = description->kind == LW_FFT_REAL_FORWARD || description->kind == LW_FFT_REAL_INVERSE;
    if (memcmp(&description->input, &packed, sizeof packed) || memcmp(&description->output, &packed, sizeof packed) ||
        (description->in_place && is_real))
        return fail(CL_INVALID_VALUE, "a distributed transform is packed: it has no strides, offsets or padded rows");
    const size_t *lengths = description->lengths;
    if (!lengths[0] || !lengths[1] || !lengths[2])
        return fail(CL_INVALID_VALUE, "a length is zero");
    if (lengths[0] > INT_MAX || lengths[1] > INT_MAX / lengths[2] ||
        lengths[1] * lengths[2] > SIZE_MAX / 16 / lengths[0])
        return fail(CL_INVALID_VALUE, "the size overflows: MPI counts planes, and the points in one, as ints");
    return CL_SUCCESS;
}

static cl_int gather_shares(lw_fft_mpi_plan *plan, const lw_fft_description *description, uint64_t planes) {
    uint64_t own[] = {description->kind,       description->precision,  description->scaling,
                      description->lengths[0], description->lengths[1], description->lengths[2]};
    uint64_t first[LW_COUNT(own)], total = 0;
    memcpy(first, own, sizeof own);
    MPI_Bcast(first, LW_COUNT(first), MPI_UINT64_T, 0, plan->communicator);
    MPI_Allgather(&planes, 1, MPI_UINT64_T, plan->planes, 1, MPI_UINT64_T, plan->communicator);
    if (memcmp(first, own, sizeof own))
        return fail(CL_INVALID_VALUE, "the description differs from that of rank 0");
    for (int rank = 0; rank < plan->ranks; rank++)
        total += LW_MIN(plan->planes[rank], UINT32_MAX);
    if (total != description->lengths[0])
        return fail(CL_INVALID_VALUE, "the ranks hold %zu planes in all, but lengths[0] is %zu", (size_t)total,
                    description->lengths[0]);
    return CL_SUCCESS;
}

/* A block of a matrix whose rows have `pitch` points. Its start is part of the type, as MPI's displacements are ints.
 */
static MPI_Datatype block_type(size_t point_bytes, size_t first, size_t rows, size_t columns, size_t pitch) {
    MPI_Datatype point, block, placed;
    MPI_Type_contiguous((int)point_bytes, MPI_BYTE, &point);
    MPI_Type_vector((int)rows, (int)columns, (int)pitch, point, &block);
    MPI_Type_create_hindexed_block(1, 1, &(MPI_Aint){(MPI_Aint)(first * point_bytes)}, block, &placed);
    MPI_Type_commit(&placed);
    MPI_Type_free(&block);
    MPI_Type_free(&point);
    return placed;
}

static size_t columns_of(const lw_fft_mpi_plan *plan, size_t all, int rank) {
    return all * (rank + 1) / plan->ranks - all * rank / plan->ranks;
}

static void make_types(lw_fft_mpi_plan *plan, size_t all_columns, size_t point_bytes) {
    size_t own = columns_of(plan, all_columns, plan->rank), plane = 0, column = 0;
    for (int rank = 0; rank < plan->ranks; rank++) {
        size_t theirs = columns_of(plan, all_columns, rank);
        plan->slab.parts[rank] = block_type(point_bytes, column, plan->planes[plan->rank], theirs, all_columns);
        plan->columns.parts[rank] = block_type(point_bytes, plane * own, plan->planes[rank], own, own);
        column += theirs;
        plane += plan->planes[rank];
    }
}

static cl_int make_share(distribution *share, cl_context context, cl_device_id device,
                         const lw_fft_description *description, size_t bytes) {
    cl_int status = bytes ? check_fft(lw_fft_create(context, device, description, &share->transform)) : CL_SUCCESS;
    if (status != CL_SUCCESS || bytes == 0)
        return status;
    share->bytes = bytes;
    share->buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    return check_cl(status, "creating a buffer");
}

static cl_int make_shares(lw_fft_mpi_plan *plan, cl_context context, cl_device_id device,
                          const lw_fft_description *whole) {
    bool is_real = whole->kind == LW_FFT_REAL_FORWARD || whole->kind == LW_FFT_REAL_INVERSE;
    size_t real_size = whole->precision == LW_FFT_DOUBLE ? sizeof(cl_double) : sizeof(cl_float);
    size_t point_bytes = whole->kind < LW_FFT_DCT1 ? 2 * real_size : real_size, planes = plan->planes[plan->rank];
    size_t all_columns = whole->lengths[1] * (is_real ? whole->lengths[2] / 2 + 1 : whole->lengths[2]);
    size_t slab_bytes = planes * all_columns * point_bytes;
    size_t real_bytes = planes * whole->lengths[1] * whole->lengths[2] * real_size;
    plan->columns_first = whole->kind == LW_FFT_REAL_INVERSE;
    plan->input_bytes = whole->kind == LW_FFT_REAL_FORWARD ? real_bytes : slab_bytes;
    plan->output_bytes = whole->kind == LW_FFT_REAL_INVERSE ? real_bytes : slab_bytes;
    make_types(plan, all_columns, point_bytes);

    lw_fft_description slab = *whole, columns = *whole;
    slab.rank = 2;
    slab.in_place = CL_FALSE;
    slab.batch = planes;
    memcpy(slab.lengths, whole->lengths + 1, 2 * sizeof *slab.lengths);
    columns.kind = !is_real ? whole->kind : plan->columns_first ? LW_FFT_INVERSE : LW_FFT_FORWARD;
    columns.rank = 1;
    columns.in_place = CL_TRUE;
    columns.batch = columns_of(plan, all_columns, plan->rank);
    columns.input = columns.output = (lw_fft_layout){.strides = {columns.batch}, .distance = 1};
    cl_int status = make_share(&plan->slab, context, device, &slab, slab_bytes);
    if (status != CL_SUCCESS)
        return status;
    return make_share(&plan->columns, context, device, &columns, columns.batch * whole->lengths[0] * point_bytes);
}

static void free_plan(lw_fft_mpi_plan *plan) {
    distribution *shares[] = {&plan->slab, &plan->columns};
    for (size_t i = 0; i < LW_COUNT(shares); i++) {
        lw_fft_destroy(shares[i]->transform);
        if (shares[i]->buffer)
            clReleaseMemObject(shares[i]->buffer);
        for (int rank = 0; shares[i]->parts && rank < plan->ranks; rank++)
            if (shares[i]->parts[rank] != MPI_DATATYPE_NULL)
                MPI_Type_free(&shares[i]->parts[rank]);
        free(shares[i]->parts);
    }
    free(plan->ones);
    free(plan->zeros);
    free(plan->planes);
}

static MPI_Datatype *no_types(int count) {
    MPI_Datatype *types = malloc(count * sizeof(MPI_Datatype));
    for (int i = 0; types && i < count; i++)
        types[i] = MPI_DATATYPE_NULL;
    return types;
}

static bool allocate(lw_fft_mpi_plan *plan) {
    plan->slab.parts = no_types(plan->ranks);
    plan->columns.parts = no_types(plan->ranks);
    plan->ones = calloc(plan->ranks, sizeof *plan->ones);
    plan->zeros = calloc(plan->ranks, sizeof *plan->zeros);
    plan->planes = calloc(plan->ranks, sizeof *plan->planes);
    for (int rank = 0; plan->ones && rank < plan->ranks; rank++)
        plan->ones[rank] = 1;
    return plan->slab.parts && plan->columns.parts && plan->ones && plan->zeros && plan->planes;
}

cl_int lw_fft_mpi_create(MPI_Comm communicator, cl_context context, cl_device_id device,
                         const lw_fft_description *description, size_t planes, lw_fft_mpi_plan **result) {
    if (!result || communicator == MPI_COMM_NULL)
        return fail(CL_INVALID_VALUE, "the %s is null", result ? "communicator" : "place for the plan");
    lw_fft_mpi_plan plan = {0};
    MPI_Comm_dup(communicator, &plan.communicator);
    MPI_Comm_set_errhandler(plan.communicator, MPI_ERRORS_ARE_FATAL); /* a failed collective leaves nothing to save */
    MPI_Comm_rank(communicator, &plan.rank);
    MPI_Comm_size(communicator, &plan.ranks);
    *result = malloc(sizeof plan);
    bool allocated = allocate(&plan) && *result;
    cl_int status =
        allocated ? check_description(description) : fail(CL_OUT_OF_HOST_MEMORY, "the host is out of memory");
    if ((status = agree(plan.communicator, status)) == CL_SUCCESS &&
        (status = agree(plan.communicator, gather_shares(&plan, description, planes))) == CL_SUCCESS &&
        (status = agree(plan.communicator, make_shares(&plan, context, device, description))) == CL_SUCCESS) {
        **result = plan;
        return status;
    }
    free_plan(&plan);
    MPI_Comm_free(&plan.communicator);
    free(*result);
    *result = NULL;
    return status;
}

void lw_fft_mpi_destroy(lw_fft_mpi_plan *plan) {
    if (!plan)
        return;
    free_plan(plan);
    MPI_Comm_free(&plan->communicator);
    free(plan);
}

/* One rank's progress through a run. After a failure, each step does nothing but keep the other ranks company. */
typedef struct {
    lw_fft_mpi_plan *plan;
    cl_command_queue queue;
    cl_int status;
    bool agreed; /* all ranks know of the failure */
} progress;

/* Every step is waited for, as the trades between them block anyway. */
static void wait_for(progress *run, cl_int status, cl_event event, const char *action) {
    if (status == CL_SUCCESS) {
        status = clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
    run->status = run->status == CL_SUCCESS ? check_cl(status, action) : run->status;
}

static void transform(progress *run, const distribution *share, cl_mem input, cl_mem output) {
    cl_event done;
    if (run->status != CL_SUCCESS || !share->transform)
        return;
    run->status = check_fft(lw_fft_enqueue(share->transform, run->queue, input, output, 0, NULL, &done));
    if (run->status == CL_SUCCESS)
        wait_for(run, CL_SUCCESS, done, "a transform");
}

static void *map(progress *run, cl_mem buffer, size_t bytes, cl_map_flags flags) {
    if (run->status != CL_SUCCESS || bytes == 0)
        return NULL;
    void *memory = clEnqueueMapBuffer(run->queue, buffer, CL_TRUE, flags, 0, bytes, 0, NULL, NULL, &run->status);
    return check_cl(run->status, "mapping a buffer") == CL_SUCCESS ? memory : NULL;
}

static void unmap(progress *run, cl_mem buffer, void *memory) {
    cl_event done = NULL;
    if (!memory)
        return;
    cl_int status = clEnqueueUnmapMemObject(run->queue, buffer, memory, 0, NULL, &done);
    wait_for(run, status, done, "unmapping a buffer");
}

static bool all_is_well(progress *run) {
    if (!run->agreed)
        run->status = agree(run->plan->communicator, run->status);
    run->agreed = run->status != CL_SUCCESS;
    return !run->agreed;
}

static void trade(progress *run, const distribution *from, cl_mem source, const distribution *to, cl_mem target) {
    const lw_fft_mpi_plan *plan = run->plan;
    void *sent = map(run, source, from->bytes, CL_MAP_READ);
    void *received = map(run, target, to->bytes, CL_MAP_WRITE_INVALIDATE_REGION);
    char nothing[2];
    if (all_is_well(run))
        MPI_Alltoallw(sent ? sent : &nothing[0], plan->ones, plan->zeros, from->parts,
                      received ? received : &nothing[1], plan->ones, plan->zeros, to->parts, plan->communicator);
    unmap(run, source, sent);
    unmap(run, target, received);
}

static cl_int check_buffer(cl_mem buffer, size_t needed, const char *name) {
    size_t size = 0;
    if (needed && (!buffer || clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL) != CL_SUCCESS))
        return fail(CL_INVALID_MEM_OBJECT, "the %s is not a valid buffer", name);
    if (size < needed)
        return fail(CL_INVALID_BUFFER_SIZE, "the %s buffer is too small: it has %zu bytes, and needs %zu", name, size,
                    needed);
    return CL_SUCCESS;
}

cl_int lw_fft_mpi_run(lw_fft_mpi_plan *plan, cl_command_queue queue, cl_mem input, cl_mem output, cl_uint wait_count,
                      const cl_event *waits) {
    if (!plan)
        return fail(CL_INVALID_VALUE, "the plan is NULL");
    progress run = {plan, queue, check_buffer(input, plan->input_bytes, "input"), false};
    if (run.status == CL_SUCCESS)
        run.status = check_buffer(output, plan->output_bytes, "output");
    if (run.status == CL_SUCCESS && wait_count)
        run.status = check_cl(clWaitForEvents(wait_count, waits), "waiting for the events");
    const distribution *slab = &plan->slab, *columns = &plan->columns;
    if (!plan->columns_first)
        transform(&run, slab, input, slab->buffer);
    trade(&run, slab, plan->columns_first ? input : slab->buffer, columns, columns->buffer);
    transform(&run, columns, columns->buffer, columns->buffer);
    trade(&run, columns, columns->buffer, slab, plan->columns_first ? slab->buffer : output);
    if (plan->columns_first)
        transform(&run, slab, slab->buffer, output);
    all_is_well(&run);
    return run.status;
}
