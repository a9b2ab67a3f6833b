/* Reads names and parameters from symbols that the Itanium C++ ABI has mangled. It knows what kernels'
 * symbols commonly hold, and gives up at the rest, such as expressions and lambdas. */
#include "src/compile/code_object.h"
#include "src/compile/options.h"

#include <stdlib.h>
#include <string.h>

/* These bound the work that a damaged symbol can cause. */
enum { GPUC_DEEPEST_TYPE = 64, GPUC_LONGEST_TYPE = 1 << 14 };

typedef struct {
    const char *code, *name;
    gpuc_parameter_kind kind;
    size_t size;
} gpuc_cpp_type;

static const gpuc_cpp_type gpuc_cpp_types[] = {{"v", "void", GPUC_PARAMETER_UNKNOWN, 0},
                                               {"b", "bool", GPUC_PARAMETER_INTEGER, 1},
                                               {"c", "char", GPUC_PARAMETER_INTEGER, 1},
                                               {"a", "signed char", GPUC_PARAMETER_INTEGER, 1},
                                               {"h", "unsigned char", GPUC_PARAMETER_INTEGER, 1},
                                               {"s", "short", GPUC_PARAMETER_INTEGER, 2},
                                               {"t", "unsigned short", GPUC_PARAMETER_INTEGER, 2},
                                               {"i", "int", GPUC_PARAMETER_INTEGER, 4},
                                               {"j", "unsigned int", GPUC_PARAMETER_INTEGER, 4},
                                               {"l", "long", GPUC_PARAMETER_INTEGER, sizeof(long)},
                                               {"m", "unsigned long", GPUC_PARAMETER_INTEGER, sizeof(long)},
                                               {"x", "long long", GPUC_PARAMETER_INTEGER, 8},
                                               {"y", "unsigned long long", GPUC_PARAMETER_INTEGER, 8},
                                               {"DF16_", "_Float16", GPUC_PARAMETER_REAL, 2},
                                               {"f", "float", GPUC_PARAMETER_REAL, 4},
                                               {"d", "double", GPUC_PARAMETER_REAL, 8}};

typedef struct {
    const char *at;
    bool failed;
    int depth;
    /* What S_, S0_ and so on repeat. A template's parameter stands there as $0, since what it means depends
     * on where it is repeated. */
    gpuc_names seen;
} gpuc_mangled;

static void gpuc_mangled_require(gpuc_mangled *symbol, bool condition)
{
    symbol->failed |= !condition;
    if (symbol->failed) symbol->at = "";
}

static bool gpuc_mangled_skip(gpuc_mangled *symbol, const char *prefix)
{
    return gpuc_skip_prefix(&symbol->at, prefix);
}

/* _ is 0, 0_ is 1, and so on. */
static size_t gpuc_mangled_index(gpuc_mangled *symbol, int base)
{
    char *end;
    const size_t number = strtoul(symbol->at, &end, base), index = end == symbol->at ? 0 : number + 1;
    symbol->at = end;
    gpuc_mangled_require(symbol, number < INT32_MAX && gpuc_mangled_skip(symbol, "_"));
    return index;
}

static void gpuc_mangled_remember(gpuc_mangled *symbol, const gpuc_text *out)
{
    gpuc_mangled_require(symbol, out->size < GPUC_LONGEST_TYPE);
    gpuc_add_word(&symbol->seen, gpuc_text_string(out));
}

/* NOLINTBEGIN(misc-no-recursion): types nest. Each of these functions gets an empty `out`. */
static gpuc_text gpuc_mangled_type(gpuc_mangled *symbol);

static void gpuc_mangled_pass_type(gpuc_mangled *symbol)
{
    gpuc_text type = gpuc_mangled_type(symbol);
    gpuc_text_free(&type);
}

/* Appends types with commas between them, up to an E or the end. `each` may be NULL. */
static void gpuc_mangled_list(gpuc_mangled *symbol, gpuc_text *list, gpuc_names *each)
{
    for (const char *comma = ""; *symbol->at && !gpuc_mangled_skip(symbol, "E");) {
        gpuc_text type = gpuc_mangled_type(symbol);
        if (each) gpuc_add_word(each, gpuc_text_string(&type));
        if (type.size) gpuc_text_printf(list, "%s%s", comma, type.data);
        if (type.size) comma = ", ";
        gpuc_text_free(&type);
    }
}

