/* Where the bytes of a kernel's argument lie, as far as OpenCL tells. */
#pragma once

#include "tools/trace/layer/shadow.h"

typedef struct {
    void *handle;      /* the argument's object, or the start of its SVM allocation; NULL for any other argument */
    void *owner;       /* what that is a view of, however indirectly; or else itself */
    size_t offset;     /* in the owner */
    size_t size;       /* for SVM, of the whole allocation */
    uintptr_t address; /* in the host's memory, or 0 */
    bool is_svm;
} lw_argument_place;

lw_argument_place lw_place_of_argument(cl_kernel kernel, cl_uint index);

/* Whether two different objects share a byte. */
bool lw_places_overlap(const lw_argument_place *a, const lw_argument_place *b);
