/* Open files, by their descriptors, which no child process inherits. Paths are UTF-8. A function that fails returns
 * false, NULL or -1, and leaves the cause in errno. */
#pragma once

#include "base/os/path.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LW_INPUT_DESCRIPTOR, LW_OUTPUT_DESCRIPTOR, LW_ERROR_DESCRIPTOR };

enum {
    LW_OPEN_READ = 0,
    LW_OPEN_WRITE = 1,
    LW_OPEN_APPEND = 2,   /* to write, always at the end, whoever else does */
    LW_OPEN_CREATE = 4,   /* if it is absent */
    LW_OPEN_NEW = 8,      /* create it, or fail with EEXIST */
    LW_OPEN_WARY = 16,    /* in a folder that others may write to: follow no link, and wait for no pipe */
    LW_OPEN_EMPTIED = 32, /* drop what it holds */
};

/* `mode` holds the permissions of a file that is created, such as 0600. */
int lw_open_file(const char *path, unsigned flags, unsigned mode);
bool lw_close_file(int descriptor);
/* An empty file that lies in memory and goes when it is closed. */
int lw_make_memory_file(const char *name);
/* The same among the temporary files, for what may not fit in memory. It has no name. */
int lw_make_nameless_file(void);
/* Paths by which to open the file anew while we hold it: one for this process, and one for others. */
void lw_path_of_file(int descriptor, char path[LW_PATH_SIZE]);
void lw_path_for_others(int descriptor, char path[LW_PATH_SIZE]);
/* From now on, what is written to standard output goes to standard error. */
void lw_send_output_to_errors(void);
/* Another descriptor for the same file, which the programs that we start do not get. */
int lw_copy_descriptor(int descriptor);

/* Returns how many bytes came, which is 0 at the end. Signals do not interrupt these. */
ptrdiff_t lw_read_some(int descriptor, void *bytes, size_t size);
bool lw_write_all(int descriptor, const void *bytes, size_t size);
/* Reads just so many bytes from that offset. The position for other reads stays. */
bool lw_read_range(int descriptor, uint64_t offset, void *bytes, size_t size);

bool lw_resize_file(int descriptor, uint64_t size);
bool lw_set_file_mode(int descriptor, unsigned mode);
/* Stamps it as modified now. */
bool lw_touch_file(int descriptor);
bool lw_is_terminal(int descriptor);

/* The first bytes of a file, to read for as long as this process lives. */
const void *lw_map_file(const char *path, size_t size);

typedef enum { LW_FILE_REGULAR = 1, LW_FILE_FOLDER, LW_FILE_LINK, LW_FILE_PIPE, LW_FILE_OTHER } lw_file_kind;

typedef struct {
    lw_file_kind kind;
    uint64_t size;
    uint64_t volume, number; /* together they identify it */
    int64_t modified;        /* as lw_calendar_time */
    unsigned mode;
    bool is_own; /* it belongs to the user as whom we run */
    bool others_may_write;
} lw_file_facts;

bool lw_inspect_file(int descriptor, lw_file_facts *facts);
bool lw_inspect_path(const char *path, lw_file_facts *facts);
/* Of a symbolic link it tells the link's own facts. */
bool lw_inspect_link(const char *path, lw_file_facts *facts);

static inline bool lw_is_same_file(const lw_file_facts *first, const lw_file_facts *second) {
    return first->volume == second->volume && first->number == second->number;
}
