/* The check behind the accuracy tests and the sweep. */
#include "verify.h"

#include "libraries/fft/plan.h"
#include "reference.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { GUARD = 40, UNTOUCHED = 12345 };

const lw_test_cl *shared_cl(void) {
    static lw_test_cl cl;
    if (!cl.context)
        cl = lw_test_open();
    return &cl;
}

uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state ^ *state >> 29) * 0xbf58476d1ce4e5b9U >> 11;
}

lw_fft_description describe(lw_fft_kind kind, size_t batch, size_t first, size_t second, size_t third) {
    lw_fft_description description = lw_fft_describe(kind, first);
    description.rank = third ? 3 : second ? 2 : 1;
    description.lengths[1] = second;
    description.lengths[2] = third;
    description.batch = batch;
    return description;
}

static lw_fft_machine posing(lw_fft_precision precision, pose machine) {
    lw_fft_machine own, gpu = lw_fft_any_gpu(precision);
    REQUIRE_CL(lw_fft_inspect(shared_cl()->device, precision, &own));
    if (machine == AS_NARROW_CPU || machine == AS_WIDE_CPU)
        own.width = (machine == AS_WIDE_CPU ? 64 : 16) / own.real_size;
    if (machine == AS_ITSELF || machine == AS_NARROW_CPU || machine == AS_WIDE_CPU)
        return own;
    gpu.local_bytes = LW_MIN(own.local_bytes, gpu.local_bytes);
    gpu.max_items = own.max_items;
    if (machine == AS_GPU)
        return gpu;
    gpu.scratch_limit = 64 * 1024;
    gpu.max_items = 32;
    gpu.long_line_bytes = 16 * 1024;
    gpu.local_bytes = machine == AS_SMALL_GPU ? 2048 : 8192;
    gpu.width = machine == AS_SMALL_GPU ? 1 : 32 / gpu.real_size;
    gpu.units = 3;
    gpu.easy_radix = 8;
    return gpu;
}

/* The place of the i-th real of a packed array in the laid out one. */
static size_t place_of(const lw_fft_array *array, size_t i) {
    size_t element = lw_fft_element_reals(array->format), place = array->offset + i % element;
    i /= element;
    for (int axis = LW_FFT_LAST_AXIS; axis >= 0; i /= array->lengths[axis--])
        place += i % array->lengths[axis] * array->strides[axis];
    return place;
}

/* A buffer and its copy on the host. */
typedef struct {
    size_t real_size, reals;
    void *host;
    cl_mem buffer;
} mirror;

static long double get(const mirror *memory, size_t i) {
    return memory->real_size == sizeof(float) ? ((float *)memory->host)[i] : ((double *)memory->host)[i];
}

static void set(const mirror *memory, size_t i, long double value) {
    if (memory->real_size == sizeof(float))
        ((float *)memory->host)[i] = (float)value;
    else
        ((double *)memory->host)[i] = (double)value;
}

static mirror make_mirror(size_t real_size, size_t reals, const lw_fft_array *array, const long double *values) {
    mirror memory = {real_size, reals + GUARD, malloc((reals + GUARD) * real_size), NULL};
    REQUIRE(memory.host);
    for (size_t i = 0; i < memory.reals; i++)
        set(&memory, i, UNTOUCHED);
    for (size_t i = 0, count = values ? reference_reals(array) : 0; i < count; i++)
        set(&memory, place_of(array, i), values[i]);
    memory.buffer = lw_test_buffer(shared_cl(), memory.reals * real_size, memory.host);
    return memory;
}

static void free_mirror(mirror *memory) {
    free(memory->host);
    clReleaseMemObject(memory->buffer);
}

/* Reads an array back, and tells whether all around it is untouched. */
static bool read_back(mirror *memory, const lw_fft_array *array, long double *values) {
    lw_test_read(shared_cl(), memory->buffer, memory->reals * memory->real_size, memory->host);
    for (size_t i = 0, count = reference_reals(array); i < count; i++) {
        values[i] = get(memory, place_of(array, i));
        set(memory, place_of(array, i), UNTOUCHED);
    }
    for (size_t i = 0; i < memory->reals; i++)
        if (get(memory, i) != UNTOUCHED)
            return false;
    return true;
}

