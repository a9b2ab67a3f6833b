#include "src/compile/twin.h"
#include "src/base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A word, a literal or one other character. It is empty at the end of the text. */
typedef struct {
    const char *start, *end;
    int depth; /* of the brackets of any kind around it */
} gpuc_c_token;

/* The end of a comment, a literal, a word, an escaped character or one other. */
static const char *gpuc_c_piece_end(const char *at)
{
    if (gpuc_starts_with(at, "//")) return at + strcspn(at, "\n");
    if (gpuc_starts_with(at, "/*")) return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
    if (*at == '\\' && at[1]) return at + (gpuc_starts_with(at, "\\\r\n") ? 3 : 2);
    const char first = *at++;
    if (first == '"' || first == '\'') {
        while (*at && *at != '\n' && *at != first)
            at += at[0] == '\\' && at[1] ? 2 : 1;
        return at + (*at == first);
    }
    while (GPUC_IS_NAME_CHAR(first) && GPUC_IS_NAME_CHAR(*at))
        at++;
    return at;
}

/* If `at` starts the line "#if 0", gives the directive that ends what it leaves out. Otherwise gives `at`. */
static const char *gpuc_c_skip_disabled(const char *at)
{
    const char *rest = at + 1 + strspn(at + 1, " \t");
    if (!gpuc_skip_prefix(&rest, "if 0")) return at;
    while (*rest && *rest != '\n') {
        if (!strchr(" \t\r", *rest) && !gpuc_starts_with(rest, "//") && !gpuc_starts_with(rest, "/*"))
            return at;
        rest = gpuc_c_piece_end(rest);
    }
    for (int depth = 0; *rest; rest = gpuc_c_piece_end(rest)) {
        const char *word = rest + strspn(rest, "\n \t");
        if (*rest != '\n' || *word != '#') continue;
        rest = word;
        word += 1 + strspn(word + 1, " \t");
        depth += gpuc_starts_with(word, "if") - gpuc_starts_with(word, "endif");
        if (depth < 0 || (depth == 0 && gpuc_starts_with(word, "el"))) return rest;
    }
    return at;
}

/* Gives the next token, passing over comments, directives, `#if 0` blocks and all but ASCII. Before the
 * first token, `start` and `end` both point to the start of the text. */
static gpuc_c_token gpuc_c_after(gpuc_c_token last)
{
    gpuc_c_token token = {last.end, last.end,
                          last.depth + (last.start < last.end && strchr("([{", *last.start))};
    bool begins_line = last.start == last.end;
    for (bool is_directive = false; *token.start; token.start = token.end) {
        if (*token.start == '#' && begins_line) token.start = gpuc_c_skip_disabled(token.start);
        const char first = *token.start;
        token.end = gpuc_c_piece_end(token.start);
        is_directive = (first == '#' && begins_line) || (is_directive && first != '\n');
        begins_line |= first == '\n';
        const bool is_comment = first == '/' && token.end > token.start + 1;
        if (is_directive || is_comment || first == '\\' || (signed char)first <= ' ') continue;
        token.depth -= strchr(")]}", first) != NULL;
        break;
    }
    return token;
}

static gpuc_c_token gpuc_c_first(const char *text)
{
    const gpuc_c_token before = {text, text, 0};
    return gpuc_c_after(before);
}

/* Whether it is one of the words, which are parted by spaces. */
static bool gpuc_c_is(gpuc_c_token token, const char *words)
{
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        if (token.start + size == token.end && memcmp(token.start, words, size) == 0) return true;
    }
    return false;
}

/* The first of the words from here on that is in no deeper brackets than `depth`, or the end. */
static gpuc_c_token gpuc_c_find(gpuc_c_token token, const char *words, int depth)
{
    while (*token.start && (token.depth > depth || !gpuc_c_is(token, words)))
        token = gpuc_c_after(token);
    return token;
}

void gpuc_blank_comments(char *text)
{
    for (size_t size; *text; text += size) {
        size = (size_t)(gpuc_c_piece_end(text) - text);
        if (*text == '/' && size > 1) memset(text, ' ', size);
    }
}

