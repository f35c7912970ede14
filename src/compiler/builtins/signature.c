/* Reads the part of the Itanium mangling that OpenCL C's built-in functions use. */
#include "compiler/builtins/signature.h"

#include "base/text.h"
#include "compiler/ir/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SUBSTITUTIONS = 36, MAX_DEPTH = 8 };

typedef struct {
    const char *at;
    unsigned seen_count;
    lw_parameter seen[MAX_SUBSTITUTIONS]; /* what S_, S0_, S1_ and so on stand for */
} parser;

static const struct {
    const char *code;
    lw_number_kind kind;
    unsigned bits;
} scalars[] = {
    {"c", LW_SIGNED, 8},  {"a", LW_SIGNED, 8},    {"h", LW_UNSIGNED, 8}, {"s", LW_SIGNED, 16},   {"t", LW_UNSIGNED, 16},
    {"i", LW_SIGNED, 32}, {"j", LW_UNSIGNED, 32}, {"l", LW_SIGNED, 64},  {"m", LW_UNSIGNED, 64}, {"Dh", LW_REAL, 16},
    {"f", LW_REAL, 32},   {"d", LW_REAL, 64},     {"b", LW_UNSIGNED, 1}, {"v", LW_OPAQUE, 0},
};

static bool accept(parser *input, const char *text) {
    bool found = lw_starts_with(input->at, text);
    input->at += found ? strlen(text) : 0;
    return found;
}

static unsigned parse_number(parser *input) {
    char *end;
    unsigned number = strtoul(input->at, &end, 10);
    input->at = end;
    return number;
}

/* NULL where there is none. */
static const char *parse_name(parser *input) {
    unsigned length = isdigit((unsigned char)*input->at) ? parse_number(input) : 0;
    if (!length || length > strlen(input->at))
        return NULL;
    input->at += length;
    return memcpy(lw_new(char, length + 1), input->at - length, length);
}

static bool parse_substitution(parser *input, lw_parameter *type) {
    char digit = *input->at;
    unsigned index = isdigit((unsigned char)digit)   ? digit - '0' + 1
                     : isupper((unsigned char)digit) ? digit - 'A' + 11
                                                     : 0;
    input->at += index > 0;
    if (index >= input->seen_count || !accept(input, "_"))
        return false;
    *type = input->seen[index];
    return true;
}

static void skip_qualifiers(parser *input) {
    if (accept(input, "U3AS"))
        input->at += *input->at != 0;
    input->at += strspn(input->at, "rVK");
}

static bool remember(parser *input, const lw_parameter *type) {
    if (input->seen_count == MAX_SUBSTITUTIONS)
        return false;
    input->seen[input->seen_count++] = *type;
    return true;
}

static bool parse_type(parser *input, lw_parameter *type, unsigned depth);

static bool parse_compound_type(parser *input, lw_parameter *type, unsigned depth) {
    if (accept(input, "Dv")) {
        unsigned count = parse_number(input);
        bool parsed = accept(input, "_") && parse_type(input, type, depth + 1);
        type->count = count;
        return parsed;
    }
    if (accept(input, "P")) {
        /* The qualified type is always a substitution of its own, even where `private` is spelled as nothing. */
        skip_qualifiers(input);
        bool parsed = parse_type(input, type, depth + 1) && remember(input, type);
        type->is_pointer = true;
        return parsed;
    }
    if (accept(input, "U7_Atomic"))
        return parse_type(input, type, depth + 1);
    *type = (lw_parameter){.count = 1, .opaque_name = parse_name(input)};
    return type->opaque_name;
}

static bool parse_type(parser *input, lw_parameter *type, unsigned depth) {
    for (size_t i = 0; i < LW_COUNT(scalars); i++) {
        if (accept(input, scalars[i].code)) {
            *type = (lw_parameter){scalars[i].kind, scalars[i].bits, 1, false, ""};
            return true;
        }
    }
    if (accept(input, "S"))
        return parse_substitution(input, type);
    return depth <= MAX_DEPTH && parse_compound_type(input, type, depth) && remember(input, type);
}

lw_signature lw_demangle(const char *symbol) {
    const lw_signature plain = {.name = symbol, .mangled_parameters = ""};
    parser input = {.at = symbol};
    lw_signature signature = {0};
    if (!accept(&input, "_Z") || !(signature.name = parse_name(&input)))
        return plain;
    signature.mangled_parameters = input.at;
    if (strcmp(input.at, "v") == 0)
        return signature;
    for (; *input.at; signature.count++)
        if (signature.count == LW_MAX_PARAMETERS || !parse_type(&input, &signature.parameters[signature.count], 0))
            return plain;
    return signature;
}

char *lw_mangled_prefix(const char *name) {
    return lw_format("_Z%zu%s", strlen(name), name);
}

bool lw_is_fence_function(const char *mangled_name) {
    const char *name = strstr(mangled_name, "_fence") ? lw_demangle(mangled_name).name : "";
    return lw_ends_with(name, "mem_fence") || strcmp(name, "atomic_work_item_fence") == 0;
}
