/* The environment, or each thread's copy of it. */
#include "base/os/environment.h"

#include "base/os/mutex.h"
#include "base/os/process.h"
#include "base/os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static lw_thread_key copy_key;
static atomic_bool has_key;

static void make_key(void) {
    has_key = lw_make_thread_key(&copy_key, NULL);
}

void lw_use_environment(char *const *copy) {
    static lw_once once;
    lw_run_once(&once, make_key);
    if (has_key)
        lw_set_thread_value(copy_key, copy);
}

char *const *lw_environment(void) {
    char *const *copy = has_key ? lw_thread_value(copy_key) : NULL;
    return copy ? copy : environ;
}

char **lw_copy_environment(void) {
    char *const *variables = lw_environment();
    size_t count = 0, text_size = 0;
    for (; variables && variables[count]; count++)
        text_size += strlen(variables[count]) + 1;
    char **copy = malloc((count + 1) * sizeof *copy + text_size);
    if (!copy)
        return NULL;
    char *text = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) {
        copy[i] = text;
        text = stpcpy(text, variables[i]) + 1;
    }
    copy[count] = NULL;
    return copy;
}

const char *lw_trusted_variable(const char *name) {
    size_t length = strlen(name);
    for (char *const *each = lw_environment(); each && *each; each++)
        if (**each == *name && strncmp(*each, name, length) == 0 && (*each)[length] == '=')
            return getauxval(AT_SECURE) ? NULL : *each + length + 1;
    return NULL;
}
