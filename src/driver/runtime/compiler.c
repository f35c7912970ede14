/* A reply is kept under a hash of the whole request and of the tools' identities. It is used again only while
 * every path that the build looked at is as it was. */
#include "driver/runtime/compiler.h"

#include "abi/spirv.h"
#include "base/file.h"
#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/settings.h"
#include "driver/runtime/cache.h"
#include "driver/runtime/error.h"

typedef struct {
    uint64_t size, modified;
} identity;

static bool identify(const char *path, identity *tool) {
    lw_file_facts facts;
    if (!lw_inspect_path(path, &facts))
        return false;
    *tool = (identity){facts.size, facts.modified};
    return true;
}

/* The translator counts for a source too, since the OpenCL version and the extensions' macros depend on it. */
static bool make_key(const lw_request *request, lw_hash *key) {
    struct {
        lw_hash request;
        identity compiler, translator;
    } parts = {0};
    lw_text path = {0}, bytes = {0};
    lw_request_write(request, &bytes);
    const char *translator = lw_spirv_translator();
    bool known = !bytes.failed && lw_own_path(LW_COMPILER_PATH, &path) && identify(path.data, &parts.compiler) &&
                 (!translator || identify(translator, &parts.translator));
    parts.request = lw_hash_of(bytes.data, bytes.size);
    *key = lw_hash_of(&parts, sizeof parts);
    lw_text_free(&bytes);
    lw_text_free(&path);
    return known;
}

/* Simplified code stands in for the best only until the compiler is given other limits. */
static lw_hash key_of_simplified(lw_hash key) {
    struct {
        lw_hash key;
        uint64_t seconds, megabytes;
    } parts = {key, lw_setting_number(LW_SETTING_COMPILE_SECONDS), lw_setting_number(LW_SETTING_COMPILE_MB)};
    return lw_hash_of(&parts, sizeof parts);
}

static bool recall(lw_hash key, lw_outcome *outcome) {
    lw_reader reader = {0};
    if (!lw_cache_get(key, &outcome->bytes, &reader.rest))
        return false;
    lw_bytes log = lw_read_bytes(&reader);
    lw_text_append(&outcome->log, log.data, log.size);
    bool holds = !reader.failed && lw_reply_read(reader.rest, &outcome->reply);
    for (uint32_t i = 0; holds && i < outcome->reply.dependency_count; i++)
        holds = lw_dependency_holds(&outcome->reply.dependencies[i]);
    return holds;
}

static void remember(lw_hash key, const lw_outcome *outcome) {
    lw_text value = {0};
    lw_write_bytes(&value, lw_bytes_of_text(&outcome->log));
    lw_text_append(&value, outcome->bytes.data, outcome->bytes.size);
    if (!value.failed)
        lw_cache_put(key, lw_bytes_of_text(&value));
    lw_text_free(&value);
}

static bool recall_simplified(const lw_request *request, lw_hash key, lw_outcome *outcome) {
    if (request->kind != LW_REQUEST_CODE || !lw_setting_number(LW_SETTING_COMPILE_RETRY))
        return false;
    lw_outcome_free(outcome);
    outcome->is_simplified = true;
    return recall(key_of_simplified(key), outcome);
}

static lw_compile_listener *_Atomic listener;

void lw_set_compile_listener(lw_compile_listener *wanted) {
    listener = wanted;
}

static void tell_listener(lw_compilation compilation, const lw_outcome *outcome) {
    lw_compile_listener *listen = listener;
    compilation.end = lw_nanoseconds();
    compilation.is_quick = outcome->reply.is_quick;
    compilation.has_failed = outcome->reply.status != LW_REPLY_DONE;
    if (listen)
        listen(&compilation);
}

bool lw_compile(const lw_request *request, const char *reason, lw_outcome *outcome) {
    uint64_t start = lw_nanoseconds();
    lw_hash key;
    bool has_key = make_key(request, &key);
    bool is_recalled = has_key && (recall(key, outcome) || recall_simplified(request, key, outcome));
    if (!is_recalled) {
        lw_outcome_free(outcome);
        lw_ask_compiler(request, outcome);
        if (has_key && outcome->reply.status == LW_REPLY_DONE && !outcome->reply.is_fleeting)
            remember(outcome->is_simplified ? key_of_simplified(key) : key, outcome);
    }
    if (outcome->is_simplified)
        lw_log_warning(lw_text_string(&outcome->log));
    tell_listener((lw_compilation){request->kernel, reason, start, .is_cached = is_recalled}, outcome);
    return outcome->reply.status == LW_REPLY_DONE;
}

bool lw_compile_module(const lw_module *module, lw_request request, lw_outcome *outcome, lw_text *log) {
    request.target = module->binary.target;
    request.input_count = 1;
    request.inputs = &(lw_input){"the program", lw_bytes_of_text(&module->bytes)};
    request.verify = lw_setting_number(LW_SETTING_VERIFY_IR);
    if (request.kind == LW_REQUEST_CODE && lw_setting_number(LW_SETTING_QUICK_CODE) == LW_QUICK_ALWAYS)
        request.allows_quick = LW_QUICK_ALWAYS;
    bool done = lw_compile(&request, request.kernel ? "first launch" : "variables", outcome);
    if (!done)
        lw_text_add(log, outcome->is_out_of_memory ? "out of memory" : lw_text_string(&outcome->log));
    return done;
}
