/* The disk cache: what it spares, what it notices, and what it survives. */
#include "base/file.h"
#include "compiler/support.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void use_cache(const char *name) {
    setenv("LANEWORK_CACHE_DIR", path_of(name), 1);
    setenv("LANEWORK_SAVE_REQUEST", path_of("request"), 1);
    unlink(path_of("request"));
}

/* Since the last call. */
static bool compiler_ran(void) {
    return unlink(path_of("request")) == 0;
}

static glob_t list_entries(void) {
    char pattern[1024];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "%s/[0-9a-f]*", getenv("LANEWORK_CACHE_DIR"));
    REQUIRE(glob(pattern, 0, NULL, &found) == 0);
    return found;
}

static struct stat status_of(const char *path) {
    struct stat status;
    REQUIRE(stat(path, &status) == 0);
    return status;
}

TEST(a_second_run_needs_no_compiler) {
    use_cache("second");
    const char *source = "#warning kept\n" KERNEL_OF("VALUE");
    CHECK(result_of(source, "-DVALUE=1") == 1 && compiler_ran());
    CHECK(result_of(source, "-DVALUE=1") == 1 && !compiler_ran());
    CHECK_CONTAINS(log_of_build(source, "-DVALUE=1", CL_SUCCESS), "warning: kept");
    CHECK(result_of(source, "-DVALUE=2") == 2 && compiler_ran());
    CHECK_EQUAL(status_of(path_of("second")).st_mode & 0777, 0700);
}

TEST(included_files_are_part_of_the_key) {
    use_cache("included");
    const char *source = "#include \"value.h\"\n" KERNEL_OF("VALUE"), *options = "-I early -I late";
    write_file("one/late/value.h", "#define VALUE 1");
    REQUIRE(chdir(path_of("one")) == 0);
    CHECK(result_of(source, options) == 1 && compiler_ran());
    CHECK(result_of(source, options) == 1 && !compiler_ran());
    write_file("one/late/value.h", "#define VALUE 2");
    CHECK_EQUAL(result_of(source, options), 2);
    write_file("one/early/value.h", "#define VALUE 3");
    CHECK_EQUAL(result_of(source, options), 3);
    write_file("two/value.h", "#define VALUE 4");
    REQUIRE(chdir(path_of("two")) == 0);
    CHECK_EQUAL(result_of(source, options), 4);
    REQUIRE(chdir("/") == 0);
}

TEST(the_translator_is_part_of_the_key) {
    use_cache("translator");
    const char *source = KERNEL_OF("__OPENCL_VERSION__");
    setenv("LANEWORK_SPIRV_TRANSLATOR", path_of("llvm-spirv"), 1);
    CHECK_EQUAL(result_of(source, ""), 300);
    write_file("llvm-spirv", "#!/bin/sh\n");
    REQUIRE(chmod(path_of("llvm-spirv"), 0700) == 0);
    CHECK(result_of(source, "") == 310 && compiler_ran());
    CHECK(result_of(source, "") == 310 && !compiler_ran());
    write_file("llvm-spirv", "#!/bin/sh\n# upgraded\n");
    REQUIRE(chmod(path_of("llvm-spirv"), 0700) == 0);
    CHECK(result_of(source, "") == 310 && compiler_ran());
    unsetenv("LANEWORK_SPIRV_TRANSLATOR");
}

TEST(the_time_is_not_kept) {
    use_cache("time");
    for (int i = 0; i < 2; i++)
        CHECK(*log_of_build(KERNEL_OF("__TIME__[7]"), "", CL_SUCCESS) == '\0' && compiler_ran());
}

static void flip_a_bit(const char *path) {
    lw_text contents = {0};
    REQUIRE(lw_file_read(path, SIZE_MAX, &contents));
    contents.data[contents.size / 2] ^= 1;
    REQUIRE(lw_file_write(path, contents.data, contents.size, 0600));
    lw_text_free(&contents);
}

static void cut_short(const char *path) {
    REQUIRE(truncate(path, 10) == 0);
}

static void open_to_all(const char *path) {
    CHECK_EQUAL(status_of(path).st_mode & 0777, 0600);
    REQUIRE(chmod(path, 0666) == 0);
}

static void replace_by_a_pipe(const char *path) {
    REQUIRE(unlink(path) == 0 && mkfifo(path, 0600) == 0);
}

