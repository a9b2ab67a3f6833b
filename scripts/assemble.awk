# Joins the source files into one header:
#     awk -v sum=CHECKSUM [-v without="CUDA WINDOWS"] -f assemble.awk MAP INTERFACE SOURCE...
# Each file comes once, after those that it includes. There is no #line, so that a diagnostic or a debugger
# leads to the file that the user has.

function fail(message) {
    print "assemble: " message | "cat 1>&2"
    exit 1
}

function read_map(path,    line, cells, names, i, parts) {
    while ((getline line < path) > 0) {
        if (line ~ /^#/ || split(line, cells, / *\| */) < 2) continue
        prefixes[cells[1]] = 1
        for (i in cells) map[cells[1], i] = cells[i]
        for (i = split(cells[2], names, " "); i; i--)
            if (!is_part[names[i]]++) parts = parts " " names[i]
    }
    for (i = split(without, names, " "); i; i--) {
        if (!(names[i] in is_part) && names[i] != "WINDOWS")
            fail("there is no part named " names[i] "; the parts are" parts " WINDOWS")
        is_out[names[i]] = 1
    }
}

# What the map says of a file in one column: the entry of the longest prefix that has one.
function cell(path, column,    prefix, best) {
    for (prefix in prefixes)
        if (index(path, prefix) == 1 && map[prefix, column] != "" && length(prefix) > length(best)) best = prefix
    return map[best, column]
}

# The #if that keeps a file in: "" for always, and "0" if it is left out of this header.
function condition_of(path,    names, count, i, parts, platform) {
    count = split(cell(path, 2), names, " ")
    for (i = 1; i <= count; i++)
        if (!(names[i] in is_out)) parts = parts (parts ? " || " : "") "!defined(GPUCHECK_NO_" names[i] ")"
    if ((count && !parts) || (path ~ /\/windows\// && "WINDOWS" in is_out)) return "0"
    platform = path ~ /\/windows\// ? "defined(_WIN32)" : path ~ /\/posix\// ? "!defined(_WIN32)" : ""
    return platform && parts ? platform " && (" parts ")" : platform parts
}

function put(line) {
    if (line != "" || output[lines] != "") output[++lines] = line
}

function enter(condition) {
    if (condition == open_condition) return
    if (open_condition && output[lines] == "") lines--
    if (open_condition) put("#endif")
    put("")
    if (condition) put("#if " condition)
    open_condition = condition
}

function read(path, text,    count, line, status) {
    while ((status = (getline line < path)) > 0) text[++count] = line
    if (status < 0) fail("cannot read " path)
    close(path)
    return count
}

function included_by(line) {
    gsub(/^#include "|".*/, "", line)
    return line
}

# The implementation's system headers stand once, at its top.
function gather(line, for_posix) {
    sub(/ *\/\*.*/, "", line)
    if (!(line in gathered) || !for_posix) gathered[line] = for_posix
    if (!(line in listed)) headers[listed[line] = ++header_count] = line
}

function emit(path,    condition, text, count, i, depth) {
    if (path in seen || (condition = condition_of(path)) == "0") return
    seen[path] = 1
    count = read(path, text)
    for (i = 1; i <= count; i++)
        if (text[i] ~ /^#include "/) emit(included_by(text[i]))
    enter(condition)
    if (output[lines] != "#if " condition) put("")
    put("/* ==== " path " ==== */")
    for (i = 1; i <= count; i++) {
        if (text[i] ~ /^#ifndef GPUC_[A-Z0-9_]*_H$/) {
            # Drops the include guard: this line, its #define, and the last line.
            i++
            count--
        } else if (text[i] ~ /^#include </ && top && !depth && path !~ /\/windows\//) {
            gather(text[i], path ~ /\/posix\//)
        } else if (text[i] !~ /^#include "/ && (text[i] != "" || output[lines] !~ /^\/\* ==== /)) {
            depth += (text[i] ~ /^#if/) - (text[i] ~ /^#endif/)
            put(text[i])
        }
    }
}

function emit_interface(path,    text, count, i) {
    count = read(path, text)
    seen[path] = 1
    for (i = 1; i <= count; i++) {
        if (text[i] ~ /^#include "/)
            emit(included_by(text[i]))
        else
            put(text[i])
    }
}

function print_headers(for_posix,    i) {
    for (i = 1; i <= header_count; i++)
        if (gathered[headers[i]] == for_posix) print headers[i]
}

BEGIN {
    read_map(ARGV[1])
    put("/* Assembled by `make`. Edit the files that it names, not this one. */")
    for (i = 1; i <= split(without, names, " "); i++) {
        if (names[i] == "WINDOWS")
            put("#ifdef _WIN32\n#error \"this gpucheck.h was made without Windows\"\n#endif")
        else
            put("#ifndef GPUCHECK_NO_" names[i] "\n#define GPUCHECK_NO_" names[i] "\n#endif")
    }
    put("#ifndef GPUC_INTERNAL\n#define GPUC_INTERNAL static\n#endif")
    emit_interface(ARGV[2])
    put("\n#if (defined(GPUCHECK_MAIN) || defined(GPUCHECK_IMPLEMENTATION)) && !defined(GPUC_IMPLEMENTED)")
    put("#define GPUC_IMPLEMENTED")
    put("#define GPUC_CODE_SUM \"" sum "\"")
    top = lines
    for (i = 3; i < ARGC; i++)
        if (cell(ARGV[i], 3) == "optimised") emit(ARGV[i])
    enter("")
    put("\nGPUC_BEGIN_UNOPTIMISED")
    for (i = 3; i < ARGC; i++) emit(ARGV[i])
    enter("")
    put("GPUC_END_UNOPTIMISED")
    put("#endif")
    put("\n#if defined(GPUCHECK_MAIN) && !defined(GPUC_HAS_MAIN)\n#define GPUC_HAS_MAIN")
    put("int main(int argc, char **argv)\n{\n    return gpuc_main(argc, argv);\n}\n#endif")

    for (i = 1; i <= top; i++) print output[i]
    print_headers(0)
    print "#ifndef _WIN32"
    print_headers(1)
    print "#endif"
    for (; i <= lines; i++) print output[i]
}
