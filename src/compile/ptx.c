#include "src/compile/ptx.h"

#include <stdlib.h>
#include <string.h>

/* A word, a directive with its dot, a string or one other character. Empty at the end. */
typedef struct {
    const char *start, *end;
} gpuc_ptx_token;

static bool gpuc_ptx_in_word(char letter)
{
    const char lower = gpuc_lower(letter);
    return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '_' ||
           letter == '$';
}

static gpuc_ptx_token gpuc_ptx_token_at(const char *at)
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
    } else if (*at == '.' || *at == '%' || gpuc_ptx_in_word(*at)) {
        while (gpuc_ptx_in_word(*token.end))
            token.end++;
    }
    return token;
}

static gpuc_ptx_token gpuc_ptx_after(gpuc_ptx_token token)
{
    return gpuc_ptx_token_at(token.end);
}

static size_t gpuc_ptx_size(gpuc_ptx_token token)
{
    return (size_t)(token.end - token.start);
}

static bool gpuc_ptx_is(gpuc_ptx_token token, const char *word)
{
    return *token.start == *word && strncmp(token.start, word, gpuc_ptx_size(token)) == 0 &&
           word[gpuc_ptx_size(token)] == '\0';
}

/* The first token from here on that starts with one of `marks`, or the end. */
static gpuc_ptx_token gpuc_ptx_find(gpuc_ptx_token token, const char *marks)
{
    while (!strchr(marks, *token.start))
        token = gpuc_ptx_after(token);
    return token;
}

/* The brace that opens a function's body, or the semicolon that ends a declaration. A .pragma before the body
 * has a semicolon of its own. */
static gpuc_ptx_token gpuc_ptx_find_body(gpuc_ptx_token token)
{
    while (!strchr("{;", *token.start))
        token = gpuc_ptx_after(gpuc_ptx_is(token, ".pragma") ? gpuc_ptx_find(token, ";") : token);
    return token;
}

/* The name that a declaration gives, after its directives, their numbers and a function's result. */
static gpuc_ptx_token gpuc_ptx_declared(gpuc_ptx_token token)
{
    for (;; token = gpuc_ptx_after(token)) {
        if (*token.start == '(') token = gpuc_ptx_find(token, ")");
        if (!*token.start || !strchr(".)0123456789", *token.start)) return token;
    }
}

/* Reading */

/* From ".param" to the comma or bracket after it. */
static gpuc_ptx_token gpuc_ptx_read_parameter(gpuc_ptx_token token, bool marks_pointers, gpuc_cu_entry *entry)
{
    gpuc_parameter *parameter = GPUC_PUSH(gpuc_parameter, entry->parameters);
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
        if (gpuc_ptx_is(token, ".const")) gpuc_cu_mark_constant(entry, entry->parameters.count - 1);
        if (gpuc_ptx_is(token, ".shared")) parameter->kind = GPUC_PARAMETER_LOCAL;
        if (gpuc_ptx_is(token, ".texref") || gpuc_ptx_is(token, ".surfref"))
            parameter->kind = GPUC_PARAMETER_IMAGE;
        if (gpuc_ptx_is(token, ".samplerref")) parameter->kind = GPUC_PARAMETER_SAMPLER;
    }
    return token;
}

/* One to three numbers, with commas between them or not. */
static void gpuc_ptx_read_sizes(gpuc_ptx_token token, uint64_t sizes[3])
{
    for (size_t i = 0; i < 3; i++) {
        const uint64_t size = strtoull(token.start, NULL, 0);
        sizes[i] = size ? size : 1;
        if (size) token = gpuc_ptx_after(token);
        if (*token.start == ',') token = gpuc_ptx_after(token);
    }
}