TEST(a_damaged_entry_is_made_again) {
    use_cache("damaged");
    void (*const damages[])(const char *path) = {flip_a_bit, cut_short, open_to_all, replace_by_a_pipe};
    CHECK(result_of(KERNEL_OF("7"), "") == 7 && compiler_ran());
    glob_t entries = list_entries();
    for (size_t i = 0; i < LW_COUNT(damages); i++) {
        for (size_t j = 0; j < entries.gl_pathc; j++)
            damages[i](entries.gl_pathv[j]);
        CHECK(result_of(KERNEL_OF("7"), "") == 7 && compiler_ran());
        CHECK(result_of(KERNEL_OF("7"), "") == 7 && !compiler_ran());
    }
    globfree(&entries);
}

TEST(the_cache_is_optional) {
    write_file("plain file", "");
    use_cache("plain file/cache");
    CHECK_EQUAL(result_of(KERNEL_OF("8"), ""), 8);
    use_cache("unused");
    setenv("LANEWORK_CACHE", "off", 1);
    CHECK_EQUAL(result_of(KERNEL_OF("8"), ""), 8);
    unsetenv("LANEWORK_CACHE");
    CHECK(access(path_of("unused"), F_OK) != 0);
}

/* The options are stored in the binary, which makes each entry large at little cost. */
static void build_large(int number) {
    lw_text options = {0};
    lw_text_format(&options, "-DPADDING=%0200000d", number);
    log_of_build(KERNEL_OF("9"), options.data, CL_SUCCESS);
    lw_text_free(&options);
}

TEST(the_size_is_bounded_and_other_files_stay) {
    use_cache("bounded");
    const char *notes = write_file("bounded/notes.txt", "mine");
    setenv("LANEWORK_CACHE_MB", "1", 1);
    for (int i = 0; i < 12; i++) {
        build_large(i);
        glob_t entries = list_entries();
        off_t total = 0;
        for (size_t j = 0; j < entries.gl_pathc; j++)
            total += status_of(entries.gl_pathv[j]).st_size;
        CHECK_THAT(total <= 1 << 20, "the cache holds %ld bytes", total);
        globfree(&entries);
    }
    CHECK(compiler_ran());
    build_large(11);
    CHECK(!compiler_ran());
    build_large(0);
    CHECK(compiler_ran());
    unsetenv("LANEWORK_CACHE_MB");
    CHECK_EQUAL(status_of(notes).st_size, 4);
}

/* Older than any entry, so it would be the first to go. */
static const char *write_old_file(const char *name, const char *contents, size_t size) {
    const char *path = write_file(name, "");
    REQUIRE(lw_file_write(path, contents, size, 0600));
    REQUIRE(utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0) == 0);
    return path;
}

TEST(only_what_the_cache_wrote_is_evicted) {
    use_cache("shared");
    setenv("LANEWORK_CACHE_MB", "1", 1);
    build_large(0);
    glob_t entries = list_entries();
    lw_text entry = {0};
    REQUIRE(lw_file_read(entries.gl_pathv[0], SIZE_MAX, &entry));
    const char text[] = "a download that is named by its MD5 sum";
    const char *foreign[] = {
        write_old_file("shared/0123456789abcdef0123456789abcdef", text, sizeof text),
        write_old_file("shared/d41d8cd98f00b204e9800998ecf8427e", "", 0),
        write_old_file("shared/00000000000000000000000000000001", entry.data, entry.size),
        write_old_file("shared/.12-3.tmp", text, sizeof text),
        write_old_file("shared/.2024-01-31.tmp", entry.data, entry.size),
        write_old_file("shared/..tmp", "", 0),
    };
    const char *abandoned = write_old_file("shared/.45-6.tmp", entry.data, entry.size / 2);
    for (int i = 1; i < 8; i++)
        build_large(i);
    for (size_t i = 0; i < LW_COUNT(foreign); i++)
        CHECK_THAT(access(foreign[i], F_OK) == 0, "%s is gone", foreign[i]);
    CHECK(access(abandoned, F_OK) != 0);
    CHECK(access(entries.gl_pathv[0], F_OK) != 0);
    unsetenv("LANEWORK_CACHE_MB");
    lw_text_free(&entry);
    globfree(&entries);
}
