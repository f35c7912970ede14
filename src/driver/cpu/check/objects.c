/* The objects that a launch can reach: its arguments, its variables, and what it finds through pointers in memory. */
#include "base/os/memory.h"
#include "driver/cpu/check/checker.h"
#include "driver/runtime/program.h"
#include "driver/runtime/written.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LOCAL_VARIABLES = 256 };

static lw_checker *const checker = &lw_the_checker;

static uint64_t word_of(uint32_t argument) {
    uint64_t word;
    memcpy(&word, (char *)checker->work->payload + checker->work->launch.kernel->arguments[argument].offset,
           sizeof word);
    return word;
}

/* Views of one allocation share its history, so that a race between two arguments shows. */
static void give_history(lw_checked_object *object, char *start, size_t size) {
    object->own_history = (lw_history){.start = start, .size = size, .shift = 2};
    object->history = &object->own_history;
    for (lw_checked_object *other = checker->objects; other < checker->objects + checker->object_count; other++)
        if (other != object && other->history && other->history->start == start && other->history->size == size)
            object->history = other->history;
}

static void open_local(lw_checked_object *object, char *start, size_t size) {
    object->start = start;
    object->size = size;
    object->is_local = true;
    object->written = calloc(size + 1, 1);
    give_history(object, start, size);
}

static bool open_allocation(lw_checked_object *object, const char *address) {
    lw_allocation allocation;
    if (!lw_find_allocation(&checker->work->launch.program->context->allocations, address, &allocation))
        return false;
    object->start = allocation.block.data;
    object->size = allocation.size;
    object->flags = allocation.kind ? 0 : allocation.flags;
    give_history(object, object->start, object->size);
    return true;
}

static bool can_change(cl_mem root) {
    for (unsigned i = 0; i < checker->work->use_count; i++)
        if (checker->work->uses[i].memory->root == root && checker->work->uses[i].writes)
            return true;
    return false;
}

static void open_buffer(lw_checked_object *object, cl_mem buffer) {
    object->start = buffer->data;
    object->size = buffer->size;
    object->flags = buffer->flags;
    object->written = lw_written_flags(buffer);
    if (can_change(buffer->root))
        give_history(object, buffer->root->data, buffer->root->size);
}

/* `memory` is NULL for SVM and for a null pointer. */
static void open_global(lw_checked_object *object, const lw_argument_info *argument, cl_mem memory, char *pointer) {
    if (memory)
        open_buffer(object, memory);
    else if (pointer)
        object->is_foreign = !open_allocation(object, pointer);
    if (argument->address_qualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT)
        object->flags |= CL_MEM_READ_ONLY;
}

/* The work's uses are its memory objects, in the order of the arguments. */
static void open_arguments(char *scratch) {
    const lw_launch *launch = &checker->work->launch;
    const lw_use *next_use = checker->work->uses;
    for (uint32_t i = 0; i < launch->kernel->argument_count; i++) {
        const lw_argument_info *argument = &launch->kernel->arguments[i];
        bool is_local = argument->kind == LW_ARGUMENT_LOCAL, is_global = argument->kind == LW_ARGUMENT_BUFFER;
        bool is_memory_object = !is_local && launch->argument_sizes[i];
        lw_use use = is_memory_object ? *next_use++ : (lw_use){0};
        lw_checked_object *object = &checker->objects[i];
        object->origin.kind = is_local || is_global ? LW_ORIGIN_ARGUMENT : LW_ORIGIN_TRUSTED;
        object->origin.index = i;
        if (is_local)
            open_local(object, scratch + word_of(i), launch->argument_sizes[i]);
        else if (is_global)
            open_global(object, argument, use.memory, (char *)word_of(i));
        else if (use.writes)
            lw_mark_all_written(use.memory);
    }
}

bool lw_open_objects(char *scratch) {
    uint32_t count = checker->work->launch.kernel->argument_count;
    checker->mapped_pages = (lw_map){0};
    checker->objects = calloc(count + MAX_LOCAL_VARIABLES, sizeof *checker->objects);
    checker->object_count = checker->objects ? count : 0;
    if (checker->objects)
        open_arguments(scratch);
    return checker->objects;
}