/* The next #define, from after that word to the end of its line. */
static gpuc_c_token gpuc_c_definition(const char *at)
{
    while (*(at += strcspn(at, "#"))) {
        at += 1 + strspn(at + 1, " \t");
        if (gpuc_skip_prefix(&at, "define")) break;
    }
    gpuc_c_token line = {at, at, 0};
    while (*line.end && *line.end != '\n')
        line.end = gpuc_c_piece_end(line.end);
    return line;
}

static bool gpuc_c_holds(gpuc_c_token line, const char *words)
{
    for (gpuc_c_token piece = line; piece.start < line.end; piece.start = piece.end) {
        piece.end = gpuc_c_piece_end(piece.start);
        if (gpuc_c_is(piece, words)) return true;
    }
    return false;
}

/* Gives the words, and the name of each macro that uses one of them and no word of `unless`. Free it. */
static char *gpuc_c_aliases(const char *text, const char *words, const char *unless)
{
    gpuc_text all = gpuc_new_text("%s", words);
    for (size_t known = 0; known != all.size;) {
        known = all.size;
        for (gpuc_c_token line = gpuc_c_definition(text); *line.start; line = gpuc_c_definition(line.end)) {
            const gpuc_c_token name = gpuc_c_first(line.start);
            if (!gpuc_c_is(name, all.data) && gpuc_c_holds(line, all.data) && !gpuc_c_holds(line, unless))
                gpuc_text_printf(&all, " %.*s", (int)(name.end - name.start), name.start);
        }
    }
    return all.data;
}

bool gpuc_may_have_variables(const char *text)
{
    char *constant = gpuc_c_aliases(text, "const constant __constant", "; ,");
    char *global = gpuc_c_aliases(text, "global __global", "{ kernel __kernel");
    bool has = false, is_type = false, is_constant = false, is_global = false, is_data = false;
    for (gpuc_c_token token = gpuc_c_first(text), last = token; *token.start && !has;
         token = gpuc_c_after(last = token)) {
        has = token.depth > 0 && gpuc_c_is(token, "static") && !gpuc_c_is(last, constant) &&
              !gpuc_c_is(gpuc_c_after(token), constant);
        if (token.depth > 0) continue;
        const bool ends = *token.start == ';';
        is_type |= gpuc_c_is(token, "typedef") ||
                   (gpuc_c_is(last, "struct union") && gpuc_c_is(gpuc_c_after(token), ";"));
        is_constant |= gpuc_c_is(token, constant);
        is_global |= gpuc_c_is(token, global);
        has = !is_type && ((ends && is_global) ||
                           (!is_constant && (*token.start == '=' || (ends && !gpuc_c_is(last, ") } ;")))));
        is_type &= !ends;
        /* A function's braces end its declaration, and those of a struct or an initialiser do not. */
        is_data = gpuc_c_is(token, "= struct union enum") || (is_data && !ends && *token.start != ')');
        const bool is_over = ends || (*token.start == '}' && !is_data);
        is_constant &= !is_over;
        is_global &= !is_over;
    }
    free(constant);
    free(global);
    return has;
}

/* Attributes such as intel_reqd_sub_group_size are no calls. */
static bool gpuc_names_call(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)) != NULL; at++)
        if (at - text < 5 || !gpuc_starts_with(at - 5, "reqd_")) return true;
    return false;
}

/* The next name of a function that a mirror replaces or calls, or NULL. */
static const char *gpuc_find_id_function(const char *at)
{
    while ((at = strstr(at, "get_")) != NULL && !gpuc_starts_with(at, "get_global_") &&
           !gpuc_starts_with(at, "get_local_") && !gpuc_starts_with(at, "get_group_id"))
        at++;
    return at;
}

