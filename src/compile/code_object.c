#include "src/compile/code_object.h"
#include "src/compile/ptx.h"

#include <stdlib.h>
#include <string.h>

bool gpuc_cu_read_image(const gpuc_text *code, gpuc_cu_image *image)
{
    const char *start = gpuc_text_string(code);
    /* hipcc --genco bundles one code object for each target, all with the same contents. */
    const size_t search = gpuc_starts_with(start, "__CLANG_OFFLOAD_BUNDLE__") ? code->size : 1;
    for (size_t at = 0; at < search; at++)
        if (gpuc_starts_with(start + at, "\177ELF"))
            return gpuc_cu_read_elf(start + at, code->size - at, image);
    /* A compressed bundle, or NVIDIA's fatbin. */
    if (gpuc_starts_with(start, "CCOB") || gpuc_starts_with(start, "\x50\xed\x55\xba"))
        return image->is_opaque = image->is_writable = true;
    return gpuc_ptx_read(start, image);
}

void gpuc_cu_free_image(gpuc_cu_image *image)
{
    for (size_t i = 0; i < image->entries.count; i++) {
        free(image->entries.items[i].symbol);
        free(image->entries.items[i].parameters.items);
    }
    free(image->entries.items);
    gpuc_names_free(&image->variables);
    gpuc_names_free(&image->imports);
    gpuc_names_free(&image->strings);
    memset(image, 0, sizeof *image);
}

gpuc_cu_entry *gpuc_cu_find_entry(const gpuc_cu_image *image, const char *symbol)
{
    for (size_t i = 0; i < image->entries.count; i++)
        if (strcmp(image->entries.items[i].symbol, symbol) == 0) return &image->entries.items[i];
    return NULL;
}

gpuc_cu_entry *gpuc_cu_find_only_entry(const gpuc_cu_image *image, const char *name)
{
    gpuc_cu_entry *found = NULL;
    for (size_t i = 0; i < image->entries.count; i++) {
        if (!gpuc_cu_is_named(image->entries.items[i].symbol, name)) continue;
        if (found) return NULL;
        found = &image->entries.items[i];
    }
    return found;
}

bool gpuc_cu_has_parameter(const gpuc_cu_entry *entry, gpuc_parameter_kind kind)
{
    for (size_t i = 0; i < entry->parameters.count; i++)
        if (entry->parameters.items[i].kind == kind) return true;
    return false;
}

bool gpuc_cu_takes_images(const gpuc_cu_entry *entry)
{
    return gpuc_cu_has_parameter(entry, GPUC_PARAMETER_IMAGE) ||
           gpuc_cu_has_parameter(entry, GPUC_PARAMETER_SAMPLER);
}

bool gpuc_cu_is_constant(const gpuc_cu_entry *entry, size_t parameter)
{
    return parameter / 64 < GPUC_COUNT_OF(entry->constant_pointers) &&
           entry->constant_pointers[parameter / 64] >> parameter % 64 & 1;
}

void gpuc_cu_add_variable(gpuc_cu_image *image, const char *symbol, size_t size, bool writable)
{
    /* String literals, and the tables and marks that compilers and we add. */
    static const char *const made_up[] = {".",       "$",      "_$",       "__cudart",      "__hip",
                                          "__oclc_", "__ockl", "__const.", "_ZL20__amdgcn", "gpuc_launch"};
    image->has_range |= gpuc_starts_with(symbol, GPUC_CU_RANGE_VARIABLE);
    for (size_t i = 0; i < GPUC_COUNT_OF(made_up); i++)
        if (gpuc_starts_with(symbol, made_up[i])) return;
    *GPUC_PUSH(char *, image->variables) = gpuc_copy_bytes(symbol, size);
    image->is_writable |= writable;
}

const char *gpuc_cu_keep_string(gpuc_cu_image *image, const char *bytes, size_t size)
{
    return *GPUC_PUSH(char *, image->strings) = gpuc_copy_bytes(bytes, size);
}

