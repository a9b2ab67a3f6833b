#include "src/verify/guard.h"
#include "src/base/memory.h"
#include "src/verify/exact.h"

#include <string.h>

/* The period, in elements, is a prime, so that no usual stride maps the pattern onto itself; and it is below
 * 64, the number of bf16's signalling NaNs. */
enum {
    GPUC_GUARD_PERIOD = 61,
    GPUC_GUARD_RUN = GPUC_GUARD_PERIOD * 72,
    GPUC_GUARD_TABLE = GPUC_GUARD_RUN + GPUC_GUARD_PERIOD * 8
};

static uint64_t gpuc_guard_element(gpuc_type type, uint64_t phase, uint64_t place)
{
    /* With a square, two patterns agree in at most one place of a period, however they are shifted. */
    const uint64_t step = (place * place + phase) % GPUC_GUARD_PERIOD;
    switch (type) {
    case GPUC_TYPE_HALF: return 0xfc01 + 3 * step;
    case GPUC_TYPE_BF16: return 0xff81 + step;
    case GPUC_TYPE_FLOAT: return 0xff818181 + 0x010100 * step + phase;
    case GPUC_TYPE_DOUBLE: return UINT64_C(0xfff1818181818181) + UINT64_C(0x010101010100) * step + phase;
    default:
        return 0x83 + 2 * (step * 23 % GPUC_GUARD_PERIOD); /* far from the small values that tests write */
    }
}

/* The next GPUC_GUARD_RUN bytes of the pattern, after which it repeats. */
static const unsigned char *gpuc_guard_run(gpuc_guard guard, int64_t offset)
{
    static unsigned char *tables[GPUC_TYPE_LONG_DOUBLE][GPUC_GUARD_PERIOD];
    static unsigned char plain[GPUC_GUARD_RUN];
    if (guard.is_plain && *plain != guard.byte) memset(plain, guard.byte, sizeof plain);
    if (guard.is_plain) return plain;
    const bool real = gpuc_type_is_real(guard.type);
    const size_t unit = real ? gpuc_type_size(guard.type) : 1, period = GPUC_GUARD_PERIOD * unit;
    const uint32_t phase = guard.phase % GPUC_GUARD_PERIOD;
    unsigned char **table = &tables[real ? guard.type : GPUC_TYPE_BYTES][phase];
    if (!*table) {
        *table = GPUC_NEW(unsigned char, GPUC_GUARD_TABLE);
        for (size_t at = 0; at < period; at++)
            (*table)[at] = (unsigned char)(gpuc_guard_element(guard.type, phase, at / unit) >> at % unit * 8);
        for (size_t at = period; at < GPUC_GUARD_TABLE; at += period)
            memcpy(*table + at, *table, period);
    }
    return *table + (offset % (int64_t)period + (int64_t)period) % (int64_t)period;
}

uint8_t gpuc_extreme_byte(gpuc_type type, bool greatest)
{
    if (type == GPUC_TYPE_E4M3) return greatest ? 0x7e : 0xfe;
    if (type == GPUC_TYPE_BYTES || gpuc_type_is_real(type)) return greatest ? 0x7b : 0xfb;
    return (uint8_t)((greatest ? 0xff : 0) ^ (gpuc_format_of(type)->is_signed ? 0x80 : 0));
}

void gpuc_guard_fill(gpuc_guard guard, int64_t offset, void *to, size_t bytes)
{
    const unsigned char *run = gpuc_guard_run(guard, offset);
    for (size_t done = 0; done < bytes; done += GPUC_GUARD_RUN)
        memcpy((char *)to + done, run, GPUC_MIN(bytes - done, (size_t)GPUC_GUARD_RUN));
}

void gpuc_guard_inspect(gpuc_guard guard, int64_t offset, const void *found, size_t bytes,
                        gpuc_guard_damage *damage)
{
    const unsigned char *run = gpuc_guard_run(guard, offset);
    for (size_t done = 0; done < bytes; done += GPUC_GUARD_RUN) {
        const unsigned char *part = (const unsigned char *)found + done;
        const size_t length = GPUC_MIN(bytes - done, (size_t)GPUC_GUARD_RUN);
        if (memcmp(part, run, length) == 0) continue;
        for (size_t at = 0; at < length; at++) {
            if (part[at] == run[at]) continue;
            damage->last = offset + (int64_t)(done + at);
            if (damage->bytes++ == 0) damage->first = damage->last;
        }
    }
}