bool gpuc_can_mirror(const char *text, const char *options, bool items)
{
    static const struct {
        const char *word;
        bool tells_group;
    } tell_true_ids[] = {
        {"sub_group", false},     {"work_group_scan", false}, {"work_group_broadcast", false},
        {"enqueue_kernel", true}, {"__spirv", true},          {"__builtin_get_", true},
        {"__asm", true}};
    for (size_t i = 0; i < GPUC_COUNT_OF(tell_true_ids); i++) {
        const char *word = tell_true_ids[i].word;
        if ((items || tell_true_ids[i].tells_group) &&
            (gpuc_names_call(text, word) || gpuc_names_call(options, word)))
            return false;
    }
    bool asks = false;
    for (const char *at = text; (at = gpuc_find_id_function(at)) != NULL; at++) {
        const char *word = at;
        while (word > text && strchr(" \t(", word[-1]))
            word--;
        while (word > text && GPUC_IS_LETTER(word[-1]))
            word--;
        if (gpuc_c_is(gpuc_c_first(word), "define defined undef ifdef ifndef")) return false;
        asks = true;
    }
    return asks && !gpuc_find_id_function(options);
}

/* Only whole groups of one size can change places. */
static void gpuc_put_mirror(gpuc_text *to, bool items, bool groups)
{
    static const char *const ids[] = {"local_id", "group_id", "global_id", "local_linear_id",
                                      "global_linear_id"};
    gpuc_text_printf(
        to,
        "size_t gpuc_mirrored_local_id(uint gpuc_d) {\n"
        "    return %d && gpuc_d < get_work_dim() ? get_local_size(gpuc_d) - 1 - get_local_id(gpuc_d)\n"
        "                                         : get_local_id(gpuc_d); }\n"
        "size_t gpuc_mirrored_group_id(uint gpuc_d) {\n"
        "    return %d && gpuc_d < get_work_dim() &&\n"
        "           get_num_groups(gpuc_d) * get_local_size(gpuc_d) == get_global_size(gpuc_d)\n"
        "               ? get_num_groups(gpuc_d) - 1 - get_group_id(gpuc_d) : get_group_id(gpuc_d); }\n"
        "size_t gpuc_mirrored_global_id(uint gpuc_d) {\n"
        "    return get_global_id(gpuc_d) + gpuc_mirrored_local_id(gpuc_d) - get_local_id(gpuc_d) +\n"
        "           (gpuc_mirrored_group_id(gpuc_d) - get_group_id(gpuc_d)) * get_local_size(gpuc_d); }\n"
        "#define gpuc_mirrored_local_linear_id() ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * "
        "get_local_size(0) + get_local_id(0))\n"
        "#define GPUC_PLACE(d) (get_global_id(d) - get_global_offset(d))\n"
        "#define gpuc_mirrored_global_linear_id() ((GPUC_PLACE(2) * get_global_size(1) + GPUC_PLACE(1)) * "
        "get_global_size(0) + GPUC_PLACE(0))\n",
        items, groups);
    for (size_t i = 0; i < GPUC_COUNT_OF(ids); i++)
        gpuc_text_printf(to, "#undef get_%s\n#define get_%s gpuc_mirrored_%s\n", ids[i], ids[i], ids[i]);
}

static const char gpuc_filling_function[] =
    "void gpuc_fill_local(local uchar *gpuc_array, uint gpuc_size, uint gpuc_bytes) {\n"
    "    const uint gpuc_x = get_local_size(0), gpuc_y = max((uint)get_local_size(1), 1u);\n"
    "    const uint gpuc_group = get_group_id(0) + get_group_id(1) + get_group_id(2);\n"
    "    for (uint gpuc_i = (get_local_id(2) * gpuc_y + get_local_id(1)) * gpuc_x + get_local_id(0);\n"
    "         gpuc_i < gpuc_size; gpuc_i += gpuc_x * gpuc_y * max((uint)get_local_size(2), 1u))\n"
    "        gpuc_array[gpuc_i] = (uchar)(gpuc_bytes >> (gpuc_i / 8 + gpuc_group) % 4 * 8); }\n";

/* Each string holds a keyword's spellings and the macros that stand for it, between spaces. */
typedef struct {
    char *kernel, *local, *jump, *barrier;
} gpuc_c_keywords;

/* What holds for all of a source's kernels. */
typedef struct {
    gpuc_c_keywords words;
    bool fills_late;
    gpuc_twin_fills found;
} gpuc_source_editor;