static void gpuc_mangled_word(gpuc_mangled *symbol, gpuc_text *out)
{
    uint64_t size = 0;
    if (gpuc_mangled_skip(symbol, "St")) gpuc_text_put(out, "std");
    gpuc_mangled_skip(symbol, "L");
    gpuc_mangled_require(symbol, gpuc_read_decimal(&symbol->at, GPUC_LONGEST_TYPE, &size) &&
                                     size <= strlen(symbol->at));
    if (symbol->failed) return;
    /* The source has no name for an unnamed namespace, or for the one that NVIDIA puts statics in. */
    if (!gpuc_starts_with(symbol->at, "_GLOBAL__N") && !gpuc_starts_with(symbol->at, "_INTERNAL_"))
        gpuc_text_printf(out, "%s%.*s", out->size ? "::" : "", (int)size, symbol->at);
    symbol->at += size;
}

/* Reads the name of a function or a variable, and adds its template arguments to `arguments`. If that is
 * NULL, it reads the name of a type. */
static void gpuc_mangled_name(gpuc_mangled *symbol, gpuc_text *out, gpuc_names *arguments)
{
    const bool is_nested = gpuc_mangled_skip(symbol, "N");
    for (bool goes_on = true; goes_on;) {
        const bool has_arguments = gpuc_mangled_skip(symbol, "I");
        const bool is_repeat = !has_arguments && *symbol->at == 'S' && symbol->at[1] != 't';
        if (arguments) gpuc_names_free(arguments);
        if (has_arguments) {
            gpuc_text_put(out, "<");
            gpuc_mangled_list(symbol, out, arguments);
            gpuc_text_put(out, ">");
        } else if (is_repeat && gpuc_mangled_skip(symbol, "S")) {
            const size_t index = gpuc_mangled_index(symbol, 36);
            gpuc_mangled_require(symbol, index < symbol->seen.count);
            if (!symbol->failed) gpuc_text_put(out, symbol->seen.items[index]);
        } else if (gpuc_mangled_skip(symbol, "T")) {
            gpuc_text_printf(out, "$%zu", gpuc_mangled_index(symbol, 10));
        } else {
            gpuc_mangled_word(symbol, out);
        }
        goes_on = is_nested ? !gpuc_mangled_skip(symbol, "E") : !has_arguments && *symbol->at == 'I';
        if (!is_repeat && (goes_on || !arguments)) gpuc_mangled_remember(symbol, out);
        goes_on = goes_on && !symbol->failed;
    }
}

/* A template's argument that is a number, or a function or variable, whose signature is left out. */
static void gpuc_mangled_literal(gpuc_mangled *symbol, gpuc_text *out)
{
    if (gpuc_mangled_skip(symbol, "_Z")) {
        gpuc_names arguments = GPUC_ZEROED;
        gpuc_mangled_name(symbol, out, &arguments);
        gpuc_mangled_list(symbol, NULL, NULL);
        gpuc_names_free(&arguments);
        return;
    }
    const bool is_bool = *symbol->at == 'b';
    gpuc_mangled_pass_type(symbol);
    const bool is_negative = gpuc_mangled_skip(symbol, "n");
    const size_t size = strspn(symbol->at, "0123456789");
    if (is_bool)
        gpuc_text_put(out, *symbol->at == '0' ? "false" : "true");
    else
        gpuc_text_printf(out, "%s%.*s", is_negative ? "-" : "", (int)size, symbol->at);
    symbol->at += size;
    gpuc_mangled_require(symbol, gpuc_mangled_skip(symbol, "E"));
}

