/* Where a buffer is wrong and by how much, in a fixed amount of memory. It has no say in the verdict. */
#ifndef GPUC_VERIFY_PICTURE_H
#define GPUC_VERIFY_PICTURE_H

#include "src/verify/compare.h"
#include "src/verify/rule.h"

enum { GPUC_PICTURE_SIDE = 64, GPUC_LOWEST_POWER = -64, GPUC_POWERS = 128 };

typedef struct {
    int64_t wrong;
    bool unwritten;
} gpuc_cell;

typedef struct {
    /* A buffer that is no matrix is wrapped into rows. A cell's sides are powers of two, as tiles' are. */
    int64_t count, rows, columns, cell_rows, cell_columns;
    gpuc_cell cells[GPUC_PICTURE_SIDE][GPUC_PICTURE_SIDE];
    int64_t errors[GPUC_POWERS + 1]; /* by power of two; the last is for those of no size */
    int64_t written, weighed; /* the mismatches that are not poison, and those that `errors` stands for */
    int last_bar;
} gpuc_picture;

/* Release it with free. */
GPUC_INTERNAL gpuc_picture *gpuc_picture_new(const gpuc_comparison_desc *desc);
/* Marks elements first .. end - 1 as never written. */
GPUC_INTERNAL void gpuc_picture_mark(gpuc_picture *picture, int64_t first, int64_t end);
/* Marks element first + n for each bit n that is set, and returns how many those are. */
GPUC_INTERNAL int gpuc_picture_mark_bits(gpuc_picture *picture, int64_t first, uint64_t bits);
/* For when `weighed` has fallen behind `written`. Measuring is slow, so later errors each stand for many. */
GPUC_INTERNAL void gpuc_picture_weigh(gpuc_picture *picture, double error);

/* Appends a few lines, each after a newline. `has_holes` is false if poison was there only by chance. */
GPUC_INTERNAL void gpuc_picture_draw(const gpuc_picture *picture, bool has_holes, gpuc_text *report);
/* Appends the text of a GPUC_EVENT_PICTURE. */
GPUC_INTERNAL void gpuc_picture_pack(const gpuc_picture *picture, bool has_holes,
                                     const gpuc_comparison_desc *desc, const gpuc_rule *rule,
                                     gpuc_text *packed);

#endif
