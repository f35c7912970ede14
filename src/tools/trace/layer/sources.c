/* Programs: dumps and replaces their source, adds build options, and reports each build with its log. */
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/text_file.h"
#include "tools/trace/capture/source.h"
#include "tools/trace/layer/layer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

typedef void build_callback(cl_program program, void *user_data);

static cl_icd_dispatch next;
static lw_map hashes; /* of what each program was made from, for those whose source cannot be asked for */

static void note_hash(cl_program program, uint64_t hash) {
    lw_lock_layer();
    uint64_t *kept = program ? lw_map_obtain(&hashes, (uintptr_t)program, sizeof *kept) : NULL;
    if (kept)
        *kept = hash;
    lw_unlock_layer();
}

static uint64_t hash_noted_for(cl_program program) {
    lw_lock_layer();
    const uint64_t *kept = lw_map_get(&hashes, (uintptr_t)program);
    uint64_t hash = kept ? *kept : 0;
    lw_unlock_layer();
    return hash;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* "FIRST_KERNEL-HASH.cl": the hash tells sources apart, and the guess at a kernel's name helps people to. */
static void name_source(const lw_text *source, lw_text *name) {
    const char *text = lw_text_string(source), *kernel = strstr(text, "__kernel");
    kernel = kernel ? kernel : strstr(text, "kernel void");
    kernel = kernel ? strstr(kernel, "void") : NULL;
    kernel = kernel ? kernel + strlen("void") + strspn(kernel + strlen("void"), " \t\r\n") : "";
    if (!word_length(kernel) || lw_starts_with(kernel, "__"))
        kernel = "program";
    lw_text_format(name, "%.*s-%08" PRIx32 ".cl", (int)LW_MIN(word_length(kernel), 64), kernel,
                   (uint32_t)lw_hash_of(text, source->size).low);
}

/* A file that is there already may have been edited, so it stays. */
static void dump_source(const char *path, const lw_text *source) {
    if (!lw_may_access(path, LW_MAY_FIND) && !lw_file_write(path, lw_text_string(source), source->size, 0666))
        lw_note("cannot write %s: %s", path, strerror(errno));
}

static void replace_source(const char *path, lw_text *source) {
    lw_text edited = {0}, why = {0};
    if (!lw_may_access(path, LW_MAY_FIND))
        return;
    if (lw_read_source(path, &edited, &why)) {
        source->size = 0;
        lw_text_append(source, edited.data, edited.size);
        lw_layer_plan->replaced_sources++;
        lw_note("the source is taken from %s", path);
    } else {
        lw_note("%s", lw_text_string(&why));
    }
    lw_text_free(&edited);
    lw_text_free(&why);
}

static void visit_file(const char *folder, const lw_text *name, lw_text *source, bool replaces) {
    lw_text path = {0};
    lw_text_format(&path, "%s/%s", folder, lw_text_string(name));
    if (*folder && replaces)
        replace_source(lw_text_string(&path), source);
    else if (*folder)
        dump_source(lw_text_string(&path), source);
    lw_text_free(&path);
}

/* As UTF-8 without a byte order mark. Some programs count the NUL in. */
static bool add_source(lw_text *source, const char *bytes, size_t size) {
    lw_text text = {0};
    lw_text_append(&text, bytes, lw_size_before_nul(bytes, size));
    bool is_decoded = lw_decode_text(&text);
    if (is_decoded)
        lw_text_append(source, text.data, text.size);
    lw_text_free(&text);
    return is_decoded;
}

lw_text lw_program_source(cl_program program) {
    lw_text source = {0};
    LW_WITH_ANSWER(add_source(&source, answer, answer_size), clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    return source;
}

static bool join_strings(cl_uint count, const char **strings, const size_t *lengths, lw_text *source) {
    for (cl_uint i = 0; i < count; i++) {
        if (!strings || !strings[i])
            return false;
        size_t size = lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
        if (!add_source(source, strings[i], size))
            return false;
    }
    return source->size > 0 && !source->failed;
}

static cl_program create_from_source(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *errcode_ret) {
    lw_text source = {0}, name = {0};
    const char *whole = NULL;
    if (join_strings(count, strings, lengths, &source)) {
        name_source(&source, &name);
        visit_file(lw_layer_plan->dump_folder, &name, &source, false);
        visit_file(lw_layer_plan->replace_folder, &name, &source, true);
        whole = lw_text_string(&source);
    }
    cl_program program = whole ? next.clCreateProgramWithSource(context, 1, &whole, NULL, errcode_ret)
                               : next.clCreateProgramWithSource(context, count, strings, lengths, errcode_ret);
    lw_text_free(&source);
    lw_text_free(&name);
    return program;
}

static cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *errcode_ret) {
    lw_layer_plan->binary_programs++;
    cl_program program =
        next.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, errcode_ret);
    if (program)
        note_hash(program, lw_hash_of(binaries[0], lengths[0]).low);
    return program;
}

