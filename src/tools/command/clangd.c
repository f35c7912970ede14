/* `lanework clangd`: writes the settings with which clangd reads .cl files as a device's compiler would. */
#include "base/file.h"
#include "libraries/client/device.h"
#include "tools/command/cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FEATURES = 256, LARGEST_FILE = 1 << 20 };

/* The file's documents are parted by lines of three dashes. Ours is the one that starts so. */
static const char mark[] = "# Written by `lanework clangd`";
static const char divider[] = "---\n";

static const char *selector, *standard = "CL1.2";
static lw_option_list definitions, folders;

/* As a string of JSON, which is one of YAML too. */
static void add_flag(lw_text *settings, const char *start, const char *rest) {
    lw_text flag = {0};
    lw_json quoted = {.compact = true};
    lw_text_format(&flag, "%s%s", start, rest);
    lw_json_string(&quoted, NULL, lw_text_string(&flag));
    const char *text = lw_text_string(&quoted.text);
    lw_text_format(settings, "    - %.*s\n", (int)strcspn(text, "\n"), text);
    lw_text_free(&quoted.text);
    lw_text_free(&flag);
}

/* Clang defines the macros of only those extensions that it knows. */
static void add_features(lw_text *settings, cl_device_id device) {
    lw_text extensions = {0}, switches = {0};
    lw_device_string(device, CL_DEVICE_EXTENSIONS, &extensions);
    for (char *rest = extensions.data, *name; (name = strsep(&rest, " "));) {
        if (!*name)
            continue;
        lw_text_format(&switches, ",+%s", name);
        add_flag(settings, "-D", name);
    }
    static cl_name_version features[MOST_FEATURES];
    size_t size = 0;
    if (clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_FEATURES, sizeof features, features, &size) != CL_SUCCESS)
        size = 0;
    for (size_t i = 0; i < size / sizeof *features; i++) {
        lw_text_format(&switches, ",+%s", features[i].name);
        if (strcmp(standard, "CL3.0") == 0)
            add_flag(settings, "-D", features[i].name);
    }
    add_flag(settings, "-Xclang", "");
    add_flag(settings, "-cl-ext=-all", lw_text_string(&switches));
    lw_text_free(&switches);
    lw_text_free(&extensions);
}

static void add_device_macros(lw_text *settings, cl_device_id device) {
    lw_text version = {0};
    lw_device_string(device, CL_DEVICE_VERSION, &version);
    const char *digits = strpbrk(lw_text_string(&version), "123456789");
    if (digits && digits[1] == '.')
        add_flag(settings, "-D__OPENCL_VERSION__=", (char[]){digits[0], digits[2], '0', '\0'});
    lw_text_free(&version);
    add_flag(settings, lw_device_number(device, CL_DEVICE_IMAGE_SUPPORT) ? "-D" : "-U", "__IMAGE_SUPPORT__");
}

static bool add_settings(lw_text *settings, const lw_client_device *device) {
    lw_text_format(settings, "%s for %s: %s\n", mark, device->platform_name, device->name);
    lw_text_add(settings, "If:\n  PathMatch: .*\\.cl\nCompileFlags:\n  Add:\n");
    add_flag(settings, "-xcl", "");
    add_flag(settings, "-cl-std=", standard);
    /* The whole header in place of Clang's table, which has fewer functions and gives no completions. */
    add_flag(settings, "-cl-no-stdinc", "");
    add_flag(settings, "-Xclang", "");
    add_flag(settings, "-finclude-default-header", "");
    add_features(settings, device->id);
    add_device_macros(settings, device->id);
    for (size_t i = 0; i < definitions.count; i++)
        add_flag(settings, "-D", definitions.items[i]);
    for (size_t i = 0; i < folders.count; i++) {
        char whole[LW_PATH_SIZE]; /* clangd would start from each file's own folder */
        if (!lw_resolve_path(folders.items[i], whole))
            return !lw_cli_fail("cannot find the folder %s: %s", folders.items[i], strerror(errno));
        add_flag(settings, "-I", whole);
    }
    return true;
}

static const char *after_divider(const char *text) {
    const char *next = strstr(text, "\n---");
    next = next ? strchr(next + 1, '\n') : NULL;
    return next ? next + 1 : NULL;
}

/* Each is followed by a divider. */
static void add_other_documents(lw_text *settings, const char *document) {
    while (document && *document) {
        const char *next = after_divider(document);
        size_t size = next ? (size_t)(next - document) : strlen(document);
        if (!lw_starts_with(document, mark)) {
            lw_text_append(settings, document, size);
            lw_text_format(settings, "%s%s", document[size - 1] == '\n' ? "" : "\n", next ? "" : divider);
        }
        document = next;
    }
}

static int write_settings(const char *path, const lw_client_device *device) {
    lw_text earlier = {0}, settings = {0};
    int status = LW_EXIT_FINE;
    if (!lw_file_read(path, LARGEST_FILE, &earlier) && errno != ENOENT)
        status = lw_cli_fail("cannot read %s: %s", path, strerror(errno));
    add_other_documents(&settings, earlier.data);
    if (status == LW_EXIT_FINE && !add_settings(&settings, device))
        status = LW_EXIT_FAILED;
    if (status == LW_EXIT_FINE && (settings.failed || !lw_file_write(path, settings.data, settings.size, 0666)))
        status = lw_cli_fail("cannot write %s: %s", path, strerror(settings.failed ? ENOMEM : errno));
    if (status == LW_EXIT_FINE)
        printf("%s now has clangd read .cl files as %s, for %s: %s\n", path, standard, device->platform_name,
               device->name);
    lw_text_free(&earlier);
    lw_text_free(&settings);
    return status;
}

static bool is_standard(const char *name) {
    static const char *const names[] = {"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"};
    for (size_t i = 0; i < LW_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static int run(int count, char **operands) {
    if (!is_standard(standard))
        return lw_cli_usage_error("--std is CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0, not '%s'", standard);
    if (!lw_cli_open_loader())
        return LW_EXIT_FAILED;
    lw_client_device device;
    lw_text path = {0}, why = {0};
    lw_text_format(&path, "%s/.clangd", count ? operands[0] : ".");
    int status = lw_find_device(selector, &device) || lw_explain_no_device(selector, &why)
                     ? write_settings(lw_text_string(&path), &device)
                     : lw_cli_fail("%s", lw_text_string(&why));
    lw_text_free(&path);
    lw_text_free(&why);
    return status;
}

const lw_subcommand lw_clangd_subcommand = {
    .name = "clangd",
    .operands = "[FOLDER]",
    .most_operands = 1,
    .summary = "set up clangd for the .cl files below a folder, with a device's features",
    .details = "It writes its part of FOLDER/.clangd, and keeps the rest of that file. FOLDER is by default this one.",
    .options =
        (const lw_option[]){
            {"device", 'd', "DEVICE", "a device's number, cpu, gpu, or a part of its name", .string = &selector},
            {"std", 0, "VERSION", "as for -cl-std (default: CL1.2, as in a build without it)", .string = &standard},
            {"define", 'D', "NAME[=VALUE]", "a macro that the host program defines", .list = &definitions},
            {"include", 'I', "FOLDER", "look for headers there", .list = &folders},
            {0},
        },
    .run = run,
};
