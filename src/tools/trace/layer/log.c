/* Prints a call with its arguments decoded, by their declared types and names. It is written at once, so that it
 * takes its place among the program's own output. */
#include "base/escape.h"
#include "base/file.h"
#include "base/status.h"
#include "tools/trace/constants.h"
#include "tools/trace/layer/layer.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_ITEMS = 8, MAX_BYTES = 32, MAX_CHARACTERS = 200 };

typedef struct {
    const lw_traced_call *call;
    const lw_function *function;
    int index;
    const char *type, *name;
} argument;

static bool is(const char *string, const char *other) {
    return strcmp(string, other) == 0;
}

static uintptr_t value_named(const argument *argument, const char *name) {
    int index = lw_find_parameter(argument->function, name);
    return index == LW_ABSENT ? 0 : argument->call->arguments[index];
}

static void format_pointer(lw_text *line, uintptr_t pointer) {
    if (pointer)
        lw_text_format(line, "%#" PRIxPTR, pointer);
    else
        lw_text_add(line, "NULL");
}

static void format_string(lw_text *line, const char *string, size_t limit) {
    size_t length = strnlen(string, LW_MIN(limit, MAX_CHARACTERS + 1));
    lw_escape_json(line, string, LW_MIN(length, MAX_CHARACTERS));
    if (length > MAX_CHARACTERS)
        lw_text_add(line, "...");
}

static void format_words(lw_text *line, const uintptr_t *words, size_t count, bool are_sizes) {
    for (size_t i = 0; i < LW_MIN(count, MAX_ITEMS); i++)
        lw_text_format(line, are_sizes ? "%s%" PRIuPTR : "%s%#" PRIxPTR, i ? ", " : "{", words[i]);
    lw_text_add(line, count > MAX_ITEMS ? ", ...}" : count ? "}" : "{}");
}

static void format_properties(lw_text *line, const uint64_t *properties) {
    lw_text_add(line, "{");
    for (size_t i = 0; i < MAX_ITEMS && properties[i]; i += 2) {
        lw_text_add(line, i ? ", " : "");
        lw_format_constant(line, properties[i]);
        lw_text_add(line, ": ");
        if (properties[i] == CL_QUEUE_PROPERTIES)
            lw_format_flags(line, "cl_command_queue_properties", properties[i + 1]);
        else
            lw_format_constant(line, properties[i + 1]);
    }
    lw_text_add(line, "}");
}

static void format_image_format(lw_text *line, const cl_image_format *format) {
    lw_text_add(line, "{");
    lw_format_constant(line, format->image_channel_order);
    lw_text_add(line, ", ");
    lw_format_constant(line, format->image_channel_data_type);
    lw_text_add(line, "}");
}

static void format_image_description(lw_text *line, const cl_image_desc *image) {
    lw_text_add(line, "{");
    lw_format_constant(line, image->image_type);
    lw_text_format(line, ", width %zu, height %zu, depth %zu, layers %zu}", image->image_width, image->image_height,
                   image->image_depth, image->image_array_size);
}

static bool looks_like_text(const unsigned char *bytes, size_t size) {
    size_t length = 0;
    while (length < size && (isprint(bytes[length]) || isspace(bytes[length])))
        length++;
    return length < size && !bytes[length] && (length + 1 == size || size > sizeof(uint64_t)) && length > 1;
}

/* Bytes of no declared type: the value of a kernel's argument, a pattern, the answer to a query. */
static void format_bytes(lw_text *line, const void *bytes, size_t size) {
    uint64_t number = 0;
    float real = 0;
    if (size == 1 || size == 2 || size == 4 || size == 8) {
        memcpy(&number, bytes, size);
        lw_text_format(line, number >> 32 ? "&%#" PRIx64 : "&%" PRIu64, number);
        memcpy(&real, &number, sizeof real);
        if (size == sizeof real && __builtin_isnormal(real))
            lw_text_format(line, " (%g as float)", real);
        return;
    }
    for (size_t i = 0; i < LW_MIN(size, MAX_BYTES); i++)
        lw_text_format(line, "%s%02x", i ? " " : "{", ((const unsigned char *)bytes)[i]);
    lw_text_add(line, size > MAX_BYTES ? " ...}" : size ? "}" : "{}");
}

static void format_answer(lw_text *line, const argument *argument, const void *answer) {
    const size_t *returned = (const size_t *)value_named(argument, "param_value_size_ret");
    size_t size = value_named(argument, "param_value_size");
    size = returned ? LW_MIN(size, *returned) : size;
    if (looks_like_text(answer, size))
        format_string(line, answer, size);
    else
        format_bytes(line, answer, size);
}

