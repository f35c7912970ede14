/* Attaches the layer through the environment, which the program's children inherit, and looks after the process. */
#include "tools/trace/report/program.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/why.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LAYERS_VARIABLE "OPENCL_LAYERS"

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, SIGNALLED = 128 };

static lw_program *followed;

static void put_first(const char *variable, const char *item) {
    const char *earlier = getenv(variable);
    if (earlier && strstr(earlier, item))
        return;
    lw_text value = {0};
    lw_text_format(&value, "%s%s%s", item, earlier && *earlier ? ":" : "", earlier ? earlier : "");
    setenv(variable, lw_text_string(&value), 1);
    lw_text_free(&value);
}

/* No call tells whether a loader takes layers, but one that does has the variable's name in it. */
static const char *loader_without_layers(void) {
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    Dl_info symbol;
    lw_text contents = {0};
    bool lacks_layers = loader && dladdr(dlsym(loader, "clGetPlatformIDs"), &symbol) &&
                        lw_file_read(symbol.dli_fname, SIZE_MAX / 4, &contents) &&
                        !memmem(contents.data, contents.size, LAYERS_VARIABLE, strlen(LAYERS_VARIABLE));
    lw_text_free(&contents);
    return lacks_layers ? symbol.dli_fname : NULL;
}

static bool put_own_path_first(const char *variable, const char *relative, lw_text *why) {
    lw_text path = {0};
    bool found = lw_own_path(relative, &path) && access(path.data, R_OK) == 0;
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
    setenv(LW_SESSION_VARIABLE, lw_text_string(&address), 1);
    lw_text_free(&address);
    const char *loader = getenv(LW_LOADER_VARIABLE) ? NULL : loader_without_layers();
    if (loader)
        setenv(LW_LOADER_VARIABLE, loader, 1);
    return put_own_path_first(LAYERS_VARIABLE, "lib/lanework/liblanework-trace.so", why) &&
           (!loader || put_own_path_first("LD_LIBRARY_PATH", "lib/lanework/trace-loader", why));
}

/* A terminal signals the program by itself. What was sent to us alone is passed on. */
static void on_signal(int number, siginfo_t *origin, void *unused) {
    (void)unused;
    int cause = errno;
    if (number != SIGCHLD && number != SIGPIPE && origin->si_code != SI_KERNEL && followed->process > 0)
        kill(followed->process, number);
    sem_post(&followed->session->doorbell);
    errno = cause;
}

static void catch_signals(void) {
    static const int numbers[] = {SIGCHLD, SIGPIPE, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < LW_COUNT(numbers); i++) {
        struct sigaction earlier;
        sigaction(numbers[i], NULL, &earlier);
        /* The program inherits a signal that is ignored, as it would without us. */
        if (earlier.sa_handler != SIG_IGN || numbers[i] == SIGCHLD)
            sigaction(numbers[i], &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART},
                      NULL);
    }
}

/* As execvp does for a script without a #! line. */
static int start_in_shell(pid_t *process, char **words) {
    lw_text command = {0};
    lw_text_add(&command, "exec");
    for (char **word = words; *word; word++) {
        lw_text_add(&command, " ");
        lw_escape_shell(&command, *word);
    }
    int cause = command.failed
                    ? ENOMEM
                    : posix_spawn(process, "/bin/sh", NULL, NULL, (char *[]){"sh", "-c", command.data, NULL}, environ);
    lw_text_free(&command);
    return cause;
}

int lw_program_start(lw_program *program, char **words, lw_text *why) {
    /* A binary from PyOpenCL's cache has no source, and one that we changed must not get into that cache. */
    if (lw_plan_needs_source(&program->session->plan))
        setenv("PYOPENCL_NO_CACHE", "1", 1);
    followed = program;
    catch_signals();
    int cause = posix_spawnp(&program->process, words[0], NULL, NULL, words, environ);
    if (cause == ENOEXEC)
        cause = start_in_shell(&program->process, words);
    if (!cause)
        return 0;
    lw_refuse(why, "cannot run '%s': %s", words[0], strerror(cause));
    return cause == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}

void lw_program_follow(lw_program *program, lw_record_handler *handle, void *context) {
    for (bool ended = false; !ended;) {
        lw_session_wait(program->session);
        ended = waitpid(program->process, &program->wait_status, WNOHANG) != 0;
        lw_session_drain(program->session, handle, context);
    }
    program->process = 0;
    lw_session_close(program->session);
}

int lw_program_exit_status(const lw_program *program) {
    if (!WIFSIGNALED(program->wait_status))
        return WEXITSTATUS(program->wait_status);
    int number = WTERMSIG(program->wait_status);
    fflush(NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    raise(number);
    return SIGNALLED + number;
}
