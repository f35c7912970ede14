/* Whatever happens to the compiler, and whatever the host has done, a build ends cleanly and the next one works. */
#include "base/file.h"
#include "compiler/support.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A thousand million tokens. */
static const char explosive_source[] = "#define A(x) x x x x x x x x x x\n"
                                       "#define B(x) A(A(A(x)))\n" KERNEL_OF("B(B(B(1 +))) 1");

/* Includes itself 2^100 times, in constant memory. */
static const char *endless_source(void) {
    static char source[1024];
    snprintf(source, sizeof source, "#include \"%s\"\n",
             write_file("endless.h", "#if __INCLUDE_LEVEL__ < 100\n#include __FILE__\n#include __FILE__\n#endif\n"));
    return source;
}

static void check_that_a_new_kernel_runs(void) {
    static _Atomic int serial;
    int value = ++serial;
    char options[32];
    snprintf(options, sizeof options, "-DVALUE=%d", value);
    CHECK_EQUAL(result_of(KERNEL_OF("VALUE"), options), value);
}

TEST(a_damaged_binary_is_refused) {
    cl_program program = lw_test_program(opencl(), KERNEL_OF("5"), "");
    size_t size;
    cl_int code;
    unsigned char *binary = binary_of(program, &size);
    for (size_t at = 0; at < size; at += at < 64 ? 1 : 37) {
        binary[at] ^= 0x10;
        CHECK(!program_from_binary(binary, size, &code) && code == CL_INVALID_BINARY);
        binary[at] ^= 0x10;
        CHECK(!program_from_binary(binary, at ? at : 1, &code) && code == CL_INVALID_BINARY);
    }
    free(binary);
    CHECK_EQUAL(run_program(program), 5);
}

/* The main thread's only child is the compiler. */
static void *kill_the_compiler(void *unused) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/children", getpid());
    pid_t child = 0;
    while (!child) {
        lw_text children = {0};
        usleep(50000);
        if (!lw_file_read(path, SIZE_MAX, &children))
            lw_test_skip("this kernel does not list a thread's children");
        child = (pid_t)strtol(lw_text_string(&children), NULL, 10);
        lw_text_free(&children);
    }
    kill(child, SIGKILL);
    return unused;
}

TEST(a_killed_compiler_is_a_failed_build) {
    pthread_t killer;
    const char *source = endless_source();
    opencl();
    REQUIRE(pthread_create(&killer, NULL, kill_the_compiler, NULL) == 0);
    CHECK_CONTAINS(log_of_build(source, "", CL_BUILD_PROGRAM_FAILURE), "the compiler was ended by signal 9");
    pthread_join(killer, NULL);
    check_that_a_new_kernel_runs();
}

TEST(the_compiler_has_a_limit_of_time) {
    setenv("LANEWORK_COMPILE_SECONDS", "1", 1);
    CHECK_CONTAINS(log_of_build(endless_source(), "", CL_BUILD_PROGRAM_FAILURE), "stopped after 1 s");
    unsetenv("LANEWORK_COMPILE_SECONDS");
    CHECK(waitpid(-1, NULL, WNOHANG) < 0);
    check_that_a_new_kernel_runs();
}

TEST(the_compiler_has_a_limit_of_memory) {
    setenv("LANEWORK_COMPILE_MB", "64", 1);
    CHECK_CONTAINS(log_of_build(explosive_source, "", CL_BUILD_PROGRAM_FAILURE), "ran out of memory");
    unsetenv("LANEWORK_COMPILE_MB");
    check_that_a_new_kernel_runs();
}

static void reap_every_child(int number) {
    (void)number;
    int saved = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved;
}

TEST(the_host_may_ignore_or_reap_children) {
    signal(SIGCHLD, SIG_IGN);
    check_that_a_new_kernel_runs();
    CHECK_CONTAINS(log_of_build("nonsense", "", CL_BUILD_PROGRAM_FAILURE), "unknown type name");
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = reap_every_child, .sa_flags = SA_RESTART}, NULL);
    check_that_a_new_kernel_runs();
    signal(SIGCHLD, SIG_DFL);
}

TEST(the_host_may_close_its_streams_and_leave_its_folder) {
    opencl();
    int input = dup(STDIN_FILENO), output = dup(STDOUT_FILENO);
    fflush(stdout);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    REQUIRE(lw_make_folders(path_of("gone"), 0700) && chdir(path_of("gone")) == 0 && rmdir(path_of("gone")) == 0);
    setenv("PATH", "/nowhere", 1);
    check_that_a_new_kernel_runs();
    REQUIRE(chdir("/") == 0);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
}

TEST(the_compiler_inherits_no_descriptor) {
    int descriptor = open(write_file("open.h", ""), O_RDONLY);
    REQUIRE(descriptor >= 0 && dup2(descriptor, 77) == 77);
    CHECK_EQUAL(result_of("#if !__has_include(\"/proc/self/fd/77\")\n" KERNEL_OF("1") "#endif\n", ""), 1);
    close(77);
    close(descriptor);
}

static void *build_and_run(void *shared_program) {
    CHECK_CL(clRetainProgram(shared_program));
    CHECK_EQUAL(run_program(shared_program), 99);
    check_that_a_new_kernel_runs();
    return NULL;
}

TEST(threads_build_at_once) {
    cl_program program = lw_test_program(opencl(), KERNEL_OF("99"), "");
    pthread_t threads[4];
    for (size_t i = 0; i < LW_COUNT(threads); i++)
        REQUIRE(pthread_create(&threads[i], NULL, build_and_run, program) == 0);
    for (size_t i = 0; i < LW_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK_CL(clReleaseProgram(program));
}
