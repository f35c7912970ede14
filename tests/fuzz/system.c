/* The small readers of what surrounds a process: ld.so.cache, os-release, scripts, a loader's strings, what a driver
 * prints on trial, /proc, cgroups, the settings and the command line.
 * sources: base/escape.c base/scratch.c libraries/client/device.c tools/command/options.c
 * sources: tools/command/values.c tools/doctor/binary.c tools/doctor/linux/builds.c tools/doctor/linux/files.c
 * sources: tools/doctor/linux/linker.c tools/doctor/linux/loader.c tools/doctor/linux/packages.c
 * sources: tools/doctor/open_binary.c tools/doctor/pool.c tools/doctor/trial.c */
#include "base/os/linux/limits.h"
#include "base/scratch.h"
#include "base/settings.h"
#include "fuzz.h"
#include "libraries/client/device.h"
#include "tools/command/options.h"
#include "tools/command/values.h"
#include "tools/doctor/linux/packages.h"
#include "tools/doctor/linux/survey.h"

static void read_binary(const lw_binary_file *file) {
    lw_pool_list libraries = lw_parse_linker_cache(file);
    lw_each_item (const lw_cached_library, library, libraries)
        require(strlen(library->name) < file->size && strlen(library->path) < file->size);
    const char *folder = lw_learn_loader_rules(file).folder;
    require(!folder || (*folder == '/' && strstr(folder, "/OpenCL/vendors")));
    if (lw_binary_begins(file, "#!"))
        require(*lw_interpreter_of(file) && !strpbrk(lw_interpreter_of(file), " \t\r\n"));
}

static void hear_trial(const char *bytes, size_t size) {
    lw_trial trial = {.step = "starting", .death = "ended"};
    lw_trial_hear(&trial, bytes, size);
    lw_pool_list devices = lw_trial_devices(&trial);
    lw_each_item (const lw_tried_device, device, devices)
        require(device->state == LW_DEVICE_UNTRIED || !strpbrk(device->output, "\r\x1b"));
    const char *library = lw_find_unopened_library(lw_describe_death(&trial));
    require(!library || !strpbrk(library, " \n/"));
    lw_text_free(&trial.line);
}

static void read_for_doctor(const char *string) {
    require(!strpbrk(lw_join(lw_parse_distribution_ids(string), ","), "\r\n\"' "));
    const char *word = lw_quote(string);
    require(strcmp(lw_visible(word), word) == 0);
}

static lw_text cgroups;

static void remove_cgroups(void) {
    lw_remove_tree(cgroups.data);
}

/* Every limit of every controller is the input. */
static void mount_cgroups(const char *input) {
    static const char *const limits[] = {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us", "memory.max",
                                         "memory.limit_in_bytes"};
    require(lw_make_scratch_folder(&cgroups) && atexit(remove_cgroups) == 0);
    for (size_t i = 0; i < LW_COUNT(limits); i++)
        require(symlink(input, lw_path_in(cgroups.data, limits[i])) == 0);
    require(symlink(".", lw_path_in(cgroups.data, "cpu")) == 0 &&
            symlink(".", lw_path_in(cgroups.data, "memory")) == 0);
}

static void read_machine(const char *string) {
    const char *input = file_of(string, strlen(string));
    if (!cgroups.data)
        mount_cgroups(input);
    /* The second is the input as a list of memberships, unless that could lead out of the folder. */
    const char *memberships[] = {"2:cpu:\n1:memory:\n0::", strstr(string, "..") ? "" : string};
    for (size_t i = 0; i < LW_COUNT(memberships); i++) {
        lw_cgroup_limits limits = lw_read_cgroup_limits(memberships[i], cgroups.data);
        require(limits.cores > 0 && limits.memory_size > 0);
    }
    require(lw_parse_clock_mhz(string) == 0 || strstr(string, "MHz"));
}

/* In an environment of its own, as setenv never frees a value. */
static void read_setting(lw_setting_id id, const char *value) {
    const lw_setting *setting = &lw_settings[id];
    char **real_environment = environ;
    environ = (char *[]){lw_phrase("%s=%s", setting->name, value), NULL};
    lw_text complaint = {0};
    require(lw_setting_check(id, &complaint) == (complaint.size == 0));
    uint64_t number = lw_setting_number(id);
    environ = real_environment;
    lw_text_free(&complaint);
    if (setting->kind == LW_SETTING_IS_NUMBER)
        require(number >= setting->minimum && number <= setting->maximum);
    else
        require(number < (setting->choices ? lw_split(setting->choices, "|").count : 2));
}

static bool has_complained;

int lw_cli_usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    has_complained = *lw_vphrase(format, arguments);
    va_end(arguments);
    return LW_EXIT_USAGE;
}

int lw_cli_fail(const char *format, ...) {
    require(!format);
    return LW_EXIT_FAILED;
}

static void read_command_line(lw_pool_list words, bool runs_program) {
    long long number = 1;
    const char *selector = NULL;
    lw_option_list list = {0};
    const lw_option options[] = {
        {"flag", 'f', .flag = &(bool){false}},
        {"string", 's', "S", .string = &selector},
        {"list", 'l', "L", .list = &list},
        {"real", 0, "R", .real = &(double){0}},
        {"number", 'n', "N", .integer = &number, .least = 1, .most = 99},
        {0},
    };
    lw_subcommand command = {"test", "FILE", 1, 3, runs_program, .options = options};
    int count = 0;
    has_complained = false;
    lw_parse_result result = lw_parse_options(&command, (char **)words.items, &count);
    require(has_complained == (result == LW_PARSE_FAILED) && number >= 1 && number <= 99);
    require(result != LW_PARSED || (count >= 1 && count <= 3 && !words.items[count]));
    lw_client_device device = {.type = CL_DEVICE_TYPE_CPU, .platform_name = "a", .name = "b"};
    require(lw_device_matches(&device, 7, selector) || selector);
    free(list.items);
}

static void read_values(const char *string, int rank) {
    enum { MOST = 4096 };
    uint32_t sizes[3], count = lw_parse_extent(string, MOST, sizes);
    uint64_t product = (uint64_t)sizes[0] * sizes[1] * sizes[2];
    require(count <= 3 && product >= 1 && product <= MOST);
    lw_axis_list list;
    lw_text why = {0};
    require(lw_parse_axes(string, rank, &list, &why) ? list.count >= 1 : why.size > 0);
    for (int i = 0; i < list.count; i++)
        require(list.axes[i] >= 0 && list.axes[i] < rank && !lw_lists_axis(list.axes, i, list.axes[i]));
    lw_text_free(&why);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_binary(&(lw_binary_file){.data = data, .size = size});
    hear_trial((const char *)data, size);
    if (size <= LONGEST_TEXT) {
        char *string = string_of(data, size);
        read_for_doctor(string);
        read_machine(string);
        for (lw_setting_id id = 0; id < LW_SETTING_COUNT; id++)
            read_setting(id, string);
        read_command_line(lw_split(string, "\n"), size % 2);
        read_values(string, 1 + (int)(size % LW_ARRAY_MAX_RANK));
        free(string);
    }
    lw_pool_release();
    return 0;
}
