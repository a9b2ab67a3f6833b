/* Reads the ELF file of a cubin or an AMD code object. The drivers are given no size with the code, so these
 * checks also keep them from reading past the end of a file that was cut short. */
#include "src/compile/code_object.h"
#include "src/compile/amd_metadata.h"
#include "src/compile/ptx.h"

#include <string.h>

enum {
    GPUC_ELF_AMD = 224,
    GPUC_ELF_SYMBOLS = 2,
    GPUC_ELF_NOTES = 7,
    GPUC_ELF_NO_BITS = 8,
    GPUC_ELF_DYNAMIC_SYMBOLS = 11,
    GPUC_ELF_OBJECT = 1,
    GPUC_ELF_FUNCTION = 2,
    GPUC_ELF_CUDA_OBJECT = 13,
    GPUC_ELF_CUDA_ENTRY = 0x10,
    /* Of a kernel's attributes in a cubin. */
    GPUC_ELF_SIZED_ATTRIBUTE = 4,
    GPUC_ELF_REQUIRED_GROUP = 0x10,
    GPUC_ELF_CLUSTER = 0x3d,
    GPUC_ELF_GRID_COUNTS_CLUSTERS = 0x5b
};

typedef struct {
    uint32_t name, type;
    uint64_t flags, address, offset, size;
    uint32_t link, info;
    uint64_t alignment, entry_size;
} gpuc_elf_section;

typedef struct {
    uint32_t name;
    uint8_t info, other;
    uint16_t section;
    uint64_t value, size;
} gpuc_elf_symbol;

typedef struct {
    uint8_t identity[16];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, segments_at, sections_at;
    uint32_t flags;
    uint16_t size, segment_size, segment_count, section_size, section_count, names;
} gpuc_elf_header;

typedef struct {
    const char *code;
    size_t size;
    gpuc_elf_header header;
} gpuc_elf;

static bool gpuc_elf_holds(const gpuc_elf *elf, uint64_t offset, uint64_t size)
{
    return offset <= elf->size && size <= elf->size - offset;
}

/* A section that does not exist reads as an empty one. */
static gpuc_elf_section gpuc_elf_section_at(const gpuc_elf *elf, size_t index)
{
    gpuc_elf_section section = GPUC_ZEROED;
    if (index < elf->header.section_count)
        memcpy(&section, elf->code + elf->header.sections_at + index * sizeof section, sizeof section);
    return section;
}

/* Safe for any offset, since a NUL follows the code. */
static const char *gpuc_elf_string(const gpuc_elf *elf, size_t table, uint32_t offset)
{
    const gpuc_elf_section strings = gpuc_elf_section_at(elf, table);
    return gpuc_elf_holds(elf, strings.offset, offset) ? elf->code + strings.offset + offset : "";
}

static void gpuc_elf_read_symbols(const gpuc_elf *elf, gpuc_elf_section table, gpuc_code_info *info)
{
    const bool amd = elf->header.machine == GPUC_ELF_AMD;
    gpuc_elf_symbol symbol;
    for (size_t at = 0; at + sizeof symbol <= table.size; at += sizeof symbol) {
        memcpy(&symbol, elf->code + table.offset + at, sizeof symbol);
        const char *name = gpuc_elf_string(elf, table.link, symbol.name);
        const char *home =
            gpuc_elf_string(elf, elf->header.names, gpuc_elf_section_at(elf, symbol.section).name);
        const int type = symbol.info & 15;
        if (!amd && type == GPUC_ELF_FUNCTION && symbol.other & GPUC_ELF_CUDA_ENTRY)
            GPUC_PUSH(gpuc_code_kernel, info->kernels)->symbol = gpuc_code_keep(info, name, strlen(name));
        if ((type != GPUC_ELF_OBJECT && type != GPUC_ELF_CUDA_OBJECT) || gpuc_ends_with(name, ".kd"))
            continue;
        const bool writable = gpuc_starts_with(home, ".nv.global") || gpuc_starts_with(home, ".data") ||
                              gpuc_starts_with(home, ".bss");
        const bool exported = symbol.info >> 4 != 0;
        if (writable || strcmp(home, ".nv.constant3") == 0 || (exported && strcmp(home, ".rodata") == 0))
            gpuc_code_add_variable(info, name, strlen(name), writable);
    }
}

/* The driver does not report __block_size__, so it is read from the kernel's section of attributes. Each
 * starts with a format, a kind and 16 bits; in the sized format, those are the size of its value. */
