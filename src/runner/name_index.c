#include "src/runner/name_index.h"
#include "src/os/bits.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_GRAM_LETTERS = 4, GPUC_GRAM_BITS = 13, GPUC_NAMES_IN_GROUP = 16 };

/* The bits for four letters, packed in a word. */
#define GPUC_GRAM_ROW(index, letters) \
    ((index)->bits +                  \
     (uint32_t)((letters)*0x9e3779b1u) / (UINT32_C(1) << (32 - GPUC_GRAM_BITS)) * (index)->words)

static void gpuc_index_names(gpuc_name_index *index, const gpuc_run *run)
{
    index->words = run->tests.count / GPUC_NAMES_IN_GROUP / 64 + 1;
    index->bits = GPUC_NEW(uint64_t, index->words << GPUC_GRAM_BITS);
    for (size_t i = 0; i < run->tests.count; i++) {
        const size_t word = i / GPUC_NAMES_IN_GROUP / 64;
        const uint64_t bit = UINT64_C(1) << i / GPUC_NAMES_IN_GROUP % 64;
        uint32_t letters = 0;
        for (const char *at = run->tests.items[i].name; *at; at++) {
            letters = letters << 8 | (unsigned char)*at;
            GPUC_GRAM_ROW(index, letters)[word] |= bit;
        }
    }
}

/* The last character of the escape, class or count that starts here. NULL if that is hard to tell. */
static const char *gpuc_end_of_atom(const char *at)
{
    if (*at == '\\') return at[1] ? at + 1 : NULL;
    if (*at != '[') return *at == '{' ? strchr(at, '}') : at;
    at += 1 + (at[1] == '^');
    const char *end = *at ? at + 1 + strcspn(at + 1, "[]") : at;
    return *at != '[' && *end == ']' ? end : NULL;
}

/* Leaves the groups that have the letters which every match must have: plain ones outside parentheses, with
 * no repeat after them. False if the pattern promises none. */
static bool gpuc_narrow_groups(const gpuc_name_index *index, const char *pattern, uint64_t *groups)
{
    uint32_t letters = 0;
    size_t length = 0, depth = 0;
    for (const char *at = pattern; *at; at++) {
        const char first = *at;
        at = gpuc_end_of_atom(at);
        if (!at || (first == '|' && !depth)) return false;
        depth += first == '(';
        depth -= first == ')' && depth;
        const bool is_special = strchr(".[]{}()*+?|^$", *at) != NULL;
        const bool is_plain = !depth && is_special == (first == '\\') && (unsigned char)*at < 0x80;
        length = is_plain && !(at[1] && strchr("*+?{", at[1])) ? length + 1 : 0;
        letters = letters << 8 | (unsigned char)*at;
        const uint64_t *row = GPUC_GRAM_ROW(index, letters);
        for (size_t word = 0; length >= GPUC_GRAM_LETTERS && word < index->words; word++)
            groups[word] &= row[word];
    }
    return true;
}

size_t gpuc_find_candidates(gpuc_name_index *index, const gpuc_run *run, const char *pattern,
                            size_t *candidates)
{
    if (!index->bits) gpuc_index_names(index, run);
    uint64_t *groups = GPUC_NEW(uint64_t, index->words);
    memset(groups, 0xff, index->words * sizeof *groups);
    const bool is_narrowed = gpuc_narrow_groups(index, pattern, groups);
    size_t count = 0;
    for (size_t word = 0; word < index->words; word++) {
        for (uint64_t left = is_narrowed ? groups[word] : UINT64_MAX; left; left &= left - 1) {
            const size_t first = (64 * word + (size_t)gpuc_lowest_bit(left)) * GPUC_NAMES_IN_GROUP;
            for (size_t i = first; i < first + GPUC_NAMES_IN_GROUP && i < run->tests.count; i++)
                candidates[count++] = i;
        }
    }
    free(groups);
    return count;
}
