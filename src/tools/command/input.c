/* Gives standard input a path, for readers that open their file themselves. Linux's /proc/self/fd/0 alone will not do:
 * it starts a file anew, waits for a FIFO's next writer, and refuses a socket and another user's pipe. */
#include "base/file.h"
#include "tools/command/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Noreturn static void give_up(int cause) {
    _exit(lw_cli_fail("cannot read standard input: %s", strerror(cause)));
}

static void *relay(void *pipe_end) {
    sigset_t signals;
    sigfillset(&signals);
    sigdelset(&signals, SIGTTIN); /* which stops a reader in the background */
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    char block[1 << 16];
    for (ssize_t size; (size = read(STDIN_FILENO, block, sizeof block)) != 0;) {
        if (size < 0 && (errno == EAGAIN || errno == EINTR))
            poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1);
        else if (size < 0 || !lw_write_all(*(int *)pipe_end, block, size))
            give_up(errno);
    }
    close(*(int *)pipe_end);
    return NULL;
}

static const char *relay_through_pipe(void) {
    static int ends[2];
    static char path[32];
    pthread_t thread;
    int cause = pipe2(ends, O_CLOEXEC) == 0 ? pthread_create(&thread, NULL, relay, &ends[1]) : errno;
    if (cause)
        give_up(cause);
    pthread_detach(thread);
    snprintf(path, sizeof path, "/proc/self/fd/%d", ends[0]);
    return path;
}

const char *lw_cli_input_path(const char *operand) {
    if (strcmp(operand, "-") != 0)
        return operand;
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0)
        give_up(errno);
    bool is_whole_file = S_ISREG(status.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
    return is_whole_file && access(LW_STANDARD_INPUT, R_OK) == 0 ? LW_STANDARD_INPUT : relay_through_pipe();
}