static cl_program create_from_il(cl_context context, const void *il, size_t length, cl_int *errcode_ret) {
    cl_program program = next.clCreateProgramWithIL(context, il, length, errcode_ret);
    if (program)
        note_hash(program, lw_hash_of(il, length).low);
    return program;
}

static lw_text joined(const char *options, const char *added) {
    lw_text all = {0};
    lw_text_format(&all, "%s%s%s", options ? options : "", options && *options && *added ? " " : "", added);
    return all;
}

lw_text lw_with_added_options(const char *options) {
    return joined(options, lw_layer_plan->build_options);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    build_callback *notify, void *user_data) {
    lw_text all = lw_with_added_options(options);
    cl_int status = next.clBuildProgram(program, count, devices, lw_text_string(&all), notify, user_data);
    lw_text_free(&all);
    return status;
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      cl_uint header_count, const cl_program *headers, const char **names, build_callback *notify,
                      void *user_data) {
    lw_text all = lw_with_added_options(options);
    cl_int status = next.clCompileProgram(program, count, devices, lw_text_string(&all), header_count, headers, names,
                                          notify, user_data);
    lw_text_free(&all);
    return status;
}

/* Names the program, and returns the bytes that stand for its contents: none where they are not known. */
static lw_text identify(const lw_traced_call *call, cl_program program, lw_text *name) {
    if (call->id == LW_clLinkProgram) {
        lw_text_add(name, "(linked)");
        return (lw_text){0};
    }
    lw_text contents = lw_program_source(program);
    if (contents.size)
        name_source(&contents, name);
    else
        lw_text_add(name, "(binary)");
    return contents;
}

static void add_logs(cl_program program, const lw_text *devices, lw_text *logs) {
    for (size_t i = 0; i < devices->size / sizeof(cl_device_id); i++)
        LW_QUERY_TEXT(logs, clGetProgramBuildInfo, program, ((cl_device_id *)devices->data)[i], CL_PROGRAM_BUILD_LOG);
}

lw_text lw_devices_of_build(const lw_traced_call *call, cl_program program) {
    lw_text devices = {0};
    if (call && call->arguments[1] && call->arguments[2])
        lw_text_append(&devices, LW_ARGUMENT(call, 2, void *), call->arguments[1] * sizeof(cl_device_id));
    else
        LW_QUERY_BYTES(&devices, clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    return devices;
}

static uint64_t hash_of_inputs(const lw_traced_call *link) {
    uint64_t hash = 0;
    for (size_t i = 0; i < link->arguments[4]; i++)
        hash = 31 * hash + hash_noted_for(LW_ARGUMENT(link, 5, cl_program *)[i]);
    return hash;
}

void lw_report_build(const lw_traced_call *call) {
    cl_program program = (cl_program)(call->id == LW_clLinkProgram ? call->result : call->arguments[0]);
    if (!program || call->forced || call->status == CL_INVALID_PROGRAM)
        return;
    lw_text extra = {0}, devices = lw_devices_of_build(call, program), contents = identify(call, program, &extra);
    const char *given = LW_ARGUMENT(call, 3, const char *);
    lw_text options = joined(given, call->id == LW_clLinkProgram ? "" : lw_layer_plan->build_options);
    lw_text_format(&extra, "%c%.8192s%c", 0, lw_text_string(&options), 0);
    add_logs(program, &devices, &extra);

    lw_record record = {
        .kind = LW_RECORD_BUILD, .function = call->id, .status = call->status, .begin = call->begin, .end = call->end};
    if (contents.size) {
        lw_text_append(&contents, options.data, options.size);
        note_hash(program, lw_hash_of(contents.data, contents.size).low);
        lw_text_append(&contents, devices.data, devices.size);
        record.subject = lw_hash_of(contents.data, contents.size).low;
    }
    if (call->id == LW_clLinkProgram)
        note_hash(program, hash_of_inputs(call));
    record.command = hash_noted_for(program);
    record.created = (uintptr_t)program;
    if (!extra.failed) {
        size_t size = LW_MIN(extra.size, LW_MAX_EXTRA_SIZE - 1);
        extra.data[size] = '\0';
        lw_send(&record, extra.data, size + 1);
    }
    lw_text_free(&extra);
    lw_text_free(&devices);
    lw_text_free(&contents);
    lw_text_free(&options);
}

void lw_install_sources(cl_icd_dispatch *table) {
    next = *table;
    table->clCreateProgramWithBinary = create_from_binary;
    table->clCreateProgramWithIL = next.clCreateProgramWithIL ? create_from_il : NULL;
    if (*lw_layer_plan->dump_folder || *lw_layer_plan->replace_folder)
        table->clCreateProgramWithSource = create_from_source;
    if (*lw_layer_plan->build_options) {
        table->clBuildProgram = build;
        table->clCompileProgram = compile;
    }
}
