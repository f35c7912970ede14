/* The names of OpenCL's constants. The enumerated ones are read from its headers when the project is configured. */
#include "tools/trace/constants.h"

#include "base/status.h"

#include <CL/cl_ext.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    const char *name;
    uint64_t value;
} constant;

static const constant enumerated[] = {
#include "constants.inc"
};

#define NAMED(name) {#name, name}

static const struct {
    const char *type_suffix;
    constant flags[13];
} bit_fields[] = {
    {"cl_bool", {NAMED(CL_FALSE), NAMED(CL_TRUE)}},
    {"cl_device_type",
     {NAMED(CL_DEVICE_TYPE_ALL), NAMED(CL_DEVICE_TYPE_DEFAULT), NAMED(CL_DEVICE_TYPE_CPU), NAMED(CL_DEVICE_TYPE_GPU),
      NAMED(CL_DEVICE_TYPE_ACCELERATOR), NAMED(CL_DEVICE_TYPE_CUSTOM)}},
    {"mem_flags",
     {NAMED(CL_MEM_READ_WRITE), NAMED(CL_MEM_WRITE_ONLY), NAMED(CL_MEM_READ_ONLY), NAMED(CL_MEM_USE_HOST_PTR),
      NAMED(CL_MEM_ALLOC_HOST_PTR), NAMED(CL_MEM_COPY_HOST_PTR), NAMED(CL_MEM_HOST_WRITE_ONLY),
      NAMED(CL_MEM_HOST_READ_ONLY), NAMED(CL_MEM_HOST_NO_ACCESS), NAMED(CL_MEM_SVM_FINE_GRAIN_BUFFER),
      NAMED(CL_MEM_SVM_ATOMICS), NAMED(CL_MEM_KERNEL_READ_AND_WRITE)}},
    {"cl_map_flags", {NAMED(CL_MAP_READ), NAMED(CL_MAP_WRITE), NAMED(CL_MAP_WRITE_INVALIDATE_REGION)}},
    {"cl_mem_migration_flags", {NAMED(CL_MIGRATE_MEM_OBJECT_HOST), NAMED(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)}},
    {"cl_command_queue_properties",
     {NAMED(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), NAMED(CL_QUEUE_PROFILING_ENABLE), NAMED(CL_QUEUE_ON_DEVICE),
      NAMED(CL_QUEUE_ON_DEVICE_DEFAULT)}},
};

void lw_format_constant(lw_text *text, uint64_t value) {
    for (size_t i = 0; i < LW_COUNT(enumerated); i++) {
        if (enumerated[i].value == value) {
            lw_text_add(text, enumerated[i].name);
            return;
        }
    }
    lw_text_format(text, "%#" PRIx64, value);
}

static void format_bits(lw_text *text, const constant *flags, uint64_t value) {
    const char *separator = "";
    uint64_t rest = value;
    for (const constant *flag = flags; flag->name; flag++) {
        if (flag->value ? (rest & flag->value) == flag->value : value == 0) {
            lw_text_format(text, "%s%s", separator, flag->name);
            rest &= ~flag->value;
            separator = " | ";
        }
    }
    if (rest || !*separator)
        lw_text_format(text, "%s%#" PRIx64, separator, rest);
}

bool lw_format_flags(lw_text *text, const char *type, uint64_t value) {
    for (size_t i = 0; i < LW_COUNT(bit_fields); i++) {
        if (lw_ends_with(type, bit_fields[i].type_suffix)) {
            format_bits(text, bit_fields[i].flags, value);
            return true;
        }
    }
    return false;
}

static bool find_among(const constant *constants, size_t count, const char *name, int64_t *value) {
    for (size_t i = 0; i < count && constants[i].name; i++) {
        if (strcmp(constants[i].name, name) == 0) {
            *value = (int64_t)constants[i].value;
            return true;
        }
    }
    return false;
}

bool lw_find_constant(const char *name, int64_t *value) {
    for (*value = -1; *value >= CL_PLATFORM_NOT_FOUND_KHR; --*value)
        if (strcmp(lw_status_name((int)*value), name) == 0)
            return true;
    for (size_t i = 0; i < LW_COUNT(bit_fields); i++)
        if (find_among(bit_fields[i].flags, LW_COUNT(bit_fields[i].flags), name, value))
            return true;
    return find_among(enumerated, LW_COUNT(enumerated), name, value);
}
