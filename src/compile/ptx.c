#include "src/compile/ptx.h"

#include <stdlib.h>
#include <string.h>

#define GPUC_PTX_IN_WORD(c) (GPUC_IS_NAME_CHAR(c) || (c) == '$')

gpuc_ptx_token gpuc_ptx_token_at(const char *at)
{
    for (;;) {
        while (*at && (unsigned char)*at <= ' ')
            at++;
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*')) break;
        const char *close = at[1] == '/' ? "\n" : "*/", *end = strstr(at + 2, close);
        at = end ? end + strlen(close) : at + strlen(at);
    }
    gpuc_ptx_token token = {at, *at ? at + 1 : at};
    if (*at == '"') {
        token.end += strcspn(token.end, "\"\n");
        if (*token.end) token.end++;
    } else if (*at == '.' || *at == '%' || GPUC_PTX_IN_WORD(*at)) {
        while (GPUC_PTX_IN_WORD(*token.end))
            token.end++;
    }
    return token;
}

gpuc_ptx_token gpuc_ptx_after(gpuc_ptx_token token)
{
    return gpuc_ptx_token_at(token.end);
}

size_t gpuc_ptx_size(gpuc_ptx_token token)
{
    return (size_t)(token.end - token.start);
}

bool gpuc_ptx_is(gpuc_ptx_token token, const char *word)
{
    return *token.start == *word && strncmp(token.start, word, gpuc_ptx_size(token)) == 0 &&
           word[gpuc_ptx_size(token)] == '\0';
}

gpuc_ptx_token gpuc_ptx_find(gpuc_ptx_token token, const char *marks)
{
    while (!strchr(marks, *token.start))
        token = gpuc_ptx_after(token);
    return token;
}

gpuc_ptx_token gpuc_ptx_find_body(gpuc_ptx_token token)
{
    while (!strchr("{;", *token.start))
        token = gpuc_ptx_after(gpuc_ptx_is(token, ".pragma") ? gpuc_ptx_find(token, ";") : token);
    return token;
}

gpuc_ptx_token gpuc_ptx_declared(gpuc_ptx_token token)
{
    for (;; token = gpuc_ptx_after(token)) {
        if (*token.start == '(') token = gpuc_ptx_find(token, ")");
        if (!*token.start || !strchr(".)0123456789", *token.start)) return token;
    }
}

/* Reads from ".param" on, and returns the comma or bracket that ends the parameter. */
static gpuc_ptx_token gpuc_ptx_read_parameter(gpuc_ptx_token token, bool marks_pointers,
                                              gpuc_code_kernel *kernel)
{
    gpuc_parameter *parameter = GPUC_PUSH(gpuc_parameter, kernel->parameters);
    gpuc_pointee *pointee = GPUC_PUSH(gpuc_pointee, kernel->pointees);
    for (; !strchr(",)", *token.start); token = gpuc_ptx_after(token)) {
        const char *word = token.start;
        if (word[0] == '.' && word[1] && strchr("usfb", word[1]) && word[2] >= '1' && word[2] <= '9') {
            parameter->size = strtoul(word + 2, NULL, 10) / 8;
            if (word[1] == 'f')
                parameter->kind = GPUC_PARAMETER_REAL;
            else if (word[1] != 'b' && (marks_pointers || parameter->size < 8))
                parameter->kind = GPUC_PARAMETER_INTEGER;
        } else if (*word == '[') {
            parameter->size *= strtoul(word + 1, NULL, 0);
            parameter->kind = GPUC_PARAMETER_BYTES;
        }
        if (gpuc_ptx_is(token, ".ptr")) parameter->kind = GPUC_PARAMETER_BUFFER;
        if (gpuc_ptx_is(token, ".const")) pointee->is_const = true;
        if (pointee->is_const && kernel->parameters.count <= GPUC_COUNT_OF(kernel->points_to_constant))
            kernel->points_to_constant[kernel->parameters.count - 1] = true;
        if (gpuc_ptx_is(token, ".shared")) parameter->kind = GPUC_PARAMETER_LOCAL;
        if (gpuc_ptx_is(token, ".texref") || gpuc_ptx_is(token, ".surfref"))
            parameter->kind = GPUC_PARAMETER_IMAGE;
        if (gpuc_ptx_is(token, ".samplerref")) parameter->kind = GPUC_PARAMETER_SAMPLER;
    }
    return token;
}

/* Reads one to three numbers, with or without commas between them. */
static void gpuc_ptx_read_sizes(gpuc_ptx_token token, uint64_t sizes[3])
{
    for (size_t i = 0; i < 3; i++) {
        const uint64_t size = strtoull(token.start, NULL, 0);
        sizes[i] = size ? size : 1;
        if (size) token = gpuc_ptx_after(token);
        if (*token.start == ',') token = gpuc_ptx_after(token);
    }
}

