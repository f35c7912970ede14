/* Starts the program, and passes signals on to it. */
#include "base/os/program.h"

#include "base/os/linux/ending.h"
#include "base/os/names.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t program;
static void (*tell_news)(void);

int lw_become_program(char **words) {
    execvp(words[0], words);
    return errno;
}

/* A terminal signals the program by itself. What was sent to us alone is passed on. */
static void on_signal(int number, siginfo_t *origin, void *unused) {
    (void)unused;
    int cause = errno;
    if (number != SIGCHLD && number != SIGPIPE && origin->si_code != SI_KERNEL && program > 0)
        kill(program, number);
    tell_news();
    errno = cause;
}

static void catch_signals(void) {
    static const int numbers[] = {SIGCHLD, SIGPIPE, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, 0};
    const struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (const int *number = numbers; *number; number++) {
        struct sigaction earlier;
        sigaction(*number, NULL, &earlier);
        /* The program inherits a signal that is ignored, as it would without us. */
        if (earlier.sa_handler != SIG_IGN || *number == SIGCHLD)
            sigaction(*number, &action, NULL);
    }
}

/* As execvp does for a script without a #! line. */
static int start_in_shell(char **words) {
    static const char *const start[] = {"sh", "-c", "exec \"$@\"", "sh"};
    const size_t start_count = sizeof start / sizeof *start;
    size_t count = 0;
    while (words[count])
        count++;
    char **arguments = calloc(start_count + count + 1, sizeof *arguments);
    if (!arguments)
        return ENOMEM;
    memcpy(arguments, start, sizeof start);
    memcpy(arguments + start_count, words, count * sizeof *words);
    int cause = posix_spawn(&program, lw_shell_path, NULL, NULL, arguments, environ);
    free(arguments);
    return cause;
}

int lw_start_program(char **words, void (*on_news)(void)) {
    tell_news = on_news;
    catch_signals();
    int cause = posix_spawnp(&program, words[0], NULL, NULL, words, environ);
    return cause == ENOEXEC ? start_in_shell(words) : cause;
}

bool lw_has_program_ended(lw_ending *ending) {
    if (!lw_collect_child(program, WNOHANG, ending))
        return false;
    program = 0;
    return true;
}
