/* Reading a cgroup's limits. */
#include "base/file.h"
#include "base/os/limits.h"
#include "base/os/linux/limits.h"
#include "support/check.h"

#include <string.h>

static void put(const char *folder, const char *name, const char *contents) {
    lw_text path = {0};
    lw_text_format(&path, "%s/%s", lw_test_folder(), folder);
    REQUIRE(lw_make_folders(path.data, 0700));
    lw_text_format(&path, "/%s", name);
    REQUIRE(lw_file_write(path.data, contents, strlen(contents), 0600));
    lw_text_free(&path);
}

TEST(the_tightest_ancestor_of_a_cgroup_counts) {
    put("outer", "cpu.max", "250000 100000\n");
    put("outer", "memory.max", "max\n");
    put("outer/inner", "cpu.max", "max 100000\n");
    put("outer/inner", "memory.max", "1073741824\n");
    lw_cgroup_limits limits = lw_read_cgroup_limits("0::/outer/inner\n", lw_test_folder());
    CHECK_EQUAL(limits.cores, 3);
    CHECK_EQUAL(limits.memory_size, 1 << 30);
}

TEST(a_container_sees_its_version_1_cgroup_at_the_top) {
    put("cpu,cpuacct", "cpu.cfs_quota_us", "50000\n");
    put("cpu,cpuacct", "cpu.cfs_period_us", "100000\n");
    put("cpu,cpuacct/free", "cpu.cfs_quota_us", "-1\n");
    put("cpu,cpuacct/free", "cpu.cfs_period_us", "100000\n");
    CHECK_EQUAL(lw_read_cgroup_limits("5:pids:/x\n4:cpu,cpuacct:/docker/abc\n", lw_test_folder()).cores, 1);
    CHECK_EQUAL(lw_read_cgroup_limits("4:cpu,cpuacct:/free\n", lw_test_folder()).cores, 1);
}

TEST(a_huge_quota_does_not_wrap_to_no_cores) {
    put("huge", "cpu.max", "18446744073709551615 100000\n");
    CHECK_EQUAL(lw_read_cgroup_limits("0::/huge\n", lw_test_folder()).cores, 184467440737096);
}

TEST(the_clock_is_the_first_processors) {
    CHECK_EQUAL(lw_parse_clock_mhz("processor\t: 0\ncpu MHz\t\t: 2400.5\n\ncpu MHz\t\t: 800.0\n"), 2400);
    CHECK_EQUAL(lw_parse_clock_mhz("processor\t: 0\ncpu MHz"), 0);
}

TEST(no_cgroup_means_no_limit) {
    CHECK(lw_read_cgroup_limits("", lw_test_folder()).cores == UINT64_MAX);
    CHECK(lw_read_cgroup_limits("nonsense\n0::/absent", lw_test_folder()).memory_size == UINT64_MAX);
    CHECK(lw_find_resources().thread_count >= 1);
}