/* Reads a type that is made from another, if there is one. What is added follows it: "float const*". */
static bool gpuc_mangled_compound(gpuc_mangled *symbol, gpuc_text *out)
{
    const char *start = symbol->at;
    const size_t qualifiers = strspn(start, "rVK");
    /* Of expanded packs, only a plain T... can be written out. */
    if (qualifiers || gpuc_starts_with(start, "DpT"))
        symbol->at += qualifiers ? qualifiers : 2;
    else if (*start && strchr("PRFA", *start))
        symbol->at++;
    else
        return false;
    const size_t length = *start == 'A' ? gpuc_mangled_index(symbol, 10) - 1 : 0;
    *out = gpuc_mangled_type(symbol);
    if (memchr(start, 'V', qualifiers)) gpuc_text_put(out, " volatile");
    if (memchr(start, 'K', qualifiers)) gpuc_text_put(out, " const");
    if (*start == 'P' || *start == 'R') gpuc_text_put(out, *start == 'P' ? "*" : "&");
    if (*start == 'A') gpuc_text_printf(out, "[%zu]", length);
    if (*start == 'F') {
        gpuc_text_put(out, " (");
        gpuc_mangled_list(symbol, out, NULL);
        gpuc_text_put(out, ")");
    }
    gpuc_mangled_remember(symbol, out);
    return true;
}

/* Reads a type or a template's argument. */
static gpuc_text gpuc_mangled_type(gpuc_mangled *symbol)
{
    gpuc_text out = GPUC_ZEROED;
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_cpp_types); i++)
        if (gpuc_mangled_skip(symbol, gpuc_cpp_types[i].code))
            return gpuc_new_text("%s", gpuc_cpp_types[i].name);
    gpuc_mangled_require(symbol, ++symbol->depth < GPUC_DEEPEST_TYPE);
    if (gpuc_mangled_skip(symbol, "Tn")) { /* later clangs put the parameter's type first */
        gpuc_mangled_pass_type(symbol);
        out = gpuc_mangled_type(symbol);
    } else if (gpuc_mangled_skip(symbol, "XT")) {
        gpuc_text_printf(&out, "$%zu", gpuc_mangled_index(symbol, 10));
        gpuc_mangled_require(symbol, gpuc_mangled_skip(symbol, "E"));
    } else if (gpuc_mangled_skip(symbol, "J") || gpuc_mangled_skip(symbol, "Xad")) {
        gpuc_mangled_list(symbol, &out, NULL);
    } else if (gpuc_mangled_skip(symbol, "L")) {
        gpuc_mangled_literal(symbol, &out);
    } else if (!gpuc_mangled_compound(symbol, &out)) {
        gpuc_mangled_name(symbol, &out, NULL);
    }
    symbol->depth--;
    return out;
}
/* NOLINTEND(misc-no-recursion) */

bool gpuc_demangle(const char *text, gpuc_text *name, gpuc_text *types)
{
    /* In relocatable code, nvcc puts the file's mark before the symbol of a static function. */
    const char *inner = gpuc_starts_with(text, "__nv_static_") ? strstr(text, "__Z") : NULL;
    gpuc_mangled symbol = {inner ? inner + 1 : text, false, 0, GPUC_ZEROED};
    gpuc_text plain = GPUC_ZEROED, list = GPUC_ZEROED;
    gpuc_names arguments = GPUC_ZEROED;
    gpuc_mangled_require(&symbol, gpuc_mangled_skip(&symbol, "_Z"));
    gpuc_mangled_name(&symbol, &plain, &arguments);
    gpuc_text_put(name, symbol.failed ? text : gpuc_text_string(&plain));
    if (types && arguments.count) gpuc_mangled_pass_type(&symbol); /* the result */
    if (types) gpuc_mangled_list(&symbol, &list, NULL);
    for (const char *at = gpuc_text_string(&list); *at && !symbol.failed;) {
        uint64_t index = 0;
        if (!gpuc_skip_prefix(&at, "$"))
            gpuc_text_append(types, at++, 1);
        else if (gpuc_read_decimal(&at, SIZE_MAX, &index) && index < arguments.count)
            gpuc_text_put(types, arguments.items[index]);
        else
            symbol.failed = true;
    }
    gpuc_names_free(&symbol.seen);
    gpuc_names_free(&arguments);
    gpuc_text_free(&plain);
    gpuc_text_free(&list);
    return !symbol.failed;
}

