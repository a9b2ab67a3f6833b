/* OpenCL C to PTX by clang and libclc, where NVIDIA's OpenCL is missing. */
#include "backends/cuda/compile.h"
#include "src/compile/clang.h"
#include "src/compile/options.h"
#include "src/compile/ptx.h"
#include "src/compile/standards.h"
#include "src/compile/toolchain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gpuc_clang clang;
    gpuc_text library;
} gpuc_cu_libclc;

/* The operands of the metadata node that `key` names in a line of LLVM IR, or NULL. */
static const char *gpuc_cu_ir_node(const char *line, const char *key)
{
    const char *use = strstr(line, key);
    if (!use || use > line + strcspn(line, "\n")) return NULL;
    char head[48];
    snprintf(head, sizeof head, "\n!%lu = !{", strtoul(use + strlen(key), NULL, 10));
    const char *node = strstr(line, head);
    return node ? node + strlen(head) : NULL;
}

/* The next quoted string of a node, up to its closing quote; NULL after the last. */
static const char *gpuc_cu_ir_string(const char *at, int *size)
{
    if (!at || *(at += strcspn(at, "\"\n")) != '"') return NULL;
    *size = (int)strcspn(at + 1, "\"\n");
    return at + 1;
}

/* LLVM 15 keeps a required group size, and the parameters' names, in its IR but not in PTX. */
static void gpuc_cu_note_ir_metadata(const char *ir, gpuc_text *code)
{
    for (const char *line = ir; (line = strstr(line, "\ndefine ")) != NULL;) {
        const char *kernel = strchr(++line, '@');
        if (!kernel) break;
        const int size = (int)strcspn(++kernel, "(");
        const char *group = gpuc_cu_ir_node(line, "!reqd_work_group_size !");
        if (group) gpuc_text_printf(code, GPUC_PTX_NOTE "group %.*s", size, kernel);
        for (char *end; group && (group = strstr(group, "i32 ")) != NULL; group = *end == ',' ? end : NULL)
            gpuc_text_printf(code, " %lu", strtoul(group + 4, &end, 10));

        const char *name = gpuc_cu_ir_node(line, "!kernel_arg_name !");
        const char *type = gpuc_cu_ir_node(line, "!kernel_arg_type !");
        const char *qualifiers = gpuc_cu_ir_node(line, "!kernel_arg_type_qual !");
        int name_size = 0, type_size = 0, qualifiers_size = 0;
        for (unsigned i = 0; (name = gpuc_cu_ir_string(name, &name_size)) != NULL &&
                             (type = gpuc_cu_ir_string(type, &type_size)) != NULL &&
                             (qualifiers = gpuc_cu_ir_string(qualifiers, &qualifiers_size)) != NULL;
             i++, name += name_size + 1, type += type_size + 1, qualifiers += qualifiers_size + 1) {
            /* clang lists "restrict" first. */
            const bool is_const =
                gpuc_starts_with(qualifiers, "const") || gpuc_starts_with(qualifiers, "restrict const");
            gpuc_text_printf(code, GPUC_PTX_NOTE "parameter %.*s %u %.*s %s%.*s", size, kernel, i, name_size,
                             name, is_const ? "const " : "", type_size, type);
        }
    }
    gpuc_text_put(code, "\n");
}

/* An undefined built-in function, whose symbol is mangled, is a gap in libclc and a skip. Any other undefined
 * function is the source's fault. */
