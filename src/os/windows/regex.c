/* Windows has no regex.h. A pattern becomes a list of steps, which are followed along all paths at once, so a
 * search takes time by the product of the two lengths. */
#include "src/os/regex.h"
#include "src/base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef enum { GPUC_RE_BYTE, GPUC_RE_START, GPUC_RE_END, GPUC_RE_FORK, GPUC_RE_JUMP } gpuc_re_kind;

typedef struct {
    gpuc_re_kind kind;
    ptrdiff_t leap; /* from this step, so that a run of steps can be copied */
    unsigned char bytes[32];
} gpuc_re_step;

typedef GPUC_LIST(gpuc_re_step) gpuc_re_steps;

typedef struct {
    const char *at, *problem;
    int depth;
} gpuc_re_parser;

static gpuc_re_step *gpuc_re_add(gpuc_re_steps *steps, gpuc_re_kind kind, ptrdiff_t leap)
{
    gpuc_re_step *step = GPUC_PUSH(gpuc_re_step, *steps);
    step->kind = kind;
    step->leap = leap;
    return step;
}

static void gpuc_re_copy(gpuc_re_steps *to, const gpuc_re_steps *from)
{
    for (size_t i = 0; i < from->count; i++)
        *GPUC_PUSH(gpuc_re_step, *to) = from->items[i];
}

static void gpuc_re_allow(gpuc_re_step *step, char first, char last)
{
    for (unsigned code = (unsigned char)first; code <= (unsigned char)last; code++)
        step->bytes[code / 8] |= (unsigned char)(1u << code % 8);
}

static void gpuc_re_allow_ranges(gpuc_re_step *step, const char *pairs)
{
    for (; *pairs; pairs += 2)
        gpuc_re_allow(step, pairs[0], pairs[1]);
}

static void gpuc_re_invert(gpuc_re_step *step)
{
    for (size_t i = 0; i < sizeof step->bytes; i++)
        step->bytes[i] ^= 0xff;
}

static void gpuc_re_parse_class(gpuc_re_parser *parser, gpuc_re_step *step)
{
    static const char *const classes[][2] = {
        {"[:alpha:]", "AZaz"},   {"[:digit:]", "09"},     {"[:alnum:]", "09AZaz"},
        {"[:upper:]", "AZ"},     {"[:lower:]", "az"},     {"[:xdigit:]", "09AFaf"},
        {"[:space:]", "\t\r  "}, {"[:blank:]", "\t\t  "}, {"[:punct:]", "!/:@[`{~"},
        {"[:print:]", " ~"},     {"[:graph:]", "!~"},     {"[:cntrl:]", "\1\37\177\177"}};
    for (size_t i = 0; i < GPUC_COUNT_OF(classes); i++)
        if (gpuc_starts_with(parser->at, classes[i][0])) {
            gpuc_re_allow_ranges(step, classes[i][1]);
            parser->at += strlen(classes[i][0]);
            return;
        }
    parser->problem = "it has an unknown class of characters";
}

static void gpuc_re_parse_brackets(gpuc_re_parser *parser, gpuc_re_step *step)
{
    const bool inverted = *parser->at == '^';
    parser->at += inverted;
    for (const char *first = parser->at; !parser->problem && (*parser->at != ']' || parser->at == first);) {
        const char *at = parser->at;
        if (!*at) {
            parser->problem = "it has a [ with no ]";
        } else if (*at == '[' && at[1] && strchr(":.=", at[1])) {
            gpuc_re_parse_class(parser, step);
        } else {
            const int last = at[1] == '-' && at[2] && at[2] != ']' ? 2 : 0;
            if ((unsigned char)at[last] < (unsigned char)*at)
                parser->problem = "it has a range that runs backwards";
            gpuc_re_allow(step, *at, at[last]);
            parser->at += last + 1;
        }
    }
    if (!parser->problem) parser->at++;
    if (inverted) gpuc_re_invert(step);
}

static void gpuc_re_parse_escape(gpuc_re_parser *parser, gpuc_re_step *step)
{
    const char letter = *parser->at, lower = gpuc_lower(letter);
    if (lower == 'w' || lower == 's') {
        gpuc_re_allow_ranges(step, lower == 'w' ? "09AZ__az" : "\t\r  ");
        if (letter != lower) gpuc_re_invert(step);
    } else if (strchr("bB<>`'", letter)) {
        parser->problem =
            letter ? "word boundaries are not supported on Windows" : "it ends with a backslash";
        return;
    } else {
        gpuc_re_allow(step, letter, letter);
    }
    parser->at++;
}

static gpuc_re_steps gpuc_re_parse(gpuc_re_parser *parser);

