/* Follows sub-buffers and images to what they were made from. */
#include "tools/trace/layer/place.h"

lw_argument_place lw_place_of_argument(cl_kernel kernel, cl_uint index) {
    lw_shadow_argument set = lw_recall_argument(kernel, index);
    lw_text_free(&set.value);
    if (set.way == LW_SET_SVM)
        return (lw_argument_place){set.handle, set.handle, 0, set.size, (uintptr_t)set.handle, true};
    if (set.way != LW_SET_MEMORY)
        return (lw_argument_place){0};
    lw_argument_place place = {.handle = set.handle};
    LW_ASK(clGetMemObjectInfo, set.handle, CL_MEM_SIZE, place.size);
    for (cl_mem parent = set.handle; parent;) {
        size_t offset = 0;
        place.owner = parent;
        parent = NULL;
        LW_ASK(clGetMemObjectInfo, place.owner, CL_MEM_OFFSET, offset);
        LW_ASK(clGetMemObjectInfo, place.owner, CL_MEM_ASSOCIATED_MEMOBJECT, parent);
        place.offset += offset;
    }
    LW_ASK(clGetMemObjectInfo, place.owner, CL_MEM_HOST_PTR, place.address);
    place.address += place.address ? place.offset : 0;
    return place;
}

bool lw_places_overlap(const lw_argument_place *a, const lw_argument_place *b) {
    if (a->handle == b->handle)
        return false;
    if (a->address && b->address)
        return a->address < b->address + b->size && b->address < a->address + a->size;
    return a->owner == b->owner && a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}
