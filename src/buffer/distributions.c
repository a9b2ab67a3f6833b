/* Seeded fills that are not uniform. */
#include "include/data.h"
#include "src/base/hash.h"
#include "src/buffer/fill.h"
#include "src/os/float_mode.h"
#include "src/verify/draws.h"
#include "src/verify/exact.h"
#include "src/verify/number.h"

#include <string.h>

/* `normal` is the mean and deviation, or NULL for edge values. */
static void gpuc_fill_drawn(gpuc_running *test, gpuc_filling *filling, const double *normal)
{
    const gpuc_element held = filling->span->element, drawn = normal ? GPUC_ELEMENT(double) : held;
    const uint64_t stream = gpuc_mix(test->seed + test->random_fills++),
                   count = (uint64_t)filling->span->count;
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    bool filled = gpuc_start_filling(test, filling, drawn);
    for (uint64_t at = 0; filled && at < count; at += GPUC_MOST_CONVERTED) {
        double values[GPUC_MOST_CONVERTED];
        const size_t part = (size_t)GPUC_MIN(count - at, (uint64_t)GPUC_MOST_CONVERTED);
        for (size_t i = 0; i < part; i++) {
            if (normal) {
                values[i] = gpuc_draw_normal(stream + at + i, normal[0], normal[1]);
            } else {
                const uint64_t bits = gpuc_draw_edge(stream + at + i, held.type);
                memcpy((char *)values + i * held.size, &bits, sizeof bits);
            }
        }
        filled = gpuc_fill_with(test, filling, drawn, values, part);
    }
    gpuc_close_cursor(&filling->writer);
    gpuc_os_restore_float_mode(mode);
}

void gpuc_impl_fill_normal(const char *file, int line, gpuc_buffer *buffer, const char *text, double mean,
                           double deviation)
{
    const double normal[] = {mean, deviation};
    const gpuc_exact centre = gpuc_exact_from(GPUC_TYPE_DOUBLE, &mean),
                     width = gpuc_exact_from(GPUC_TYPE_DOUBLE, &deviation);
    gpuc_running *test = gpuc_enter_device(file, line, "filling a buffer");
    gpuc_filling filling = {gpuc_find_span(test, buffer, text), text, GPUC_ZEROED};
    if (filling.span && (!gpuc_type_is_real(filling.span->element.type) || centre.kind != GPUC_EXACT_FINITE ||
                         width.kind != GPUC_EXACT_FINITE || width.negative || !width.high))
        gpuc_stop(
            test,
            "%s cannot be filled normally: that needs reals, a finite mean, and a finite deviation above 0",
            text);
    else if (filling.span)
        gpuc_fill_drawn(test, &filling, normal);
    gpuc_leave();
}

void gpuc_impl_fill_edges(const char *file, int line, gpuc_buffer *buffer, const char *text)
{
    gpuc_running *test = gpuc_enter_device(file, line, "filling a buffer");
    gpuc_filling filling = {gpuc_find_span(test, buffer, text), text, GPUC_ZEROED};
    if (filling.span && filling.span->element.type == GPUC_TYPE_BYTES)
        gpuc_stop(test, "%s cannot be filled with edge values: its elements must be numbers", text);
    else if (filling.span)
        gpuc_fill_drawn(test, &filling, NULL);
    gpuc_leave();
}
