#include "src/compile/amd_metadata.h"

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
    else if (tag == 0xc3)
        value.number = true;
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

static const char *gpuc_pack_keep(gpuc_pack_value value, gpuc_code_info *info)
{
    return value.string ? gpuc_code_keep(info, value.string, (size_t)value.number) : NULL;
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

static void gpuc_amd_read_parameter(gpuc_pack *pack, gpuc_code_kernel *kernel, gpuc_code_info *info)
{
    gpuc_parameter parameter = GPUC_ZEROED;
    const char *passing = NULL;
    bool constant = false, is_const = false;
    for (uint64_t left = gpuc_pack_next(pack).children / 2; left > 0 && !pack->damaged; left--) {
        const gpuc_pack_value key = gpuc_pack_next(pack), value = gpuc_pack_next(pack);
        if (gpuc_pack_is(key, ".size")) parameter.size = (size_t)value.number;
        if (gpuc_pack_is(key, ".name")) parameter.name = gpuc_pack_keep(value, info);
        if (gpuc_pack_is(key, ".type_name")) parameter.type = gpuc_pack_keep(value, info);
        if (gpuc_pack_is(key, ".value_kind")) passing = gpuc_pack_keep(value, info);
        if (gpuc_pack_is(key, ".address_space")) constant = gpuc_pack_is(value, "constant");
        if (gpuc_pack_is(key, ".is_const")) is_const = value.number != 0;
        gpuc_pack_skip(pack, value.children);
    }
    if (!passing) pack->damaged = true;
    if (passing && strcmp(passing, "hidden_printf_buffer") == 0) info->has_printf_buffer = true;
    if (!passing || gpuc_starts_with(passing, "hidden_")) return;
    parameter.kind = gpuc_amd_kind(passing, parameter.type);
    if (constant && kernel->parameters.count < GPUC_COUNT_OF(kernel->points_to_constant))
        kernel->points_to_constant[kernel->parameters.count] = true;
    gpuc_code_add_parameter(kernel, parameter, gpuc_pointee_of_type(parameter.type, constant || is_const));
}

static void gpuc_amd_read_kernel(gpuc_pack *pack, gpuc_code_info *info)
{
    gpuc_code_kernel *kernel = GPUC_PUSH(gpuc_code_kernel, info->kernels);
    kernel->has_parameters = true;
    for (uint64_t left = gpuc_pack_next(pack).children / 2; left > 0 && !pack->damaged; left--) {
        const gpuc_pack_value key = gpuc_pack_next(pack), value = gpuc_pack_next(pack);
        if (gpuc_pack_is(key, ".name") && !kernel->symbol) kernel->symbol = gpuc_pack_keep(value, info);
        if (gpuc_pack_is(key, ".max_flat_workgroup_size")) kernel->max_group_items = value.number;
        for (uint64_t i = 0; i < value.children && !pack->damaged; i++) {
            if (gpuc_pack_is(key, ".args"))
                gpuc_amd_read_parameter(pack, kernel, info);
            else if (gpuc_pack_is(key, ".reqd_workgroup_size") && i < 3)
                kernel->required_group[i] = gpuc_pack_next(pack).number;
            else
                gpuc_pack_skip(pack, 1);
        }
    }
    if (!kernel->symbol) pack->damaged = true;
}

static void gpuc_amd_read_probe(const gpuc_code_kernel *probe, gpuc_code_info *info)
{
    if (!gpuc_starts_with(probe->symbol, GPUC_AMD_KIND_PROBE) ||
        probe->required_group[0] > GPUC_PARAMETER_BYTES)
        return;
    char *name;
    const size_t index = strtoul(probe->symbol + strlen(GPUC_AMD_KIND_PROBE), &name, 10);
    const gpuc_code_kernel *kernel = *name ? gpuc_code_find_symbol(info, name + 1) : NULL;
    if (kernel && index < kernel->parameters.count)
        kernel->parameters.items[index].kind = (gpuc_parameter_kind)probe->required_group[0];
}

static bool gpuc_amd_read_metadata(const char *bytes, size_t size, gpuc_code_info *info)
{
    gpuc_pack pack = {(const uint8_t *)bytes, (const uint8_t *)bytes + size, false};
    for (uint64_t left = gpuc_pack_next(&pack).children / 2; left > 0 && !pack.damaged; left--) {
        const gpuc_pack_value key = gpuc_pack_next(&pack), value = gpuc_pack_next(&pack);
        for (uint64_t i = 0; i < value.children && !pack.damaged; i++) {
            if (gpuc_pack_is(key, "amdhsa.kernels"))
                gpuc_amd_read_kernel(&pack, info);
            else
                gpuc_pack_skip(&pack, 1);
        }
    }
    for (size_t i = 0; i < info->kernels.count && !pack.damaged; i++)
        gpuc_amd_read_probe(&info->kernels.items[i], info);
    return !pack.damaged;
}

bool gpuc_amd_read_notes(const char *notes, uint64_t size, gpuc_code_info *info)
{
    enum { GPUC_AMD_METADATA_NOTE = 32 };
    uint32_t note[3]; /* the sizes of its owner's name and of its contents, and its type */
    for (uint64_t at = 0; at + sizeof note <= size;) {
        memcpy(note, notes + at, sizeof note);
        const uint64_t contents = at + sizeof note + (note[0] + (uint64_t)3) / 4 * 4;
        if (contents + note[1] > size) return false;
        if (note[2] == GPUC_AMD_METADATA_NOTE && !gpuc_amd_read_metadata(notes + contents, note[1], info))
            return false;
        at = contents + (note[1] + (uint64_t)3) / 4 * 4;
    }
    return true;
}
