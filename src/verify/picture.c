#include "src/verify/picture.h"
#include "src/base/hash.h"

#include <float.h>
#include <string.h>

enum { GPUC_ERRORS_COUNTED = 1024 };

static int64_t gpuc_cell_side(int64_t length, int64_t cells)
{
    int64_t side = 1;
    while (side * cells < length)
        side *= 2;
    return side;
}

gpuc_picture *gpuc_picture_new(const gpuc_comparison_desc *desc)
{
    gpuc_picture *picture = GPUC_NEW(gpuc_picture, 1);
    picture->columns = desc->columns ? desc->columns : 32 * gpuc_cell_side(desc->count, 1024);
    picture->rows = (desc->count - 1) / picture->columns + 1;
    picture->cell_rows = gpuc_cell_side(picture->rows, GPUC_PICTURE_SIDE);
    picture->cell_columns = gpuc_cell_side(picture->columns, desc->columns ? GPUC_PICTURE_SIDE : 32);
    picture->count = desc->count;
    return picture;
}

/* Finds the cell of an element. `run` gets the number of elements from there to the edge of the cell. */
static gpuc_cell *gpuc_cell_at(gpuc_picture *picture, int64_t index, int64_t *run)
{
    const int64_t column = index % picture->columns,
                  row = GPUC_MIN(index / picture->columns, picture->rows - 1);
    *run = GPUC_MIN(picture->cell_columns - column % picture->cell_columns, picture->columns - column);
    return &picture->cells[row / picture->cell_rows][column / picture->cell_columns];
}

void gpuc_picture_mark(gpuc_picture *picture, int64_t first, int64_t end, bool unwritten)
{
    for (int64_t run; first < end; first += run) {
        gpuc_cell *cell = gpuc_cell_at(picture, first, &run);
        cell->wrong += GPUC_MIN(run, end - first);
        cell->unwritten |= unwritten;
    }
}

static int gpuc_count_bits(uint64_t bits)
{
    bits -= bits >> 1 & UINT64_MAX / 3;
    bits = (bits & UINT64_MAX / 5) + (bits >> 2 & UINT64_MAX / 5);
    return (int)(((bits + (bits >> 4)) & UINT64_MAX / 17) * (UINT64_MAX / 255) >> 56);
}

int gpuc_picture_mark_bits(gpuc_picture *picture, int64_t first, uint64_t bits)
{
    int total = 0;
    for (int64_t run; bits; first += run, bits = run < 64 ? bits >> run : 0) {
        gpuc_cell *cell = gpuc_cell_at(picture, first, &run);
        const int count = gpuc_count_bits(run < 64 ? bits & ((UINT64_C(1) << run) - 1) : bits);
        cell->wrong += count;
        total += count;
    }
    return total;
}

void gpuc_picture_count_error(gpuc_picture *picture, double error)
{
    uint64_t bits;
    memcpy(&bits, &error, sizeof bits);
    const int power = (int)(bits >> 52) - 1023 - GPUC_LOWEST_POWER;
    /* The steps between samples are random, since errors often repeat with a period. */
    const uint64_t spread = 2 * (uint64_t)(picture->counted / GPUC_ERRORS_COUNTED) + 1;
    const int64_t weight = 1 + (int64_t)(gpuc_mix((uint64_t)picture->counted) % spread);
    picture->last_bar =
        error > 0 && error < DBL_MAX ? GPUC_MAX(GPUC_MIN(power, GPUC_POWERS - 1), 0) : GPUC_POWERS;
    picture->errors[picture->last_bar] += weight;
    picture->counted += weight;
}