static gpuc_status gpuc_cu_check_imports(const gpuc_text *code, gpuc_log *log)
{
    gpuc_code_info code_info = GPUC_ZEROED;
    gpuc_status status = GPUC_OK;
    gpuc_read_code_object(code, &code_info);
    for (size_t i = 0; i < code_info.imports.count; i++) {
        const char *symbol = code_info.imports.items[i];
        if (strcmp(symbol, "vprintf") == 0) continue;
        gpuc_text name = GPUC_ZEROED;
        gpuc_demangle_name(symbol, &name);
        const bool built_in =
            gpuc_starts_with(symbol, "_Z") || gpuc_starts_with(symbol, "__") || strcmp(symbol, "printf") == 0;
        if (gpuc_starts_with(symbol, "__nv_"))
            log->print(log,
                       "libclc takes %s from NVIDIA's libdevice, which is missing: install CUDA's toolkit, "
                       "or set CUDA_HOME to its folder\n",
                       symbol);
        else if (built_in)
            log->print(log, "libclc has no %s for this device: it needs NVIDIA's OpenCL driver\n", name.data);
        else
            log->print(log, "error: undefined function %s\n", symbol);
        if (status != GPUC_REJECTED) status = built_in ? GPUC_ABSENT : GPUC_REJECTED;
        gpuc_text_free(&name);
    }
    gpuc_code_info_free(&code_info);
    return status;
}

/* Sets `path` to the file, and returns whether it is there. */
static bool gpuc_cu_has_bitcode(gpuc_text *path, const char *folder, const char *file)
{
    gpuc_text_truncate(path, 0);
    gpuc_text_printf(path, "%s/%s", folder, file);
    if (gpuc_os_path_kind(path->data) != GPUC_PATH_FILE) return false;
    gpuc_toolchain_add(path->data, "");
    return true;
}

static bool gpuc_cu_find_libdevice(const gpuc_cu_device *device, gpuc_text *path)
{
    gpuc_names roots = GPUC_ZEROED;
    gpuc_cu_list_toolkits(&device->driver->vendor->toolkit, &roots);
    gpuc_add_word(&roots, "/usr/lib/cuda"); /* Debian's */
    bool found = false;
    for (size_t i = 0; i < roots.count && !found; i++)
        found = gpuc_cu_has_bitcode(path, roots.items[i], "nvvm/libdevice/libdevice.10.bc");
    gpuc_names_free(&roots);
    return found;
}

static gpuc_status gpuc_cu_run_clang(const void *self, const char *standard, const gpuc_program_desc *desc,
                                     gpuc_text *code, gpuc_log *log)
{
    const gpuc_cu_device *device = (const gpuc_cu_device *)self;
    const gpuc_cu_libclc *libclc = (const gpuc_cu_libclc *)device->route->compiler;
    /* The driver compiles PTX for any later device, and every clang knows these. */
    const int major = device->limits[GPUC_CU_MAJOR];
    const char *arch = major >= 8 ? "-march=sm_80" : major == 7 ? "-march=sm_70" : "-march=sm_50";
    /* With the extensions, a use of 64-bit atomics shows as a gap in libclc and not as the source's fault. */
    const char *features = "-cl-ext=+__opencl_c_program_scope_global_variables,"
                           "+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics";
    /* Of the triples that run, only nvcl has pointer parameters marked with their address space. Left alone,
     * clang takes the version of PTX from a toolkit, which may be too new for the driver, or else takes one
     * too old for the target. Every driver loads 7.0. clang 14 lacks --cuda-feature. */
#define GPUC_CU_CLANG_TARGET                                                                           \
    "-target", "nvptx64-unknown-nvcl", arch, "--cuda-path=/nonexistent", "-Xclang", "-target-feature", \
        "-Xclang", "+ptx70", "-S", standard, "-D__OPENCL_VERSION__=300", "-Xclang", features
#define GPUC_CU_LINK(file) "-Xclang", "-mlink-builtin-bitcode", "-Xclang", file
#define GPUC_CU_TO_PTX GPUC_CU_CLANG_TARGET, "-O2", "-Wno-linker-warnings", GPUC_CU_LINK(libclc->library.data)
    const char *const to_ir[] = {GPUC_CU_CLANG_TARGET, "-emit-llvm", "-O0", "-cl-kernel-arg-info", NULL};
    const char *const to_ptx[] = {GPUC_CU_TO_PTX, NULL};
    gpuc_text source = GPUC_ZEROED, ir = GPUC_ZEROED, libdevice = GPUC_ZEROED;
    gpuc_cu_put_ranged_source(&source, desc);
    const gpuc_program_desc ranged = {GPUC_OPENCL_C, source.data, source.size, desc->options, desc->folder};
    gpuc_text_log errors = gpuc_new_text_log();
    gpuc_status status = gpuc_run_clang(&libclc->clang, to_ir, &ranged, &ir, &errors.log);
    log->print(log, "%s", gpuc_text_string(&errors.text));
    if (status == GPUC_REJECTED && strstr(gpuc_text_string(&errors.text), "requires __opencl_c_images"))
        status = GPUC_ABSENT;
    gpuc_text_free(&errors.text);
    if (!status) status = gpuc_run_clang(&libclc->clang, to_ptx, &ranged, code, log);
    /* Later versions of libclc leave some functions to libdevice. */
    if (!status && strstr(code->data, "__nv_") && gpuc_cu_find_libdevice(device, &libdevice)) {
        const char *const with_libdevice[] = {GPUC_CU_TO_PTX, GPUC_CU_LINK(libdevice.data), NULL};
        gpuc_text_truncate(code, 0);
        status = gpuc_run_clang(&libclc->clang, with_libdevice, &ranged, code, log);
    }
    if (!status) status = gpuc_cu_check_imports(code, log);
    if (!status) gpuc_cu_note_ir_metadata(ir.data, code);
    if (status) gpuc_text_truncate(code, 0);
    gpuc_text_free(&source);
    gpuc_text_free(&ir);
    gpuc_text_free(&libdevice);
    return status;
}

