/* Goes through the devices, each in a process of its own. One driver that crashes while the loader lists platforms
 * takes all the others with it, so after such a crash the drivers are listed one at a time. */
#include "libraries/client/vendors.h"
#include "tools/bench/internal.h"

#include <stdio.h>
#include <string.h>

typedef void (*listener)(const lw_bench *, const lw_bench_device *);

typedef struct {
    const lw_text *library; /* the one driver to load, or NULL for all */
    lw_client_device devices[LW_MAX_DEVICES];
    size_t count, current;
} listing;

static size_t list_devices(const lw_text *library, lw_client_device devices[LW_MAX_DEVICES]) {
    if (library)
        lw_load_vendors(library, 1);
    else
        lw_load_all_vendors();
    return lw_list_devices(devices);
}

static void list_in_child(const lw_bench *bench, void *argument) {
    (void)bench;
    listing *list = argument;
    list->count = list_devices(list->library, list->devices);
}

static void measure_in_child(const lw_bench *bench, void *argument) {
    const listing *list = argument;
    lw_bench_device *device = &bench->devices[bench->device_count];
    static lw_client_device devices[LW_MAX_DEVICES];
    if (list_devices(list->library, devices) != list->count) {
        snprintf(device->error, sizeof device->error, "the list of devices changed");
        return;
    }
    device->found = devices[list->current];
    lw_bench_measure_device(bench, device);
}

static void finish_device(lw_bench *bench, lw_text *ending, listener finished) {
    lw_bench_device *device = &bench->devices[bench->device_count++];
    if (ending->size && !device->error[0])
        snprintf(device->error, sizeof device->error, "the driver %s", ending->data);
    lw_text_free(ending);
    finished(bench, device);
}

static void measure_listed(lw_bench *bench, listing *list, listener finished) {
    for (size_t i = 0; i < list->count && bench->device_count < LW_MAX_DEVICES; i++) {
        int number = list->library ? -1 : (int)i;
        if (!lw_device_matches(&list->devices[i], number, bench->options.device))
            continue;
        bench->devices[bench->device_count] = (lw_bench_device){.number = number, .found = list->devices[i]};
        list->current = i;
        lw_text ending = {0};
        lw_bench_in_child(bench, measure_in_child, list, &ending);
        finish_device(bench, &ending, finished);
    }
}

static void measure_each_driver(lw_bench *bench, listing *list, listener finished) {
    lw_vendors vendors;
    lw_list_vendors(&vendors);
    for (size_t i = 0; i < vendors.count && bench->device_count < LW_MAX_DEVICES; i++) {
        list->library = &vendors.libraries[i];
        lw_text ending = {0};
        if (lw_bench_in_child(bench, list_in_child, list, &ending)) {
            measure_listed(bench, list, finished);
            continue;
        }
        lw_bench_device *device = &bench->devices[bench->device_count];
        device->number = -1;
        snprintf(device->found.platform_name, sizeof device->found.platform_name, "%s", lw_text_string(list->library));
        finish_device(bench, &ending, finished);
    }
    lw_free_vendors(&vendors);
}

bool lw_bench_measure(lw_bench *bench, listener finished) {
    listing *list = lw_share_memory(sizeof *list);
    bench->devices = lw_share_memory(LW_MAX_DEVICES * sizeof *bench->devices);
    lw_text ending = {0};
    if (!list || !bench->devices) {
        lw_bench_fail(bench, "out of memory");
    } else if (lw_bench_in_child(bench, list_in_child, list, &ending)) {
        measure_listed(bench, list, finished);
        if (bench->device_count == 0)
            lw_explain_no_device(list->count ? bench->options.device : NULL, &bench->error);
    } else {
        measure_each_driver(bench, list, finished);
        if (bench->device_count == 0)
            lw_bench_fail(bench, "a driver %s; `lanework doctor` says which", lw_text_string(&ending));
    }
    lw_text_free(&ending);
    lw_unshare_memory(list, sizeof *list);
    return bench->device_count > 0;
}
