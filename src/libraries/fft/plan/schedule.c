/* Orders the axes of a transform, and decides where the data lies between them. */
#include "libraries/fft/plan/cost.h"
#include "libraries/fft/plan/recipe.h"
#include "libraries/fft/problem/error.h"

static lw_fft_side side_along(const lw_fft_array *array, int axis) {
    lw_fft_side side = {.buffer = array->buffer, .format = array->format, .offset = array->offset};
    side.stride = array->strides[axis];
    side.span = side.length = array->lengths[axis];
    memcpy(side.strides, array->strides, sizeof array->strides);
    return side;
}

static lw_fft_pass lines_along(const lw_fft_array *source, const lw_fft_array *target, int axis, size_t length) {
    lw_fft_pass pass = {.length = length, .step = 1, .largest_radix = LW_FFT_MAX_RADIX, .loop_count = LW_FFT_AXES};
    pass.sides[LW_FFT_SOURCE] = side_along(source, axis);
    pass.sides[LW_FFT_TARGET] = side_along(target, axis);
    for (int other = 0; other < LW_FFT_AXES; other++)
        pass.loops[other].count = other == axis ? 1 : LW_MIN(source->lengths[other], target->lengths[other]);
    return pass;
}

static lw_fft_array scratch_array(lw_fft_recipe *recipe, lw_fft_buffer buffer, lw_fft_format format,
                                  const size_t *lengths) {
    lw_fft_array array = {.buffer = buffer, .format = format};
    memcpy(array.lengths, lengths, sizeof array.lengths);
    lw_fft_pack_array(&array);
    lw_fft_reserve(recipe, buffer, lw_fft_array_end(&array));
    return array;
}

static lw_fft_array copy_of(lw_fft_recipe *recipe, const lw_fft_array *array) {
    lw_fft_format format = array->format == LW_FFT_REALS ? LW_FFT_REALS : LW_FFT_INTERLEAVED;
    lw_fft_array copy = scratch_array(recipe, LW_FFT_INPUT_COPY, format, array->lengths);
    lw_fft_pass pass = lines_along(array, &copy, LW_FFT_LAST_AXIS, array->lengths[LW_FFT_LAST_AXIS]);
    pass.maps = true;
    lw_fft_tidy_loops(&pass);
    lw_fft_add_pass(recipe, pass);
    return copy;
}

/* The slowest axis that needs any work. A Fourier transform of one point needs none. */
static int first_axis(const lw_fft_request *request, const size_t *lengths) {
    bool is_fourier = request->kind < LW_FFT_DCT1 || lw_fft_is_convolution(request->kind);
    int axis = LW_FFT_AXES - request->rank;
    while (is_fourier && axis < LW_FFT_LAST_AXIS && lengths[axis] == 1)
        axis++;
    return axis;
}

/* The part of `room` that is filled once an axis of `current` has been transformed into it. Lines of padding alone are
 * never touched. */
static lw_fft_array filled_part(const lw_fft_array *room, const lw_fft_array *current, int axis) {
    lw_fft_array part = *room;
    memcpy(part.lengths, current->lengths, sizeof part.lengths);
    part.lengths[axis] = room->lengths[axis];
    return part;
}

static void conjugate(lw_fft_pass *pass, int side) {
    lw_fft_add_layer(&pass->sides[side], (lw_fft_layer){.kind = LW_FFT_CONJUGATE});
}

/* The last axis goes from the input to the output, and the others stay there. */
static void schedule_transform(lw_fft_recipe *recipe, const lw_fft_request *request, const lw_fft_array *input) {
    lw_fft_array current = *input;
    int first = first_axis(request, request->lengths);
    for (int axis = LW_FFT_LAST_AXIS; axis >= first; axis--) {
        bool is_last = axis == LW_FFT_LAST_AXIS;
        lw_fft_array next = filled_part(&request->arrays[LW_FFT_OUTPUT], &current, axis);
        lw_fft_pass pass = lines_along(&current, &next, axis, request->lengths[axis]);
        if (request->conjugates && axis == first)
            conjugate(&pass, LW_FFT_TARGET);
        lw_fft_kind kind = request->kind == LW_FFT_REAL_FORWARD && !is_last ? LW_FFT_FORWARD : request->kind;
        lw_fft_plan_axis(recipe, pass, kind, request->orthonormal, is_last ? request->scale : 1);
        current = next;
    }
}

/* The real axis comes last, and the output is too small for what precedes it. */
static void schedule_real_inverse(lw_fft_recipe *recipe, const lw_fft_request *request, const lw_fft_array *input) {
    lw_fft_array current = *input, room = *input;
    int first = first_axis(request, request->lengths);
    if (first < LW_FFT_LAST_AXIS && !request->in_place) {
        memcpy(room.lengths, request->lengths, LW_FFT_LAST_AXIS * sizeof *room.lengths);
        room = scratch_array(recipe, LW_FFT_BETWEEN_AXES, LW_FFT_INTERLEAVED, room.lengths);
    }
    for (int axis = first; axis < LW_FFT_AXES; axis++) {
        bool is_last = axis == LW_FFT_LAST_AXIS;
        lw_fft_array next = is_last ? request->arrays[LW_FFT_OUTPUT] : filled_part(&room, &current, axis);
        lw_fft_pass pass = lines_along(&current, &next, axis, request->lengths[axis]);
        if (request->conjugates && axis == first)
            conjugate(&pass, LW_FFT_SOURCE);
        lw_fft_plan_axis(recipe, pass, is_last ? LW_FFT_REAL_INVERSE : LW_FFT_INVERSE, false,
                         is_last ? request->scale : 1);
        current = next;
    }
}

