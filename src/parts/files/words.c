#include "src/parts/files/words.h"
#include "src/base/memory.h"

#include <string.h>

enum { GPUC_CLF_LONGEST_QUOTE = 40 };

bool gpuc_clf_is_blank(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

gpuc_clf_reader gpuc_clf_read(const char *string, gpuc_text *why)
{
    gpuc_clf_reader reader = {string, 0, why};
    gpuc_clf_advance(&reader);
    return reader;
}

void gpuc_clf_advance(gpuc_clf_reader *reader)
{
    const char *at = reader->word + reader->size;
    for (bool takes_comma = reader->size > 0; gpuc_clf_is_blank(*at) || (takes_comma && *at == ','); at++)
        takes_comma &= *at != ',';
    reader->word = at;
    while (*at > ',' ? *at != '[' && *at != ']' : *at && *at != ',' && !gpuc_clf_is_blank(*at))
        at++;
    reader->size = at == reader->word && *at ? 1 : (size_t)(at - reader->word);
}

int gpuc_clf_find(const char *word, size_t size, const char *choices)
{
    for (int place = 0; choices; place++) {
        size_t same = 0;
        while (same < size && choices[same] > ' ' && gpuc_lower(word[same]) == choices[same])
            same++;
        if (same == size && choices[same] <= ' ') return place;
        choices = strchr(choices + same, ' ');
        if (choices) choices++;
    }
    return -1;
}

bool gpuc_clf_accept(gpuc_clf_reader *reader, const char *choices)
{
    if (gpuc_clf_find(reader->word, reader->size, choices) < 0) return false;
    gpuc_clf_advance(reader);
    return true;
}

bool gpuc_clf_refuse(gpuc_clf_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(reader->why, format, arguments);
    va_end(arguments);
    return false;
}

/* Adds the word to the reason. It escapes bytes outside ASCII, as a typeset minus looks like a real one. */
static void gpuc_clf_quote(const gpuc_clf_reader *reader)
{
    gpuc_text_put(reader->why, "\"");
    for (size_t i = 0; i < reader->size && i < GPUC_CLF_LONGEST_QUOTE; i++) {
        const unsigned char letter = (unsigned char)reader->word[i];
        gpuc_text_printf(reader->why, letter < ' ' || letter > '~' ? "\\x%02x" : "%c", letter);
    }
    gpuc_text_put(reader->why, reader->size > GPUC_CLF_LONGEST_QUOTE ? "...\"" : "\"");
}

bool gpuc_clf_expected(gpuc_clf_reader *reader, const char *what)
{
    gpuc_clf_refuse(reader, "expected %s, %s", what, reader->size ? "not " : "but the line ends");
    if (reader->size) gpuc_clf_quote(reader);
    return false;
}

bool gpuc_clf_unknown(gpuc_clf_reader *reader, const char *what, const char *choices)
{
    gpuc_clf_reader nearest = gpuc_clf_read(choices, NULL);
    size_t least = SIZE_MAX;
    for (gpuc_clf_reader choice = nearest; choice.size; gpuc_clf_advance(&choice)) {
        const size_t distance = gpuc_edit_distance(reader->word, reader->size, choice.word);
        if (distance < least) nearest = choice;
        least = GPUC_MIN(least, distance);
    }
    gpuc_clf_refuse(reader, "unknown %s ", what);
    gpuc_clf_quote(reader);
    return gpuc_clf_refuse(reader, "; the nearest is %.*s", (int)nearest.size, nearest.word);
}

bool gpuc_clf_require(gpuc_clf_reader *reader, const char *word)
{
    return gpuc_clf_accept(reader, word) || gpuc_clf_expected(reader, word);
}

bool gpuc_clf_choose(gpuc_clf_reader *reader, const char *what, const char *choices, int *place)
{
    *place = gpuc_clf_find(reader->word, reader->size, choices);
    if (!reader->size) return gpuc_clf_refuse(reader, "the line ends before the %s", what);
    if (*place < 0) return gpuc_clf_unknown(reader, what, choices);
    gpuc_clf_advance(reader);
    return true;
}

bool gpuc_clf_boolean(gpuc_clf_reader *reader, bool *value)
{
    *value = gpuc_clf_accept(reader, "true 1");
    return *value || gpuc_clf_accept(reader, "false 0") || gpuc_clf_expected(reader, "true or false");
}
