/* CUDA C++ may be compiled again when a test names a kernel: with probes, to learn parameters that its symbol
 * does not tell, and with the name, in case it is an instance of a template that the module lacks. */
#include "backends/cuda/program.h"
#include "src/compile/options.h"
#include "src/compile/ptx.h"
#include "src/compile/workarounds.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void gpuc_cu_copy_parameters(gpuc_code_kernel *to, const gpuc_code_kernel *from)
{
    to->has_parameters = from->has_parameters;
    to->is_declared = from->is_declared;
    gpuc_code_free_parameters(to);
    for (size_t i = 0; i < from->parameters.count; i++)
        gpuc_code_add_parameter(to, from->parameters.items[i], from->pointees.items[i]);
}

const char *gpuc_cu_set_types(gpuc_code_kernel *kernel, const char *types)
{
    gpuc_code_kernel typed = GPUC_ZEROED;
    const char *end = gpuc_read_cpp_types(types, &typed);
    for (size_t i = 0; typed.pointees.count == kernel->pointees.count && i < typed.pointees.count; i++) {
        kernel->pointees.items[i] = typed.pointees.items[i];
        kernel->parameters.items[i].type = typed.parameters.items[i].type;
    }
    gpuc_code_free_parameters(&typed);
    return end;
}

/* A cubin has no parameters, but the PTX that follows it has. */
static void gpuc_cu_take_ptx_parameters(const gpuc_text *code, gpuc_code_kernel *entry)
{
    gpuc_text opening = gpuc_new_text(".entry %s(", entry->symbol);
    gpuc_code_info found = GPUC_ZEROED;
    for (const char *at = gpuc_cu_ptx_of(code);
         !found.kernels.count && (at = strstr(at, opening.data)) != NULL; at++) {
        char *head = gpuc_copy_bytes(at, strcspn(at, "{;") + 1);
        gpuc_ptx_read(head, &found);
        free(head);
    }
    if (found.kernels.count) gpuc_cu_copy_parameters(entry, found.kernels.items);
    gpuc_code_info_free(&found);
    gpuc_text_free(&opening);
}

/* Learns the parameters with no compile, if it can: from the symbol, and those of structs and enums from the
 * code. Returns whether they are known. */
static bool gpuc_cu_declare(const gpuc_text *code, gpuc_code_kernel *entry)
{
    if (entry->is_declared) return true;
    if (!entry->has_parameters) gpuc_cu_take_ptx_parameters(code, entry);
    gpuc_code_kernel typed = GPUC_ZEROED;
    gpuc_text types = GPUC_ZEROED;
    typed.has_parameters = typed.is_declared = gpuc_demangle(entry->symbol, NULL, &types);
    gpuc_read_cpp_types(gpuc_text_string(&types), &typed);
    const bool is_alike = typed.parameters.count == entry->parameters.count;
    for (size_t i = 0; i < typed.parameters.count; i++) {
        if (!typed.parameters.items[i].kind && is_alike)
            typed.parameters.items[i] = entry->parameters.items[i];
        if (!typed.parameters.items[i].kind) typed.is_declared = false;
    }
    if (typed.is_declared) gpuc_cu_copy_parameters(entry, &typed);
    gpuc_code_free_parameters(&typed);
    gpuc_text_free(&types);
    return entry->is_declared;
}

/* On success, `next` holds the program's old module. */
static gpuc_status gpuc_cu_replace_module(gpuc_cu_program *program, gpuc_cu_module *next, gpuc_log *log)
{
    if (program->is_given_out && program->module.info.is_writable) {
        log->print(log,
                   "a native kernel would be left with old copies of the globals: name each instance of a "
                   "template before gpuc_native_kernel\n");
        return GPUC_REJECTED;
    }
    gpuc_status status = gpuc_cu_load_module(program, next, log);
    if (status) return status;
    if (program->is_changed) status = gpuc_cu_move_variables(program, next->handle, log);
    *GPUC_PUSH(void *, program->retired) = status ? next->handle : program->module.handle;
    if (status) return status;

    const gpuc_cu_module last = program->module;
    for (size_t i = 0; i < last.info.kernels.count; i++) {
        const gpuc_code_kernel *known = &last.info.kernels.items[i];
        gpuc_code_kernel *entry = gpuc_code_find_symbol(&next->info, known->symbol);
        if (entry && known->is_declared && !entry->is_declared) gpuc_cu_copy_parameters(entry, known);
    }
    program->module = *next;
    *next = last;
    return gpuc_cu_bind_program(program, log);
}