/* An array's length is the nearest count before it, or less if the call says that it filled in less. */
static size_t length_of(const argument *array) {
    const lw_function_parameter *parameters = array->function->parameters;
    const uintptr_t *values = array->call->arguments;
    int count = array->index - 1, filled = array->index + 1;
    while (count > 0 && !is(parameters[count].type, "cl_uint"))
        count--;
    if (filled < array->function->parameter_count && is(parameters[filled].type, "cl_uint *") && values[filled])
        return LW_MIN(values[count], *(const cl_uint *)values[filled]);
    return values[count];
}

static bool is_list_of_handles(const char *type) {
    static const char *const endings[] = {"_id *", "cl_mem *", "cl_program *", "cl_kernel *", "const cl_event *"};
    for (size_t i = 0; i < LW_COUNT(endings); i++)
        if (lw_ends_with(type, endings[i]))
            return true;
    return false;
}

/* Inputs that help to explain a failure, and are safe to read after one. */
static bool format_input(lw_text *line, const argument *argument, const void *pointer) {
    if (is(argument->type, "const char *"))
        format_string(line, pointer, SIZE_MAX);
    else if (strstr(argument->name, "_work_"))
        format_words(line, pointer, LW_MIN(value_named(argument, "work_dim"), 3), true);
    else if (lw_ends_with(argument->name, "origin") || is(argument->name, "region"))
        format_words(line, pointer, 3, true);
    else if (is(argument->type, "const cl_image_format *"))
        format_image_format(line, pointer);
    else if (is(argument->type, "const cl_image_desc *"))
        format_image_description(line, pointer);
    else
        return false;
    return true;
}

/* What can be trusted only once the driver has accepted it, or has written it. */
static bool format_after_success(lw_text *line, const argument *argument, const void *pointer) {
    const char *type = argument->type, *name = argument->name;
    if (is(name, "param_value"))
        format_answer(line, argument, pointer);
    else if (is(name, "arg_value") && argument->call->id == LW_clSetKernelArg)
        format_bytes(line, pointer, value_named(argument, "arg_size"));
    else if (is(name, "pattern"))
        format_bytes(line, pointer, value_named(argument, "pattern_size"));
    else if (is(name, "buffer_create_info"))
        format_words(line, pointer, 2, true);
    else if (lw_starts_with(type, "const") && lw_ends_with(type, "_properties *"))
        format_properties(line, pointer);
    else if (is_list_of_handles(type) || is(type, "const size_t *"))
        format_words(line, pointer, length_of(argument), is(type, "const size_t *"));
    else if (is(type, "cl_uint *"))
        format_bytes(line, pointer, sizeof(cl_uint));
    else if (is(type, "size_t *") || is(type, "cl_ulong *") || is(type, "cl_event *"))
        format_bytes(line, pointer, sizeof(cl_ulong));
    else
        return false;
    return true;
}

static void format_argument(lw_text *line, const argument *argument, uintptr_t value) {
    const char *type = argument->type;
    if (lw_ends_with(type, "*")) {
        const void *pointer = (const void *)value;
        bool succeeded = argument->call->status == CL_SUCCESS;
        if (!value ||
            !(format_input(line, argument, pointer) || (succeeded && format_after_success(line, argument, pointer))))
            format_pointer(line, value);
    } else if (is(type, "size_t") || is(type, "cl_uint") || lw_ends_with(type, "GLuint")) {
        lw_text_format(line, "%" PRIuPTR, value);
    } else if (is(type, "cl_int") || is(type, "cl_GLint")) {
        lw_text_format(line, "%d", (int)value);
    } else if (!lw_format_flags(line, type, value)) {
        if (lw_ends_with(type, "_info") || lw_ends_with(type, "_mode") || lw_ends_with(type, "_type"))
            lw_format_constant(line, value);
        else
            format_pointer(line, value);
    }
}

void lw_log_call(const lw_traced_call *call) {
    const lw_function *function = &lw_functions[call->id];
    lw_text line = {0};
    lw_text_format(&line, "[%" PRIu32 "] %s(", lw_this_caller()->thread, function->name);
    for (int i = 0; i < function->parameter_count && i != function->errcode_ret; i++) {
        const lw_function_parameter *parameter = &function->parameters[i];
        uintptr_t value = i == function->event && call->lent_event ? 0 : call->arguments[i];
        lw_text_format(&line, "%s%s=", i ? ", " : "", parameter->name);
        format_argument(&line, &(argument){call, function, i, parameter->type, parameter->name}, value);
    }
    lw_text_add(&line, ") = ");
    if (call->status == CL_SUCCESS && !function->returns_status && call->id != LW_clSVMFree)
        format_pointer(&line, call->result);
    else
        lw_text_format(&line, "%s%s", lw_status_name(call->status), call->forced ? " (forced)" : "");
    lw_text_format(&line, " <%.1f us>\n", (double)(call->end - call->begin) / 1e3);
    lw_write_all(LW_ERROR_DESCRIPTOR, lw_text_string(&line), line.size);
    lw_text_free(&line);
}