static gpuc_re_steps gpuc_re_parse_atom(gpuc_re_parser *parser)
{
    gpuc_re_steps steps = GPUC_ZEROED;
    const char letter = *parser->at++;
    if (letter == '(') {
        parser->depth++;
        steps = gpuc_re_parse(parser);
        parser->depth--;
        if (*parser->at == ')')
            parser->at++;
        else if (!parser->problem)
            parser->problem = "it has a ( with no )";
        return steps;
    }
    gpuc_re_step *step = gpuc_re_add(&steps,
                                     letter == '^'   ? GPUC_RE_START
                                     : letter == '$' ? GPUC_RE_END
                                                     : GPUC_RE_BYTE,
                                     1);
    if (strchr("*+?{", letter) || (step->kind != GPUC_RE_BYTE && strspn(parser->at, "*+?{")))
        parser->problem = "it repeats nothing";
    else if (letter == '[')
        gpuc_re_parse_brackets(parser, step);
    else if (letter == '\\')
        gpuc_re_parse_escape(parser, step);
    else if (letter == '.')
        gpuc_re_invert(step);
    else
        gpuc_re_allow(step, letter, letter);
    return steps;
}

/* -1 if there are no digits. */
static long gpuc_re_parse_count(gpuc_re_parser *parser)
{
    const size_t digits = strspn(parser->at, "0123456789");
    parser->at += digits;
    return digits ? strtol(parser->at - digits, NULL, 10) : -1;
}

/* Frees `once`. */
static gpuc_re_steps gpuc_re_parse_repeat(gpuc_re_parser *parser, gpuc_re_steps once)
{
    const char sign = *parser->at++;
    long least = sign == '+', most = sign == '?' ? 1 : -1;
    if (sign == '{') {
        least = most = gpuc_re_parse_count(parser);
        const bool has_comma = *parser->at == ',';
        parser->at += has_comma;
        if (has_comma) most = gpuc_re_parse_count(parser);
        if (*parser->at != '}' || (least < 0 && !has_comma) || (most >= 0 && most < least)) {
            parser->problem = "it has a bad count of repeats";
            return once;
        }
        parser->at++;
    }
    gpuc_re_steps steps = GPUC_ZEROED;
    const ptrdiff_t length = (ptrdiff_t)once.count;
    for (long i = 0; i < GPUC_MAX(GPUC_MAX(least, most), most < 0); i++) {
        if (i >= least) gpuc_re_add(&steps, GPUC_RE_FORK, length + 1);
        gpuc_re_copy(&steps, &once);
    }
    if (most < 0) gpuc_re_add(&steps, GPUC_RE_FORK, -length);
    free(once.items);
    return steps;
}

static gpuc_re_steps gpuc_re_parse(gpuc_re_parser *parser)
{
    gpuc_re_steps first = GPUC_ZEROED, either = GPUC_ZEROED;
    while (!parser->problem && !strchr(parser->depth ? "|)" : "|", *parser->at)) {
        gpuc_re_steps piece = gpuc_re_parse_atom(parser);
        while (!parser->problem && strspn(parser->at, "*+?{"))
            piece = gpuc_re_parse_repeat(parser, piece);
        gpuc_re_copy(&first, &piece);
        free(piece.items);
    }
    if (parser->problem || *parser->at != '|') return first;
    parser->at++;
    const gpuc_re_steps rest = gpuc_re_parse(parser);
    gpuc_re_add(&either, GPUC_RE_FORK, (ptrdiff_t)first.count + 2);
    gpuc_re_copy(&either, &first);
    gpuc_re_add(&either, GPUC_RE_JUMP, (ptrdiff_t)rest.count + 1);
    gpuc_re_copy(&either, &rest);
    free(first.items);
    free(rest.items);
    return either;
}

/* `room` holds four numbers for each step, and for one more. */
static bool gpuc_re_search(const gpuc_re_steps *steps, const char *subject, size_t *room)
{
    size_t *seen_at = room, *next = room + steps->count + 1, *open = next + steps->count + 1;
    size_t next_count = 0;
    memset(seen_at, 0xff, steps->count * sizeof *seen_at);
    for (size_t at = 0;; at++) {
        const unsigned code = (unsigned char)subject[at];
        size_t open_count = next_count;
        memcpy(open, next, next_count * sizeof *next);
        open[open_count++] = next_count = 0;
        while (open_count) {
            const size_t index = open[--open_count];
            if (index == steps->count) return true;
            if (seen_at[index] == at) continue;
            seen_at[index] = at;
            const gpuc_re_step *step = &steps->items[index];
            if (step->kind == GPUC_RE_FORK) open[open_count++] = index + 1;
            if (step->kind == GPUC_RE_BYTE) {
                if (step->bytes[code / 8] >> code % 8 & 1) next[next_count++] = index + 1;
            } else if (step->kind == GPUC_RE_START ? at == 0 : step->kind != GPUC_RE_END || !code) {
                open[open_count++] = index + (size_t)step->leap;
            }
        }
        if (!code) return false;
    }
}

bool gpuc_os_run_regex(const char *pattern, const char *const *subjects, size_t count, bool *found,
                       gpuc_text *why)
{
    gpuc_re_parser parser = {pattern, NULL, 0};
    const gpuc_re_steps steps = gpuc_re_parse(&parser);
    size_t *room = GPUC_NEW(size_t, 4 * (steps.count + 1));
    if (parser.problem) gpuc_text_put(why, parser.problem);
    for (size_t i = 0; i < count && !parser.problem; i++)
        found[i] = gpuc_re_search(&steps, subjects[i], room);
    free(room);
    free(steps.items);
    return !parser.problem;
}
