#include "src/compile/spirv.h"

#include <stdlib.h>
#include <string.h>

/* Numbers from the SPIR-V specification. */
enum {
    GPUC_SPV_MAGIC = 0x07230203,
    GPUC_SPV_HEADER_WORDS = 5,
    GPUC_SPV_MAX_BOUND = 4194303,

    GPUC_SPV_NAME = 5,
    GPUC_SPV_STRING = 7,
    GPUC_SPV_MEMORY_MODEL = 14,
    GPUC_SPV_ENTRY_POINT = 15,
    GPUC_SPV_EXECUTION_MODE = 16,
    GPUC_SPV_TYPE_INT = 21,
    GPUC_SPV_TYPE_FLOAT = 22,
    GPUC_SPV_TYPE_VECTOR = 23,
    GPUC_SPV_TYPE_IMAGE = 25,
    GPUC_SPV_TYPE_SAMPLER = 26,
    GPUC_SPV_TYPE_ARRAY = 28,
    GPUC_SPV_TYPE_STRUCT = 30,
    GPUC_SPV_TYPE_POINTER = 32,
    GPUC_SPV_CONSTANT = 43,
    GPUC_SPV_FUNCTION = 54,
    GPUC_SPV_FUNCTION_PARAMETER = 55,
    GPUC_SPV_FUNCTION_END = 56,
    GPUC_SPV_VARIABLE = 59,
    GPUC_SPV_DECORATE = 71,
    GPUC_SPV_GROUP_DECORATE = 74,

    GPUC_SPV_MODEL_KERNEL = 6,
    GPUC_SPV_ADDRESSING_32 = 1,
    GPUC_SPV_MODE_LOCAL_SIZE = 17,
    GPUC_SPV_STORAGE_LOCAL = 4,
    GPUC_SPV_STORAGE_GLOBAL = 5,
    GPUC_SPV_STORAGE_FUNCTION = 7,
    GPUC_SPV_DECORATION_PACKED = 10,
    GPUC_SPV_DECORATION_BUILT_IN = 11,
    GPUC_SPV_DECORATION_CONSTANT = 22,
    GPUC_SPV_BUILT_IN_WORK_DIM = 30
};

/* What is known of one id. Each type is worked out where it is declared, from earlier ones. */
typedef struct {
    const char *name;
    const uint32_t *group; /* a function's required size */
    uint32_t first, count; /* a function's parameters, in the reader's list */
    uint32_t size, align;  /* a type's; 0 if unknown. A constant's value is its size */
    uint32_t passed_size;  /* of a parameter of this type */
    gpuc_parameter_kind kind;
    bool packed, constant, is_function;
} gpuc_spirv_id;

typedef struct {
    gpuc_code_info *module;
    size_t size; /* of the module, in bytes */
    gpuc_spirv_id *ids;
    uint32_t bound, pointer_size;
    gpuc_spirv_id *function; /* the one being read */
    GPUC_LIST(gpuc_parameter) parameters;
    GPUC_LIST(const gpuc_spirv_id *) entry_points; /* each kernel's function */
    GPUC_LIST(const char *) lists[2];              /* of types and of qualifiers, in the kernels' order */
    const uint32_t *words;                         /* the instruction being read */
    uint32_t count;
    const char *fault;
} gpuc_spirv_reader;

/* For a damaged instruction, these three record the fault and return a harmless value. */
static uint32_t gpuc_spirv_word(gpuc_spirv_reader *reader, uint32_t at)
{
    if (at < reader->count) return reader->words[at];
    reader->fault = "an instruction lacks an operand";
    return 0;
}

static gpuc_spirv_id *gpuc_spirv_operand(gpuc_spirv_reader *reader, uint32_t at)
{
    const uint32_t id = gpuc_spirv_word(reader, at);
    if (id < reader->bound) return &reader->ids[id];
    reader->fault = "an id is out of bounds";
    return reader->ids;
}

static const char *gpuc_spirv_string(gpuc_spirv_reader *reader, uint32_t at)
{
    if (at < reader->count && memchr(reader->words + at, 0, (size_t)(reader->count - at) * 4))
        return (const char *)(reader->words + at);
    reader->fault = "a string has no end";
    return "";
}

static void gpuc_spirv_set_type(gpuc_spirv_id *type, gpuc_parameter_kind kind, uint64_t size, uint32_t align)
{
    type->kind = kind;
    type->size = type->passed_size = size <= UINT32_MAX ? (uint32_t)size : 0;
    type->align = align;
}

