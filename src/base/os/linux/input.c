/* /proc/self/fd/0 alone will not do: it starts a file anew, waits for a FIFO's next writer, and refuses a socket and
 * another user's pipe. So unless the input is a whole file, a thread relays it through a pipe of ours. */
#include "base/os/input.h"

#include "base/os/file.h"
#include "base/os/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static int pipe_ends[2];
static void (*fail)(int cause);

static void *relay(void *unused) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTTIN); /* which stops a reader in the background */
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    char block[1 << 16];
    for (ptrdiff_t size; (size = lw_read_some(STDIN_FILENO, block, sizeof block)) != 0;) {
        if (size < 0 && errno == EAGAIN)
            poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1);
        else if (size < 0 || !lw_write_all(pipe_ends[1], block, size))
            fail(errno);
    }
    close(pipe_ends[1]);
    return unused;
}

const char *lw_path_of_input(void (*give_up)(int cause)) {
    static char path[LW_PATH_SIZE];
    lw_file_facts facts = {0};
    if (!lw_inspect_file(STDIN_FILENO, &facts))
        give_up(errno);
    lw_path_of_file(STDIN_FILENO, path);
    bool is_whole_file = facts.kind == LW_FILE_REGULAR && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
    if (is_whole_file && lw_may_access(path, LW_MAY_READ))
        return path;
    fail = give_up;
    if (pipe2(pipe_ends, O_CLOEXEC) != 0)
        give_up(errno);
    if (!lw_start_thread(relay, NULL))
        give_up(EAGAIN);
    lw_path_of_file(pipe_ends[0], path);
    return path;
}
