# Joins the parts into one header: awk -v sum=CHECKSUM_OF_THE_PARTS -f assemble.awk INTERFACE SOURCE...
# Each quoted include is replaced by its file, the first time. There is no #line, so that a diagnostic or a
# debugger leads to the file that the user has.

function emit(path,    line, status, included) {
    if (path in seen) return
    seen[path] = 1
    if (started++) printf "\n/* ==== %s ==== */\n", path
    while ((status = (getline line < path)) > 0) {
        if (line ~ /^#include "/) {
            included = line
            sub(/^#include "/, "", included)
            sub(/".*/, "", included)
            emit(included)
        } else if (line != "" || !blank) {
            print line
            blank = line == ""
        }
    }
    if (status < 0) {
        print "assemble: cannot read " path | "cat 1>&2"
        exit 1
    }
    close(path)
}

BEGIN {
    print "/* Assembled by `make gpucheck.h`. Edit the parts, not this file. */"
    print "#ifndef GPUC_INTERNAL\n#define GPUC_INTERNAL static\n#endif"
    emit(ARGV[1])
    print "\n#if (defined(GPUCHECK_MAIN) || defined(GPUCHECK_IMPLEMENTATION)) && !defined(GPUC_IMPLEMENTED)"
    print "#define GPUC_IMPLEMENTED"
    print "#define GPUC_CODE_SUM \"" sum "\""
    for (i = 2; i < ARGC; i++) emit(ARGV[i])
    print "#endif"
    print "\n#if defined(GPUCHECK_MAIN) && !defined(GPUC_HAS_MAIN)\n#define GPUC_HAS_MAIN"
    print "int main(int argc, char **argv)\n{\n    return gpuc_main(argc, argv);\n}\n#endif"
}
