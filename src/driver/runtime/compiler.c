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
static bool identify_tools(lw_hash *tools) {
    identity parts[2] = {0};
    lw_text path = {0};
    const char *translator = lw_spirv_translator();
    bool known = lw_own_path(LW_COMPILER_PATH, &path) && identify(path.data, &parts[0]) &&
                 (!translator || identify(translator, &parts[1]));
    *tools = lw_hash_of(parts, sizeof parts);
    lw_text_free(&path);
    return known;
}

static lw_hash combine(lw_hash one, lw_hash other) {
    return lw_hash_of((lw_hash[]){one, other}, 2 * sizeof(lw_hash));
}

static lw_hash under_limits(lw_hash key) {
    uint64_t limits[] = {lw_setting_number(LW_SETTING_COMPILE_SECONDS), lw_setting_number(LW_SETTING_COMPILE_MB)};
    return combine(key, lw_hash_of(limits, sizeof limits));
}

lw_hash lw_key_under_limits(lw_hash subject) {
    lw_hash tools;
    identify_tools(&tools);
    return under_limits(combine(subject, tools));
}

/* Where the answers to a request are kept. */
typedef struct {
    bool are_known;
    lw_hash best;       /* also of whatever is not machine code */
    lw_hash quick;      /* only for a request that allows it */
    lw_hash simplified; /* it stands in for the best only until the compiler is given other limits */
} cache_keys;

static cache_keys make_keys(lw_request request) {
    lw_hash tools, choice = {.low = request.allows_quick};
    lw_text bytes = {0};
    request.allows_quick = LW_QUICK_OFF;
    lw_request_write(&request, &bytes);
    bool are_known = identify_tools(&tools) && !bytes.failed;
    lw_hash best = combine(lw_hash_of(bytes.data, bytes.size), tools);
    lw_text_free(&bytes);
    return (cache_keys){are_known, best, combine(best, choice), under_limits(best)};
}

static bool recall(lw_hash key, lw_outcome *outcome) {
    lw_reader reader = {0};
    lw_outcome_free(outcome);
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

static bool recall_simplified(const lw_request *request, const cache_keys *keys, lw_outcome *outcome) {
    bool may_simplify = request->kind == LW_REQUEST_CODE && lw_setting_number(LW_SETTING_COMPILE_RETRY);
    outcome->is_simplified = may_simplify && recall(keys->simplified, outcome);
    return outcome->is_simplified;
}

static bool recall_any(const lw_request *request, const cache_keys *keys, lw_outcome *outcome) {
    if (request->allows_quick != LW_QUICK_ALWAYS && recall(keys->best, outcome))
        return true;
    if (request->allows_quick && recall(keys->quick, outcome))
        return true;
    return recall_simplified(request, keys, outcome);
}

static lw_hash key_for_answer(const lw_request *request, const cache_keys *keys, const lw_outcome *outcome) {
    if (outcome->is_simplified)
        return keys->simplified;
    return outcome->reply.is_quick || request->allows_quick == LW_QUICK_ALWAYS ? keys->quick : keys->best;
}

static void ask(const lw_request *request, const cache_keys *keys, const lw_compile_terms *terms, lw_outcome *outcome) {
    if (terms->tries_once)
        lw_ask_compiler_once(request, terms->overseer, outcome);
    else
        lw_ask_compiler(request, outcome);
    if (keys->are_known && outcome->reply.status == LW_REPLY_DONE && !outcome->reply.is_fleeting)
        remember(key_for_answer(request, keys, outcome), outcome);
}

/* The compiler is sent only the pieces that the kernel needs. */
static void ask_about_module(const lw_module *module, lw_request request, const cache_keys *keys,
                             const lw_compile_terms *terms, lw_outcome *outcome) {
    const lw_kernel_info *kernel = request.kernel ? lw_binary_find_kernel(&module->binary, request.kernel) : NULL;
    lw_text excerpt = {0};
    if (kernel)
        lw_binary_write_excerpt(&module->binary, kernel, &excerpt);
    const lw_text *sent = kernel && !excerpt.failed ? &excerpt : &module->bytes;
    request.inputs = &(lw_input){"the program", lw_bytes_of_text(sent)};
    ask(&request, keys, terms, outcome);
    lw_text_free(&excerpt);
}

static lw_compile_listener *_Atomic listener;

void lw_set_compile_listener(lw_compile_listener *wanted) {
    listener = wanted;
}

static void tell_listener(lw_compilation compilation, const lw_outcome *outcome) {
    lw_compile_listener *listen = listener;
    compilation.end = lw_nanoseconds();
    compilation.is_cached = outcome->is_cached;
    compilation.is_quick = outcome->reply.is_quick;
    compilation.has_failed = outcome->reply.status != LW_REPLY_DONE;
    if (listen)
        listen(&compilation);
}

void lw_tell_trial(const char *kernel, const char *alternative, const char *result, uint64_t start) {
    lw_compile_listener *listen = listener;
    if (listen)
        listen(&(lw_compilation){kernel, alternative, start, lw_nanoseconds(), .is_background = true,
                                 .is_optional = true, .trial_result = result});
}

/* With a module, the request's input only stands for it in the cache. */
static bool compile(const lw_request *request, const lw_module *module, const lw_compile_terms *terms,
                    lw_outcome *outcome) {
    uint64_t start = lw_nanoseconds();
    cache_keys keys = make_keys(*request);
    outcome->is_cached = keys.are_known && recall_any(request, &keys, outcome);
    if (!outcome->is_cached) {
        lw_outcome_free(outcome);
        if (terms->only_recalls)
            return false;
        if (module)
            ask_about_module(module, *request, &keys, terms, outcome);
        else
            ask(request, &keys, terms, outcome);
    }
    if (outcome->is_simplified)
        lw_log_warning(lw_text_string(&outcome->log));
    lw_compilation compilation = {request->kernel, terms->reason, start, .is_background = terms->is_background,
                                  .is_optional = terms->is_background && terms->tries_once};
    tell_listener(compilation, outcome);
    return outcome->reply.status == LW_REPLY_DONE;
}

bool lw_compile(const lw_request *request, const char *reason, lw_outcome *outcome) {
    return compile(request, NULL, &(lw_compile_terms){.reason = reason}, outcome);
}

/* The module's hash stands for its bytes, so that to look in the cache costs the same for a module of any size. */
bool lw_compile_module(const lw_module *module, lw_request request, const lw_compile_terms *terms,
                       lw_outcome *outcome) {
    request.target = module->binary.target;
    request.allows_quick = terms->allows_quick;
    if (terms->alternative)
        request.alternative = *terms->alternative;
    lw_apply_settings(&request);
    request.input_count = 1;
    request.inputs = &(lw_input){"the program's hash", {(const char *)&module->hash, sizeof module->hash}};
    return compile(&request, module, terms, outcome);
}

void lw_add_compile_failure(const lw_outcome *outcome, lw_text *log) {
    lw_text_add(log, outcome->is_out_of_memory ? "out of memory" : lw_text_string(&outcome->log));
}
