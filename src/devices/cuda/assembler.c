/* CUDA's assembler is a library of its own, whose static objects are destroyed by exit handlers. It registers those
 * while it loads, which is too early for exit.c to stop, and crashes or hangs if it is used after them. So what is
 * first launched from a later handler is assembled by a new copy of that library, through its public interface. */
#include "devices/cuda/assembler.h"

#include "base/file.h"
#include "base/why.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct job *job;

static const struct link_map *original;
static atomic_bool is_exiting;
static atomic_bool is_destroyed; /* the original, or the latest copy */

static void note_destruction(void) {
    is_destroyed = true;
    is_exiting = true;
}

/* Loading it here puts its handlers right behind ours. */
void lw_assembler_open(void) {
    void *library = dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (library && !dlinfo(library, RTLD_DI_LINKMAP, &original))
        atexit(note_destruction);
}

/* For the original's own file, dlopen would return the original. The copy's stays open, so its name stays unique. */
static void *load_copy(lw_text *log) {
    lw_text bytes = {0};
    int file = memfd_create("assembler", MFD_CLOEXEC);
    bool is_copied =
        file >= 0 && lw_file_read(original->l_name, SIZE_MAX / 4, &bytes) && lw_write_all(file, bytes.data, bytes.size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    void *library = is_copied ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (!library)
        lw_text_format(log, "cannot load %s again: %s", original->l_name, is_copied ? dlerror() : strerror(errno));
    if (!library && file >= 0)
        close(file);
    lw_text_free(&bytes);
    return library;
}

static bool assemble(void *library, const char *ptx, unsigned sm, lw_text *code, lw_text *log) {
    int (*create)(job *, size_t, const char *) = dlsym(library, "nvPTXCompilerCreate");
    int (*compile)(job, int, const char *const *) = dlsym(library, "nvPTXCompilerCompile");
    int (*get_size)(job, size_t *) = dlsym(library, "nvPTXCompilerGetCompiledProgramSize");
    int (*get_code)(job, void *) = dlsym(library, "nvPTXCompilerGetCompiledProgram");
    int (*destroy)(job *) = dlsym(library, "nvPTXCompilerDestroy");
    job own;
    if (!create || !compile || !get_size || !get_code || !destroy || create(&own, strlen(ptx), ptx))
        return lw_refuse(log, "this version of NVIDIA's driver cannot assemble code while the process exits");
    char option[32];
    snprintf(option, sizeof option, "--gpu-name=sm_%u", sm);
    size_t size = 0;
    bool is_done = !compile(own, 1, &(const char *){option}) && !get_size(own, &size);
    void *bytes = is_done ? malloc(size) : NULL;
    is_done = bytes && !get_code(own, bytes);
    if (is_done)
        lw_text_append(code, bytes, size);
    free(bytes);
    destroy(&own);
    return (is_done && !code->failed) || lw_refuse(log, "NVIDIA's assembler failed while the process exits");
}

/* A copy's own handlers run as soon as the current one returns, and the next one then needs another copy. */
const void *lw_module_image(const char *ptx, unsigned sm, lw_text *storage, lw_text *log) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *copy;
    if (!is_exiting)
        return ptx;
    pthread_mutex_lock(&lock);
    if (is_destroyed && (copy = load_copy(log))) {
        is_destroyed = false;
        atexit(note_destruction);
    }
    bool is_done = copy && assemble(copy, ptx, sm, storage, log);
    pthread_mutex_unlock(&lock);
    return is_done ? storage->data : NULL;
}
