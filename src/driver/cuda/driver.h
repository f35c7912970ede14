/* The part of NVIDIA's driver API that the device uses. It is declared here and found at run time, so that neither
 * building nor running needs the CUDA toolkit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int lw_cu_result;
typedef uint64_t lw_cu_address; /* the host and every card share one address space */
typedef struct lw_cu_context *lw_cu_context;
typedef struct lw_cu_module *lw_cu_module;
typedef struct lw_cu_function *lw_cu_function;
typedef struct lw_cu_stream *lw_cu_stream;
typedef struct lw_cu_event *lw_cu_event;
typedef struct lw_cu_array *lw_cu_array;
typedef struct lw_cu_graph *lw_cu_graph;
typedef struct lw_cu_node *lw_cu_node;
typedef struct lw_cu_executable *lw_cu_executable;

enum {
    LW_CU_FORKED = -1, /* our own */
    LW_CU_INVALID_VALUE = 1,
    LW_CU_OUT_OF_MEMORY = 2,
    LW_CU_SHUT_DOWN = 4,
    LW_CU_NOT_FOUND = 500,
    LW_CU_NOT_READY = 600,
    LW_CU_ILLEGAL_ADDRESS = 700,
};

typedef enum {
    LW_CU_MAX_REGISTERS_PER_BLOCK = 12,
    LW_CU_CLOCK_KHZ = 13,
    LW_CU_OVERLAPS_COPIES = 15,
    LW_CU_MULTIPROCESSORS = 16,
    LW_CU_HAS_WATCHDOG = 17,
    LW_CU_IS_INTEGRATED = 18,
    LW_CU_CORRECTS_ERRORS = 32,
    LW_CU_PCI_BUS = 33,
    LW_CU_PCI_DEVICE = 34,
    LW_CU_CACHE_SIZE = 38,
    LW_CU_COPY_ENGINES = 40,
    LW_CU_UNIFIED_ADDRESSING = 41,
    LW_CU_PCI_DOMAIN = 50,
    LW_CU_MAJOR = 75,
    LW_CU_MINOR = 76,
    LW_CU_MAX_SHARED_SIZE = 97,
} lw_cu_device_attribute;

enum {
    LW_CU_FUNCTION_MAX_THREADS = 0,
    LW_CU_FUNCTION_STATIC_SHARED = 1,
    LW_CU_FUNCTION_STACK_SIZE = 3,
    LW_CU_FUNCTION_MAX_DYNAMIC_SHARED = 8,
};
enum { LW_CU_LIMIT_STACK_SIZE = 0 };
enum { LW_CU_JIT_ERROR_LOG = 5, LW_CU_JIT_ERROR_LOG_SIZE = 6 };
enum { LW_CU_STREAM_NON_BLOCKING = 1, LW_CU_EVENT_WITHOUT_TIME = 2, LW_CU_CAPTURE_RELAXED = 2 };
enum { LW_CU_HOST_PORTABLE = 1, LW_CU_HOST_MAPPED = 2 };
enum { LW_CU_POINTER_CONTEXT = 1, LW_CU_POINTER_MEMORY_TYPE = 2 };

typedef enum {
    LW_CU_MEMORY_PAGEABLE,
    LW_CU_MEMORY_PINNED,
    LW_CU_MEMORY_CARD,
    LW_CU_MEMORY_ARRAY,
    LW_CU_MEMORY_UNIFIED,
} lw_cu_memory_type;

typedef struct {
    size_t x, y;
    int memory_type;
    void *host;
    lw_cu_address address;
    void *array;
    size_t pitch;
} lw_cu_corner;

typedef struct {
    lw_cu_corner from, to;
    size_t width, height;
} lw_cu_rectangle;

typedef struct {
    size_t x, y, z, level;
    int memory_type;
    void *host;
    lw_cu_address address;
    lw_cu_array array;
    void *reserved;
    size_t pitch, rows;
} lw_cu_volume_corner;

typedef struct {
    lw_cu_volume_corner from, to;
    size_t size[3];
} lw_cu_volume;

typedef enum {
    LW_CU_UINT8 = 1,
    LW_CU_UINT16 = 2,
    LW_CU_UINT32 = 3,
    LW_CU_INT8 = 8,
    LW_CU_INT16 = 9,
    LW_CU_HALF = 16,
    LW_CU_FLOAT = 32,
} lw_cu_array_format;

enum { LW_CU_ARRAY_LAYERED = 1, LW_CU_RESOURCE_ARRAY = 0, LW_CU_RESOURCE_PLANE = 3 };

typedef struct {
    size_t width, height, depth;
    lw_cu_array_format format;
    unsigned channels, flags;
} lw_cu_array_shape;

typedef struct {
    lw_cu_address address;
    lw_cu_array_format format;
    unsigned channels;
    size_t width, height, pitch;
} lw_cu_plane;

typedef struct {
    int type;
    union {
        int room[32];
        lw_cu_array array;
        lw_cu_plane plane;
    };
    unsigned flags;
} lw_cu_resource;

typedef enum { LW_CU_WRAP = 0, LW_CU_CLAMP = 1, LW_CU_BORDER = 3 } lw_cu_address_mode;
enum { LW_CU_FILTER_NEAREST = 0, LW_CU_FILTER_LINEAR = 1, LW_CU_NORMALIZED_COORDINATES = 2 };

typedef struct {
    lw_cu_address_mode modes[3];
    int filter;
    unsigned flags;
    int unused[21];
} lw_cu_sampler;

typedef struct {
    lw_cu_function function;
    unsigned size[3], block[3], shared_size;
    void **parameters, **extra;
} lw_cu_grid;

enum { LW_CU_LAUNCH_MAY_START_EARLY = 6 };

typedef struct {
    int id;
    _Alignas(8) int value[16];
} lw_cu_launch_attribute;

typedef struct {
    unsigned grid[3], block[3], shared_size;
    lw_cu_stream stream;
    const lw_cu_launch_attribute *attributes;
    unsigned attribute_count;
} lw_cu_launch;

typedef struct {
#define X(name, suffix, parameters) lw_cu_result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
#include "driver/cuda/driver.def"
#undef X
} lw_cu_functions;

/* Constant once lw_cu_open has succeeded. */
extern lw_cu_functions lw_cu;

/* Set in a child of fork, where a call to CUDA may crash. */
extern bool lw_cu_is_forked;

/* Called once. False where there is no working driver; LANEWORK_LOG=info says why. */
bool lw_cu_open(void);

const char *lw_cu_reason(lw_cu_result result);
/* After such an error CUDA refuses all further work on that card in this process. */
bool lw_cu_is_fatal(lw_cu_result result);
