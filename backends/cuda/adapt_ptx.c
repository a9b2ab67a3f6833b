/* Rewrites PTX that was compiled for OpenCL, so that CUDA can launch it. */
#include "backends/cuda/compile.h"
#include "src/compile/ptx.h"

#include <string.h>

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

/* Makes "mov.b32 %r1, %envreg3;" read the range variable, and adds the start of dynamic shared memory to a
 * `local` pointer after "ld.param.u64 %rd1, [k_param_0];". Returns the last token that it dealt with. */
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
        gpuc_text_printf(editor->output, "ld.const.b32 %.*s, [" GPUC_RANGE_VARIABLE "+%d]", size,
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

bool gpuc_cu_adapt_ptx(const char *ptx, gpuc_text *adapted, gpuc_log *log)
{
    gpuc_ptx_editor editor = {ptx, adapted, GPUC_ZEROED};
    const bool by_clang = strstr(ptx, " " GPUC_RANGE_VARIABLE "[") != NULL;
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
            /* It would pad every kernel's own arrays, and so hide a store past their end. */
            if (strstr(ptx, ".ptr .shared"))
                gpuc_text_put(adapted, " .extern .shared .align 128 .b8 gpuc_local[];");
            if (strstr(ptx, "%envreg"))
                gpuc_text_printf(adapted, " .const .align 8 .b8 " GPUC_RANGE_VARIABLE "[%zu];",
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
            /* Under driver 580, some modules fault if clang's range variable stays in .const. */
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
