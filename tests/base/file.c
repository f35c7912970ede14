/* Whole files, and paths relative to our own. */
#include "base/file.h"
#include "support/check.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void check_contents(const char *path, const char *expected) {
    lw_text contents = {0};
    CHECK(lw_file_read(path, 100, &contents));
    CHECK_STRING(contents.data, expected);
    lw_text_free(&contents);
}

TEST(a_write_replaces_the_file_behind_a_link) {
    REQUIRE(chdir(lw_test_folder()) == 0);
    CHECK(lw_make_folders("a/b c/d", 0700));
    CHECK(lw_file_write("a/b c/d/file", "old text", 8, 0600));
    REQUIRE(symlink("a/b c/d/file", "link") == 0);
    CHECK(lw_file_write("link", "new", 3, 0600));
    check_contents("a/b c/d/file", "new");
    CHECK(lw_file_write("link", "", 0, 0600));
    check_contents("link", "");
}

TEST(a_write_makes_the_file_that_a_link_names) {
    REQUIRE(chdir(lw_test_folder()) == 0);
    REQUIRE(symlink("later", "early link") == 0 && symlink("circle", "circle") == 0);
    CHECK(lw_file_write("early link", "new", 3, 0600));
    check_contents("later", "new");
    CHECK(!lw_file_write("circle", "new", 3, 0600) && errno == ELOOP);
}

TEST(a_replaced_file_keeps_its_permissions) {
    REQUIRE(chdir(lw_test_folder()) == 0);
    struct stat status;
    CHECK(lw_file_write("private", "old", 3, 0600) && lw_file_write("private", "new", 3, 0666));
    CHECK(stat("private", &status) == 0 && (status.st_mode & 0777) == 0600);
}

TEST(failures_leave_their_cause) {
    REQUIRE(chdir(lw_test_folder()) == 0);
    lw_text contents = {0};
    CHECK(!lw_file_read("absent", 100, &contents) && errno == ENOENT);
    CHECK(!lw_file_read(".", 100, &contents) && errno == EISDIR);
    CHECK(!lw_file_read("/dev/zero", 100, &contents) && errno == EFBIG);
    CHECK(!lw_file_write("absent/file", "x", 1, 0600) && errno == ENOENT);
    CHECK(lw_file_write("plain", "x", 1, 0600));
    CHECK(!lw_make_folders("plain/folder", 0700) && errno == ENOTDIR);
    lw_text_free(&contents);
}

TEST(own_paths_start_above_the_executable) {
    lw_text path = {0};
    REQUIRE(lw_own_path("bin/test_base", &path));
    CHECK(access(path.data, X_OK) == 0);
    lw_text_free(&path);
}