bool gpuc_demangle_name(const char *symbol, gpuc_text *name)
{
    return gpuc_demangle(symbol, name, NULL) || !gpuc_starts_with(symbol, "_Z");
}

/* Its kind is unknown unless it is a built-in number. */
static const gpuc_cpp_type *gpuc_cpp_type_named(const char *name)
{
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_cpp_types); i++)
        if (strcmp(gpuc_cpp_types[i].name, name) == 0) return &gpuc_cpp_types[i];
    return &gpuc_cpp_types[0];
}

/* Returns whether one was const. */
static bool gpuc_drop_qualifiers(gpuc_text *type)
{
    const bool is_const =
        gpuc_ends_with(type->data, " const") || gpuc_ends_with(type->data, " const volatile");
    while (gpuc_ends_with(type->data, " const") || gpuc_ends_with(type->data, " volatile"))
        gpuc_text_truncate(type, (size_t)(strrchr(type->data, ' ') - type->data));
    return is_const;
}

static gpuc_pointee gpuc_cpp_pointee(gpuc_text *type)
{
    const bool is_const = gpuc_drop_qualifiers(type);
    const char *name = type->data;
    if (gpuc_ends_with(name, ">") && gpuc_skip_prefix(&name, "HIP_vector_type<"))
        type->data[strcspn(type->data, ",")] = '\0';
    const bool is_bfloat = gpuc_has_word("__nv_bfloat16 __nv_bfloat162 __hip_bfloat16 __hip_bfloat162", name);
    if (is_bfloat || gpuc_has_word("__half __half2", name)) name = "_Float16";
    const gpuc_cpp_type *known = gpuc_cpp_type_named(name);
    const gpuc_pointee number = {known->kind, known->size, is_const, is_bfloat};
    if (number.kind || strstr(name, "long")) return number;
    /* Vectors have the names that OpenCL C gives them, though `long` need not have its size. */
    gpuc_text_put(type, "*");
    return gpuc_pointee_of_type(type->data, is_const);
}

const char *gpuc_read_cpp_types(const char *types, gpuc_code_kernel *kernel)
{
    while (*(types += strspn(types, ", ")) && *types != ')') {
        const char *start = types;
        for (int depth = 0; *types && (depth > 0 || !strchr(",)", *types)); types++)
            depth += (*types == '<' || *types == '(') - (*types == '>' || *types == ')');
        gpuc_text type = gpuc_new_text("%.*s", (int)(types - start), start);
        gpuc_drop_qualifiers(&type);
        const gpuc_cpp_type *known = gpuc_cpp_type_named(type.data);
        gpuc_parameter parameter = {known->kind, known->size, NULL, NULL};
        if (known->kind) parameter.type = known->name;
        gpuc_pointee pointee = GPUC_ZEROED;
        const bool is_void = strcmp(type.data, "void") == 0;
        if (gpuc_ends_with(type.data, "*")) {
            parameter.kind = GPUC_PARAMETER_BUFFER;
            parameter.size = sizeof(void *);
            gpuc_text_truncate(&type, type.size - 1);
            pointee = gpuc_cpp_pointee(&type);
        }
        if (!is_void) gpuc_code_add_parameter(kernel, parameter, pointee);
        gpuc_text_free(&type);
    }
    return types;
}

static bool gpuc_same_but_for_spaces(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a) return *a == *b;
    }
}

bool gpuc_symbol_has_name(const char *symbol, const char *name)
{
    gpuc_text plain = GPUC_ZEROED;
    gpuc_skip_prefix(&name, "::");
    gpuc_demangle(symbol, &plain, NULL);
    const bool same = strcmp(symbol, name) == 0 || gpuc_same_but_for_spaces(gpuc_text_string(&plain), name);
    gpuc_text_free(&plain);
    return same;
}

gpuc_code_kernel *gpuc_code_find_name(const gpuc_code_info *info, const char *name)
{
    gpuc_code_kernel *found = NULL;
    for (size_t i = 0; i < info->kernels.count; i++) {
        if (!gpuc_symbol_has_name(info->kernels.items[i].symbol, name)) continue;
        if (found) return NULL;
        found = &info->kernels.items[i];
    }
    return found;
}
