/* The MessagePack note in which an AMD code object, of version 3 or later, describes its kernels. */
#include "src/compile/code_object.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const uint8_t *at, *end;
    bool damaged;
} gpuc_pack;

typedef struct {
    uint64_t number;   /* its value, or the length of a string, an array or a map */
    uint64_t children; /* how many of the values that follow belong to it */
    const char *string;
} gpuc_pack_value;

static const uint8_t *gpuc_pack_take(gpuc_pack *pack, uint64_t size)
{
    if (size > (size_t)(pack->end - pack->at)) pack->damaged = true;
    if (pack->damaged) return NULL;
    pack->at += size;
    return pack->at - size;
}

static uint64_t gpuc_pack_number(gpuc_pack *pack, unsigned size)
{
    const uint8_t *bytes = gpuc_pack_take(pack, size);
    uint64_t number = 0;
    for (unsigned i = 0; bytes && i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

static gpuc_pack_value gpuc_pack_next(gpuc_pack *pack)
{
    gpuc_pack_value value = GPUC_ZEROED;
    const unsigned tag = (unsigned)gpuc_pack_number(pack, 1);
    if (tag < 0xc0)
        value.number = tag < 0x80 ? tag : tag < 0xa0 ? tag & 15 : tag & 31;
    else if (tag >= 0xca && tag <= 0xd3)
        value.number = gpuc_pack_number(pack, 1U << (tag & 3));
    else if (tag >= 0xd9 && tag <= 0xdb)
        value.number = gpuc_pack_number(pack, 1U << (tag - 0xd9));
    else if (tag >= 0xdc && tag <= 0xdf)
        value.number = gpuc_pack_number(pack, 2U << (tag & 1));
    else if (tag > 0xc3 && tag < 0xe0)
        pack->damaged = true;

    if (tag >> 5 == 5 || (tag >= 0xd9 && tag <= 0xdb))
        value.string = (const char *)gpuc_pack_take(pack, value.number);
    if (tag >> 4 == 9 || tag == 0xdc || tag == 0xdd) value.children = value.number;
    if (tag >> 4 == 8 || tag == 0xde || tag == 0xdf) value.children = 2 * value.number;
    return value;
}

static void gpuc_pack_skip(gpuc_pack *pack, uint64_t count)
{
    for (; count > 0 && !pack->damaged; count--)
        count += gpuc_pack_next(pack).children;
}

static bool gpuc_pack_is(gpuc_pack_value value, const char *string)
{
    return value.string && value.number == strlen(string) &&
           memcmp(value.string, string, strlen(string)) == 0;
}

static const char *gpuc_pack_keep(gpuc_pack_value value, gpuc_cu_image *image)
{
    return value.string ? gpuc_cu_keep_string(image, value.string, (size_t)value.number) : NULL;
}

static gpuc_parameter_kind gpuc_amd_kind(const char *passing, const char *type)
{
    if (strcmp(passing, "global_buffer") == 0) return GPUC_PARAMETER_BUFFER;
    if (strcmp(passing, "dynamic_shared_pointer") == 0) return GPUC_PARAMETER_LOCAL;
    if (strcmp(passing, "image") == 0) return GPUC_PARAMETER_IMAGE;
    if (strcmp(passing, "sampler") == 0) return GPUC_PARAMETER_SAMPLER;
    if (type && gpuc_has_word("half float double", type)) return GPUC_PARAMETER_REAL;
    if (type && gpuc_has_word("char uchar short ushort int uint long ulong", type))
        return GPUC_PARAMETER_INTEGER;
    return GPUC_PARAMETER_UNKNOWN;
}

static void gpuc_amd_read_parameter(gpuc_pack *pack, gpuc_cu_entry *entry, gpuc_cu_image *image)
{
    gpuc_parameter parameter = GPUC_ZEROED;
    const char *passing = NULL;
    bool constant = false;
    for (uint64_t left = gpuc_pack_next(pack).children / 2; left > 0 && !pack->damaged; left--) {
        const gpuc_pack_value key = gpuc_pack_next(pack), value = gpuc_pack_next(pack);
        if (gpuc_pack_is(key, ".size")) parameter.size = (size_t)value.number;
        if (gpuc_pack_is(key, ".name")) parameter.name = gpuc_pack_keep(value, image);
        if (gpuc_pack_is(key, ".type_name")) parameter.type = gpuc_pack_keep(value, image);
        if (gpuc_pack_is(key, ".value_kind")) passing = gpuc_pack_keep(value, image);
        if (gpuc_pack_is(key, ".address_space")) constant = gpuc_pack_is(value, "constant");
        gpuc_pack_skip(pack, value.children);
    }
    if (!passing) pack->damaged = true;
    if (passing && strcmp(passing, "hidden_printf_buffer") == 0) image->has_printf_buffer = true;
    if (!passing || gpuc_starts_with(passing, "hidden_")) return;
    parameter.kind = gpuc_amd_kind(passing, parameter.type);
    if (constant) gpuc_cu_mark_constant(entry, entry->parameters.count);
    *GPUC_PUSH(gpuc_parameter, entry->parameters) = parameter;
}

static void gpuc_amd_read_kernel(gpuc_pack *pack, gpuc_cu_image *image)
{
    gpuc_cu_entry *entry = GPUC_PUSH(gpuc_cu_entry, image->entries);
    entry->has_parameters = true;
    for (uint64_t left = gpuc_pack_next(pack).children / 2; left > 0 && !pack->damaged; left--) {
        const gpuc_pack_value key = gpuc_pack_next(pack), value = gpuc_pack_next(pack);
        if (gpuc_pack_is(key, ".name") && value.string && !entry->symbol)
            entry->symbol = gpuc_copy_bytes(value.string, (size_t)value.number);
        if (gpuc_pack_is(key, ".max_flat_workgroup_size")) entry->max_group_items = value.number;
        for (uint64_t i = 0; i < value.children && !pack->damaged; i++) {
            if (gpuc_pack_is(key, ".args"))
                gpuc_amd_read_parameter(pack, entry, image);
            else if (gpuc_pack_is(key, ".reqd_workgroup_size") && i < 3)
                entry->required_group[i] = gpuc_pack_next(pack).number;
            else
                gpuc_pack_skip(pack, 1);
        }
    }
    if (!entry->symbol) pack->damaged = true;
}

static void gpuc_amd_read_probe(const gpuc_cu_entry *probe, gpuc_cu_image *image)
{
    if (!gpuc_starts_with(probe->symbol, GPUC_CU_KIND_PROBE) ||
        probe->required_group[0] > GPUC_PARAMETER_BYTES)
        return;
    char *kernel;
    const size_t index = strtoul(probe->symbol + strlen(GPUC_CU_KIND_PROBE), &kernel, 10);
    const gpuc_cu_entry *entry = *kernel ? gpuc_cu_find_entry(image, kernel + 1) : NULL;
    if (entry && index < entry->parameters.count)
        entry->parameters.items[index].kind = (gpuc_parameter_kind)probe->required_group[0];
}

bool gpuc_cu_read_amd_metadata(const char *bytes, size_t size, gpuc_cu_image *image)
{
    gpuc_pack pack = {(const uint8_t *)bytes, (const uint8_t *)bytes + size, false};
    for (uint64_t left = gpuc_pack_next(&pack).children / 2; left > 0 && !pack.damaged; left--) {
        const gpuc_pack_value key = gpuc_pack_next(&pack), value = gpuc_pack_next(&pack);
        for (uint64_t i = 0; i < value.children && !pack.damaged; i++) {
            if (gpuc_pack_is(key, "amdhsa.kernels"))
                gpuc_amd_read_kernel(&pack, image);
            else
                gpuc_pack_skip(&pack, 1);
        }
    }
    for (size_t i = 0; i < image->entries.count && !pack.damaged; i++)
        gpuc_amd_read_probe(&image->entries.items[i], image);
    return !pack.damaged;
}
