/* Reads each entry point's declaration, as text, for its parameters and its role. */
#include "tools/trace/functions.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

lw_function lw_functions[LW_FUNCTION_COUNT];

static const struct {
    const char *result_type, *name, *parameters, *arguments;
} declarations[] = {
#define LW_TRACED(type, name, parameters, arguments) {#type, #name, #parameters, #arguments},
#include "tools/trace/functions.def"
};

/* The length of a list's first item. A callback's own parameters belong to it. */
static int item_length(const char *list) {
    int length = 0;
    for (int depth = 0; depth > 0 || (list[length] != ',' && list[length] != ')'); length++)
        depth += (list[length] == '(') - (list[length] == ')');
    return length;
}

static void read_parameters(lw_function *function, const char *parameters, const char *arguments) {
    while (*arguments != ')' && arguments[1] != ')') {
        parameters += strspn(parameters, "(, ");
        arguments += strspn(arguments, "(, ");
        int length = item_length(parameters), name_length = item_length(arguments);
        lw_function_parameter *parameter = &function->parameters[function->parameter_count++];
        snprintf(parameter->name, sizeof parameter->name, "%.*s", name_length, arguments);
        int type_length = length - name_length - (parameters[length - name_length - 1] == ' ');
        if (strchr(")]", parameters[length - 1]))
            strcpy(parameter->type, "void *");
        else
            snprintf(parameter->type, sizeof parameter->type, "%.*s", type_length, parameters);
        parameters += length;
        arguments += name_length;
    }
}

int lw_find_parameter(const lw_function *function, const char *name) {
    for (int i = 0; i < function->parameter_count; i++)
        if (strcmp(function->parameters[i].name, name) == 0)
            return i;
    return LW_ABSENT;
}

static int find_typed(const lw_function *function, const char *type, const char *part_of_name) {
    for (int i = 0; i < function->parameter_count; i++)
        if (strcmp(function->parameters[i].type, type) == 0 && strstr(function->parameters[i].name, part_of_name))
            return i;
    return LW_ABSENT;
}

static lw_function_role role_of(lw_function_id id, const lw_function *function) {
    const char *name = function->name;
    if (id == LW_clEnqueueNDRangeKernel || id == LW_clEnqueueTask)
        return LW_ROLE_LAUNCHES;
    if (id == LW_clFinish || id == LW_clWaitForEvents)
        return LW_ROLE_WAITS;
    if (function->event != LW_ABSENT)
        return strstr(name, "Marker") || strstr(name, "Barrier") ? LW_ROLE_NONE : LW_ROLE_TRANSFERS;
    if (function->errcode_ret != LW_ABSENT || id == LW_clSVMAlloc)
        return LW_ROLE_CREATES;
    if (lw_starts_with(name, "clRetain"))
        return LW_ROLE_RETAINS;
    return lw_starts_with(name, "clRelease") ? LW_ROLE_RELEASES : LW_ROLE_NONE;
}

void lw_describe_functions(void) {
    for (lw_function_id id = 0; id < LW_FUNCTION_COUNT && !lw_functions[id].name; id++) {
        lw_function *function = &lw_functions[id];
        function->name = declarations[id].name;
        function->result_type = declarations[id].result_type;
        function->returns_status = strcmp(function->result_type, "cl_int") == 0;
        read_parameters(function, declarations[id].parameters, declarations[id].arguments);
        function->errcode_ret = lw_find_parameter(function, "errcode_ret");
        function->size = lw_find_parameter(function, "size");
        function->region = lw_find_parameter(function, "region");
        function->event = find_typed(function, "cl_event *", "event");
        function->blocking = find_typed(function, "cl_bool", "blocking");
        function->image = find_typed(function, "cl_mem", "image");
        function->role = role_of(id, function);
    }
}

int lw_function_named(const char *name) {
    for (int id = 0; id < LW_FUNCTION_COUNT; id++)
        if (strcmp(declarations[id].name, name) == 0)
            return id;
    return LW_ABSENT;
}
