#include "src/runner/device_choice.h"

#include <stdlib.h>
#include <string.h>

/* One part of the list: devices `first` to `last` of a backend, or else a part of a name. */
typedef struct {
    gpuc_text word; /* in lower case */
    const char *backend;
    bool numbered;
    unsigned long first, last;
} gpuc_device_term;

static void gpuc_put_lowered(gpuc_text *to, const char *text, size_t size)
{
    gpuc_text_append(to, text, size);
    for (size_t i = to->size - size; i < to->size; i++)
        to->data[i] = gpuc_lower(to->data[i]);
}

static bool gpuc_read_id_range(const char *at, gpuc_device_term *term)
{
    char *end;
    if (at[0] != ':' || at[1] < '0' || at[1] > '9') return false;
    term->first = term->last = strtoul(at + 1, &end, 10);
    if (end[0] == '-' && end[1] >= '0' && end[1] <= '9') term->last = strtoul(end + 1, &end, 10);
    return term->numbered = !*end;
}

/* Takes the next part off the list, which becomes NULL after the last. */
static void gpuc_take_device_term(const char **list, const gpuc_names *backends, gpuc_device_term *term)
{
    const char *first = *list + strspn(*list, " ");
    size_t size = strcspn(first, ",");
    *list = first[size] ? first + size + 1 : NULL;
    while (size && first[size - 1] == ' ')
        size--;
    gpuc_text_truncate(&term->word, 0);
    gpuc_put_lowered(&term->word, first, size);
    term->backend = NULL;
    term->numbered = false;
    for (size_t i = 0; i < backends->count && !term->backend; i++) {
        if (!gpuc_starts_with(term->word.data, backends->items[i])) continue;
        const char *rest = term->word.data + strlen(backends->items[i]);
        if (!*rest || gpuc_read_id_range(rest, term)) term->backend = backends->items[i];
    }
}

bool gpuc_choice_reaches(const char *choice, const gpuc_names *backends, const char *backend, size_t first)
{
    gpuc_device_term term = GPUC_ZEROED;
    bool reaches = !choice;
    while (choice && !reaches) {
        gpuc_take_device_term(&choice, backends, &term);
        reaches =
            !term.backend || (strcmp(term.backend, backend) == 0 && (!term.numbered || term.last >= first));
    }
    gpuc_text_free(&term.word);
    return reaches;
}

static bool gpuc_term_matches(const gpuc_device_term *term, const gpuc_device_info *info)
{
    if (term->backend) {
        const unsigned long number = strtoul(strchr(info->id, ':') + 1, NULL, 10);
        return strcmp(term->backend, info->backend) == 0 &&
               (!term->numbered || (number >= term->first && number <= term->last));
    }
    gpuc_text names = GPUC_ZEROED;
    gpuc_put_lowered(&names, info->name, strlen(info->name));
    gpuc_text_put(&names, ",");
    gpuc_put_lowered(&names, info->platform, strlen(info->platform));
    const bool matches = term->word.size && strstr(names.data, term->word.data);
    gpuc_text_free(&names);
    return matches;
}

bool gpuc_choose_devices(const char *choice, const gpuc_names *backends, gpuc_run *run, gpuc_text *why)
{
    gpuc_device_term term = GPUC_ZEROED;
    for (size_t i = 0; i < run->devices.count; i++)
        run->devices.items[i].selected = !choice;
    while (choice) {
        gpuc_take_device_term(&choice, backends, &term);
        size_t matched = 0;
        for (size_t i = 0; i < run->devices.count; i++)
            if (gpuc_term_matches(&term, &run->devices.items[i].info)) {
                run->devices.items[i].selected = true;
                matched++;
            }
        if (why->size || (matched && (!term.numbered || matched > term.last - term.first))) continue;
        gpuc_text_printf(why, "--device: \"%s\" %s", term.word.data,
                         matched ? "goes past the last device" : "matches no device");
    }
    gpuc_text_free(&term.word);
    return !why->size;
}
