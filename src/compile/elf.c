/* The kernels and variables of a cubin or an AMD code object. The drivers are given no size with the code, so
 * this is also what keeps them from reading past the end of a file that was cut short. */
#include "src/compile/code_object.h"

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
    GPUC_ELF_AMD_METADATA = 32,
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

/* Empty if there is none. */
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

static void gpuc_elf_read_symbols(const gpuc_elf *elf, gpuc_elf_section table, gpuc_cu_image *image)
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
            GPUC_PUSH(gpuc_cu_entry, image->entries)->symbol = gpuc_copy_string(name);
        if ((type != GPUC_ELF_OBJECT && type != GPUC_ELF_CUDA_OBJECT) || gpuc_ends_with(name, ".kd"))
            continue;
        const bool writable = gpuc_starts_with(home, ".nv.global") || gpuc_starts_with(home, ".data") ||
                              gpuc_starts_with(home, ".bss");
        const bool exported = symbol.info >> 4 != 0;
        if (writable || strcmp(home, ".nv.constant3") == 0 || (exported && strcmp(home, ".rodata") == 0))
            gpuc_cu_add_variable(image, name, strlen(name), writable);
    }
}

static bool gpuc_elf_read_notes(const gpuc_elf *elf, gpuc_elf_section notes, gpuc_cu_image *image)
{
    uint32_t note[3]; /* the sizes of its owner's name and of its contents, and its type */
    for (uint64_t at = 0; at + sizeof note <= notes.size;) {
        memcpy(note, elf->code + notes.offset + at, sizeof note);
        const uint64_t contents = at + sizeof note + (note[0] + (uint64_t)3) / 4 * 4;
        if (contents + note[1] > notes.size) return false;
        if (note[2] == GPUC_ELF_AMD_METADATA &&
            !gpuc_cu_read_amd_metadata(elf->code + notes.offset + contents, note[1], image))
            return false;
        at = contents + (note[1] + (uint64_t)3) / 4 * 4;
    }
    return true;
}

/* The driver does not tell what __block_size__ asks for. A section holds it for each kernel, among attributes
 * that start with a format, a kind and 16 bits, which in one format are the size of what follows. */
static void gpuc_elf_read_attributes(const gpuc_elf *elf, gpuc_elf_section section, gpuc_cu_image *image)
{
    static const char prefix[] = ".nv.info.";
    const char *name = gpuc_elf_string(elf, elf->header.names, section.name);
    gpuc_cu_entry *entry =
        gpuc_starts_with(name, prefix) ? gpuc_cu_find_entry(image, name + strlen(prefix)) : NULL;
    if (!entry || !gpuc_elf_holds(elf, section.offset, section.size)) return;
    for (size_t at = 0, size = 0; at + 4 <= section.size; at += 4 + size) {
        const uint8_t *head = (const uint8_t *)elf->code + section.offset + at;
        uint32_t sizes[3];
        size = head[0] == GPUC_ELF_SIZED_ATTRIBUTE ? head[2] + (size_t)256 * head[3] : 0;
        entry->grid_counts_clusters |= head[1] == GPUC_ELF_GRID_COUNTS_CLUSTERS;
        if (size != sizeof sizes || at + 4 + size > section.size) continue;
        memcpy(sizes, head + 4, sizeof sizes);
        for (size_t d = 0; d < 3; d++) {
            if (head[1] == GPUC_ELF_REQUIRED_GROUP) entry->required_group[d] = GPUC_MAX(sizes[d], 1);
            if (head[1] == GPUC_ELF_CLUSTER) entry->cluster[d] = GPUC_MAX(sizes[d], 1);
        }
    }
}

bool gpuc_cu_read_elf(const char *code, size_t size, gpuc_cu_image *image)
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
        if (section.type == GPUC_ELF_NOTES && header->machine == GPUC_ELF_AMD &&
            !gpuc_elf_read_notes(&elf, section, image))
            return false;
    }
    gpuc_elf_read_symbols(&elf, symbols, image);
    for (size_t i = 0; i < header->section_count; i++)
        gpuc_elf_read_attributes(&elf, gpuc_elf_section_at(&elf, i), image);
    return true;
}