/* Appends a row of signs, each for `high` by `wide` elements. Without `has_holes`, poison was only chance. */
static void gpuc_put_signs(const gpuc_picture *picture, bool has_holes, int64_t row, int64_t high,
                           int64_t wide, gpuc_text *to)
{
    const int64_t end_row = GPUC_MIN(row + high, picture->rows);
    for (int64_t column = 0; column < picture->columns && row * picture->columns + column < picture->count;
         column += wide) {
        const int64_t end_column = GPUC_MIN(column + wide, picture->columns);
        const int64_t held = GPUC_MIN((end_row - row) * (end_column - column),
                                      picture->count - row * picture->columns - column);
        gpuc_cell sum = {0, false};
        for (int64_t y = row; y < end_row; y += picture->cell_rows)
            for (int64_t x = column; x < end_column; x += picture->cell_columns) {
                const gpuc_cell *cell = &picture->cells[y / picture->cell_rows][x / picture->cell_columns];
                sum.wrong += cell->wrong;
                sum.unwritten |= cell->unwritten && has_holes;
            }
        gpuc_text_put(to, sum.unwritten          ? "?"
                          : sum.wrong >= held    ? "#"
                          : 2 * sum.wrong > held ? "+"
                          : sum.wrong            ? "-"
                                                 : ".");
    }
}

static void gpuc_picture_draw(const gpuc_picture *picture, bool has_holes, gpuc_text *report)
{
    const int64_t high = gpuc_cell_side(picture->rows, 8), wide = gpuc_cell_side(picture->columns, 32);
    gpuc_text_printf(report,
                     "\nwhere, in cells of %lld by %lld (# all wrong, + most, - some%s):", (long long)high,
                     (long long)wide, has_holes ? ", ? never written" : "");
    for (int64_t row = 0; row < picture->rows; row += high) {
        gpuc_text_printf(report, "\n%7lld ", (long long)row);
        gpuc_put_signs(picture, has_holes, row, high, wide, report);
    }
}

/* Appends the text of a GPUC_EVENT_PICTURE. */
static void gpuc_picture_pack(const gpuc_picture *picture, bool has_holes, const gpuc_comparison_desc *desc,
                              const gpuc_rule *rule, gpuc_text *packed)
{
    const int64_t width = (picture->columns - 1) / picture->cell_columns + 1;
    const bool in_ulp = gpuc_type_is_real(rule->got.type) && rule->kind <= GPUC_WITHIN_ULP;
    gpuc_text_printf(packed, "%.*s\n%s\n", (int)strcspn(desc->got_name, "\n"), desc->got_name,
                     in_ulp                            ? "in ulp"
                     : rule->kind == GPUC_WITHIN_REL   ? "relative"
                     : rule->kind == GPUC_WITHIN_CLOSE ? "times what is allowed"
                                                       : "absolute");
    for (int64_t row = 0; row < picture->rows; row += picture->cell_rows)
        gpuc_put_signs(picture, has_holes, row, picture->cell_rows, picture->cell_columns, packed);
    gpuc_text_printf(packed, "\n%lld %lld %lld %lld %lld", (long long)desc->count, (long long)desc->columns,
                     (long long)width, (long long)picture->cell_rows, (long long)picture->cell_columns);
    gpuc_text_printf(packed, " %d", picture->written > GPUC_ERRORS_COUNTED);
    int64_t errors[GPUC_POWERS + 1];
    memcpy(errors, picture->errors, sizeof errors);
    errors[picture->last_bar] -= picture->counted - picture->written;
    gpuc_text_printf(packed, " %lld", (long long)errors[GPUC_POWERS]);
    for (int at = 0; at < GPUC_POWERS; at++)
        if (errors[at]) gpuc_text_printf(packed, " %d %lld", at + GPUC_LOWEST_POWER, (long long)errors[at]);
}

void gpuc_picture_show(const gpuc_picture *picture, const gpuc_comparison_desc *desc, const gpuc_rule *rule,
                       const gpuc_comparison_result *result, gpuc_text *report)
{
    const bool is_matrix = desc->columns > 1 && desc->columns < desc->count;
    if (is_matrix && result->mismatches > 1 && result->mismatches < desc->count)
        gpuc_picture_draw(picture, result->unwritten > 0, report);
    if (desc->picture) gpuc_picture_pack(picture, result->unwritten > 0, desc, rule, desc->picture);
}