/* Neither compiler reports the types of a kernel's parameters, and an extern "C" symbol has none. So this
 * appends C++ that turns each into a number, size * 8 + kind, in the symbol of an empty kernel. The kernel's
 * type and its full name follow them there. */
static void gpuc_cu_add_probe(gpuc_text *source, size_t index, const char *kernel)
{
    if (index == 0)
        gpuc_text_printf(source,
                         "\n\n#line 1 \"gpucheck's probe\"\n"
                         "template <unsigned...> struct gpuc_codes {};\n"
                         "template <class gpuc_t> struct gpuc_kind {\n"
                         "    enum { gpuc_is = __is_class(gpuc_t) || __is_union(gpuc_t) ? %d : %d };\n"
                         "};\n"
                         "template <class gpuc_t> struct gpuc_kind<gpuc_t *> { enum { gpuc_is = %d }; };\n"
                         "template <> struct gpuc_kind<float> { enum { gpuc_is = %d }; };\n"
                         "template <> struct gpuc_kind<double> : gpuc_kind<float> {};\n"
                         "#ifdef __HIP__\n"
                         "template <> struct gpuc_kind<_Float16> : gpuc_kind<float> {};\n"
                         "#endif\n"
                         "template <class... gpuc_t> __device__\n"
                         "gpuc_codes<(sizeof(gpuc_t) * 8 + gpuc_kind<gpuc_t>::gpuc_is)...> "
                         "gpuc_codes_of(void (*)(gpuc_t...));\n"
                         "template <int, class, class gpuc_t, gpuc_t> __global__ void gpuc_probe() {}\n",
                         GPUC_PARAMETER_BYTES, GPUC_PARAMETER_INTEGER, GPUC_PARAMETER_BUFFER,
                         GPUC_PARAMETER_REAL);
    gpuc_text_printf(
        source,
        "template __global__ void gpuc_probe<%zu, decltype(gpuc_codes_of(%s)), decltype(&%s), &%s >();\n",
        index, kernel, kernel, kernel);
}

/* Sets the parameters of `probed` to what a probe found, and appends the kernel's name as its symbol has it,
 * if that can be read. False if the code lacks that probe. */
static bool gpuc_cu_read_probe(const gpuc_code_info *code_info, size_t index, gpuc_code_kernel *probed,
                               gpuc_text *name)
{
    char prefix[64];
    snprintf(prefix, sizeof prefix, "_Z10gpuc_probeILi%zuE10gpuc_codesIJ", index);
    for (size_t i = 0; i < code_info->kernels.count; i++) {
        const char *at = code_info->kernels.items[i].symbol;
        if (!gpuc_skip_prefix(&at, prefix)) continue;
        probed->has_parameters = probed->is_declared = true;
        gpuc_code_free_parameters(probed);
        for (uint64_t code; gpuc_skip_prefix(&at, "Lj") && gpuc_read_decimal(&at, UINT32_MAX, &code);
             at += *at == 'E') {
            const gpuc_parameter parameter = {(gpuc_parameter_kind)(code % 8), (size_t)code / 8, NULL, NULL};
            const gpuc_pointee unknown = GPUC_ZEROED;
            gpuc_code_add_parameter(probed, parameter, unknown);
        }
        /* It reads gpuc_probe<0, gpuc_codes<65>, void (float*)*, sum<float>>. */
        gpuc_text whole = GPUC_ZEROED;
        gpuc_demangle(code_info->kernels.items[i].symbol, &whole, NULL);
        at = strchr(whole.data, '(');
        if (at) at = gpuc_cu_set_types(probed, at + 1);
        if (at && gpuc_skip_prefix(&at, ")*, ")) gpuc_text_append(name, at, strlen(at) - 1);
        gpuc_text_free(&whole);
        return true;
    }
    return false;
}

/* Compiles the source with the program's instances and a probe for each of `kernels`. */
static gpuc_status gpuc_cu_recompile(gpuc_cu_program *program, const gpuc_names *kernels,
                                     gpuc_cu_module *module, gpuc_names *symbols, gpuc_log *log)
{
    gpuc_text source = gpuc_new_text("%s", program->source);
    for (size_t i = 0; i < kernels->count && !gpuc_is_verbatim(); i++)
        gpuc_cu_add_probe(&source, i, kernels->items[i]);
    const gpuc_program_desc desc = {GPUC_CUDA_CPP, source.data, source.size, program->options,
                                    program->folder};
    gpuc_status status = gpuc_cu_compile_cpp(program->context->device, &desc, &program->instances, symbols,
                                             &module->code, log);
    if (!status && !gpuc_read_code_object(&module->code, &module->info)) {
        log->print(log, "the compiler's output is damaged\n");
        status = GPUC_BROKEN;
    }
    gpuc_text_free(&source);
    return status;
}

