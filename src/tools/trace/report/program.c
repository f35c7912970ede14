/* Attaches the layer through the environment, which the program's children inherit, and looks after the process. */
#include "tools/trace/report/program.h"

#include "base/file.h"
#include "base/os/library.h"
#include "base/os/names.h"
#include "base/os/process.h"
#include "base/os/program.h"
#include "base/why.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LAYERS_VARIABLE "OPENCL_LAYERS"

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, SIGNALLED = 128 };

static lw_session *followed;

static void put_first(const char *variable, const char *item) {
    const char *earlier = getenv(variable);
    if (earlier && strstr(earlier, item))
        return;
    lw_text value = {0};
    lw_text_format(&value, "%s%s%s", item, earlier && *earlier ? lw_path_separator : "", earlier ? earlier : "");
    lw_set_variable(variable, lw_text_string(&value));
    lw_text_free(&value);
}

/* No call tells whether a loader takes layers, but one that does has the variable's name in it. */
static const char *loader_without_layers(void) {
    void *loader = lw_open_library(lw_loader_name, LW_LIBRARY_LAZY);
    const char *path = loader ? lw_library_at(lw_find_export(loader, "clGetPlatformIDs")) : NULL;
    lw_text contents = {0};
    bool lacks_layers = path && lw_file_read(path, SIZE_MAX / 4, &contents) &&
                        !memmem(contents.data, contents.size, LAYERS_VARIABLE, strlen(LAYERS_VARIABLE));
    lw_text_free(&contents);
    return lacks_layers ? path : NULL;
}

static bool put_own_path_first(const char *variable, const char *relative, lw_text *why) {
    lw_text path = {0};
    bool found = lw_own_path(relative, &path) && lw_may_access(path.data, LW_MAY_READ);
    if (found)
        put_first(variable, path.data);
    else
        lw_refuse(why, "cannot read %s: %s", lw_text_string(&path), strerror(errno));
    lw_text_free(&path);
    return found;
}

bool lw_program_prepare(lw_program *program, lw_text *why) {
    lw_text address = {0};
    *program = (lw_program){.session = lw_session_create(&address)};
    if (!program->session)
        return lw_refuse(why, "cannot make shared memory: %s", strerror(errno));
    lw_set_variable(LW_SESSION_VARIABLE, lw_text_string(&address));
    lw_text_free(&address);
    const char *loader = getenv(LW_LOADER_VARIABLE) ? NULL : loader_without_layers();
    if (loader)
        lw_set_variable(LW_LOADER_VARIABLE, loader);
    return put_own_path_first(LAYERS_VARIABLE, "lib/lanework/liblanework-trace.so", why) &&
           (!loader || put_own_path_first(lw_library_path_variable, "lib/lanework/trace-loader", why));
}

static void ring_doorbell(void) {
    lw_doorbell_ring(&followed->doorbell);
}

void lw_switch_off_program_caches(void) {
    lw_set_variable("PYOPENCL_NO_CACHE", "1");
    lw_set_variable("CACHELEVEL", "0"); /* tinygrad's */
}

int lw_program_start(lw_program *program, char **words, lw_text *why) {
    /* A binary from a program's own cache has no source, and one that we changed must not get into that cache. */
    if (lw_plan_needs_source(&program->session->plan))
        lw_switch_off_program_caches();
    followed = program->session;
    int cause = lw_start_program(words, ring_doorbell);
    if (!cause)
        return 0;
    lw_refuse(why, "cannot run '%s': %s", words[0], strerror(cause));
    return cause == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}

void lw_program_follow(lw_program *program, lw_record_handler *handle, void *context) {
    for (bool ended = false; !ended;) {
        lw_session_wait(program->session);
        ended = lw_has_program_ended(&program->ending);
        lw_session_drain(program->session, handle, context);
    }
    lw_session_close(program->session);
}

int lw_program_exit_status(const lw_program *program) {
    if (!program->ending.signal)
        return program->ending.exit_code;
    fflush(NULL);
    lw_end_by_signal(program->ending.signal);
    return SIGNALLED + program->ending.signal;
}