/* Natural alignment is enough: compilers spell out any further padding as members. */
static void gpuc_spirv_read_struct(gpuc_spirv_reader *reader, gpuc_spirv_id *type)
{
    uint64_t size = 0;
    uint32_t widest = 1;
    bool known = true;
    for (uint32_t at = 2; at < reader->count; at++) {
        const gpuc_spirv_id *member = gpuc_spirv_operand(reader, at);
        const uint32_t align = type->packed ? 1 : GPUC_MAX(member->align, 1);
        known = known && member->size;
        size = (size + align - 1) / align * align + member->size;
        widest = GPUC_MAX(widest, align);
    }
    gpuc_spirv_set_type(type, GPUC_PARAMETER_BYTES, known ? (size + widest - 1) / widest * widest : 0,
                        widest);
}

static void gpuc_spirv_read_pointer(gpuc_spirv_reader *reader, gpuc_spirv_id *type)
{
    const uint32_t storage = gpuc_spirv_word(reader, 2);
    const gpuc_parameter_kind kind = storage == GPUC_SPV_STORAGE_LOCAL      ? GPUC_PARAMETER_LOCAL
                                     : storage == GPUC_SPV_STORAGE_FUNCTION ? GPUC_PARAMETER_BYTES
                                                                            : GPUC_PARAMETER_BUFFER;
    gpuc_spirv_set_type(type, kind, reader->pointer_size, reader->pointer_size);
    /* A kernel takes a struct as a pointer to its private copy. */
    type->passed_size = kind == GPUC_PARAMETER_BYTES ? gpuc_spirv_operand(reader, 3)->size : 0;
}

static void gpuc_spirv_read_type(gpuc_spirv_reader *reader, uint32_t opcode)
{
    gpuc_spirv_id *type = gpuc_spirv_operand(reader, 1);
    if (opcode == GPUC_SPV_TYPE_INT || opcode == GPUC_SPV_TYPE_FLOAT) {
        const uint32_t size = gpuc_spirv_word(reader, 2) / 8;
        gpuc_spirv_set_type(type, opcode == GPUC_SPV_TYPE_INT ? GPUC_PARAMETER_INTEGER : GPUC_PARAMETER_REAL,
                            size, size);
    } else if (opcode == GPUC_SPV_TYPE_VECTOR) {
        const uint32_t width = gpuc_spirv_word(reader, 3);
        const uint64_t size = (uint64_t)gpuc_spirv_operand(reader, 2)->size * (width == 3 ? 4 : width);
        gpuc_spirv_set_type(type, GPUC_PARAMETER_BYTES, size, (uint32_t)size);
    } else if (opcode == GPUC_SPV_TYPE_ARRAY) {
        const gpuc_spirv_id *element = gpuc_spirv_operand(reader, 2);
        gpuc_spirv_set_type(type, GPUC_PARAMETER_BYTES,
                            (uint64_t)element->size * gpuc_spirv_operand(reader, 3)->size, element->align);
    } else if (opcode == GPUC_SPV_TYPE_IMAGE || opcode == GPUC_SPV_TYPE_SAMPLER) {
        type->kind = opcode == GPUC_SPV_TYPE_IMAGE ? GPUC_PARAMETER_IMAGE : GPUC_PARAMETER_SAMPLER;
    } else if (opcode == GPUC_SPV_TYPE_STRUCT) {
        gpuc_spirv_read_struct(reader, type);
    } else if (opcode == GPUC_SPV_TYPE_POINTER) {
        gpuc_spirv_read_pointer(reader, type);
    }
}

static void gpuc_spirv_read_decoration(gpuc_spirv_reader *reader, uint32_t opcode)
{
    gpuc_spirv_id *id = gpuc_spirv_operand(reader, 1);
    if (opcode == GPUC_SPV_GROUP_DECORATE) {
        for (uint32_t at = 2; at < reader->count; at++) {
            if (id->packed) gpuc_spirv_operand(reader, at)->packed = true;
            if (id->constant) gpuc_spirv_operand(reader, at)->constant = true;
        }
        return;
    }
    const uint32_t decoration = gpuc_spirv_word(reader, 2);
    if (decoration == GPUC_SPV_DECORATION_PACKED) id->packed = true;
    if (decoration == GPUC_SPV_DECORATION_CONSTANT) id->constant = true;
    if (decoration == GPUC_SPV_DECORATION_BUILT_IN &&
        gpuc_spirv_word(reader, 3) == GPUC_SPV_BUILT_IN_WORK_DIM)
        reader->module->asks_dimensions = true;
}

static void gpuc_spirv_read_function(gpuc_spirv_reader *reader, uint32_t opcode)
{
    if ((opcode == GPUC_SPV_FUNCTION) != (reader->function == NULL)) {
        reader->fault = "a function's parts are out of order";
    } else if (opcode == GPUC_SPV_FUNCTION) {
        reader->function = gpuc_spirv_operand(reader, 2);
        reader->function->is_function = true;
        reader->function->first = (uint32_t)reader->parameters.count;
        reader->function->count = 0;
    } else if (opcode == GPUC_SPV_FUNCTION_END) {
        reader->function = NULL;
    } else {
        const gpuc_spirv_id *type = gpuc_spirv_operand(reader, 1);
        const gpuc_parameter parameter = {type->kind, type->passed_size, gpuc_spirv_operand(reader, 2)->name,
                                          NULL};
        *GPUC_PUSH(gpuc_parameter, reader->parameters) = parameter;
        reader->function->count++;
    }
}