/* Probes in one compile all kernels that need it, but templates. If an overloaded name makes that fail, each
 * kernel is probed alone when a test names it. */
static gpuc_status gpuc_cu_probe_all(gpuc_cu_program *program, gpuc_log *log)
{
    const gpuc_code_info *code_info = &program->module.info;
    gpuc_names kernels = GPUC_ZEROED;
    GPUC_LIST(gpuc_code_kernel *) entries = GPUC_ZEROED;
    for (size_t i = 0; i < code_info->kernels.count; i++) {
        gpuc_text name = GPUC_ZEROED;
        if (gpuc_demangle_name(code_info->kernels.items[i].symbol, &name) &&
            !strchr(gpuc_text_string(&name), '<') &&
            !gpuc_cu_declare(&program->module.code, &code_info->kernels.items[i])) {
            gpuc_add_word(&kernels, name.data);
            *GPUC_PUSH(gpuc_code_kernel *, entries) = &code_info->kernels.items[i];
        }
        gpuc_text_free(&name);
    }
    gpuc_cu_module probed = GPUC_ZEROED;
    gpuc_text_log errors = gpuc_new_text_log();
    const gpuc_status status = gpuc_cu_recompile(program, &kernels, &probed, NULL, &errors.log);
    for (size_t i = 0; i < entries.count && !status; i++)
        gpuc_cu_read_probe(&probed.info, i, entries.items[i], NULL);
    if (status == GPUC_BROKEN) log->print(log, "%s", errors.text.data);
    program->is_probed = true;
    gpuc_text_free(&errors.text);
    gpuc_cu_free_module(&probed);
    gpuc_names_free(&kernels);
    free(entries.items);
    return status == GPUC_BROKEN ? status : GPUC_OK;
}

/* The offline compilers give no symbol for a name, and nor does hipRTC 5.2 for put<unsigned>. The name that a
 * probe spells out finds it, and failing that it is the one kernel that is new. */
static const char *gpuc_cu_guess_symbol(const gpuc_code_info *before, const gpuc_code_info *after,
                                        const char *name)
{
    const gpuc_code_kernel *named = gpuc_code_find_name(after, name);
    if (named) return named->symbol;
    const char *added = "";
    size_t count = 0;
    for (size_t i = 0; i < after->kernels.count; i++) {
        const char *symbol = after->kernels.items[i].symbol;
        if (strstr(symbol, "gpuc_probe") || gpuc_code_find_symbol(before, symbol)) continue;
        added = symbol;
        count++;
    }
    return count == 1 ? added : "";
}

/* Libraries' headers define tables that most of their files never read. PTX names those only once. */
static bool gpuc_cu_uses_variables(const gpuc_cu_module *module)
{
    const char *ptx = gpuc_cu_ptx_of(&module->code);
    for (size_t i = 0; i < module->info.variables.count; i++) {
        const char *symbol = module->info.variables.items[i], *first = strstr(ptx, symbol);
        if (!first || strstr(first + 1, symbol)) return true;
    }
    return false;
}

/* An instance that shares no variable needs no common module. It is then compiled alone, and so is found in
 * the cache whichever others this worker's tests have named. On success this takes what `module` holds. */
static gpuc_status gpuc_cu_add_part(gpuc_cu_program *program, gpuc_cu_module *module, gpuc_log *log)
{
    const gpuc_status status = gpuc_cu_load_module(program, module, log);
    if (status) return status;
    gpuc_cu_program *part = GPUC_NEW(gpuc_cu_program, 1);
    part->context = program->context;
    part->language = program->language;
    part->options = gpuc_copy_string(program->options);
    part->module = *module;
    memset(module, 0, sizeof *module);
    part->next_part = program->next_part;
    program->next_part = part;
    return GPUC_OK;
}

/* Compiles the last of the program's instances. It gets an entry in `instance_symbols` only if the module is
 * replaced for it. */