/* From a kernel's name to its body. */
static gpuc_ptx_token gpuc_ptx_read_entry(gpuc_ptx_token token, bool marks_pointers, gpuc_cu_image *image)
{
    if (*gpuc_ptx_find_body(token).start == ';') return token;
    gpuc_cu_entry *entry = GPUC_PUSH(gpuc_cu_entry, image->entries);
    entry->symbol = gpuc_copy_bytes(token.start, gpuc_ptx_size(token));
    entry->has_parameters = true;
    while (!strchr("{", *gpuc_ptx_after(token).start)) {
        token = gpuc_ptx_after(token);
        if (gpuc_ptx_is(token, ".param")) token = gpuc_ptx_read_parameter(token, marks_pointers, entry);
        if (gpuc_ptx_is(token, ".reqntid")) gpuc_ptx_read_sizes(gpuc_ptx_after(token), entry->required_group);
        if (gpuc_ptx_is(token, ".reqnctapercluster"))
            gpuc_ptx_read_sizes(gpuc_ptx_after(token), entry->cluster);
        entry->grid_counts_clusters |= gpuc_ptx_is(token, ".blocksareclusters");
    }
    return token;
}

/* PTX for OpenCL has no .extern: what is imported is what no body follows. */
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

static void gpuc_ptx_read_note(const char *note, gpuc_cu_image *image)
{
    const gpuc_ptx_token kind = gpuc_ptx_token_at(note), kernel = gpuc_ptx_after(kind);
    const gpuc_ptx_token number = gpuc_ptx_after(kernel), name = gpuc_ptx_after(number);
    char *symbol = gpuc_copy_bytes(kernel.start, gpuc_ptx_size(kernel));
    gpuc_cu_entry *entry = gpuc_cu_find_entry(image, symbol);
    const size_t index = strtoul(number.start, NULL, 10);
    free(symbol);
    if (entry && gpuc_ptx_is(kind, "group")) {
        gpuc_ptx_read_sizes(number, entry->required_group);
    } else if (entry && index < entry->parameters.count && *name.end == ' ') {
        entry->parameters.items[index].name = gpuc_cu_keep_string(image, name.start, gpuc_ptx_size(name));
        entry->parameters.items[index].type =
            gpuc_cu_keep_string(image, name.end + 1, strcspn(name.end + 1, "\n"));
    }
}

bool gpuc_ptx_read(const char *ptx, gpuc_cu_image *image)
{
    /* Only PTX for OpenCL marks every pointer as one. */
    bool marks_pointers = false;
    size_t depth = 0;
    for (gpuc_ptx_token token = gpuc_ptx_token_at(ptx); *token.start; token = gpuc_ptx_after(token)) {
        if (*token.start == '{') depth++;
        if (*token.start == '}' && depth > 0) depth--;
        if (gpuc_ptx_is(token, ".version")) image->is_ptx = true;
        if (gpuc_ptx_is(token, "texmode_independent")) marks_pointers = true;
        if (*token.start != '.') continue;
        const bool global = gpuc_ptx_is(token, ".global");
        /* Inside a function a declaration has white space before it, unlike the .global of ld.global. */
        if ((global || gpuc_ptx_is(token, ".const")) &&
            (depth == 0 || (token.start[-1] <= ' ' && gpuc_ptx_is(gpuc_ptx_after(token), ".align")))) {
            token = gpuc_ptx_declared(token);
            gpuc_cu_add_variable(image, token.start, gpuc_ptx_size(token), global);
        } else if (gpuc_ptx_is(token, ".entry")) {
            token = gpuc_ptx_read_entry(gpuc_ptx_after(token), marks_pointers, image);
        } else if (gpuc_ptx_is(token, ".func")) {
            gpuc_ptx_read_function(gpuc_ptx_declared(token), &image->imports);
        } else if (gpuc_ptx_is(token, ".target")) {
            const char *name = gpuc_ptx_after(token).start;
            char *variant;
            image->ptx_target = (int)strtol(name + strcspn(name, "0123456789\n"), &variant, 10);
            image->ptx_variant = *variant;
        }
    }
    for (const char *note = ptx; (note = strstr(note, GPUC_PTX_NOTE)) != NULL;)
        gpuc_ptx_read_note(note += strlen(GPUC_PTX_NOTE), image);
    return image->is_ptx;
}

