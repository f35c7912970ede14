/* What glibc has gained since 2.28, and our code or Debian's static libraries call. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Or each library would export these to its host. */
#define HIDE(name) __asm__(".hidden " #name)

/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern const char *const _sys_siglist[NSIG];
/* NOLINTEND(bugprone-reserved-identifier) */

HIDE(gettid);
pid_t gettid(void) {
    return (pid_t)syscall(SYS_gettid);
}

HIDE(sigdescr_np);
const char *sigdescr_np(int number) {
    return number > 0 && number < NSIG ? _sys_siglist[number] : NULL;
}

HIDE(strerrordesc_np);
const char *strerrordesc_np(int cause) {
    return strerror_l(cause, newlocale(LC_ALL_MASK, "C", NULL)); /* that locale is static */
}

HIDE(arc4random);
uint32_t arc4random(void) {
    uint32_t number;
    while (getrandom(&number, sizeof number, 0) != sizeof number)
        if (errno != EINTR)
            abort();
    return number;
}

/* Only LLVM's timers ask, and the compiler has a heap of its own, of which glibc knows nothing. */
HIDE(mallinfo2);
struct mallinfo2 mallinfo2(void) {
    return (struct mallinfo2){0};
}

HIDE(sem_clockwait);
int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline) {
    enum { SECOND = 1000000000 };
    struct timespec now, wall;
    clock_gettime(clock, &now);
    clock_gettime(CLOCK_REALTIME, &wall);
    int64_t seconds = wall.tv_sec + deadline->tv_sec - now.tv_sec;
    int64_t nanoseconds = seconds * SECOND + wall.tv_nsec + deadline->tv_nsec - now.tv_nsec;
    return sem_timedwait(semaphore, &(struct timespec){nanoseconds / SECOND, nanoseconds % SECOND});
}

/* The list misses what another thread opens before the spawn, so glibc's own function is better where there is one. */
HIDE(posix_spawn_file_actions_addclosefrom_np);
int posix_spawn_file_actions_addclosefrom_np(posix_spawn_file_actions_t *actions, int first) {
    int (*newer)(posix_spawn_file_actions_t *, int) = dlsym(RTLD_DEFAULT, __func__);
    if (newer)
        return newer(actions, first);
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return errno;
    int error = 0;
    for (const struct dirent *entry; !error && (entry = readdir(open_files));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor >= first)
            error = posix_spawn_file_actions_addclose(actions, descriptor);
    }
    closedir(open_files);
    return error;
}
