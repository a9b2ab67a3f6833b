# Makes the manual page: gpucheck --help | awk -v version=VERSION -f manual.awk

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

function open_section(name) {
    if (name != section) print ".SH " name
    section = name
}

BEGIN {
    print ".TH GPUCHECK 1 \"\" \"gpucheck " version "\" \"User Commands\""
    print ".nh\n.ad l\n.SH NAME\ngpucheck \\- run GPU kernel tests on every OpenCL, CUDA, HIP and Level Zero device"
}

NR == 1 {
    sub(/.* \[flags\]/, "[flags]")
    print ".SH SYNOPSIS\n.B gpucheck\n" escaped($0)
    open_section("DESCRIPTION")
    print "A test program that is built with \\fBgpucheck.h\\fR takes the same flags.\n.PP"
    next
}

/^  -/ {
    open_section("OPTIONS")
    flags++
    print ".TP\n\\fB" escaped($1) "\\fR"
    sub(/^ *[^ ]+ */, "")
    print escaped($0)
    next
}

NF {
    if (flags) {
        open_section("NOTES")
        print ".PP"
    }
    print escaped($0)
}

# The program could not be run.
END { exit !flags }