/* Adapting */

typedef struct {
    const char *copied; /* the text before this is in `output` */
    gpuc_text *output;
    gpuc_text locals; /* the names of the current kernel's `local` pointers, between spaces */
} gpuc_ptx_editor;

/* Copies up to `from` and leaves out from there to `to`. */
static void gpuc_ptx_cut(gpuc_ptx_editor *editor, const char *from, const char *to)
{
    gpuc_text_append(editor->output, editor->copied, (size_t)(from - editor->copied));
    editor->copied = to;
}

static bool gpuc_ptx_is_local(const gpuc_ptx_editor *editor, gpuc_ptx_token token)
{
    for (const char *at = gpuc_text_string(&editor->locals); *at; at = strchr(at, ' ') + 1)
        if (strncmp(at, token.start, gpuc_ptx_size(token)) == 0 && at[gpuc_ptx_size(token)] == ' ')
            return true;
    return false;
}

/* "mov.b32 %r1, %envreg3;" and "ld.param.u64 %rd1, [k_param_0];". Returns the last token that it dealt with.
 */
static gpuc_ptx_token gpuc_ptx_adapt_read(gpuc_ptx_editor *editor, gpuc_ptx_token opcode)
{
    const bool load = gpuc_ptx_is(opcode, "ld");
    const gpuc_ptx_token type = gpuc_ptx_after(load ? gpuc_ptx_after(opcode) : opcode);
    const gpuc_ptx_token target = gpuc_ptx_after(type), source = gpuc_ptx_after(gpuc_ptx_after(target));
    const int size = (int)gpuc_ptx_size(target);
    const bool wide = gpuc_ptx_is(type, ".u64") || gpuc_ptx_is(type, ".b64");
    if (!wide && !gpuc_ptx_is(type, ".u32") && !gpuc_ptx_is(type, ".b32")) return opcode;

    if (!load && !wide && gpuc_ptx_size(source) == 8 && gpuc_starts_with(source.start, "%envreg")) {
        gpuc_ptx_cut(editor, opcode.start, source.end);
        gpuc_text_printf(editor->output, "ld.const.b32 %.*s, [" GPUC_CU_RANGE_VARIABLE "+%d]", size,
                         target.start, (source.start[7] - '0') * 8);
        return source;
    }
    const gpuc_ptx_token name = gpuc_ptx_after(source);
    if (!load || *source.start != '[' || !gpuc_starts_with(name.end, "];") ||
        !gpuc_ptx_is_local(editor, name))
        return opcode;
    const int bits = wide ? 64 : 32;
    gpuc_ptx_cut(editor, name.end + 2, name.end + 2);
    gpuc_text_printf(editor->output,
                     " { .reg .b%d %%gpuc; mov.u%d %%gpuc, gpuc_local; add.u%d %.*s, %.*s, %%gpuc; }", bits,
                     bits, bits, size, target.start, size, target.start);
    return name;
}

/* The last token of a declaration at the top level if it involves an image or a sampler; else its first. */
static gpuc_ptx_token gpuc_ptx_skip_images(gpuc_ptx_token first)
{
    gpuc_ptx_token token = first;
    bool involved = false;
    for (const char *body = gpuc_ptx_find_body(first).start; token.start < body;
         token = gpuc_ptx_after(token))
        involved |= gpuc_ptx_is(token, ".texref") || gpuc_ptx_is(token, ".surfref") ||
                    gpuc_ptx_is(token, ".samplerref");
    if (!involved) return first;
    for (size_t depth = 0; *token.start; token = gpuc_ptx_find(gpuc_ptx_after(token), "{};")) {
        depth += *token.start == '{';
        depth -= *token.start == '}';
        if (depth == 0 && (*token.start == ';' || !gpuc_ptx_is(first, ".global"))) break;
    }
    return token;
}

