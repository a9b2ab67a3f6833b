/* Numbers of any element type: conversion, order and spelling. Nothing here depends on compiler flags or on
 * the floating-point mode. */
#ifndef GPUC_VERIFY_NUMBER_H
#define GPUC_VERIFY_NUMBER_H

#include "src/base/text.h"
#include "src/verify/convert.h"

/* Converts as a C assignment does: reals round once, integers wrap, and a real loses its fraction in an
 * integer. Equal types copy bits. Returns `count`, or the index of the first real that the integer type
 * cannot hold. Neither type is bytes, and the arrays do not overlap. */
GPUC_INTERNAL size_t gpuc_convert(gpuc_type to_type, void *to, gpuc_type from_type, const void *from,
                                  size_t count);

typedef enum {
    GPUC_ORDER_LESS = 1,
    GPUC_ORDER_EQUAL = 2,
    GPUC_ORDER_GREATER = 4,
    GPUC_ORDER_NONE = 8
} gpuc_order;

/* Compares exact values, whatever the two types. A NaN has no order. */
GPUC_INTERNAL gpuc_order gpuc_number_order(const gpuc_impl_number *a, const gpuc_impl_number *b);
/* Appends the number, with the fewest digits that tell it from its neighbours. */
GPUC_INTERNAL void gpuc_number_spell(gpuc_text *text, gpuc_type type, const void *value);

#endif
