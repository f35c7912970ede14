/* The functions by which a loader takes the layer in, and what all of its parts share. */
#include "tools/trace/layer/layer.h"

#include "base/map.h"
#include "base/os/library.h"
#include "base/os/process.h"
#include "base/os/thread.h"

#include <CL/cl_layer.h>
#include <stdio.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum { ENTRY_COUNT = sizeof(lw_icd_table) / sizeof(void *) };

lw_session *lw_layer_session;
lw_plan *lw_layer_plan;

static lw_mutex lock;
static _Thread_local lw_caller caller;
static atomic_bool announced;

void lw_lock_layer(void) {
    lw_mutex_lock(&lock);
}

void lw_unlock_layer(void) {
    lw_mutex_unlock(&lock);
}

static lw_seat *take_seat(void) {
    for (int tried = 1;; tried++) {
        lw_seat *seat = &lw_layer_session->seats[lw_layer_session->seats_taken++ % LW_SEAT_COUNT];
        if (!seat->begin || tried == LW_SEAT_COUNT)
            return seat;
    }
}

lw_caller *lw_this_caller(void) {
    if (caller.seat)
        return &caller;
    caller = (lw_caller){lw_process_id(), lw_thread_id(), .seat = take_seat()};
    if (!atomic_exchange(&announced, true)) {
        const char *name = lw_process_name();
        lw_send(&(lw_record){.kind = LW_RECORD_PROCESS}, name, strlen(name) + 1);
    }
    return &caller;
}

void lw_send(lw_record *record, const void *extra, size_t extra_size) {
    const lw_caller *sender = lw_this_caller();
    record->process = sender->process;
    record->thread = sender->thread;
    record->extra_size = extra_size;
    if (extra_size <= LW_MAX_EXTRA_SIZE)
        lw_session_write(lw_layer_session, record, extra);
}

void lw_note(const char *format, ...) {
    static lw_map told;
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    lw_lock_layer();
    size_t count_before = told.count;
    lw_map_obtain(&told, lw_key_of_string(message), 1);
    bool is_new = told.count > count_before;
    lw_unlock_layer();
    if (is_new)
        lw_send(&(lw_record){.kind = LW_RECORD_NOTE}, message, strlen(message) + 1);
}

cl_int lw_give_answer(const void *answer, size_t answer_size, size_t capacity, void *value, size_t *size) {
    if (value && capacity < answer_size)
        return CL_INVALID_VALUE;
    if (value && answer_size)
        memcpy(value, answer, answer_size);
    if (size)
        *size = answer_size;
    return CL_SUCCESS;
}

void lw_kernel_name(cl_kernel kernel, char name[LW_NAME_SIZE]) {
    if (clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, LW_NAME_SIZE, name, NULL) == CL_SUCCESS)
        return;
    lw_text whole = {0};
    LW_QUERY_TEXT(&whole, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    lw_shorten_name(lw_text_string(&whole), whole.size, name);
    lw_text_free(&whole);
}

static void after_fork_in_child(void) {
    lw_unlock_layer();
    caller.seat = NULL;
    announced = false;
    lw_forget_commands();
}

static void *find_in_table(void *table, const char *name) {
#define LW_CORE_ENTRY(type, function, parameters, arguments) \
    if (strcmp(name, #function) == 0)                        \
        return (void *)((cl_icd_dispatch *)table)->function;
#define LW_SHARING_ENTRY(type, function, parameters, arguments)
#include "base/entry_points.def"
    return NULL;
}

/* The layer stays loaded, so what its table leads to must too: a program may close its loader, and open it again. */
static void keep_loaded(const lw_icd_table *table) {
    void *functions[ENTRY_COUNT];
    memcpy(functions, table, sizeof functions);
    const char *previous = NULL;
    for (size_t i = 0; i < ENTRY_COUNT; i++) {
        const char *library = lw_library_at(functions[i]);
        if (library && library != previous) {
            lw_open_library(library, LW_LIBRARY_LAZY | LW_LIBRARY_LOADED | LW_LIBRARY_PINNED);
            previous = library;
        }
    }
}

static void install(lw_icd_table *table) {
    keep_loaded(table);
    lw_layer_plan = &lw_layer_session->plan;
    lw_describe_functions();
    lw_loader_redirect(find_in_table, &table->named);
    lw_watch_forks(lw_lock_layer, lw_unlock_layer, after_fork_in_child);
    lw_install_launches(&table->named);
    lw_install_sources(&table->named);
    lw_install_changes(&table->named);
    lw_install_commands(&table->named);
    lw_install_calls(table);
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret) {
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "Lanework trace";
    if (param_name == CL_LAYER_API_VERSION)
        return lw_give_answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
    if (param_name == CL_LAYER_NAME)
        return lw_give_answer(name, sizeof name, param_value_size, param_value, param_value_size_ret);
    return CL_INVALID_VALUE;
}

/* A second loader in the same process is given the same table, which leads on through the first. */
EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                            const cl_icd_dispatch **layer_dispatch_ret) {
    static lw_icd_table table;
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    *num_entries_ret = LW_MIN(num_entries, ENTRY_COUNT);
    *layer_dispatch_ret = &table.named;
    if (lw_layer_session)
        return CL_SUCCESS;
    memcpy(&table, target_dispatch, *num_entries_ret * sizeof(void *));
    lw_layer_session = lw_session_join();
    if (lw_layer_session)
        install(&table);
    return CL_SUCCESS;
}

/* Newer releases of Khronos's loader take a layer only by this function. None of its properties concerns us. */
EXPORTED cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                          const cl_properties *properties) {
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
