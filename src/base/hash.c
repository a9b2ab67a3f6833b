#include "src/base/hash.h"

#include <string.h>

uint64_t gpuc_mix(uint64_t bits)
{
    bits += GPUC_MIX_STEP;
    GPUC_STIR(bits);
    return bits;
}

uint64_t gpuc_hash_string(uint64_t seed, const char *string)
{
    uint64_t hash = gpuc_mix(seed);
    for (; *string; string++)
        hash = gpuc_mix(hash ^ (unsigned char)*string);
    return hash;
}

/* Each step can be undone, so inputs that differ in just one word never collide. */
static void gpuc_digest_word(gpuc_digest *digest, uint64_t word)
{
    const uint64_t low = gpuc_mix(digest->low ^ word), high = gpuc_mix(digest->high + word);
    digest->low = high;
    digest->high = low + high;
}

void gpuc_digest_add(gpuc_digest *digest, const void *bytes, size_t size)
{
    const char *at = (const char *)bytes;
    uint64_t word = 0, last = 0;
    gpuc_digest_word(digest, size);
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        gpuc_digest_word(digest, word);
    }
    if (size) memcpy(&last, at, size);
    gpuc_digest_word(digest, last);
}

void gpuc_digest_put(gpuc_digest *digest, const char *string)
{
    gpuc_digest_add(digest, string, strlen(string));
}

void gpuc_digest_join(gpuc_digest *set, gpuc_digest member)
{
    set->low += member.low;
    set->high += member.high;
}

bool gpuc_digest_equal(gpuc_digest a, gpuc_digest b)
{
    return a.low == b.low && a.high == b.high;
}