static void gpuc_elf_read_attributes(const gpuc_elf *elf, gpuc_elf_section section, gpuc_code_info *info)
{
    static const char prefix[] = ".nv.info.";
    const char *name = gpuc_elf_string(elf, elf->header.names, section.name);
    gpuc_code_kernel *kernel =
        gpuc_starts_with(name, prefix) ? gpuc_code_find_symbol(info, name + strlen(prefix)) : NULL;
    if (!kernel || !gpuc_elf_holds(elf, section.offset, section.size)) return;
    for (size_t at = 0, size = 0; at + 4 <= section.size; at += 4 + size) {
        const uint8_t *head = (const uint8_t *)elf->code + section.offset + at;
        uint32_t sizes[3];
        size = head[0] == GPUC_ELF_SIZED_ATTRIBUTE ? head[2] + (size_t)256 * head[3] : 0;
        kernel->grid_counts_clusters |= head[1] == GPUC_ELF_GRID_COUNTS_CLUSTERS;
        if (size != sizeof sizes || at + 4 + size > section.size) continue;
        memcpy(sizes, head + 4, sizeof sizes);
        for (size_t d = 0; d < 3; d++) {
            if (head[1] == GPUC_ELF_REQUIRED_GROUP) kernel->required_group[d] = GPUC_MAX(sizes[d], 1);
            if (head[1] == GPUC_ELF_CLUSTER) kernel->cluster[d] = GPUC_MAX(sizes[d], 1);
        }
    }
}

static bool gpuc_elf_read(const char *code, size_t size, gpuc_code_info *info)
{
    gpuc_elf elf = GPUC_ZEROED;
    elf.code = code;
    elf.size = size;
    const gpuc_elf_header *header = &elf.header;
    if (size < sizeof *header) return false;
    memcpy(&elf.header, code, sizeof *header);
    if (header->section_size != sizeof(gpuc_elf_section) ||
        !gpuc_elf_holds(&elf, header->sections_at, (uint64_t)header->section_count * header->section_size) ||
        !gpuc_elf_holds(&elf, header->segments_at, (uint64_t)header->segment_count * header->segment_size))
        return false;

    gpuc_elf_section symbols = GPUC_ZEROED;
    for (size_t i = 0; i < header->section_count; i++) {
        const gpuc_elf_section section = gpuc_elf_section_at(&elf, i);
        /* A cubin has types of its own for memory that takes no room in the file. */
        if (section.type == GPUC_ELF_NO_BITS || section.type > GPUC_ELF_DYNAMIC_SYMBOLS) continue;
        if (!gpuc_elf_holds(&elf, section.offset, section.size)) return false;
        if (section.type == GPUC_ELF_SYMBOLS || (section.type == GPUC_ELF_DYNAMIC_SYMBOLS && !symbols.size))
            symbols = section;
#ifndef GPUCHECK_NO_HIP
        if (section.type == GPUC_ELF_NOTES && header->machine == GPUC_ELF_AMD &&
            !gpuc_amd_read_notes(code + section.offset, section.size, info))
            return false;
#endif
    }
    gpuc_elf_read_symbols(&elf, symbols, info);
    for (size_t i = 0; i < header->section_count; i++)
        gpuc_elf_read_attributes(&elf, gpuc_elf_section_at(&elf, i), info);
    return true;
}

bool gpuc_read_code_object(const gpuc_text *code, gpuc_code_info *info)
{
    const char *start = gpuc_text_string(code);
    /* hipcc --genco bundles one code object for each target, all with the same contents. */
    const size_t search = gpuc_starts_with(start, "__CLANG_OFFLOAD_BUNDLE__") ? code->size : 1;
    for (size_t at = 0; at < search; at++)
        if (gpuc_starts_with(start + at, "\177ELF")) return gpuc_elf_read(start + at, code->size - at, info);
    /* A compressed bundle, or NVIDIA's fatbin. */
    if (gpuc_starts_with(start, "CCOB") || gpuc_starts_with(start, "\x50\xed\x55\xba"))
        return info->is_opaque = info->is_writable = true;
    return gpuc_ptx_read(start, info);
}

bool gpuc_code_has_parameter(const gpuc_code_kernel *kernel, gpuc_parameter_kind kind)
{
    for (size_t i = 0; i < kernel->parameters.count; i++)
        if (kernel->parameters.items[i].kind == kind) return true;
    return false;
}

bool gpuc_code_takes_images(const gpuc_code_kernel *kernel)
{
    return gpuc_code_has_parameter(kernel, GPUC_PARAMETER_IMAGE) ||
           gpuc_code_has_parameter(kernel, GPUC_PARAMETER_SAMPLER);
}