void gpuc_cu_mark_constant(gpuc_cu_entry *entry, size_t parameter)
{
    if (parameter / 64 < GPUC_COUNT_OF(entry->constant_pointers))
        entry->constant_pointers[parameter / 64] |= (uint64_t)1 << parameter % 64;
}

/* Returns what follows the name in the symbol, or NULL where gpuc_cu_source_name is false. */
static const char *gpuc_cu_demangle(const char *symbol, gpuc_text *name)
{
    const size_t start = name->size;
    const bool mangled = gpuc_starts_with(symbol, "_Z"), nested = gpuc_starts_with(symbol, "_ZN");
    const char *at = mangled ? symbol + 2 + nested : "";
    do {
        if (*at == 'L') at++;
        char *word;
        const size_t size = *at >= '1' && *at <= '9' ? strtoul(at, &word, 10) : 0;
        if (size == 0 || size > strlen(word)) break;
        at = word + size;
        /* The source has no name for an unnamed namespace, or for the one that NVRTC puts statics in. */
        if (gpuc_starts_with(word, "_GLOBAL__N") || gpuc_starts_with(word, "_INTERNAL_")) continue;
        if (name->size > start) gpuc_text_put(name, "::");
        gpuc_text_append(name, word, size);
    } while (nested);
    if (name->size > start) return (nested ? *at == 'E' : *at != 'I') ? at + nested : NULL;
    gpuc_text_put(name, symbol);
    return mangled ? NULL : "";
}

bool gpuc_cu_source_name(const char *symbol, gpuc_text *name)
{
    return gpuc_cu_demangle(symbol, name) != NULL;
}

/* One parameter in the Itanium C++ ABI's mangling. Returns what follows it, or NULL for a type with a name.
 */
static const char *gpuc_cu_demangle_parameter(const char *at, gpuc_parameter *parameter)
{
    static const char letters[] = "bcahstijlmxyfdv";
    static const size_t sizes[] = {1, 1, 1, 1, 2, 2, 4, 4, sizeof(long), sizeof(long), 8, 8, 4, 8, 0};
    /* S repeats an earlier type that is not built in. Of those that get this far, that is a pointer. */
    const bool is_pointer = *at == 'P' || *at == 'S';
    if (is_pointer) at += strspn(at, "PrVK");
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (*at == 'S') at += 1 + strspn(at + 1, "0123456789");
    if (!letter && (!is_pointer || *at != '_')) return NULL;
    parameter->kind = is_pointer                 ? GPUC_PARAMETER_BUFFER
                      : *at == 'f' || *at == 'd' ? GPUC_PARAMETER_REAL
                                                 : GPUC_PARAMETER_INTEGER;
    parameter->size = is_pointer ? sizeof(void *) : sizes[letter - letters];
    return at + 1;
}

bool gpuc_cu_read_symbol(gpuc_cu_entry *entry)
{
    gpuc_text name = GPUC_ZEROED;
    const char *const types = gpuc_cu_demangle(entry->symbol, &name), *at = types;
    gpuc_text_free(&name);
    gpuc_parameter parameter = GPUC_ZEROED;
    while (at && *at)
        at = gpuc_cu_demangle_parameter(at, &parameter);
    if (!at || !*types) return false;
    entry->has_parameters = entry->is_probed = true;
    entry->parameters.count = 0;
    for (at = types; at && *at;) {
        at = gpuc_cu_demangle_parameter(at, &parameter);
        if (parameter.size) *GPUC_PUSH(gpuc_parameter, entry->parameters) = parameter;
    }
    return true;
}

bool gpuc_cu_is_named(const char *symbol, const char *name)
{
    gpuc_text plain = GPUC_ZEROED;
    if (gpuc_starts_with(name, "::")) name += 2;
    const bool same =
        strcmp(symbol, name) == 0 || (gpuc_cu_source_name(symbol, &plain) && strcmp(plain.data, name) == 0);
    gpuc_text_free(&plain);
    return same;
}
