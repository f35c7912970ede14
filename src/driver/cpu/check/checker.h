/* The state of the one checked launch that is running. Its work-items run one after another between barriers, so the
 * findings are the same on every run, and nothing here needs a lock. */
#pragma once

#include "abi/check.h"
#include "abi/cpu.h"
#include "base/map.h"
#include "driver/runtime/memory.h"
#include "driver/runtime/work.h"

enum { LW_SITE_LIMIT = 1 << 15, LW_EPOCH_LIMIT = UINT16_MAX };

/* One access that is remembered. */
typedef struct {
    uint32_t actor; /* the work-item, counted from 1 and group by group; 0 for none */
    uint16_t epoch; /* changes at each barrier of its group */
    uint16_t site : 15, is_atomic : 1;
} lw_footprint;

typedef struct {
    lw_footprint write, read;
} lw_history_cell;

/* The accesses to one allocation. A cell covers four bytes, until something smaller is accessed. */
typedef struct {
    char *start;
    size_t size;
    unsigned shift;
    lw_history_cell *cells; /* made when first needed */
} lw_history;

typedef struct lw_checked_object {
    lw_check_origin origin;
    char *start;
    size_t size;
    cl_mem_flags flags;
    bool is_local, is_foreign; /* foreign memory is the host's own, of unknown extent */
    char *written;             /* a flag for each byte, or NULL */
    lw_history *history;       /* NULL where there can be no race; objects that overlap share one */
    lw_history own_history;
    struct lw_checked_object *next; /* of those that were found by address */
} lw_checked_object;

typedef struct {
    const lw_check_site *site;
    uint64_t item;
    uint32_t flags; /* the site's, but for a copy */
    const lw_checked_object *object;
    char *address;
    size_t size;
} lw_checked_access;

typedef enum {
    LW_OUT_OF_BOUNDS,
    LW_MISALIGNED,
    LW_FORBIDDEN,
    LW_UNINITIALIZED,
    LW_RACE,
    LW_DIVERGENCE,
    LW_FAULT_COUNT,
} lw_fault;

typedef struct {
    const lw_work *work;
    const lw_cpu_launch *launch;
    bool has_groups; /* otherwise the whole launch counts as one */
    lw_checked_object *objects, *found_objects;
    size_t object_count;
    lw_map mapped_pages; /* the foreign pages that are known to exist */

    uint64_t group_stride, group_first; /* in actors */
    uint64_t group_size;
    bool sees_races;    /* false where actors do not fit, and after a divergent barrier */
    uint32_t epochs[2]; /* for global and for local memory */
    uint64_t acquirer;  /* the last actor that may have waited for another, or its sub-group's first; or 0 */
    bool group_acquired;
    const lw_check_site *sites[LW_SITE_LIMIT];
} lw_checker;

extern lw_checker lw_the_checker;

static inline uint64_t lw_actor_of(uint64_t item) {
    return lw_the_checker.group_first + item;
}

/* objects.c */
bool lw_open_objects(char *scratch);
void lw_close_objects(void);
void lw_clear_local_objects(void);
/* `spare` is filled in for objects that have no lasting object. NULL for memory that is trusted. */
lw_checked_object *lw_find_object(const lw_check_origin *origin, char *base, char *address, lw_checked_object *spare);
bool lw_is_mapped(const char *address, size_t size);

/* races.c */
void lw_begin_group(uint64_t number, uint64_t size);
void lw_end_group(void);
void lw_look_for_race(const lw_checked_access *access);

/* findings.c. `other` is the earlier access of a race; `detail` may be NULL. */
void lw_report_finding(lw_fault fault, const lw_checked_access *access, const lw_footprint *other, const char *detail);
void lw_close_findings(void);
/* Forgets the repeats that the launch has counted. In a child of fork they are the parent's to tally. */
void lw_drop_untallied(void);
