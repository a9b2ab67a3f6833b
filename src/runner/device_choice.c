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

/* Only the devices that fit a term best are chosen, so "A10" does not bring an A100 along. */
typedef enum { GPUC_FITS_NOT, GPUC_FITS_PART, GPUC_FITS_WORDS, GPUC_FITS_WHOLE } gpuc_fit;

static bool gpuc_is_inside_word(const char *name, const char *at)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    return at > name && strspn(at - 1, letters) >= 2;
}

static gpuc_fit gpuc_fit_of_name(const gpuc_text *word, const char *name)
{
    gpuc_text lowered = GPUC_ZEROED;
    gpuc_put_lowered(&lowered, name, strlen(name));
    gpuc_fit fit = GPUC_FITS_NOT;
    for (const char *at = lowered.data; word->size && (at = strstr(at, word->data)) != NULL; at++) {
        const bool is_cut =
            gpuc_is_inside_word(lowered.data, at) || gpuc_is_inside_word(lowered.data, at + word->size);
        fit = GPUC_MAX(fit, word->size == lowered.size ? GPUC_FITS_WHOLE
                            : is_cut                   ? GPUC_FITS_PART
                                                       : GPUC_FITS_WORDS);
    }
    gpuc_text_free(&lowered);
    return fit;
}

static gpuc_fit gpuc_fit_of_device(const gpuc_device_term *term, const gpuc_device_info *info)
{
    if (!term->backend) {
        const gpuc_fit name = gpuc_fit_of_name(&term->word, info->name),
                       platform = gpuc_fit_of_name(&term->word, info->platform);
        return GPUC_MAX(name, GPUC_MIN(platform, GPUC_FITS_WORDS));
    }
    const unsigned long number = strtoul(strchr(info->id, ':') + 1, NULL, 10);
    const bool fits = strcmp(term->backend, info->backend) == 0 &&
                      (!term->numbered || (number >= term->first && number <= term->last));
    return fits ? GPUC_FITS_WHOLE : GPUC_FITS_NOT;
}

bool gpuc_choose_devices(const char *choice, const gpuc_names *backends, gpuc_run *run, gpuc_text *why)
{
    gpuc_device_term term = GPUC_ZEROED;
    for (size_t i = 0; i < run->devices.count; i++)
        run->devices.items[i].selected = !choice;
    for (unsigned part = 0; choice; part++) {
        gpuc_take_device_term(&choice, backends, &term);
        gpuc_fit best = GPUC_FITS_PART;
        for (size_t i = 0; i < run->devices.count; i++)
            best = GPUC_MAX(best, gpuc_fit_of_device(&term, &run->devices.items[i].info));
        size_t matched = 0;
        for (size_t i = 0; i < run->devices.count; i++) {
            gpuc_run_device *device = &run->devices.items[i];
            if (gpuc_fit_of_device(&term, &device->info) != best) continue;
            if (term.numbered && matched) part++; /* a range names each of its devices */
            device->selected = true;
            device->named_by |= UINT32_C(1) << part % 32;
            matched++;
        }
        if (why->size || (matched && (!term.numbered || matched > term.last - term.first))) continue;
        gpuc_text_printf(why, "--device: \"%s\" %s", term.word.data,
                         matched ? "goes past the last device" : "matches no device");
    }
    gpuc_text_free(&term.word);
    return !why->size;
}
