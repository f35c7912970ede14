/* Lists registered drivers, and aims the loader at a list of our choice through a temporary folder of .icd files,
 * which is the one way that every loader understands. */
#include "libraries/client/vendors.h"

#include "base/file.h"
#include "base/os/process.h"
#include "base/scratch.h"
#include "libraries/client/loader.h"

#include <stdlib.h>
#include <string.h>

static const char *chosen_folder(void) {
    const char *folder = getenv("OCL_ICD_VENDORS");
    if (!folder || !*folder)
        folder = getenv("OPENCL_VENDOR_PATH");
    return folder && *folder ? folder : NULL;
}

typedef struct {
    lw_vendors *vendors;
    const char *folder;
    bool skips_ours;
} listing;

static void add_registration(const char *name, void *context) {
    const listing *list = context;
    lw_vendors *vendors = list->vendors;
    if (!lw_ends_with(name, ".icd"))
        return;
    lw_text path = {0}, library = {0};
    lw_text_format(&path, "%s/%s", list->folder, name);
    if (vendors->count < LW_MAX_VENDORS && lw_file_read(lw_text_string(&path), 1 << 16, &library) &&
        !(list->skips_ours && strstr(library.data, "liblanework.so")))
        lw_text_append(&vendors->libraries[vendors->count++], library.data, strcspn(library.data, "\n"));
    lw_text_free(&library);
    lw_text_free(&path);
}

static bool add_own_driver(lw_vendors *vendors) {
    lw_text path = {0};
    if (lw_own_path(LW_DRIVER_PATH, &path) && lw_may_access(path.data, LW_MAY_READ)) {
        vendors->libraries[vendors->count++] = path;
        return true;
    }
    lw_text_free(&path);
    return false;
}

void lw_list_vendors(lw_vendors *vendors) {
    *vendors = (lw_vendors){0};
    bool has_ours = !chosen_folder() && add_own_driver(vendors);
    const char *folder = chosen_folder() ? chosen_folder() : "/etc/OpenCL/vendors";
    lw_visit_folder(folder, add_registration, &(listing){vendors, folder, .skips_ours = has_ours});
}

void lw_free_vendors(lw_vendors *vendors) {
    while (vendors->count > 0)
        lw_text_free(&vendors->libraries[--vendors->count]);
}

static bool write_registration(const char *folder, size_t number, const lw_text *library) {
    lw_text path = {0};
    lw_text_format(&path, "%s%02zu.icd", folder, number);
    bool written = !path.failed && lw_file_write(path.data, library->data, library->size, 0600);
    lw_text_free(&path);
    return written;
}

static void load_from(const char *folder) {
    lw_text earlier = {0};
    const char *value = getenv("OCL_ICD_VENDORS");
    if (value)
        lw_text_add(&earlier, value);
    lw_set_variable("OCL_ICD_VENDORS", folder);
    cl_uint platform_count;
    clGetPlatformIDs(0, NULL, &platform_count);
    lw_set_variable("OCL_ICD_VENDORS", earlier.data);
    lw_text_free(&earlier);
}

static bool write_registrations(const lw_text *libraries, size_t count, lw_text *folder) {
    if (!lw_make_scratch_folder(folder))
        return false;
    lw_text_add(folder, "/"); /* older Khronos loaders add none */
    bool written = true;
    for (size_t i = 0; written && i < count; i++)
        written = write_registration(folder->data, i, &libraries[i]);
    if (!written)
        lw_remove_tree(folder->data);
    return written;
}

bool lw_load_vendors(const lw_text *libraries, size_t count) {
    lw_text folder = {0};
    bool written = write_registrations(libraries, count, &folder);
    if (written) {
        load_from(folder.data);
        lw_remove_tree(folder.data);
    }
    lw_text_free(&folder);
    return written;
}

bool lw_offer_all_vendors(lw_text *folder) {
    if (chosen_folder())
        return false;
    lw_vendors vendors;
    lw_list_vendors(&vendors);
    bool written = write_registrations(vendors.libraries, vendors.count, folder);
    if (written)
        lw_set_variable("OCL_ICD_VENDORS", folder->data);
    lw_free_vendors(&vendors);
    return written;
}

bool lw_load_all_vendors(void) {
    if (chosen_folder())
        return true;
    lw_vendors vendors;
    lw_list_vendors(&vendors);
    bool loaded = lw_load_vendors(vendors.libraries, vendors.count);
    lw_free_vendors(&vendors);
    return loaded;
}
