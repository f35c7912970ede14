/* What the bytes of a buffer or image mean, so that they can be compared and shown as numbers. */
#pragma once

#include "tools/trace/capture/replay.h"

typedef enum {
    LW_ELEMENT_SIGNED,
    LW_ELEMENT_UNSIGNED,
    LW_ELEMENT_REAL,
    LW_ELEMENT_SIGNED_LEVEL, /* a normalized channel, which drivers may round to either side */
    LW_ELEMENT_UNSIGNED_LEVEL,
    LW_ELEMENT_OPAQUE, /* a word of a struct */
} lw_element_kind;

typedef struct {
    lw_element_kind kind;
    unsigned size;          /* of one number */
    unsigned lanes, stride; /* the numbers in an element, without and with padding */
} lw_element;

/* The element type of an argument that is a buffer, an image or SVM. */
lw_element lw_element_type_of(const lw_replay *replay, uint32_t argument);
