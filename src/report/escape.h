/* Puts users' and drivers' text into a report so that it stays text. */
#ifndef GPUC_REPORT_ESCAPE_H
#define GPUC_REPORT_ESCAPE_H

#include "src/base/text.h"

typedef enum { GPUC_XML_VALUE, GPUC_XML_TEXT, GPUC_JSON_TEXT, GPUC_TAP_NAME } gpuc_syntax;

/* Appends text that cannot steer a terminal or pose as a line of the report: control bytes and bad UTF-8
 * become \xNN, and each later line starts with `indent`. With no indent, newlines are escaped too. */
GPUC_INTERNAL void gpuc_put_printable(gpuc_text *to, const char *bytes, size_t size, const char *indent);
/* The same, and the syntax's own signs are escaped too. */
GPUC_INTERNAL void gpuc_put_escaped(gpuc_text *to, const char *bytes, size_t size, gpuc_syntax syntax);
/* Appends `before` as it is, then the string in quotes. */
GPUC_INTERNAL void gpuc_put_json(gpuc_text *to, const char *before, const char *string);
GPUC_INTERNAL void gpuc_put_seconds(gpuc_text *to, const char *before, int64_t nanoseconds);
/* GoogleTest's tools put names into filters unescaped, so all but letters, digits, _ and / becomes _NN. */
GPUC_INTERNAL void gpuc_put_plain_name(gpuc_text *to, const char *name, size_t suite_length);
/* Drops the space beside each ']'. CTest takes "[  SKIPPED ]" anywhere for the verdict, and deqp-runner any
 * word in brackets that a space follows. */
GPUC_INTERNAL void gpuc_put_unbracketed(gpuc_text *to, const char *lines);

#endif
