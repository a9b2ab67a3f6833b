/* Where a buffer is wrong and by how much, in a fixed amount of memory. It does not affect the verdict. */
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
    /* A buffer that is no matrix is wrapped into rows. A cell's sides are powers of two, like a kernel's
     * tile. */
    int64_t count, rows, columns, cell_rows, cell_columns;
    gpuc_cell cells[GPUC_PICTURE_SIDE][GPUC_PICTURE_SIDE];
    int64_t
        errors[GPUC_POWERS + 1]; /* a histogram by power of two; the last bar is for unmeasurable errors */
    int64_t written;             /* the mismatches that are not poison */
    int64_t counted;             /* how many the histogram stands for, which may run ahead of `written` */
    int last_bar;
} gpuc_picture;

/* Release it with free. */
GPUC_INTERNAL gpuc_picture *gpuc_picture_new(const gpuc_comparison_desc *desc);
/* Marks elements first .. end - 1 as wrong, or as never written. */
GPUC_INTERNAL void gpuc_picture_mark(gpuc_picture *picture, int64_t first, int64_t end, bool unwritten);
/* Marks element first + n for each bit n that is set, and returns how many those are. */
GPUC_INTERNAL int gpuc_picture_mark_bits(gpuc_picture *picture, int64_t first, uint64_t bits);
/* Adds an error to the histogram, for when `counted` has fallen behind `written`. Measuring is slow, so after
 * the first thousand each error stands for many. */
GPUC_INTERNAL void gpuc_picture_count_error(gpuc_picture *picture, double error);

/* Appends a small drawing to the report, if one would help, and fills in `desc->picture`. */
GPUC_INTERNAL void gpuc_picture_show(const gpuc_picture *picture, const gpuc_comparison_desc *desc,
                                     const gpuc_rule *rule, const gpuc_comparison_result *result,
                                     gpuc_text *report);

#endif