/* Reads from a kernel's name on, and returns the last token before its body. */
static gpuc_ptx_token gpuc_ptx_read_entry(gpuc_ptx_token token, bool marks_pointers, gpuc_code_info *info)
{
    if (*gpuc_ptx_find_body(token).start == ';') return token;
    gpuc_code_kernel *kernel = GPUC_PUSH(gpuc_code_kernel, info->kernels);
    kernel->symbol = gpuc_code_keep(info, token.start, gpuc_ptx_size(token));
    kernel->has_parameters = true;
    while (!strchr("{", *gpuc_ptx_after(token).start)) {
        token = gpuc_ptx_after(token);
        if (gpuc_ptx_is(token, ".param")) token = gpuc_ptx_read_parameter(token, marks_pointers, kernel);
        if (gpuc_ptx_is(token, ".reqntid"))
            gpuc_ptx_read_sizes(gpuc_ptx_after(token), kernel->required_group);
        if (gpuc_ptx_is(token, ".reqnctapercluster"))
            gpuc_ptx_read_sizes(gpuc_ptx_after(token), kernel->cluster);
        kernel->grid_counts_clusters |= gpuc_ptx_is(token, ".blocksareclusters");
    }
    return token;
}

/* PTX for OpenCL has no .extern, so a function counts as imported until its body is seen. */
static void gpuc_ptx_read_function(gpuc_ptx_token name, gpuc_names *imports)
{
    if (*gpuc_ptx_find_body(name).start == ';') {
        *GPUC_PUSH(char *, *imports) = gpuc_copy_bytes(name.start, gpuc_ptx_size(name));
        return;
    }
    for (size_t i = imports->count; i-- > 0;) {
        if (!gpuc_ptx_is(name, imports->items[i])) continue;
        free(imports->items[i]);
        imports->items[i] = imports->items[--imports->count];
    }
}

static void gpuc_ptx_read_note(const char *note, gpuc_code_info *info)
{
    const gpuc_ptx_token kind = gpuc_ptx_token_at(note), owner = gpuc_ptx_after(kind);
    const gpuc_ptx_token number = gpuc_ptx_after(owner), name = gpuc_ptx_after(number);
    char *symbol = gpuc_copy_bytes(owner.start, gpuc_ptx_size(owner));
    gpuc_code_kernel *kernel = gpuc_code_find_symbol(info, symbol);
    const size_t index = strtoul(number.start, NULL, 10);
    free(symbol);
    if (kernel && gpuc_ptx_is(kind, "group")) {
        gpuc_ptx_read_sizes(number, kernel->required_group);
    } else if (kernel && index < kernel->parameters.count && *name.end == ' ') {
        gpuc_parameter *parameter = &kernel->parameters.items[index];
        gpuc_pointee *pointee = &kernel->pointees.items[index];
        const char *type = name.end + 1;
        pointee->is_const |= gpuc_skip_prefix(&type, "const ");
        parameter->name = gpuc_code_keep(info, name.start, gpuc_ptx_size(name));
        parameter->type = gpuc_code_keep(info, type, strcspn(type, "\n"));
        *pointee = gpuc_pointee_of_type(parameter->type, pointee->is_const);
    }
}

bool gpuc_ptx_read(const char *ptx, gpuc_code_info *info)
{
    /* Only PTX for OpenCL marks every pointer as one. */
    bool marks_pointers = false, is_ptx = false;
    size_t depth = 0;
    for (gpuc_ptx_token token = gpuc_ptx_token_at(ptx); *token.start; token = gpuc_ptx_after(token)) {
        if (*token.start == '{') depth++;
        if (*token.start == '}' && depth > 0) depth--;
        if (gpuc_ptx_is(token, ".version")) is_ptx = true;
        if (gpuc_ptx_is(token, "texmode_independent")) marks_pointers = true;
        if (*token.start != '.') continue;
        const bool global = gpuc_ptx_is(token, ".global");
        /* Inside a function a declaration has white space before it, unlike the .global of ld.global. */
        if ((global || gpuc_ptx_is(token, ".const")) &&
            (depth == 0 || (token.start[-1] <= ' ' && gpuc_ptx_is(gpuc_ptx_after(token), ".align")))) {
            token = gpuc_ptx_declared(token);
            gpuc_code_add_variable(info, token.start, gpuc_ptx_size(token), global);
        } else if (gpuc_ptx_is(token, ".entry")) {
            token = gpuc_ptx_read_entry(gpuc_ptx_after(token), marks_pointers, info);
        } else if (gpuc_ptx_is(token, ".func")) {
            gpuc_ptx_read_function(gpuc_ptx_declared(token), &info->imports);
        } else if (gpuc_ptx_is(token, ".target")) {
            const char *name = gpuc_ptx_after(token).start;
            char *variant;
            info->ptx_target = (int)strtol(name + strcspn(name, "0123456789\n"), &variant, 10);
            info->ptx_variant = *variant;
        }
    }
    for (const char *note = ptx; (note = strstr(note, GPUC_PTX_NOTE)) != NULL;)
        gpuc_ptx_read_note(note += strlen(GPUC_PTX_NOTE), info);
    return is_ptx;
}
