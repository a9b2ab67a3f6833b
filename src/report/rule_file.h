/* Reads baselines, skips and flakes files: deqp-runner's, with sections that name devices. */
#ifndef GPUC_REPORT_RULE_FILE_H
#define GPUC_REPORT_RULE_FILE_H

#include "src/report/results.h"

enum { GPUC_MOST_RULE_CELLS = 8 };

typedef struct {
    const gpuc_run *run;
    const char *path;
    bool has_patterns; /* it is a skips or flakes file */
    gpuc_text text;    /* all of it, with a last line ending */
    gpuc_text trouble; /* what is wrong with the current line; once it is set, reading stops */
    size_t rows, sections;
    bool has_only_titles; /* lines of prose have come, and no header or row after them */
    size_t name_column, status_column;
    bool *in_section; /* whether the section applies: to each device, then the host, then "no device" */

    /* The current section heading or row. Places are offsets in the text. */
    bool is_section;
    size_t number, next_number, start, end, status_start, status_end;
    gpuc_text line;                            /* its first line, trimmed */
    gpuc_text cells[GPUC_MOST_RULE_CELLS + 1]; /* the last takes all further ones */
    const char *name;
    /* GPUC_VERDICT_KNOWN stands for ExpectedFail, and GPUC_VERDICT_COUNT for a word that is no status. */
    gpuc_test_verdict verdict;
} gpuc_rule_file;

/* A NULL path gives an empty file. */
GPUC_INTERNAL gpuc_rule_file gpuc_open_rule_file(const gpuc_run *run, const char *path, bool has_patterns);
/* Moves to the next section heading or row. False at the end, and after any trouble. */
GPUC_INTERNAL bool gpuc_next_rule(gpuc_rule_file *file);
GPUC_INTERNAL bool gpuc_rule_applies(const gpuc_rule_file *file, const gpuc_test_result *result);
/* Adds any trouble to `why`, with its file and line, and then returns false. */
GPUC_INTERNAL bool gpuc_close_rule_file(gpuc_rule_file *file, gpuc_text *why);

/* Finds tests by the names that rows give them. */
typedef struct {
    gpuc_text name; /* as gpuc_put_printable shows it, since merge knows it only so */
    const gpuc_run_test *test;
    size_t section; /* the last section that had a row for it, counted from 1 */
} gpuc_known_name;

typedef struct {
    gpuc_known_name *items;
    size_t size;
} gpuc_name_table;

/* Holds the run's tests, and has room for `most` names in all. */
GPUC_INTERNAL gpuc_name_table gpuc_make_name_table(const gpuc_run *run, size_t most);
/* NULL if it is absent and is not to be added. */
GPUC_INTERNAL gpuc_known_name *gpuc_look_up_name(const gpuc_name_table *table, const char *name, bool add);
/* The name in the current row, in which \xNN is that byte. A second row in one section is trouble. */
GPUC_INTERNAL gpuc_known_name *gpuc_look_up_row(const gpuc_name_table *table, gpuc_rule_file *file);
GPUC_INTERNAL void gpuc_free_name_table(gpuc_name_table *table);
/* Appends the name as a row must spell it. */
GPUC_INTERNAL void gpuc_put_row_name(gpuc_text *to, const char *name);

#endif
