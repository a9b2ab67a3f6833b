/* Reads JSON into a tree, and writes a tree as JSON. */
#ifndef GPUC_CLI_JSON_H
#define GPUC_CLI_JSON_H

#include "src/base/text.h"

typedef enum { JSON_LITERAL, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } json_kind;

typedef struct json json;
struct json {
    json_kind kind;
    char *key;          /* if it is a member */
    char *text;         /* a string's contents; a number or a literal as it is spelled */
    json *first, *next; /* its first item or member, and the one after itself */
};

/* Returns NULL, and adds the line and the reason to `why`, if the text is not JSON. */
json *json_parse(const char *path, const gpuc_text *text, gpuc_text *why);
/* Appends the value, after its key if it has one. */
void json_write(gpuc_text *to, const json *value);

#endif