/* All axes but the slowest are transformed and brought back. The slowest does both and the product in one go. */
typedef struct {
    int first;
    bool is_real;
    size_t padded[LW_FFT_AXES];
    size_t spectrum[LW_FFT_AXES];
    size_t starts[LW_FFT_AXES]; /* the first point of the full result that the output keeps */
    double scale;
} convolution;

static convolution size_convolution(const lw_fft_machine *machine, const lw_fft_request *request) {
    const size_t *filter = request->arrays[LW_FFT_FILTER].lengths;
    convolution sizes = {.scale = 1};
    for (int axis = 0; axis < LW_FFT_AXES; axis++) {
        size_t starts[] = {[LW_FFT_SAME] = (filter[axis] - 1) / 2, [LW_FFT_VALID] = filter[axis] - 1};
        sizes.starts[axis] = starts[request->extent];
        /* The end of the full result may wrap onto the start that is dropped. */
        sizes.padded[axis] = LW_MAX(request->lengths[axis] + filter[axis] - 1 - sizes.starts[axis], filter[axis]);
        sizes.spectrum[axis] = sizes.padded[axis];
    }
    sizes.first = first_axis(request, sizes.padded);
    sizes.is_real = request->kind == LW_FFT_REAL_CONVOLVE && sizes.first != LW_FFT_LAST_AXIS;
    for (int axis = sizes.first; axis < LW_FFT_AXES; axis++) {
        bool is_last = axis == LW_FFT_LAST_AXIS;
        size_t pairs = sizes.is_real && is_last ? 2 : 1;
        lw_fft_situation situation = {
            .lanes = 64, .columns = !is_last, .convolves = axis == sizes.first, .largest_radix = LW_FFT_CROWDED_RADIX};
        size_t length = lw_fft_choose_padding(machine, LW_DIVIDE_UP(sizes.padded[axis], pairs), situation);
        sizes.padded[axis] = pairs * length;
        sizes.spectrum[axis] = length + pairs - 1;
        sizes.scale /= (double)sizes.padded[axis];
    }
    return sizes;
}

/* Transforms all axes but the first into `room`, and returns the part of it that they fill. */
static lw_fft_array transform_inner_axes(lw_fft_recipe *recipe, const convolution *sizes, lw_fft_array current,
                                         const lw_fft_array *room) {
    for (int axis = LW_FFT_LAST_AXIS; axis > sizes->first; axis--) {
        lw_fft_array next = filled_part(room, &current, axis);
        lw_fft_kind kind = sizes->is_real && axis == LW_FFT_LAST_AXIS ? LW_FFT_REAL_FORWARD : LW_FFT_FORWARD;
        lw_fft_plan_axis(recipe, lines_along(&current, &next, axis, sizes->padded[axis]), kind, false, 1);
        current = next;
    }
    return current;
}

static void schedule_convolution(lw_fft_recipe *recipe, const lw_fft_request *request, const lw_fft_array *input) {
    const lw_fft_array *output = &request->arrays[LW_FFT_OUTPUT];
    convolution sizes = size_convolution(&recipe->machine, request);
    int first = sizes.first;
    size_t lengths[LW_FFT_AXES];
    memcpy(lengths, sizes.spectrum, sizeof lengths);
    lengths[0] = 1;
    lw_fft_array spectrum = scratch_array(recipe, LW_FFT_FILTER_SPECTRUM, LW_FFT_INTERLEAVED, lengths);
    spectrum.strides[0] = 0;
    lw_fft_array filter = transform_inner_axes(recipe, &sizes, request->arrays[LW_FFT_FILTER], &spectrum);

    lw_fft_array room = *output;
    if (first != LW_FFT_LAST_AXIS) {
        lengths[0] = request->lengths[0];
        lengths[first] = LW_MAX(input->lengths[first], output->lengths[first]);
        room = scratch_array(recipe, LW_FFT_BETWEEN_AXES, LW_FFT_INTERLEAVED, lengths);
    }
    lw_fft_array current = transform_inner_axes(recipe, &sizes, *input, &room);
    for (int axis = first; axis < LW_FFT_AXES; axis++) {
        room.lengths[axis] = output->lengths[axis];
        lw_fft_pass pass = lines_along(&current, axis == LW_FFT_LAST_AXIS ? output : &room, axis, sizes.padded[axis]);
        pass.sides[LW_FFT_TARGET].start = sizes.starts[axis];
        if (axis == first) {
            pass.sides[LW_FFT_SPECTRUM] = side_along(&spectrum, axis);
            lw_fft_plan_convolution(recipe, pass, lines_along(&filter, &spectrum, axis, pass.length), sizes.scale);
        } else {
            lw_fft_kind kind = sizes.is_real && axis == LW_FFT_LAST_AXIS ? LW_FFT_REAL_INVERSE : LW_FFT_INVERSE;
            lw_fft_plan_axis(recipe, pass, kind, false, 1);
        }
        current = room;
    }
}

cl_int lw_fft_schedule(lw_fft_recipe *recipe, const lw_fft_request *request) {
    lw_fft_array input = request->arrays[LW_FFT_INPUT];
    recipe->in_place = request->in_place;
    if (request->in_place && !lw_fft_lines_coincide(request))
        input = copy_of(recipe, &input);
    if (lw_fft_is_convolution(request->kind))
        schedule_convolution(recipe, request, &input);
    else if (request->kind == LW_FFT_REAL_INVERSE)
        schedule_real_inverse(recipe, request, &input);
    else
        schedule_transform(recipe, request, &input);
    if (recipe->status == CL_SUCCESS && (recipe->passes.failed || recipe->tables.failed))
        recipe->status = lw_fft_out_of_memory();
    return recipe->status;
}