static gpuc_status gpuc_cu_compile_by_clang(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                            gpuc_text *code, gpuc_log *log)
{
    const gpuc_compiler clang = {gpuc_cu_run_clang, device, "-cl-std=CL3.0", "-cl-std=CL1.2"};
    return gpuc_build_opencl_c(&clang, desc, code, log);
}

/* libclc lies in clang's resource folder from LLVM 22 on, and else under clang's prefix or /usr. */
static bool gpuc_cu_find_libclc_file(gpuc_cu_libclc *libclc)
{
    static const char *const files[] = {"lib/nvptx64-nvidia-cuda/libclc.bc",
                                        "lib/libclc/nvptx64--nvidiacl.bc", "lib/clc/nvptx64--nvidiacl.bc",
                                        "lib64/clc/nvptx64--nvidiacl.bc", "share/clc/nvptx64--nvidiacl.bc"};
    const char *clang = libclc->clang.path;
    const char *const command[] = {clang, "-print-resource-dir", NULL};
    gpuc_text resources = GPUC_ZEROED;
    gpuc_text_log ignored = gpuc_new_text_log();
    gpuc_run_llvm_tool(command, "", 0, &resources, &ignored.log);
    gpuc_text_truncate(&resources, strcspn(gpuc_text_string(&resources), "\r\n"));
    gpuc_text prefix = gpuc_new_text("%.*s..", (int)(gpuc_path_name(clang) - clang), clang);
    const char *const folders[] = {gpuc_text_string(&resources), prefix.data, "/usr"};
    bool found = false;
    for (size_t i = 0; i < GPUC_COUNT_OF(folders); i++)
        for (size_t k = 0; k < GPUC_COUNT_OF(files) && !found; k++)
            found = gpuc_cu_has_bitcode(&libclc->library, folders[i], files[k]);
    if (!found) gpuc_text_free(&libclc->library);
    gpuc_text_free(&resources);
    gpuc_text_free(&prefix);
    gpuc_text_free(&ignored.text);
    return found;
}

gpuc_status gpuc_cu_find_libclc(const gpuc_cu_device *device GPUC_IMPL_MAYBE_UNUSED, gpuc_cu_route *route,
                                gpuc_log *log)
{
    gpuc_cu_libclc libclc = GPUC_ZEROED;
    if (gpuc_find_clang(NULL, &libclc.clang, log)) return GPUC_ABSENT;
    if (!gpuc_cu_find_libclc_file(&libclc)) {
        log->print(log, "install libclc: there is no clc/nvptx64--nvidiacl.bc for %s\n", libclc.clang.path);
        return GPUC_ABSENT;
    }
    route->compile = gpuc_cu_compile_by_clang;
    route->compiler = gpuc_copy_bytes(&libclc, sizeof libclc);
    return GPUC_OK;
}
