/* Conditions that a sound kernel cannot notice, and under which a test that passed runs again. */
#ifndef GPUC_DEVICE_ADVERSITY_H
#define GPUC_DEVICE_ADVERSITY_H

#include "src/base/compiler.h"

typedef enum {
    GPUC_ADVERSE_FENCES = 1 << 0, /* buffers touch unmapped memory */
    GPUC_ADVERSE_VALUES = 1 << 1, /* guards, padding and poison are extreme numbers */
    GPUC_ADVERSE_LOCAL = 1 << 2,  /* so is local memory, as a launch starts */
    GPUC_ADVERSE_ITEMS = 1 << 3,  /* the work-items of a group run in another order */
    GPUC_ADVERSE_GROUPS = 1 << 4, /* so do the groups */
    GPUC_ADVERSE_QUEUES = 1 << 5  /* one queue's work is held back behind another's */
} gpuc_adverse_condition;

/* Each condition has two opposite forms, so there are two adverse runs. */
typedef enum {
    GPUC_ROUND_HIGH, /* the fence is after the buffer, numbers are huge, and the last goes first */
    GPUC_ROUND_LOW,  /* the fence is before it, numbers are hugely negative, and the first goes first */
    GPUC_ROUND_COUNT
} gpuc_round;

/* How a buffer starts that ends at a fence. The more aligned it is, the further short it may end. */
typedef enum {
    GPUC_ALIGNED_FOR_ELEMENTS,
    GPUC_ALIGNED_FOR_VECTORS, /* of 16 bytes */
    GPUC_ALIGNED_AS_USUAL
} gpuc_fenced_alignment;

/* The conditions of the run under way. All zeros mean none. */
typedef struct {
    uint32_t conditions; /* of gpuc_adverse_condition */
    gpuc_round round;
    gpuc_fenced_alignment alignment;
    uint32_t only_fenced; /* if not 0, only this one of the test's buffers, counted from 1, is fenced */
    bool zeroes_local;    /* in place of GPUC_ADVERSE_LOCAL, whose values an earlier run has left there */
} gpuc_adversity;

/* What a run has found out. Code that could apply a condition says so here, in every run. */
typedef struct {
    uint32_t useful[GPUC_ROUND_COUNT]; /* the conditions that could show something in each round */
    bool misaligned;                   /* a fence has left a buffer less aligned than usual */
} gpuc_adverse_findings;

#endif