static gpuc_status gpuc_cu_add_instance(gpuc_cu_program *program, const char *name, bool is_kernel,
                                        const char **lasting_symbol, gpuc_log *log)
{
    gpuc_names kernels = GPUC_ZEROED, symbols = GPUC_ZEROED;
    gpuc_cu_module next = GPUC_ZEROED;
    gpuc_code_kernel probed = GPUC_ZEROED;
    gpuc_text spelled = GPUC_ZEROED;
    if (is_kernel) gpuc_add_word(&kernels, name);
    gpuc_status status = gpuc_cu_recompile(program, &kernels, &next, &symbols, log);
    const char *found = status ? "" : symbols.items[symbols.count - 1];
    const bool is_probed = gpuc_cu_read_probe(&next.info, 0, &probed, &spelled);
    if (is_kernel && !*found)
        found = gpuc_cu_guess_symbol(&program->module.info, &next.info, spelled.size ? spelled.data : name);
    for (size_t i = 0; !is_kernel && !*found && i < next.info.variables.count; i++)
        if (gpuc_symbol_has_name(next.info.variables.items[i], name)) found = next.info.variables.items[i];
    char *symbol = gpuc_copy_string(found);
    gpuc_code_kernel *loaded = gpuc_code_find_symbol(&program->module.info, symbol);
    gpuc_code_kernel *entry = loaded ? loaded : gpuc_code_find_symbol(&next.info, symbol);
    if (!status && (!*symbol || (is_kernel && !entry))) {
        log->print(log, "the compiler gave no symbol for %s\n", name);
        status = GPUC_REJECTED;
    }
    if (entry && is_probed) gpuc_cu_copy_parameters(entry, &probed);
    if (entry) gpuc_cu_declare(&next.code, entry);
    if (entry) *lasting_symbol = entry->symbol;
    if (!status && !loaded && entry && !gpuc_cu_uses_variables(&next)) {
        status = gpuc_cu_add_part(program, &next, log);
    } else if (!status && !loaded) {
        status = gpuc_cu_replace_module(program, &next, log);
        if (!status) *lasting_symbol = gpuc_add_word(&program->instance_symbols, symbol);
    }
    free(symbol);
    gpuc_cu_free_module(&next);
    gpuc_code_free_parameters(&probed);
    gpuc_text_free(&spelled);
    gpuc_names_free(&kernels);
    gpuc_names_free(&symbols);
    return status;
}

/* Once the probe finds no function for the name, the rest of the errors are about gpucheck's own code. */
static void gpuc_cu_print_instance_errors(const gpuc_text *errors, gpuc_log *log)
{
    const char *text = gpuc_text_string(errors), *end = strstr(text, "\"gpuc_codes_of\"");
    if (!end) end = strstr(text, "'gpuc_codes_of'");
    while (end && end > text && end[-1] != '\n')
        end--;
    log->print(log, "%.*s", (int)(end ? (size_t)(end - text) : errors->size), text);
    if (end) log->print(log, "give each template argument that has no default: none is deduced\n");
}

gpuc_status gpuc_cu_instantiate(gpuc_cu_program *program, const char *name, bool is_kernel,
                                const char **symbol, gpuc_log *log)
{
    const gpuc_code_info *code_info = &program->module.info;
    gpuc_code_kernel *entry = is_kernel ? gpuc_code_find_name(code_info, name) : NULL;
    if (entry && !gpuc_cu_declare(&program->module.code, entry) && !program->is_probed &&
        !strchr(name, '<') && !gpuc_is_verbatim() && gpuc_cu_probe_all(program, log))
        return GPUC_BROKEN;
    if (entry && (entry->is_declared || gpuc_is_verbatim())) {
        *symbol = entry->symbol;
        return GPUC_OK;
    }

    gpuc_names *instances = &program->instances;
    gpuc_text expression = gpuc_new_text("%s%s", is_kernel ? "" : "&", name);
    const size_t index = gpuc_word_index(instances, expression.data);
    gpuc_status status = GPUC_OK;
    if (index < instances->count) {
        *symbol = program->instance_symbols.items[index];
    } else {
        gpuc_add_word(instances, expression.data);
        gpuc_text_log errors = gpuc_new_text_log();
        status = gpuc_cu_add_instance(program, name, is_kernel, symbol, &errors.log);
        /* For a name that is merely misspelled, the compiler's errors would only be noise. */
        if (status != GPUC_REJECTED || strchr(name, '<')) gpuc_cu_print_instance_errors(&errors.text, log);
        gpuc_text_free(&errors.text);
        if (status) *symbol = NULL;
        if (instances->count > program->instance_symbols.count) free(instances->items[--instances->count]);
    }
    gpuc_text_free(&expression);
    return status;
}
