/* One launch with all that it needs to run alone, and its file. Start from {0}; the owner calls lw_capture_free. */
#pragma once

#include "libraries/client/loader.h"
#include "tools/trace/range.h"

/* The values of these enums are stored. */
typedef enum { LW_UNIT_SOURCE, LW_UNIT_IL, LW_UNIT_BINARY } lw_unit_kind;
typedef enum {
    LW_SAVED_VALUE,
    LW_SAVED_SIZE, /* local memory, or a null buffer: a size without a value */
    LW_SAVED_MEMORY,
    LW_SAVED_SAMPLER,
} lw_saved_kind;

/* What was compiled in one go. A program that was linked has several. */
typedef struct {
    uint32_t kind; /* lw_unit_kind */
    lw_text code, options;
    lw_text constants; /* an IL's specialization constants: each a number and counted bytes */
} lw_saved_unit;

enum { LW_SVM_TYPE = 1 };

/* A whole buffer, image or SVM allocation. Pointers that share bytes share one of these. An image that shares bytes
 * with another argument is a view: it has its contents like any other, and also says where they lie. */
typedef struct {
    uint32_t type; /* a cl_mem_object_type, or LW_SVM_TYPE */
    uint32_t flags;
    cl_image_format format;
    size_t region[3];      /* of an image, as clEnqueueReadImage takes it */
    lw_text before, after; /* `after` is empty if the launch changed nothing */
    bool is_view;
    uint32_t owner; /* the index of an earlier buffer or image, which is no view */
    size_t offset, row_pitch;
} lw_saved_memory;

typedef struct {
    cl_uint normalized, addressing, filter;
} lw_saved_sampler;

typedef struct {
    uint32_t kind;   /* lw_saved_kind */
    uint32_t memory; /* its index */
    size_t offset, size;
    lw_text value; /* the bytes, or an lw_saved_sampler */
} lw_saved_argument;

typedef struct {
    lw_text kernel, platform, device, link_options;
    lw_traced_range range;
    size_t offset[3];
    bool has_results; /* false if the launch never ended */
    uint32_t unit_count, memory_count, argument_count;
    lw_saved_unit *units;
    lw_saved_memory *memories;
    lw_saved_argument *arguments;
} lw_capture;

void lw_capture_free(lw_capture *capture);

/* On failure these say why. A capture that loads refers to nothing outside itself. */
bool lw_capture_save(const lw_capture *capture, const char *path, lw_text *why);
bool lw_capture_load(lw_capture *capture, const char *path, lw_text *why);

/* The program alone, in the file's encoding. Reading adds to the units that the capture has. */
void lw_write_unit(lw_text *out, const lw_saved_unit *unit);
bool lw_read_units(lw_capture *capture, const lw_text *encoded);

bool lw_is_saved_image(const lw_saved_memory *memory);

/* Copies a memory's contents from the device, and waits. `handle` is a cl_mem or an SVM pointer, and `contents` gets
 * `size` bytes. */
cl_int lw_fetch_memory(cl_command_queue queue, const lw_saved_memory *memory, void *handle, size_t size,
                       lw_text *contents);

/* Makes the memories' present contents the capture's results. */
cl_int lw_fetch_results(lw_capture *capture, cl_command_queue queue, void *const *handles);