static long double *random_values(const lw_fft_array *array, size_t real_size, uint64_t seed) {
    size_t count = reference_reals(array);
    long double *values = malloc(count * sizeof *values);
    REQUIRE(values);
    for (size_t i = 0; i < count; i++) {
        double value = ldexp((double)next_random(&seed), -53) - 0.5;
        values[i] = real_size == sizeof(float) ? (float)value : value;
    }
    return values;
}

static double relative_error(const long double *values, const long double *exact, size_t count) {
    long double error = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        error += (values[i] - exact[i]) * (values[i] - exact[i]);
        size += exact[i] * exact[i];
    }
    return (double)sqrtl(error / size);
}

static bool run_plan(lw_fft_plan *plan, const lw_fft_engine_key *key, long double *const *values) {
    const lw_fft_array *arrays = key->request.arrays;
    size_t real_size = key->machine.real_size, in_end = lw_fft_array_end(&arrays[LW_FFT_INPUT]);
    size_t out_end = lw_fft_array_end(&arrays[LW_FFT_OUTPUT]), count = reference_reals(&arrays[LW_FFT_INPUT]);
    bool in_place = key->request.in_place;
    mirror input = make_mirror(real_size, in_place ? LW_MAX(in_end, out_end) : in_end, arrays, values[LW_FFT_INPUT]);
    mirror output = in_place ? input : make_mirror(real_size, out_end, NULL, NULL);
    mirror filter =
        make_mirror(real_size, lw_fft_array_end(&arrays[LW_FFT_FILTER]), &arrays[LW_FFT_FILTER], values[LW_FFT_FILTER]);
    lw_fft_operand operands[] = {{.buffer = input.buffer}, {.buffer = output.buffer}, {.buffer = filter.buffer}};
    cl_int status = lw_fft_enqueue_plan(plan, shared_cl()->queue, operands, (lw_fft_waits){0}, NULL);
    CHECK_THAT(status == CL_SUCCESS, "%s\n%s", lw_fft_error(), lw_fft_plan_text(plan));
    bool kept = read_back(&output, &arrays[LW_FFT_OUTPUT], values[LW_FFT_OUTPUT]) || in_place;
    if (!in_place) {
        long double *after = malloc(count * sizeof *after);
        REQUIRE(after);
        kept &= read_back(&input, arrays, after) && relative_error(after, values[LW_FFT_INPUT], count) == 0;
        free(after);
        free_mirror(&output);
    }
    CHECK_THAT(kept, "memory outside the output has changed, in the %s", lw_fft_plan_text(plan));
    free_mirror(&input);
    free_mirror(&filter);
    return kept;
}

static double share_of_limit(const lw_fft_description *description, long double *const *values, size_t count) {
    bool is_single = description->precision == LW_FFT_SINGLE;
    long double *exact = reference_result(description, is_single ? REFERENCE_DOUBLE : REFERENCE_EXTENDED,
                                          values[LW_FFT_INPUT], values[LW_FFT_FILTER]);
    double error = relative_error(values[LW_FFT_OUTPUT], exact, count);
    double limit = 4 * (is_single ? FLT_EPSILON : DBL_EPSILON);
    if (error > limit) {
        long double *peer = reference_result(description, is_single ? REFERENCE_SINGLE : REFERENCE_DOUBLE,
                                             values[LW_FFT_INPUT], values[LW_FFT_FILTER]);
        limit = fmax(limit, 2 * relative_error(peer, exact, count));
        free(peer);
    }
    free(exact);
    return error / limit;
}

double verify(const lw_fft_description *description, pose machine) {
    lw_fft_engine_key key = {shared_cl()->context, shared_cl()->device,
                             .machine = posing(description->precision, machine)};
    REQUIRE_CL(lw_fft_read_description(description, &key.request));
    lw_fft_plan *plan = NULL;
    cl_int status = machine == AS_ITSELF ? lw_fft_create(key.context, key.device, description, &plan)
                                         : lw_fft_create_plan(&key, &plan);
    if (!CHECK_THAT(status == CL_SUCCESS, "%s of %zu: %s", lw_fft_kind_name(description->kind), description->lengths[0],
                    lw_fft_error()))
        return INFINITY;
    long double *values[LW_FFT_CALLER_BUFFERS];
    for (int role = 0; role < LW_FFT_CALLER_BUFFERS; role++)
        values[role] =
            random_values(&key.request.arrays[role], key.machine.real_size, description->lengths[0] * 3 + role);
    bool kept = run_plan(plan, &key, values);
    double share = share_of_limit(description, values, reference_reals(&key.request.arrays[LW_FFT_OUTPUT]));
    CHECK_THAT(share <= 1, "the error is %.3g times its limit, in the %s", share, lw_fft_plan_text(plan));
    for (int role = 0; role < LW_FFT_CALLER_BUFFERS; role++)
        free(values[role]);
    lw_fft_destroy(plan);
    return kept ? share : INFINITY;
}

