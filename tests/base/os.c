/* What the headers of base/os promise. */
#include "base/file.h"
#include "base/os/environment.h"
#include "base/os/isolation.h"
#include "base/os/locale.h"
#include "base/os/memory.h"
#include "base/os/mutex.h"
#include "base/os/process.h"
#include "base/os/shared.h"
#include "base/os/thread.h"
#include "support/check.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *try_to_lock(void *mutex) {
    if (!lw_mutex_try_lock(mutex))
        return NULL;
    lw_mutex_unlock(mutex);
    return mutex;
}

TEST(a_mutex_of_zeros_is_free_and_keeps_other_threads_out) {
    static lw_mutex mutex;
    lw_mutex_lock(&mutex);
    CHECK(!lw_run_on_thread(try_to_lock, &mutex));
    lw_mutex_unlock(&mutex);
    CHECK(lw_run_on_thread(try_to_lock, &mutex));
}

TEST(only_a_recursive_mutex_lets_its_holder_in_again) {
    for (lw_mutex_kind kind = LW_MUTEX_PLAIN; kind <= LW_MUTEX_RECURSIVE; kind++) {
        lw_mutex mutex;
        lw_mutex_init(&mutex, kind);
        lw_mutex_lock(&mutex);
        CHECK_EQUAL(try_to_lock(&mutex) != NULL, kind == LW_MUTEX_RECURSIVE);
        lw_mutex_unlock(&mutex);
        lw_mutex_destroy(&mutex);
    }
}

TEST(pages_are_aligned_whatever_their_size) {
    size_t page = lw_page_size();
    const size_t sizes[] = {1, page, 3 * page + 1};
    for (size_t alignment = 2 * page; alignment <= 512 * page; alignment *= 16) {
        for (size_t i = 0; i < LW_COUNT(sizes); i++) {
            char *pages = lw_map_pages(sizes[i], alignment, 0);
            REQUIRE(pages);
            CHECK_EQUAL((uintptr_t)pages % alignment, 0);
            CHECK_EQUAL(pages[sizes[i] - 1], 0);
            lw_unmap_pages(pages, sizes[i]);
            CHECK(!lw_is_page_mapped(pages));
        }
    }
}

static void note_name(const char *name, void *names) {
    lw_text_format(names, "%s ", name);
}

TEST(a_folder_is_visited_in_the_order_of_bytes) {
    char folder[LW_PATH_SIZE];
    REQUIRE(lw_make_temporary_folder(folder));
    const char *const made[] = {"b", ".hidden", "a", "C"};
    for (size_t i = 0; i < LW_COUNT(made); i++) {
        char path[2 * LW_PATH_SIZE];
        snprintf(path, sizeof path, "%s/%s", folder, made[i]);
        REQUIRE(lw_file_write(path, "", 0, 0600));
    }
    lw_text names = {0};
    CHECK(lw_visit_folder(folder, note_name, &names));
    CHECK_STRING(lw_text_string(&names), ".hidden C a b ");
    lw_remove_tree(folder);
    CHECK(!lw_visit_folder(folder, note_name, &names) && errno == ENOENT);
    lw_text_free(&names);
}

TEST(the_plain_locale_is_left_as_it_was_entered) {
    locale_t before = uselocale(NULL);
    void *earlier = lw_enter_plain_locale();
    CHECK(uselocale(NULL) != before);
    lw_leave_plain_locale(earlier);
    CHECK(uselocale(NULL) == before);
}

static lw_ending run_isolated(void (*run)(void *), void *argument) {
    lw_ending ending;
    REQUIRE(lw_run_isolated(&(lw_isolated_work){.run = run, .argument = argument}, &ending));
    return ending;
}

static void answer(void *number) {
    *(int *)number = 42;
}

static void leave_half_way(void *unused) {
    (void)unused;
    lw_exit_at_once(0);
}

static void get_killed(void *unused) {
    (void)unused;
    raise(SIGKILL);
}

TEST(isolated_work_tells_how_it_ended) {
    int *number = lw_share_memory(sizeof *number);
    REQUIRE(number);
    CHECK_EQUAL(run_isolated(answer, number).exit_code, LW_WORK_RETURNED);
    CHECK_EQUAL(*number, 42);
    CHECK_EQUAL(run_isolated(leave_half_way, NULL).exit_code, 0);
    lw_ending killed = run_isolated(get_killed, NULL);
    CHECK(killed.signal == SIGKILL && killed.was_killed && !killed.timed_out);
    lw_unshare_memory(number, sizeof *number);
}

static void join_and_lock(void *address) {
    lw_shared_mutex *mutexes = lw_join_memory(address, 2 * sizeof *mutexes);
    lw_shared_mutex_lock(&mutexes[0]);
    lw_shared_mutex_lock(&mutexes[1]);
}

TEST(a_shared_mutex_is_free_once_its_holder_has_died) {
    char address[LW_PATH_SIZE];
    lw_shared_mutex *mutexes = lw_offer_memory("test", 2 * sizeof *mutexes, address);
    REQUIRE(mutexes);
    CHECK(!lw_join_memory(address, sizeof *mutexes));
    lw_shared_mutex_init(&mutexes[0]);
    lw_shared_mutex_init(&mutexes[1]);
    CHECK_EQUAL(run_isolated(join_and_lock, address).exit_code, LW_WORK_RETURNED);
    CHECK(!lw_shared_mutex_is_held(&mutexes[0]));
    for (int round = 0; round < 2; round++) {
        lw_shared_mutex_lock(&mutexes[1]);
        CHECK(lw_shared_mutex_is_held(&mutexes[1]));
        lw_shared_mutex_unlock(&mutexes[1]);
    }
    lw_leave_memory(mutexes, 2 * sizeof *mutexes);
}

TEST(a_thread_with_a_copy_of_the_environment_sees_no_later_change) {
    lw_set_variable("LW_TEST_VARIABLE", "earlier");
    char **copy = lw_copy_environment();
    lw_set_variable("LW_TEST_VARIABLE", "later");
    lw_use_environment(copy);
    CHECK_STRING(lw_trusted_variable("LW_TEST_VARIABLE"), "earlier");
    CHECK(!lw_trusted_variable("LW_TEST_VARIABL"));
    lw_use_environment(NULL);
    CHECK_STRING(lw_trusted_variable("LW_TEST_VARIABLE"), "later");
    free(copy);
}