static void gpuc_spirv_read_instruction(gpuc_spirv_reader *reader, uint32_t opcode)
{
    if (opcode == GPUC_SPV_NAME) {
        gpuc_spirv_operand(reader, 1)->name = gpuc_spirv_string(reader, 2);
    } else if (opcode == GPUC_SPV_STRING) {
        const char *text = gpuc_spirv_string(reader, 2);
        if (gpuc_skip_prefix(&text, "kernel_arg_type."))
            *GPUC_PUSH(const char *, reader->lists[0]) = text;
        else if (gpuc_skip_prefix(&text, "kernel_arg_type_qual."))
            *GPUC_PUSH(const char *, reader->lists[1]) = text;
    } else if (opcode == GPUC_SPV_MEMORY_MODEL) {
        reader->pointer_size = gpuc_spirv_word(reader, 1) == GPUC_SPV_ADDRESSING_32 ? 4 : 8;
    } else if (opcode == GPUC_SPV_ENTRY_POINT) {
        if (gpuc_spirv_word(reader, 1) != GPUC_SPV_MODEL_KERNEL)
            reader->fault = "it holds a shader, not kernels";
        *GPUC_PUSH(const gpuc_spirv_id *, reader->entry_points) = gpuc_spirv_operand(reader, 2);
        GPUC_PUSH(gpuc_code_kernel, reader->module->kernels)->symbol = gpuc_spirv_string(reader, 3);
    } else if (opcode == GPUC_SPV_EXECUTION_MODE && gpuc_spirv_word(reader, 2) == GPUC_SPV_MODE_LOCAL_SIZE) {
        if (gpuc_spirv_word(reader, 5)) gpuc_spirv_operand(reader, 1)->group = reader->words + 3;
    } else if (opcode == GPUC_SPV_DECORATE || opcode == GPUC_SPV_GROUP_DECORATE) {
        gpuc_spirv_read_decoration(reader, opcode);
    } else if (opcode >= GPUC_SPV_TYPE_INT && opcode <= GPUC_SPV_TYPE_POINTER) {
        gpuc_spirv_read_type(reader, opcode);
    } else if (opcode == GPUC_SPV_CONSTANT) {
        const bool fits = reader->count <= 4 || reader->words[4] == 0;
        gpuc_spirv_operand(reader, 2)->size = fits ? gpuc_spirv_word(reader, 3) : 0;
    } else if (opcode == GPUC_SPV_VARIABLE && gpuc_spirv_word(reader, 3) == GPUC_SPV_STORAGE_GLOBAL) {
        if (!gpuc_spirv_operand(reader, 2)->constant) reader->module->is_writable = true;
    } else if (opcode >= GPUC_SPV_FUNCTION && opcode <= GPUC_SPV_FUNCTION_END) {
        gpuc_spirv_read_function(reader, opcode);
    }
}

/* LLVM's translator can list a kernel's types in a string, "name.int*,real,", and their qualifiers in
 * another. Only these tell what a pointer leads to: its type in the module may be a guess from its uses. */
static void gpuc_spirv_name_types(gpuc_code_info *module, gpuc_code_kernel *kernel, const char *list,
                                  bool are_qualifiers)
{
    if (!gpuc_skip_prefix(&list, kernel->symbol) || *list++ != '.') return;
    const char *comma;
    for (size_t i = 0; i < kernel->parameters.count && (comma = strchr(list, ',')) != NULL;
         i++, list = comma + 1) {
        const char *item = gpuc_code_keep(module, list, (size_t)(comma - list));
        gpuc_parameter *parameter = &kernel->parameters.items[i];
        if (!are_qualifiers) parameter->type = item;
        if (parameter->kind == GPUC_PARAMETER_BUFFER)
            kernel->pointees.items[i] =
                gpuc_pointee_of_type(parameter->type, are_qualifiers && gpuc_has_word(item, "const"));
    }
}

