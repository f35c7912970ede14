/* NumPy's .npy format, versions 1 to 3: a magic string, a header that is a Python dictionary, and the elements. */
#include "libraries/fft/files/files.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = sizeof MAGIC - 1 };

#define BLANKS " \t\r\n"

/* NumPy writes the first spelling of a type, and reads all three. */
static const char *const types[][3] = {
    {"b1", "?", "bool"},      {"i1", "b", "int8"},        {"i2", "h", "int16"},   {"i4", "i", "int32"},
    {"i8", "q", "int64"},     {"u1", "B", "uint8"},       {"u2", "H", "uint16"},  {"u4", "I", "uint32"},
    {"u8", "Q", "uint64"},    {"f2", "e", "float16"},     {"f4", "f", "float32"}, {"f8", "d", "float64"},
    {"c8", "F", "complex64"}, {"c16", "D", "complex128"},
};

typedef struct {
    char kind;   /* b, i, u or f */
    size_t size; /* of a real number */
    bool big_endian, fortran_order;
} storage;

bool lw_is_npy(const lw_text *bytes) {
    return bytes->size && memcmp(bytes->data, MAGIC, LW_MIN(bytes->size, MAGIC_SIZE)) == 0;
}

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static double decode(const unsigned char *bytes, const storage *format) {
    union {
        uint64_t bits;
        double value;
    } wide = {lw_read_bits(bytes, format->size, format->big_endian)};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)wide.bits};
    size_t spare = 64 - 8 * format->size;
    if (format->kind == 'f')
        return format->size == 8 ? wide.value : format->size == 4 ? narrow.value : half_value(wide.bits);
    return format->kind == 'i' ? (double)((int64_t)(wide.bits << spare) >> spare) : (double)wide.bits;
}

/* The text after "'key':", or an empty one. */
static const char *field(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\":" BLANKS) : "";
}

/* The first spelling of the type that is named up to the next quote, or NULL. */
static const char *find_type(const char *name) {
    size_t length = strcspn(name, "'\"");
    for (size_t type = 0; type < LW_COUNT(types); type++)
        for (size_t i = 0; i < LW_COUNT(*types); i++)
            if (strlen(types[type][i]) == length && lw_starts_with(name, types[type][i]))
                return types[type][0];
    return NULL;
}

static bool parse_type(const char *type, storage *format, lw_array *array, lw_text *why) {
    if (*type == '[')
        return lw_refuse(why, "its elements are records, not plain numbers; save one of their fields");
    const char *code = find_type(type + (*type && strchr("<>|=", *type)));
    if (!code)
        return lw_refuse(why, "its elements are of type '%.*s', not plain numbers of up to 64 bits",
                         (int)LW_MIN(strcspn(type, "'\""), 40), type);
    array->is_complex = *code == 'c';
    format->big_endian = *type == '>';
    format->kind = array->is_complex ? 'f' : *code;
    format->size = strtoul(code + 1, NULL, 10) / (array->is_complex ? 2 : 1);
    array->is_single = format->kind == 'f' && format->size < 8;
    return true;
}

static bool parse_shape(const char *text, lw_array *array, lw_text *why) {
    if (*text++ != '(')
        return lw_refuse(why, "its header has no shape");
    for (char *end; *(text += strspn(text, "L," BLANKS)) != ')'; text = end) {
        if (*text < '0' || *text > '9' || array->rank == LW_ARRAY_MAX_RANK)
            return lw_refuse(why, "its shape is malformed, or has more than %d axes", LW_ARRAY_MAX_RANK);
        array->shape[array->rank++] = strtoull(text, &end, 10);
    }
    return lw_array_points(array) < SIZE_MAX / 64 || lw_refuse(why, "its shape overflows");
}

static bool parse_header(const char *header, storage *format, lw_array *array, lw_text *why) {
    const char *order = field(header, "fortran_order");
    format->fortran_order = lw_starts_with(order, "True");
    if (!format->fortran_order && !lw_starts_with(order, "False"))
        return lw_refuse(why, "its header does not give the order of the elements");
    return parse_type(field(header, "descr"), format, array, why) && parse_shape(field(header, "shape"), array, why);
}

static bool read_elements(const unsigned char *data, size_t size, const storage *format, lw_array *array,
                          lw_text *why) {
    size_t reals = lw_array_reals(array);
    if (size != reals * format->size)
        return lw_refuse(why, "it %s: its shape needs %zu bytes of data, and it has %zu",
                         size < reals * format->size ? "is truncated" : "holds more than one array",
                         reals * format->size, size);
    if (!lw_array_allocate(array, why))
        return false;
    for (size_t i = 0; i < reals; i++)
        array->values[i] = decode(data + i * format->size, format);
    if (!format->fortran_order)
        return true;
    int reversed[LW_ARRAY_MAX_RANK];
    lw_array stored = *array;
    for (int axis = 0; axis < array->rank; axis++) {
        reversed[axis] = array->rank - 1 - axis;
        array->shape[axis] = stored.shape[reversed[axis]];
    }
    return lw_array_permute(array, reversed, why);
}

bool lw_parse_npy(const lw_text *bytes, lw_array *array, lw_text *why) {
    const unsigned char *data = (const unsigned char *)bytes->data;
    if (bytes->size < MAGIC_SIZE + 6)
        return lw_refuse(why, "it is truncated in its header");
    if (data[MAGIC_SIZE] < 1 || data[MAGIC_SIZE] > 3 || data[MAGIC_SIZE + 1] != 0)
        return lw_refuse(why, "version %d.%d of the .npy format is unknown", data[MAGIC_SIZE], data[MAGIC_SIZE + 1]);
    size_t count_size = data[MAGIC_SIZE] == 1 ? 2 : 4, start = MAGIC_SIZE + 2 + count_size;
    size_t end = start + lw_read_bits(data + MAGIC_SIZE + 2, count_size, false);
    if (end > bytes->size)
        return lw_refuse(why, "it is truncated in its header");
    lw_text header = {0};
    lw_text_append(&header, data + start, end - start);
    storage format = {0};
    bool fine = parse_header(lw_text_string(&header), &format, array, why);
    lw_text_free(&header);
    return fine && read_elements(data + end, bytes->size - end, &format, array, why);
}

void lw_format_npy(const lw_array *array, lw_text *bytes) {
    enum { PREFIX = MAGIC_SIZE + 4, ALIGNMENT = 64 };
    lw_text_append(bytes, MAGIC "\1\0\0", PREFIX);
    lw_text_format(bytes, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                   __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', array->is_complex ? 'c' : 'f',
                   (array->is_single ? 4 : 8) * (array->is_complex ? 2 : 1));
    for (int axis = 0; axis < array->rank; axis++)
        lw_text_format(bytes, "%zu, ", array->shape[axis]);
    lw_text_add(bytes, "), }");
    lw_text_format(bytes, "%*s\n", (int)(ALIGNMENT - 1 - bytes->size % ALIGNMENT), "");
    if (bytes->failed)
        return;
    bytes->data[PREFIX - 2] = (char)(bytes->size - PREFIX);
    bytes->data[PREFIX - 1] = (char)((bytes->size - PREFIX) >> 8);
    size_t reals = lw_array_reals(array);
    if (!array->is_single)
        lw_text_append(bytes, array->values, reals * sizeof(double));
    for (size_t i = 0; i < reals && array->is_single; i++)
        lw_text_append(bytes, &(float){(float)array->values[i]}, sizeof(float));
}
