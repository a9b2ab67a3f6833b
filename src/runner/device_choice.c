#include "src/runner/device_choice.h"
#include "src/device/drivers.h"

#include <stdlib.h>
#include <string.h>

/* One part of the list: devices `first` to `last` of a backend, a kind of device, or a part of a name. */
typedef struct {
    char *word; /* in lower case */
    const char *backend;
    const char *label; /* what follows the @ of "cuda:0@label" or "@label"; or NULL */
    bool numbered;
    unsigned long first, last;
} gpuc_device_term;

static GPUC_LIST(gpuc_device_term) gpuc_device_terms;

static char *gpuc_copy_lowered(const char *text, size_t size)
{
    char *copy = gpuc_copy_bytes(text, size);
    for (char *at = copy; *at; at++)
        *at = gpuc_lower(*at);
    return copy;
}

static bool gpuc_read_id_range(const char *at, gpuc_device_term *term)
{
    char *end;
    if (at[0] != ':' || !GPUC_IS_DIGIT(at[1])) return false;
    term->first = term->last = strtoul(at + 1, &end, 10);
    if (end[0] == '-' && GPUC_IS_DIGIT(end[1])) term->last = strtoul(end + 1, &end, 10);
    return term->numbered = !*end || *end == '@';
}

bool gpuc_refuse_left_out(const char *flag, const char *value, gpuc_text *why)
{
    const char *macro = gpuc_macro_leaving_out(value);
    if (macro)
        gpuc_text_printf(why, "%s: there is no %.*s backend, since this program was built with %s", flag,
                         (int)strcspn(value, ":=@"), value, macro);
    return macro != NULL;
}

void gpuc_read_device_choice(const char *list, const gpuc_names *backends, gpuc_text *why)
{
    while (list && !why->size) {
        const char *first = list + strspn(list, " ");
        size_t size = strcspn(first, ",");
        list = first[size] ? first + size + 1 : NULL;
        while (size && first[size - 1] == ' ')
            size--;
        gpuc_device_term *term = GPUC_PUSH(gpuc_device_term, gpuc_device_terms);
        term->word = gpuc_copy_lowered(first, size);
        for (size_t i = 0; i < backends->count && !term->backend; i++) {
            const char *rest = term->word;
            if (gpuc_skip_prefix(&rest, backends->items[i]) &&
                (!*rest || *rest == '@' || gpuc_read_id_range(rest, term)))
                term->backend = backends->items[i];
        }
        const char *sign = strchr(term->word, '@');
        if (sign && (term->backend || sign == term->word) && !strchr(sign, ' ')) term->label = sign + 1;
        /* Taken as a part of a name, a missing backend could choose another backend's device unnoticed. */
        if (!term->backend) gpuc_refuse_left_out("--device", term->word, why);
    }
}

bool gpuc_choice_reaches(const gpuc_run_driver *driver, size_t first)
{
    const char *backend = driver->backend, *label = driver->variant.label;
    for (size_t i = 0; i < gpuc_device_terms.count; i++) {
        const gpuc_device_term *term = &gpuc_device_terms.items[i];
        /* A wrapped device's label starts with that of its original. */
        if (term->label && label && !gpuc_starts_with(term->label, label)) continue;
        if (!term->backend ||
            (strcmp(term->backend, backend) == 0 && (!term->numbered || term->last >= first)))
            return true;
    }
    return !gpuc_device_terms.count || driver->variant.tool;
}

/* Only the devices that fit a term best are chosen, so "X10" does not bring an X100 along. */
typedef enum { GPUC_FITS_NOT, GPUC_FITS_PART, GPUC_FITS_WORDS, GPUC_FITS_WHOLE } gpuc_fit;

static bool gpuc_is_inside_word(const char *name, const char *at)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    return at > name && strspn(at - 1, letters) >= 2;
}

static gpuc_fit gpuc_fit_of_name(const char *word, const char *name)
{
    char *lowered = gpuc_copy_lowered(name, strlen(name));
    gpuc_fit fit = *word && strcmp(word, lowered) == 0 ? GPUC_FITS_WHOLE : GPUC_FITS_NOT;
    for (const char *at = lowered; *word && (at = strstr(at, word)) != NULL; at++) {
        const bool is_cut =
            gpuc_is_inside_word(lowered, at) || gpuc_is_inside_word(lowered, at + strlen(word));
        fit = GPUC_MAX(fit, is_cut ? GPUC_FITS_PART : GPUC_FITS_WORDS);
    }
    free(lowered);
    return fit;
}

static unsigned long gpuc_number_of(const gpuc_run_device *device)
{
    return strtoul(strchr(device->info.id, ':') + 1, NULL, 10);
}

static gpuc_fit gpuc_fit_of_device(const gpuc_device_term *term, const gpuc_run_device *device)
{
    const gpuc_device_info *info = &device->info;
    if (term->label ? strcmp(term->label, gpuc_label_of(device)) != 0 : device->variant.tool != NULL)
        return GPUC_FITS_NOT;
    if (term->label && !term->backend) return GPUC_FITS_WHOLE;
    if (!term->backend) {
        if (strcmp(term->word, "cpu") == 0)
            return info->kind == GPUC_DEVICE_CPU ? GPUC_FITS_WHOLE : GPUC_FITS_NOT;
        if (strcmp(term->word, "gpu") == 0)
            return info->kind == GPUC_DEVICE_GPU ? GPUC_FITS_WHOLE : GPUC_FITS_NOT;
        const gpuc_fit name = gpuc_fit_of_name(term->word, info->name),
                       platform = gpuc_fit_of_name(term->word, info->platform);
        return GPUC_MAX(name, GPUC_MIN(platform, GPUC_FITS_WORDS));
    }
    const unsigned long number = gpuc_number_of(device);
    const bool fits = strcmp(term->backend, info->backend) == 0 &&
                      (!term->numbered || (number >= term->first && number <= term->last));
    return fits ? GPUC_FITS_WHOLE : GPUC_FITS_NOT;
}

bool gpuc_choose_devices(gpuc_run *run, gpuc_text *why)
{
    for (size_t i = 0; i < run->devices.count; i++)
        run->devices.items[i].selected = !gpuc_device_terms.count && !run->devices.items[i].variant.tool;
    for (size_t k = 0, part = 0; k < gpuc_device_terms.count; k++, part++) {
        const gpuc_device_term term = gpuc_device_terms.items[k];
        gpuc_fit best = GPUC_FITS_PART;
        for (size_t i = 0; i < run->devices.count; i++)
            best = GPUC_MAX(best, gpuc_fit_of_device(&term, &run->devices.items[i]));
        size_t matched = 0;
        unsigned long highest = 0;
        const char *label = NULL;
        for (size_t i = 0; i < run->devices.count; i++) {
            gpuc_run_device *device = &run->devices.items[i];
            if (gpuc_fit_of_device(&term, device) != best) continue;
            /* A range names each of its devices, and a backend each of its labels. */
            if (matched && (term.numbered || device->variant.label != label)) part++;
            label = device->variant.label;
            highest = GPUC_MAX(highest, gpuc_number_of(device));
            device->selected = true;
            device->named_by |= UINT32_C(1) << part % 31;
            matched++;
        }
        if (why->size || (matched && (!term.numbered || highest == term.last))) continue;
        gpuc_text_printf(why, "--device: \"%s\" %s", term.word,
                         matched ? "goes past the last device" : "matches no device");
    }
    return !why->size;
}
