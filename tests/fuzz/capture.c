/* What the tracer reads: captured launches, the requests on its command line, a source's includes, and the names that
 * it writes into JSON and HTML.
 * sources: base/escape.c base/status.c tools/trace/capture/file.c tools/trace/capture/source.c
 * sources: tools/trace/constants.c tools/trace/functions.c tools/trace/plan.c */
#include "tools/trace/capture/capture.h"
#include "base/escape.h"
#include "base/text_file.h"
#include "fuzz.h"
#include "tools/trace/capture/source.h"
#include "tools/trace/plan.h"

enum { SIZE_OFFSET = 12, SEAL_SIZE = 16 };

/* The size and the checksum are made right, so that the fields get read. */
static void read_capture(const uint8_t *data, size_t size) {
    lw_text file = {0}, why = {0};
    lw_text_append(&file, data, size);
    if (size >= SIZE_OFFSET + sizeof(uint64_t))
        memcpy(file.data + SIZE_OFFSET, &(uint64_t){size + SEAL_SIZE}, sizeof(uint64_t));
    lw_seal(&file);
    lw_capture capture = {0};
    const char *path = file_of(file.data, file.size);
    require(lw_capture_load(&capture, path, &why) ? lw_capture_save(&capture, "/dev/null", &why) : why.size > 0);
    lw_capture_free(&capture);
    lw_text_free(&file);
    lw_text_free(&why);
}

static void read_request(const char *request) {
    static bool (*const readers[])(lw_plan *, const char *, lw_text *) = {lw_plan_group_size, lw_plan_device_info,
                                                                          lw_plan_failure, lw_plan_capture};
    static lw_plan plan;
    plan.group_count = plan.info_count = plan.failure_count = plan.infos[0].number_count = 0;
    for (size_t i = 0; i < LW_COUNT(readers); i++) {
        lw_text why = {0};
        require(readers[i](&plan, request, &why) || why.size > 0);
        lw_text_free(&why);
    }
}

/* Stands in for the disk, so that no input gets a file of this machine read. */
bool lw_file_read_text(const char *path, size_t limit, lw_text *contents) {
    require(limit > 0);
    if (!lw_ends_with(path, "/a.h"))
        return false;
    lw_text_add(contents, "#pragma once\n#include \"a.h\"\n");
    return true;
}

static void inline_includes(const char *source) {
    lw_header header = {.name = "b.h"};
    lw_text result = {0};
    lw_text_add(&header.source, source);
    lw_inline_includes(source, source, &header, 1, &result);
    lw_text_free(&header.source);
    lw_text_free(&result);
}

static void escape(const uint8_t *data, size_t size, const char *string) {
    lw_text escaped = {0};
    lw_escape_json(&escaped, (const char *)data, size);
    lw_escape_html(&escaped, string);
    require(strlen(escaped.data) == escaped.size && !strchr(escaped.data, '<'));
    lw_text_free(&escaped);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_capture(data, size);
    if (size > LONGEST_TEXT)
        return 0;
    char *string = string_of(data, size);
    read_request(string);
    inline_includes(string);
    escape(data, size, string);
    free(string);
    return 0;
}