typedef struct {
    gpuc_source_editor *source;
    gpuc_text text;     /* the kernel from its first parameter on */
    const char *copied; /* up to here */
    gpuc_text fills;    /* that have no place yet */
    gpuc_text arrays;   /* the names of its local memory so far, between spaces */
    bool is_late;       /* one of them has been used since the last barrier */
    bool has_fills;
} gpuc_kernel_editor;

static void gpuc_copy_kernel_to(gpuc_kernel_editor *editor, const char *end)
{
    gpuc_text_append(&editor->text, editor->copied, (size_t)(end - editor->copied));
    editor->copied = end;
}

static void gpuc_place_fills(gpuc_kernel_editor *editor, gpuc_c_token after)
{
    if (!editor->fills.size) return;
    gpuc_copy_kernel_to(editor, after.end);
    gpuc_text_printf(&editor->text, "%s barrier(CLK_LOCAL_MEM_FENCE);", editor->fills.data);
    gpuc_text_truncate(&editor->fills, 0);
    editor->has_fills = true;
}

/* Goes from the bracket that opens the parameters to the one that closes them. */
static gpuc_c_token gpuc_size_local_parameters(gpuc_kernel_editor *editor, gpuc_c_token token)
{
    bool is_local = false;
    for (gpuc_c_token name = token; *token.start && (token.depth > 0 || *token.start == '(');) {
        const gpuc_c_token last = token;
        if (last.depth == 1 && !gpuc_c_is(last, "[ ]")) name = last;
        token = gpuc_c_after(token);
        is_local |= gpuc_c_is(last, editor->source->words.local) && !gpuc_c_is(token, ", )");
        if (token.depth > 0 && (token.depth > 1 || *token.start != ',')) continue;
        const int size = (int)(name.end - name.start);
        if (is_local && GPUC_IS_NAME_CHAR(*name.start)) {
            gpuc_copy_kernel_to(editor, last.end);
            gpuc_text_printf(&editor->text, ", uint gpuc_size_of_%.*s", size, name.start);
            gpuc_text_printf(&editor->fills,
                             " gpuc_fill_local((local uchar *)%.*s, gpuc_size_of_%.*s, gpuc_bytes);", size,
                             name.start, size, name.start);
            gpuc_text_printf(&editor->arrays, "%.*s ", size, name.start);
        }
        is_local = false;
    }
    return token;
}

/* Goes from `local` to the end of the declaration. */
static gpuc_c_token gpuc_fill_declared(gpuc_kernel_editor *editor, gpuc_c_token token)
{
    const gpuc_c_token end = gpuc_c_find(token, "; * =", 1);
    if (*end.start != ';') return token; /* it declares a pointer */
    for (token = gpuc_c_after(token); token.start < end.start;) {
        const gpuc_c_token name = token;
        const int size = (int)(name.end - name.start);
        while (gpuc_c_is(token = gpuc_c_after(token), "__attribute__"))
            token = gpuc_c_find(token, ")", token.depth);
        if (name.depth != 1 || !GPUC_IS_NAME_CHAR(*name.start) || !gpuc_c_is(token, "[ , ;")) continue;
        gpuc_text_printf(&editor->arrays, "%.*s ", size, name.start);
        editor->source->found.has_late |= editor->is_late;
        /* A late array may be filled in one round only, so half of its bytes are those of the other. */
        if (!editor->is_late || editor->source->fills_late)
            gpuc_text_printf(&editor->fills,
                             " gpuc_fill_local((local uchar *)&%.*s, sizeof(%.*s), gpuc_bytes%s);", size,
                             name.start, size, name.start, editor->is_late ? " ^ 0x9A9A0000" : "");
    }
    gpuc_place_fills(editor, end);
    return end;
}

/* Goes from the bracket that opens the parameters to the end of the kernel. A fill ends in a barrier, which
 * must not come after a `return` unless one of the kernel's own does. */