bool gpuc_ptx_adapt(const char *ptx, gpuc_text *adapted, gpuc_log *log)
{
    gpuc_ptx_editor editor = {ptx, adapted, GPUC_ZEROED};
    const bool by_clang = strstr(ptx, " " GPUC_CU_RANGE_VARIABLE "[") != NULL;
    gpuc_ptx_token token = gpuc_ptx_token_at(ptx);
    for (; *token.start && !gpuc_ptx_is(token, ".metadata_section"); token = gpuc_ptx_after(token)) {
        const bool declares =
            token.start > ptx && token.start[-1] == '\n' &&
            (gpuc_ptx_is(token, ".entry") || gpuc_ptx_is(token, ".func") || gpuc_ptx_is(token, ".global"));
        const gpuc_ptx_token last = declares ? gpuc_ptx_skip_images(token) : token;
        if (last.start != token.start) {
            /* Driver 580 refuses a whole module for one of these, with CUDA_ERROR_NOT_SUPPORTED. */
            gpuc_ptx_cut(&editor, token.start, last.end);
            token = last;
        } else if (gpuc_ptx_is(token, "ld") || gpuc_ptx_is(token, "mov")) {
            token = gpuc_ptx_adapt_read(&editor, token);
        } else if (gpuc_ptx_is(token, ".address_size")) {
            token = gpuc_ptx_after(token);
            gpuc_ptx_cut(&editor, token.end, token.end);
            gpuc_text_put(adapted, " .extern .shared .align 128 .b8 gpuc_local[];");
            if (strstr(ptx, "%envreg"))
                gpuc_text_printf(adapted, " .const .align 8 .b8 " GPUC_CU_RANGE_VARIABLE "[%zu];",
                                 sizeof(gpuc_cu_range));
        } else if (gpuc_ptx_is(token, ".entry")) {
            gpuc_text_truncate(&editor.locals, 0);
        } else if (gpuc_ptx_is(token, ".ptr") && gpuc_ptx_is(gpuc_ptx_after(token), ".shared")) {
            /* Driver 580 refuses the mark, with CUDA_ERROR_INVALID_IMAGE and an empty log. */
            const gpuc_ptx_token name = gpuc_ptx_declared(token);
            gpuc_ptx_cut(&editor, token.start, name.start);
            gpuc_text_printf(&editor.locals, "%.*s ", (int)gpuc_ptx_size(name), name.start);
            token = name;
        } else if (by_clang && (gpuc_ptx_is(token, ".const") || gpuc_ptx_is(token, ".weak"))) {
            /* With clang's range variable in .const, some modules meet an illegal address under driver 580.
             */
            gpuc_ptx_cut(&editor, token.start, token.end);
            if (gpuc_ptx_is(token, ".const")) gpuc_text_put(adapted, ".global");
        } else if (gpuc_ptx_is(token, ".extern")) {
            token = gpuc_ptx_after(token);
        } else if (gpuc_ptx_is(token, ".func") && gpuc_ptx_is(gpuc_ptx_declared(token), "vprintf")) {
            /* Driver 580 crashes on the declaration as its own OpenCL compiler writes it. */
            gpuc_ptx_cut(&editor, token.start, token.start);
            gpuc_text_put(adapted, ".extern ");
        } else if (gpuc_starts_with(token.start, "%envreg") || gpuc_ptx_is_local(&editor, token)) {
            log->print(log, "this OpenCL compiler's PTX uses %.*s in a way that cannot be adapted to CUDA\n",
                       (int)gpuc_ptx_size(token), token.start);
            gpuc_text_free(&editor.locals);
            return false;
        }
    }
    gpuc_ptx_cut(&editor, token.start, token.start);
    gpuc_text_free(&editor.locals);
    return true;
}