static void gpuc_spirv_describe_kernels(gpuc_spirv_reader *reader)
{
    size_t parameters_in_all = 0;
    for (size_t i = 0; i < reader->entry_points.count; i++) {
        gpuc_code_kernel *kernel = &reader->module->kernels.items[i];
        const gpuc_spirv_id *function = reader->entry_points.items[i];
        parameters_in_all += function->count;
        if (!function->is_function) reader->fault = "a kernel has no code";
        /* Only entry points that share one function could have more parameters than the module has bytes. */
        if (parameters_in_all > reader->size) reader->fault = "too many kernels share a function";
        if (reader->fault) return;
        kernel->has_parameters = true;
        for (uint32_t at = 0; at < function->count; at++)
            gpuc_code_add_parameter(kernel, reader->parameters.items[function->first + at],
                                    gpuc_pointee_of_type(NULL, false));
        for (int axis = 0; function->group && axis < 3; axis++)
            kernel->required_group[axis] = function->group[axis];
        for (int list = 0; list < 2; list++)
            if (i < reader->lists[list].count)
                gpuc_spirv_name_types(reader->module, kernel, reader->lists[list].items[i], list == 1);
    }
}

/* Returns how many words it has read. */
static size_t gpuc_spirv_read_body(gpuc_spirv_reader *reader)
{
    const size_t total = reader->size / 4;
    size_t at = GPUC_SPV_HEADER_WORDS;
    for (; at < total; at += reader->count) {
        reader->words = reader->module->spirv_words + at;
        reader->count = reader->words[0] >> 16;
        if (reader->count == 0 || reader->count > total - at)
            reader->fault = "an instruction has a wrong length";
        else
            gpuc_spirv_read_instruction(reader, reader->words[0] & 0xffff);
        if (reader->fault) return at;
    }
    if (reader->function || !reader->pointer_size) reader->fault = "it ends too soon";
    gpuc_spirv_describe_kernels(reader);
    return at;
}

gpuc_status gpuc_spirv_read(const void *bytes, size_t size, gpuc_code_info *module, gpuc_log *log)
{
    memset(module, 0, sizeof *module);
    const uint32_t *words = module->spirv_words = (uint32_t *)(void *)gpuc_code_keep(module, bytes, size);
    gpuc_spirv_reader reader = GPUC_ZEROED;
    reader.module = module;
    reader.size = size;
    size_t at = 0;
    if (size / 4 < GPUC_SPV_HEADER_WORDS || words[0] != GPUC_SPV_MAGIC) {
        reader.fault = "it does not start as SPIR-V in this machine's byte order does";
    } else if (words[1] & 0xff0000ff || !(words[1] >> 16)) {
        reader.fault = "its version is damaged";
    } else if (size % 4 != 0) {
        reader.fault = "its size is not a multiple of four";
    } else if (words[3] > GPUC_SPV_MAX_BOUND) {
        reader.fault = "it has more ids than the limit of 4194303";
    } else {
        reader.bound = words[3];
        reader.ids = GPUC_NEW(gpuc_spirv_id, reader.bound);
        at = gpuc_spirv_read_body(&reader);
    }
    free(reader.ids);
    free(reader.parameters.items);
    free(reader.entry_points.items);
    free(reader.lists[0].items);
    free(reader.lists[1].items);
    if (!reader.fault) return GPUC_OK;
    log->print(log, "cannot read the SPIR-V module, at byte %zu: %s\n", at * 4, reader.fault);
    gpuc_code_info_free(module);
    return GPUC_REJECTED;
}

gpuc_status gpuc_spirv_check_version(const gpuc_code_info *module, unsigned major, unsigned minor,
                                     gpuc_log *log)
{
    const unsigned version = module->spirv_words[1] >> 8;
    if (version <= (major << 8 | minor)) return GPUC_OK;
    log->print(log, "the module is SPIR-V %u.%u, and this device takes %u.%u at most\n", version >> 8,
               version & 0xff, major, minor);
    return GPUC_ABSENT;
}

const gpuc_code_kernel *gpuc_spirv_find_kernel(const gpuc_code_info *module, const char *name, gpuc_log *log)
{
    const gpuc_code_kernel *kernel = gpuc_code_find_symbol(module, name);
    if (kernel) return kernel;
    log->print(log, "there is no kernel named %s; the program has%s", name,
               module->kernels.count ? "" : " none");
    for (size_t i = 0; i < module->kernels.count; i++)
        log->print(log, "%s %s", i ? "," : "", module->kernels.items[i].symbol);
    log->print(log, "\n");
    return NULL;
}

const uint32_t *gpuc_spirv_empty_kernel(size_t *size)
{
    /* clang-format off */
    static const uint32_t words[] = {
        GPUC_SPV_MAGIC, 0x10000, 0, 5, 0,      /* version 1.0, with ids below 5 */
        0x20011, 4, 0x20011, 6, 0x3000e, 2, 2, /* capabilities Addresses and Kernel; Physical64 OpenCL */
        0x4000f, 6, 1, 'k',                    /* the kernel k is function 1 */
        0x20013, 2, 0x30021, 3, 2,             /* type 2 is void, and type 3 is void (void) */
        0x50036, 2, 1, 0, 3, 0x200f8, 4, 0x100fd, 0x10038}; /* function 1 only returns */
    /* clang-format on */
    *size = sizeof words;
    return words;
}