static gpuc_c_token gpuc_edit_kernel(gpuc_kernel_editor *editor, gpuc_c_token token)
{
    token = gpuc_c_find(gpuc_size_local_parameters(editor, token), "{ ;", 0);
    if (*token.start != '{') return token;
    gpuc_place_fills(editor, token);
    const char *last_barrier = token.start;
    for (gpuc_c_token at = gpuc_c_after(token); *at.start && at.depth > 0; at = gpuc_c_after(at))
        if (gpuc_c_is(at, editor->source->words.barrier)) last_barrier = at.start;
    bool may_have_left = false;
    while (*(token = gpuc_c_after(token)).start && token.depth > 0) {
        may_have_left |= gpuc_c_is(token, editor->source->words.jump);
        editor->is_late |= gpuc_c_is(token, gpuc_text_string(&editor->arrays));
        editor->is_late &= token.depth > 1 || !gpuc_c_is(token, editor->source->words.barrier);
        if (token.depth == 1 && gpuc_c_is(token, editor->source->words.local) &&
            (!may_have_left || token.start < last_barrier))
            token = gpuc_fill_declared(editor, token);
    }
    return token;
}

/* Goes from `kernel` to the bracket that opens the parameters, past attributes and a macro for the name. */
static gpuc_c_token gpuc_find_parameters(gpuc_c_token token)
{
    token.depth = 0; /* both branches of an #if may have opened a bracket */
    gpuc_c_token last = gpuc_c_find(token, "void", 0);
    for (token = last; *token.start; token = gpuc_c_after(last = token))
        if (!token.depth && *token.start == '(' && !gpuc_c_is(last, "__attribute__") &&
            !gpuc_c_is(gpuc_c_after(gpuc_c_find(token, ")", 0)), "("))
            break;
    return token;
}

static void gpuc_put_with_fills(gpuc_text *to, const char *code, gpuc_source_editor *source)
{
    for (gpuc_c_token token = gpuc_c_first(code);
         *(token = gpuc_c_find(token, source->words.kernel, INT_MAX)).start;) {
        token = gpuc_find_parameters(token);
        const char *parameters = token.end;
        gpuc_kernel_editor editor = GPUC_ZEROED;
        editor.source = source;
        editor.copied = parameters;
        token = gpuc_edit_kernel(&editor, token);
        if (editor.has_fills && !gpuc_c_is(gpuc_c_first(parameters), "void )")) {
            gpuc_text_append(to, code, (size_t)(parameters - code));
            gpuc_text_printf(to, "uint gpuc_bytes, %s", editor.text.data);
            code = editor.copied;
            source->found.has_any = true;
        }
        gpuc_text_free(&editor.text);
        gpuc_text_free(&editor.fills);
        gpuc_text_free(&editor.arrays);
    }
    gpuc_text_put(to, code);
}

gpuc_twin_fills gpuc_put_twin(gpuc_text *to, const char *code, const char *text, bool mirrors_items,
                              bool mirrors_groups, bool fills)
{
    if (fills) gpuc_text_put(to, gpuc_filling_function);
    if (mirrors_items || mirrors_groups) gpuc_put_mirror(to, mirrors_items, mirrors_groups);
    gpuc_text_printf(to, "#line 1\n%s", fills ? "" : code);
    gpuc_source_editor source = GPUC_ZEROED;
    if (!fills) return source.found;
    const gpuc_c_keywords words = {
        gpuc_c_aliases(text, "kernel __kernel", "void"), gpuc_c_aliases(text, "local __local", "; , ("),
        gpuc_c_aliases(text, "return goto", ""), gpuc_c_aliases(text, "barrier work_group_barrier", "")};
    source.words = words;
    source.fills_late = !mirrors_items;
    gpuc_text outside = GPUC_ZEROED;
    gpuc_put_with_fills(&outside, code, &source);
    /* A macro may define a whole kernel. */
    for (code = outside.data; *code;) {
        const gpuc_c_token line = gpuc_c_definition(code);
        char *macro = gpuc_copy_bytes(line.start, (size_t)(line.end - line.start));
        gpuc_text_append(to, code, (size_t)(line.start - code));
        gpuc_put_with_fills(to, macro, &source);
        code = line.end;
        free(macro);
    }
    gpuc_text_free(&outside);
    free(words.kernel);
    free(words.local);
    free(words.jump);
    free(words.barrier);
    return source.found;
}