/* Spread evenly over the orders of magnitude, and often smooth. */
static size_t random_length(uint64_t *seed, size_t most) {
    size_t length = (size_t)pow((double)most, ldexp((double)next_random(seed), -53));
    if (next_random(seed) % 2)
        return length;
    size_t smooth = 1;
    while (2 * smooth <= length)
        smooth *= (size_t[]){2, 2, 2, 2, 3, 3, 5, 7}[next_random(seed) % 8];
    return smooth;
}

/* The axes in any order, with gaps between the elements. */
static lw_fft_layout random_layout(uint64_t *seed, const lw_fft_array *array, int rank) {
    lw_fft_layout layout = {.offset = next_random(seed) % 4};
    size_t stride = 1 + (next_random(seed) % 3 == 0), turn = next_random(seed) % 2 ? 0 : next_random(seed);
    for (size_t i = 0; i <= (size_t)rank; i++) {
        size_t place = rank - (i + turn) % (rank + 1);
        *(place ? &layout.strides[place - 1] : &layout.distance) = stride;
        stride = stride * array->lengths[place ? LW_FFT_LAST_AXIS - rank + place : 0] + next_random(seed) % 3;
    }
    return layout;
}

/* Lays the output on the input's own lines, which a plan in place then transforms without a copy. */
static void share_layout(uint64_t *seed, const lw_fft_request *request, lw_fft_description *description) {
    const lw_fft_array *input = &request->arrays[LW_FFT_INPUT], *output = &request->arrays[LW_FFT_OUTPUT];
    bool is_real = input->format != output->format;
    lw_fft_array room = input->format == LW_FFT_REALS ? *output : *input;
    for (int axis = 0; axis < LW_FFT_AXES && !is_real; axis++)
        room.lengths[axis] = LW_MAX(input->lengths[axis], output->lengths[axis]);
    lw_fft_layout shared = random_layout(seed, &room, request->rank);
    if (is_real && shared.strides[request->rank - 1] != 1)
        return;
    description->input = description->output = shared;
    if (!is_real)
        return;
    lw_fft_layout *reals = input->format == LW_FFT_REALS ? &description->input : &description->output;
    reals->offset *= 2;
    reals->distance *= 2;
    for (int i = 0; i < request->rank - 1; i++)
        reals->strides[i] *= 2;
}

lw_fft_description random_description(uint64_t seed, size_t points) {
    lw_fft_description description = lw_fft_describe(next_random(&seed) % (LW_FFT_REAL_CONVOLVE + 5), 1);
    description.kind = description.kind > LW_FFT_REAL_CONVOLVE ? description.kind % 4 : description.kind;
    description.precision = next_random(&seed) % 3 == 0;
    description.in_place = next_random(&seed) % 3 == 0;
    description.rank = (cl_uint[]){1, 1, 1, 2, 2, 3}[next_random(&seed) % 6];
    bool convolves = lw_fft_is_convolution(description.kind);
    description.scaling = convolves ? LW_FFT_UNSCALED : next_random(&seed) % 3;
    description.extent = next_random(&seed) % 3;
    for (size_t i = 0, first = next_random(&seed); i < description.rank; i++) {
        size_t axis = (first + i) % description.rank;
        description.lengths[axis] = random_length(&seed, points) + (description.kind == LW_FFT_DCT1);
        description.filter_lengths[axis] =
            1 + next_random(&seed) % LW_MIN(description.lengths[axis], 12 / description.rank);
        points = points / description.lengths[axis] + 1;
    }
    description.batch = random_length(&seed, LW_MIN(points, 100));
    lw_fft_request request;
    REQUIRE_CL(lw_fft_read_description(&description, &request));
    if (next_random(&seed) % 2)
        description.input = random_layout(&seed, &request.arrays[LW_FFT_INPUT], request.rank);
    if (next_random(&seed) % 2)
        description.output = random_layout(&seed, &request.arrays[LW_FFT_OUTPUT], request.rank);
    if (description.in_place && next_random(&seed) % 2)
        share_layout(&seed, &request, &description);
    return description;
}
