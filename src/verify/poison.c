#include "src/verify/poison.h"
#include "src/base/memory.h"
#include "src/verify/exact.h"

#include <string.h>

/* Every element of a buffer holds the same poison, so a slice may start anywhere. The integers are far from
 * 0, from their limits and from text. A struct's bytes are huge when read as any real, so that adding to an
 * unfilled field gives a wrong result. */
uint32_t gpuc_poison_pattern(gpuc_type type, bool flipped)
{
    const uint32_t flip = flipped ? UINT32_MAX : 0;
    switch (type) {
    case GPUC_TYPE_BYTES: return 0xf5f5f5f5 ^ flip;
    case GPUC_TYPE_I8:
    case GPUC_TYPE_U8: return 0x9d9d9d9d ^ flip;
    case GPUC_TYPE_I16:
    case GPUC_TYPE_U16: return 0x9db79db7 ^ flip;
    /* A real stays a signalling NaN: only its payload flips. */
    case GPUC_TYPE_HALF: return 0x7d6b7d6b ^ (flip & 0x01ff01ff);
    case GPUC_TYPE_BF16: return 0x7fad7fad ^ (flip & 0x003f003f);
    /* These have no payload to spare, so the sign flips. GPUs make the NaN 0x7f. */
    case GPUC_TYPE_E4M3: return 0xffffffff ^ (flip & 0x80808080);
    case GPUC_TYPE_E5M2: return 0xfdfdfdfd ^ (flip & 0x80808080);
    case GPUC_TYPE_FLOAT: return 0x7fadc693 ^ (flip & 0x003fffff);
    case GPUC_TYPE_DOUBLE: return 0x7ff5c693 ^ (flip & 0x0007ffff);
    default: return 0x9db7c693 ^ flip;
    }
}

void gpuc_poison_fill(gpuc_type type, bool flipped, void *to, size_t bytes)
{
    enum { SOURCE_IN_CACHE = 16384 };
    const uint32_t pattern = gpuc_poison_pattern(type, flipped);
    if (bytes) memcpy(to, &pattern, GPUC_MIN(bytes, sizeof pattern));
    for (size_t done = sizeof pattern, step; done < bytes; done += step) {
        step = GPUC_MIN(GPUC_MIN(done, (size_t)SOURCE_IN_CACHE), bytes - done);
        memcpy((char *)to + done, to, step);
    }
}

gpuc_poison gpuc_poison_of(gpuc_element element, bool flipped)
{
    const int fraction = gpuc_format_of(element.type)->fraction_bits;
    gpuc_poison poison;
    poison.mask = element.size < 8 ? (UINT64_C(1) << 8 * element.size) - 1 : UINT64_MAX;
    poison.untouched = gpuc_poison_pattern(element.type, flipped) * UINT64_C(0x100000001) & poison.mask;
    /* Arithmetic sets the quiet bit, and may change the sign. */
    if (fraction > 3 && fraction < 63) poison.mask = poison.mask >> 1 & ~(UINT64_C(1) << (fraction - 1));
    poison.bits = poison.untouched & poison.mask;
    return poison;
}