void lw_close_objects(void) {
    for (lw_checked_object *object = checker->objects; object < checker->objects + checker->object_count; object++) {
        free(object->own_history.cells);
        if (object->is_local)
            free(object->written);
    }
    free(checker->objects);
    lw_map_free(&checker->mapped_pages);
    while (checker->found_objects) {
        lw_checked_object *object = checker->found_objects;
        checker->found_objects = object->next;
        free(object->own_history.cells);
        free(object);
    }
}

void lw_clear_local_objects(void) {
    for (lw_checked_object *object = checker->objects; object < checker->objects + checker->object_count; object++)
        if (object->is_local && object->written)
            memset(object->written, 0, object->size);
}

static bool holds(const lw_checked_object *object, const char *address) {
    return (uintptr_t)address - (uintptr_t)object->start < object->size;
}

static lw_checked_object *add_found_object(const lw_checked_object *model) {
    lw_checked_object *object = malloc(sizeof *object);
    if (!object)
        return NULL;
    *object = *model;
    object->history = model->history == &model->own_history ? &object->own_history : model->history;
    object->next = checker->found_objects;
    return checker->found_objects = object;
}

static lw_checked_object *object_at(const char *address) {
    for (lw_checked_object *object = checker->objects; object < checker->objects + checker->object_count; object++)
        if (holds(object, address))
            return object;
    for (lw_checked_object *object = checker->found_objects; object; object = object->next)
        if (holds(object, address))
            return object;
    lw_checked_object found = {0};
    return open_allocation(&found, address) ? add_found_object(&found) : NULL;
}

/* A pointer that lies just past one object may well be meant for it, and not for the next. */
static lw_checked_object *guess_object(char *base, char *address, lw_checked_object *spare) {
    lw_checked_object *object = object_at(address);
    if (!object && base != address)
        object = object_at(base);
    *spare = (lw_checked_object){.is_foreign = true};
    return object ? object : spare;
}

static lw_checked_object *program_variable(const lw_check_origin *origin, char *base) {
    for (lw_checked_object *object = checker->found_objects; object; object = object->next)
        if (object->start == base)
            return object;
    lw_checked_object found = {.origin = *origin, .start = base, .size = origin->size};
    give_history(&found, base, origin->size);
    return add_found_object(&found);
}

static lw_checked_object *local_variable(const lw_check_origin *origin, char *base) {
    if (origin->index >= checker->work->launch.kernel->argument_count + MAX_LOCAL_VARIABLES)
        return NULL;
    lw_checked_object *object = &checker->objects[origin->index];
    if (!object->start) {
        object->origin = *origin;
        checker->object_count = LW_MAX(checker->object_count, origin->index + 1);
        open_local(object, base, origin->size);
    }
    return object;
}

lw_checked_object *lw_find_object(const lw_check_origin *origin, char *base, char *address, lw_checked_object *spare) {
    switch ((lw_origin_kind)origin->kind) {
    case LW_ORIGIN_ARGUMENT:
        return checker->objects[origin->index].origin.kind == LW_ORIGIN_TRUSTED ? NULL
                                                                                : &checker->objects[origin->index];
    case LW_ORIGIN_LOCAL:
        return local_variable(origin, base);
    case LW_ORIGIN_PROGRAM:
        return program_variable(origin, base);
    case LW_ORIGIN_UNKNOWN:
        return guess_object(base, address, spare);
    case LW_ORIGIN_TRUSTED:
        return NULL;
    default:
        spare->origin = *origin;
        spare->start = base;
        spare->size = origin->size;
        spare->flags = origin->kind == LW_ORIGIN_CONSTANT ? CL_MEM_READ_ONLY : 0;
        spare->is_local = spare->is_foreign = false;
        spare->written = origin->kind == LW_ORIGIN_PRIVATE ? base + origin->size : NULL;
        spare->history = NULL;
        return spare;
    }
}

bool lw_is_mapped(const char *address, size_t size) {
    size_t page_size = lw_page_size();
    uintptr_t first = (uintptr_t)address / page_size, last = ((uintptr_t)address + size - 1) / page_size;
    for (uintptr_t page = first; page <= last; page++) {
        if (lw_map_get(&checker->mapped_pages, page))
            continue;
        void *start = (void *)(page * page_size);
        if (!lw_is_page_mapped(start))
            return false;
        lw_map_put(&checker->mapped_pages, page, start);
    }
    return first <= last;
}
