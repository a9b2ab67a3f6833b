#include "src/parts/files/names.h"
#include "src/os/file.h"
#include "src/parts/files/load.h"

#include <stdlib.h>
#include <string.h>

static int gpuc_clf_by_text(const void *a, const void *b)
{
    const gpuc_clf_name *left = *(gpuc_clf_name *const *)a, *right = *(gpuc_clf_name *const *)b;
    const int order = strcmp(left->text.data, right->text.data);
    return order ? order : (left > right) - (left < right);
}

void gpuc_clf_find_repeats(gpuc_clf_name *names, size_t count)
{
    gpuc_clf_name **sorted = (gpuc_clf_name **)gpuc_allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &names[i];
    qsort(sorted, count, sizeof(void *), gpuc_clf_by_text);
    for (size_t i = 0; i < count; i++) {
        sorted[i]->clashes = i > 0 && strcmp(sorted[i - 1]->text.data, sorted[i]->text.data) == 0;
        sorted[i]->repeats = sorted[i]->clashes ? sorted[i - 1]->repeats + 1 : 0;
        if (sorted[i]->clashes) sorted[i - 1]->clashes = true;
    }
    free(sorted);
}

static bool gpuc_clf_is_letter(char letter)
{
    return GPUC_IS_LETTER(letter) || (unsigned char)letter > 0x7F;
}

/* The bytes of the letter, digit or _ that starts here, in UTF-8; 0 for anything else. Unicode's spaces,
 * punctuation and signs are U+0080 to U+00BF and U+2000 to U+303F. */
static size_t gpuc_clf_letter_size(const char *at)
{
    const unsigned char *bytes = (const unsigned char *)at;
    if (*bytes < 0xC3 || *bytes > 0xF4) return GPUC_IS_NAME_CHAR(*at);
    if (*bytes == 0xE2 || (*bytes == 0xE3 && bytes[1] == 0x80)) return 0;
    const size_t size = *bytes < 0xE0 ? 2 : *bytes < 0xF0 ? 3 : 4;
    for (size_t i = 1; i < size; i++)
        if (bytes[i] >> 6 != 2) return 0;
    return size;
}

/* Joins the words of the text with _. Operators become words, since often nothing else tells two tests apart.
 * A "-" is a minus only with `has_minus`, and never between letters. */
static void gpuc_clf_put_words(gpuc_text *to, const char *start, const char *end, bool has_minus)
{
    const size_t empty = to->size;
    for (const char *at = start; at < end;) {
        const char *word = at;
        while (at < end && gpuc_clf_letter_size(at))
            at += gpuc_clf_letter_size(at);
        size_t size = (size_t)(at - word);
        if (!size) {
            const bool hyphen =
                *at == '-' &&
                (!has_minus || (at > start && gpuc_clf_is_letter(at[-1]) && gpuc_clf_is_letter(at[1])));
            word = gpuc_operator_word(*at++);
            if (!word || hyphen) continue;
            size = strlen(word);
        }
        if (to->size > empty) gpuc_text_put(to, "_");
        gpuc_text_append(to, word, size);
    }
    if (to->size == empty) gpuc_text_put(to, "unnamed");
}

static void gpuc_clf_number_repeats(gpuc_clf_name *names, size_t count)
{
    gpuc_clf_find_repeats(names, count);
    for (size_t i = 0; i < count; i++)
        if (names[i].repeats) gpuc_text_printf(&names[i].text, "/%zu", names[i].repeats + 1);
}

void gpuc_clf_name_tests(gpuc_clf_name *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *source = names[i].source ? names[i].source : "";
        gpuc_clf_put_words(&names[i].text, source, source + strlen(source), true);
    }
    gpuc_clf_number_repeats(names, count);
}

/* Appends the last part of the path as a name, and takes it off the path. */
static void gpuc_clf_take_last_part(gpuc_text *to, gpuc_text *path, bool without_ending)
{
    const char *part = gpuc_path_name(path->data);
    gpuc_clf_put_words(to, part, without_ending ? strrchr(part, '.') : path->data + path->size, false);
    gpuc_text_truncate(path, part > path->data ? (size_t)(part - path->data) - 1 : 0);
}

void gpuc_clf_name_suites(gpuc_clf_name *names, size_t count)
{
    gpuc_text *folders = GPUC_NEW(gpuc_text, count);
    gpuc_clf_name *places = GPUC_NEW(gpuc_clf_name, count);
    for (size_t i = 0; i < count; i++) {
        const bool has_usual_ending = gpuc_clf_ending_of(names[i].source) <= GPUC_CLF_PROGRAM_TEST;
        gpuc_text_put(&folders[i], names[i].source);
        gpuc_clf_take_last_part(&names[i].text, &folders[i], has_usual_ending);
        places[i].text = gpuc_new_text("%s/%s", folders[i].data, names[i].text.data);
    }
    /* Files that clash within one folder, such as a-b.cl and a_b.cl, can be told apart only by numbers. */
    gpuc_clf_find_repeats(places, count);
    for (size_t i = 0; i < count; i++) {
        if (places[i].repeats) gpuc_text_printf(&names[i].text, "/%zu", places[i].repeats + 1);
        gpuc_text_free(&places[i].text);
    }
    /* Each round puts one more folder in front of the names that still clash. */
    for (bool grew = true; grew;) {
        grew = false;
        gpuc_clf_find_repeats(names, count);
        for (size_t i = 0; i < count; i++) {
            if (!names[i].clashes || !folders[i].size) continue;
            gpuc_text longer = GPUC_ZEROED;
            gpuc_clf_take_last_part(&longer, &folders[i], false);
            gpuc_text_printf(&longer, "/%s", names[i].text.data);
            gpuc_text_free(&names[i].text);
            names[i].text = longer;
            grew = true;
        }
    }
    gpuc_clf_number_repeats(names, count);
    for (size_t i = 0; i < count; i++)
        gpuc_text_free(&folders[i]);
    free(folders);
    free(places);
}
